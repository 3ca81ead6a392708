//! What kind of thing an element is, in ARIA's words.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Alert,
    AlertDialog,
    Button,
    Cell,
    Checkbox,
    ColumnHeader,
    Combobox,
    Dialog,
    Document,
    /// A box that only arranges other things.
    Generic,
    Group,
    Heading,
    Img,
    Link,
    List,
    Listbox,
    ListItem,
    Menu,
    Menubar,
    MenuItem,
    MenuItemCheckbox,
    MenuItemRadio,
    Meter,
    Option,
    /// A run of text and inline controls that reads as one.
    Paragraph,
    Progressbar,
    Radio,
    Row,
    RowHeader,
    Scrollbar,
    Separator,
    Slider,
    Spinbutton,
    Status,
    Switch,
    Tab,
    Table,
    Tablist,
    Tabpanel,
    Text,
    Textbox,
    Toolbar,
    Tooltip,
    Tree,
    TreeItem,
    Window,
}

impl Role {
    /// A person operates it.
    pub fn is_control(self) -> bool {
        self.is_field()
            || self.is_toggle()
            || self.is_menu_entry()
            || self.is_choice()
            || matches!(self, Self::Button | Self::Link)
    }

    /// It holds a value, and is named by something outside itself.
    pub fn is_field(self) -> bool {
        matches!(self, Self::Textbox | Self::Combobox | Self::Slider | Self::Spinbutton)
    }

    pub fn is_toggle(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch | Self::MenuItemCheckbox | Self::MenuItemRadio)
    }

    pub fn is_menu_entry(self) -> bool {
        matches!(self, Self::Menu | Self::MenuItem | Self::MenuItemCheckbox | Self::MenuItemRadio)
    }

    /// One of several that a click selects.
    pub fn is_choice(self) -> bool {
        matches!(self, Self::Option | Self::TreeItem | Self::Tab)
    }

    /// The text inside it is its name.
    pub fn is_named_by_content(self) -> bool {
        self.is_control() && !self.is_field() && self != Self::Menu || self == Self::Heading
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::List | Self::Listbox | Self::Table | Self::Tree)
    }

    /// A member of a collection. Toolkits recycle these, so their text is part of their identity.
    pub fn is_row(self) -> bool {
        matches!(self, Self::Row | Self::ListItem | Self::Option | Self::TreeItem)
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::Cell | Self::ColumnHeader | Self::RowHeader)
    }

    pub fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Dialog | Self::AlertDialog)
    }

    /// It takes its name from a label when it has none.
    pub fn takes_label(self) -> bool {
        self.is_field()
            || self.is_collection()
            || matches!(self, Self::Switch | Self::Checkbox | Self::Progressbar | Self::Meter)
    }
}
