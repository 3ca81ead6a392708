//! Entering text into a spreadsheet's cells.

use super::{Subject, no_route};
use crate::desktop::atspi::{Interface, Object};
use crate::error::Result;
use crate::surface::Outcome;

impl Subject<'_> {
    pub async fn move_cursor_to(&self, cell: &Object) -> Result<bool> {
        Ok(self.taken(cell.command(self.window_count()?, Interface::Component, "GrabFocus", &())).await)
    }

    pub async fn fill_cells(&mut self, _text: &str) -> Result<Outcome> {
        Ok(no_route("cells cannot be filled"))
    }
}
