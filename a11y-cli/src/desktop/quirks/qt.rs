//! Qt 5 and 6.

use std::time::Duration;

use super::{Quirks, STANDARD, SetText};

pub const QT: Quirks = Quirks {
    every_box_clips: true,
    frames_include_shadows: false,
    hides_modality: true,
    unlisted_popups: true,
    buttons_in_fields: true,
    fleeting_tree_cells: true,
    combobox_named_by_value: true,
    // `Toggle` flips the state without emitting `clicked`, which most apps listen to.
    click_actions: &["press"],
    press_delay: Duration::from_millis(100),
    // A line edit changed from outside does not emit `textEdited`.
    set_text: SetText::MultilineOnly,
    ..STANDARD
};
