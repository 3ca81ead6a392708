//! GTK 3 and GTK 4.

use std::time::Duration;

use a11y_display::Rect;

use super::{Presence, Quirks, STANDARD, WINDOW};
use crate::desktop::atspi::{Answer, Interface, Object, Optional};

pub const GTK3: Quirks = Quirks {
    peer_socket: true,
    bulk_cache: true,
    presence: Presence::ShowingAndVisible,
    combobox_named_by_value: true,
    // An action runs its handler inside the D-Bus dispatch. If that opens a modal dialog, losing
    // the connection freezes the app, and nothing tells beforehand which button does.
    click_actions: &[],
    selects_without_opening: true,
    inline_popovers: true,
    scrollbars_in_pixels: true,
    ..STANDARD
};

pub const GTK4: Quirks = Quirks {
    bulk_cache: true,
    coordinates: WINDOW,
    presence: Presence::ContainsItself,
    disabled_is_not_inherited: true,
    class_as_name: true,
    locates_text: false,
    recycles_rows: true,
    leaks_passwords: true,
    frames_include_shadows: false,
    misplaced_popovers: true,
    true_hit_test: true,
    click_actions: &["click", "toggle"],
    press_delay: Duration::from_millis(250),
    grabs_focus: false,
    scrollbars_in_pixels: true,
    // Widgets are laid out at the next frame, not when they change.
    event_lag: Duration::from_millis(25),
    ..STANDARD
};

/// Whether a name is really a widget's class: words run together, after a library's prefix or before a kind of widget.
pub fn is_class_name(name: &str) -> bool {
    const LIBRARIES: [&str; 5] = ["Gtk", "Adw", "Hdy", "Vte", "gtkmm__"];
    const KINDS: [&str; 12] =
        ["View", "Entry", "Button", "Box", "Row", "Bar", "Widget", "Page", "Switcher", "Popover", "Image", "Terminal"];
    let starts_word = |text: &str| text.starts_with(|c: char| c.is_ascii_uppercase());
    let has_prefix = LIBRARIES.iter().filter_map(|library| name.strip_prefix(library)).any(starts_word);
    let has_kind = KINDS.iter().filter_map(|kind| name.strip_suffix(kind)).any(starts_word);
    (has_prefix || has_kind) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether a name can stand without a look at the label that it came from.
pub fn is_plain_name(name: &str) -> bool {
    let is_doubled =
        name.split_at_checked(name.len() / 2).is_some_and(|(first, second)| second.strip_prefix(' ') == Some(first));
    !(name.is_empty() || name.contains('_') || is_doubled || is_class_name(name))
}

/// Whether a name is this label, with its mnemonic's underscore left in or said twice.
pub fn is_spelling_of(name: &str, label: &str) -> bool {
    let plain = name.replace('_', "");
    plain == label || plain == format!("{label} {label}")
}

/// These draw their rows or their choice themselves, and tell no one.
pub fn hides_its_contents(class: &str) -> bool {
    matches!(class, "GtkTreeView" | "GtkIconView" | "GtkComboBox" | "GtkComboBoxText")
}

/// Whether an entry draws something other than its text. Only a mask does.
pub async fn is_masked(entry: &Object, text: &str) -> Answer<bool> {
    let drawn = entry.drawn_line().await.or_default()?;
    let mut glyphs = drawn.chars();
    let is_one_glyph = glyphs.next().is_none_or(|first| glyphs.filter(|glyph| *glyph != first).count() <= 1);
    Ok(drawn != text && is_one_glyph)
}

/// A widget that is no longer drawn keeps its last extents.
pub async fn extents_if_drawn(widget: &Object) -> Answer<Option<Rect>> {
    let extents = widget.extents().await.or_default()?;
    Ok((!extents.is_empty() && widget.contains(extents.center()).await.or_default()?).then_some(extents))
}

pub async fn is_popover(widget: &Object) -> Answer<bool> {
    const POPUP_LAYER: u32 = 5;
    Ok(widget.call::<u32>(Interface::Component, "GetLayer", &()).await.optional()? == Some(POPUP_LAYER))
}
