//! AT-SPI's roles and states in the tree's words.

use crate::desktop::atspi::{SpiRole, SpiState, SpiStates};
use crate::tree::{Role, State, States};

pub fn role(role: SpiRole, states: SpiStates, parent: Role) -> Role {
    use SpiRole as R;
    match role {
        R::Button | R::PushButtonMenu => Role::Button,
        R::ToggleButton if states.contains(SpiState::Checkable) => Role::Switch,
        R::ToggleButton => Role::Button,
        R::CheckBox => Role::Checkbox,
        R::RadioButton => Role::Radio,
        R::ComboBox => Role::Combobox,
        R::Link => Role::Link,
        R::Slider | R::Dial => Role::Slider,
        R::SpinButton => Role::Spinbutton,
        R::Entry | R::PasswordText | R::Terminal | R::Editbar | R::Text => Role::Textbox,
        R::MenuBar => Role::Menubar,
        R::Menu | R::PopupMenu if parent == Role::Combobox => Role::Listbox,
        R::Menu | R::PopupMenu => Role::Menu,
        R::MenuItem if parent == Role::Listbox => Role::Option,
        R::MenuItem | R::TearoffMenuItem => Role::MenuItem,
        R::CheckMenuItem => Role::MenuItemCheckbox,
        R::RadioMenuItem => Role::MenuItemRadio,
        R::PageTabList => Role::Tablist,
        R::PageTab => Role::Tab,
        R::List | R::DescriptionList => Role::List,
        R::ListBox => Role::Listbox,
        R::ListItem if states.contains(SpiState::Selectable) => Role::Option,
        R::ListItem => Role::ListItem,
        R::Tree | R::TreeTable => Role::Tree,
        R::TreeItem => Role::TreeItem,
        R::Table => Role::Table,
        R::TableRow => Role::Row,
        // GTK 3 puts one cell inside another for each icon and text of a column.
        R::TableCell if parent.is_cell() => Role::Text,
        R::TableCell => Role::Cell,
        R::ColumnHeader | R::TableColumnHeader => Role::ColumnHeader,
        R::RowHeader | R::TableRowHeader => Role::RowHeader,
        R::Label | R::Static | R::Caption | R::AcceleratorLabel => Role::Text,
        R::Paragraph => Role::Paragraph,
        R::Heading => Role::Heading,
        R::Image | R::Icon | R::Animation => Role::Img,
        R::ProgressBar => Role::Progressbar,
        R::LevelBar | R::Rating => Role::Meter,
        R::ScrollBar => Role::Scrollbar,
        R::Separator | R::Ruler => Role::Separator,
        R::ToolBar => Role::Toolbar,
        R::StatusBar => Role::Status,
        R::ToolTip => Role::Tooltip,
        R::Alert | R::Notification | R::InfoBar => Role::Alert,
        R::Dialog => Role::Dialog,
        R::DocumentWeb | R::DocumentText | R::DocumentFrame | R::DocumentEmail | R::DocumentPresentation => {
            Role::Document
        }
        R::Panel | R::Grouping | R::Form | R::Landmark | R::Calendar => Role::Group,
        _ => Role::Generic,
    }
}

pub fn states(spi_role: SpiRole, role: Role, spi: SpiStates) -> States {
    use SpiState as S;
    let plain = [
        (S::Focused, State::Focused),
        (S::Selected, State::Selected),
        (S::Expanded, State::Expanded),
        (S::Indeterminate, State::Mixed),
        (S::Required, State::Required),
        (S::InvalidEntry, State::Invalid),
        // GTK 4.8 takes this for the one above.
        (S::Invalid, State::Invalid),
        (S::Busy, State::Busy),
        (S::Modal, State::Modal),
        (S::MultiLine, State::Multiline),
    ];
    let mut states: States = plain.into_iter().filter(|(from, _)| spi.contains(*from)).map(|(_, to)| to).collect();
    if spi.intersects(S::Checked | S::Pressed) {
        states |= if role == Role::Button { State::Pressed } else { State::Checked };
    }
    states.set(
        State::Collapsed,
        spi.contains(S::Expandable) && !spi.contains(S::Expanded) && role != Role::Combobox && !role.is_menu_entry(),
    );
    states.set(State::Disabled, is_disabled(spi));
    states.set(State::Editable, role.is_field() && spi.contains(S::Editable) && !spi.contains(S::ReadOnly));
    states.set(State::ReadOnly, role == Role::Textbox && !states.intersects(State::Editable | State::Disabled));
    states.set(State::Password, spi_role == SpiRole::PasswordText);
    states.set(State::Selectable, role == Role::Row && spi.contains(S::Selectable));
    if spi_role == SpiRole::Terminal {
        states = (states | State::Multiline) & !State::ReadOnly;
    }
    // A highlighted menu entry is not a choice made, and a tab bar has the focus only as a whole.
    if role.is_menu_entry() {
        states.remove(State::Selected);
    }
    if role == Role::Tab {
        states.remove(State::Checked);
    }
    if !role.is_control() && !role.is_collection() && !role.is_cell() && !role.is_row() {
        states &= State::Modal | State::Busy | State::Focused | State::Expanded | State::Collapsed;
    }
    states
}

/// Toolkits set one or the other of the two, and browsers neither on a read-only control.
pub fn is_disabled(states: SpiStates) -> bool {
    !states.intersects(SpiState::Enabled | SpiState::Sensitive | SpiState::ReadOnly)
}

/// A number as short as it can be written without showing single precision's noise.
pub fn number(value: f64) -> String {
    let text = format!("{value:.5}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_input_is_marked_under_either_of_its_names() {
        for invalid in [SpiState::InvalidEntry, SpiState::Invalid] {
            assert!(states(SpiRole::Text, Role::Textbox, invalid | SpiState::Sensitive).contains(State::Invalid));
        }
    }
}
