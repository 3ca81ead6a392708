//! Where toolkits depart from AT-SPI. Readers and actions ask about a quirk, never about a toolkit.

pub mod browsers;
pub mod gtk;
pub mod office;
mod qt;

use std::time::Duration;

/// The only two coordinate types that are safe to send: GTK 4 aborts on one that it does not know.
const SCREEN: u32 = 0;
const WINDOW: u32 = 1;

/// How to tell that an object is on a page that is being drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It has the SHOWING state. One that lacks VISIBLE too is not part of the interface at all.
    ShowingAndVisible,
    /// It has the SHOWING state, and VISIBLE says no more than that.
    Showing,
    /// States say nothing, but only a widget that is drawn contains any point.
    ContainsItself,
}

/// Where the words inside a box are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Words {
    /// In labels.
    Labels,
    /// In children of their own, and also in the box's text, where other children are U+FFFC.
    TextAndChildren,
    /// Only in the box's text, where each child is U+FFFC.
    TextOnly,
}

/// Which text fields take `SetTextContents` and tell the app as typing would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetText {
    All,
    MultilineOnly,
    None,
}

#[derive(Debug)]
pub struct Quirks {
    /// It offers a socket of its own, which spares every call the bus daemon.
    pub peer_socket: bool,
    /// `Cache.GetItems` is worth trying.
    pub bulk_cache: bool,
    pub coordinates: u32,
    pub presence: Presence,
    pub words: Words,
    /// Nothing marks a scrolling box, and any widget cuts off what sticks out of it.
    pub every_box_clips: bool,
    /// Children are listed in reading order already.
    pub ordered_children: bool,
    /// A disabled box does not pass the state on to what is in it.
    pub disabled_is_not_inherited: bool,
    /// An object with no name reports its class, such as `GtkButton`.
    pub class_as_name: bool,
    /// Lists have no table interface, and reuse a few hundred widgets for all their rows.
    pub recycles_rows: bool,
    /// `GetOffsetAtPoint` is answered.
    pub locates_text: bool,
    /// A one-line field may hold buttons.
    pub buttons_in_fields: bool,
    /// A tree makes a new object each time that it is asked for a cell.
    pub fleeting_tree_cells: bool,
    /// `GetText` gives a masked entry's real text, and its role may be plain text.
    pub leaks_passwords: bool,
    /// A frame's extents take in the shadow that the app draws round its window.
    pub frames_include_shadows: bool,
    /// A modal dialog does not say that it is one.
    pub hides_modality: bool,
    /// Popovers have windows of their own, and report coordinates that are not theirs.
    pub misplaced_popovers: bool,
    /// Popovers are drawn inside the window, as children of its frame.
    pub inline_popovers: bool,
    /// Open context menus are no one's children.
    pub unlisted_popups: bool,
    /// Its own widgets are offset from the GTK widgets round them and inside them.
    pub shifted_widgets: bool,
    /// A combo box's name is its current choice.
    pub combobox_named_by_value: bool,
    /// It answers with blanks until it has been asked once and has fetched the facts.
    pub fills_in_lazily: bool,
    /// Its hit test knows what is drawn on top, so a miss means that something is in the way.
    pub true_hit_test: bool,
    /// The actions that do what a click does. None where running one can hang the app.
    pub click_actions: &'static [&'static str],
    /// How long a button takes to fire after its action. A second action meanwhile is lost.
    pub press_delay: Duration,
    pub set_text: SetText,
    pub grabs_focus: bool,
    /// A combo box's `SelectChild` commits the choice as a person's would.
    pub selects_without_opening: bool,
    /// `Component.ScrollTo` works.
    pub scrolls_itself: bool,
    /// A scroll bar's value is in pixels.
    pub scrollbars_in_pixels: bool,
    /// About how far one notch of the wheel scrolls, in the toolkit's pixels.
    pub wheel_step: u32,
    /// How long after a change its events may still be on their way.
    pub event_lag: Duration,
}

/// An app that does what the protocol says.
pub const STANDARD: Quirks = Quirks {
    peer_socket: false,
    bulk_cache: false,
    coordinates: SCREEN,
    presence: Presence::Showing,
    words: Words::Labels,
    every_box_clips: false,
    ordered_children: false,
    disabled_is_not_inherited: false,
    class_as_name: false,
    buttons_in_fields: false,
    fleeting_tree_cells: false,
    locates_text: true,
    recycles_rows: false,
    leaks_passwords: false,
    frames_include_shadows: true,
    hides_modality: false,
    misplaced_popovers: false,
    inline_popovers: false,
    unlisted_popups: false,
    shifted_widgets: false,
    combobox_named_by_value: false,
    fills_in_lazily: false,
    true_hit_test: false,
    click_actions: &["click", "press"],
    press_delay: Duration::ZERO,
    set_text: SetText::All,
    grabs_focus: true,
    selects_without_opening: false,
    scrolls_itself: false,
    scrollbars_in_pixels: false,
    wheel_step: 50,
    event_lag: Duration::from_millis(15),
};

impl Quirks {
    /// States alone say whether a layout box is in view, and it has no words of its own to place.
    pub fn boxes_need_no_extents(&self) -> bool {
        self.presence != Presence::ContainsItself && !self.every_box_clips && self.words == Words::Labels
    }
}

pub fn of(toolkit: &str, version: &str, app: &str) -> &'static Quirks {
    match toolkit.to_ascii_lowercase().as_str() {
        "gtk" | "vcl" if app.starts_with("soffice") => &office::LIBREOFFICE,
        "gtk" if version.starts_with('4') => &gtk::GTK4,
        "gtk" | "gail" => &gtk::GTK3,
        "qt" => &qt::QT,
        "chromium" => &browsers::CHROMIUM,
        "gecko" => &browsers::FIREFOX,
        _ => &STANDARD,
    }
}
