//! The flags that an element carries.

use enumflags2::{BitFlags, bitflags, make_bitflags};

pub type States = BitFlags<State>;

#[bitflags]
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Active,
    Modal,
    Minimized,
    Covered,
    Password,
    Checked,
    Mixed,
    Pressed,
    Selected,
    Expanded,
    Collapsed,
    Disabled,
    ReadOnly,
    Required,
    Invalid,
    Busy,
    Focused,
    /// Scrolled out of view, on a hidden page or in a closed menu.
    Hidden,
    Editable,
    Multiline,
    /// It responds to clicks although its role does not say so.
    Clickable,
    /// A click selects it.
    Selectable,
    /// It floats over its window: a menu, a popover or a drop-down list.
    Popup,
    /// A table whose cells are known by their address, whatever they hold.
    Sheet,
    /// Text that continues the text before it.
    Inline,
    /// Not all of its contents were read. Its note says which.
    Partial,
    /// Where it is on the screen is not known, so it has no bounds.
    Unplaced,
}

impl State {
    /// These steer pruning and actions, and would only cost a reader bytes.
    const UNPRINTED: States = make_bitflags!(State::{Editable | Multiline | Clickable | Selectable | Popup | Sheet | Inline | Partial | Unplaced});

    pub fn printed(states: States) -> impl Iterator<Item = &'static str> {
        (states & !Self::UNPRINTED).iter().map(<&str>::from)
    }
}
