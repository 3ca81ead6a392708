//! Entering text into a spreadsheet's cells.
//!
//! Cells cannot be written through accessibility, and typed text gets completed and corrected. So each
//! cell's editor is opened by key, given its text through accessibility, and closed by key.

use std::time::Duration;

use super::{BY_ACCESSIBILITY, BY_KEYBOARD, Subject, no_route};
use crate::command::Route;
use crate::desktop::atspi::{Answer, Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::read::whole_text;
use crate::error::{Code, Result};
use crate::surface::Outcome;
use crate::tree::{CellAddress, ElementId, Part, quote};

/// No cell is begun with less time than this left, so that none is left half entered.
const TIME_FOR_A_CELL: Duration = Duration::from_millis(1200);

impl Subject<'_> {
    pub async fn move_cursor_to(&self, cell: &Object) -> Result<bool> {
        let taken = self.taken(cell.command(self.window_count()?, Interface::Component, "GrabFocus", &())).await;
        if taken && !cell.states().await?.contains(SpiState::Showing) {
            // The view does not follow by itself. This is the app's key for going to the cursor.
            self.desktop.press_named(&["ctrl+BackSpace"], self.deadline).await?;
        }
        Ok(taken && self.eventually(async || Ok(cell.states().await?.contains(SpiState::Showing))).await?)
    }

    /// Keys meant for the sheet would go into that cell's text.
    pub async fn refuse_if_editing(&self) -> Result<()> {
        let Some(table) = self.element.entry().table else { return Ok(()) };
        match self.desktop.object_of(&table.id).await? {
            Some(sheet) if editor_of(&sheet).await?.is_some() => Err(Code::Covered
                .because("nothing was done, because a cell is being edited")
                .with_hint("`key Enter` keeps that edit, and `key Escape` drops it")),
            _ => Ok(()),
        }
    }

    /// Tab-separated lines fill a range, from this cell on.
    pub async fn fill_cells(&mut self, text: &str) -> Result<Outcome> {
        let ElementId::Accessible { app, path, part: Part::Cell(first) } = self.element.id().clone() else {
            return Ok(no_route("name one of its cells"));
        };
        let Some(sheet) = self.desktop.object_of(&ElementId::Accessible { app, path, part: Part::Whole }).await? else {
            return Ok(no_route("the sheet has gone"));
        };
        let lines = text.strip_suffix('\n').unwrap_or(text).split('\n').zip(first.row..);
        let entries: Vec<(CellAddress, &str)> = lines
            .flat_map(|(line, row)| {
                line.split('\t').zip(first.column..).map(move |(entry, column)| (CellAddress { row, column }, entry))
            })
            .collect();
        let (rows, columns) = sheet.table_size().await?;
        if let Some((outside, _)) = entries.iter().find(|(cell, _)| cell.row >= rows || cell.column >= columns) {
            return Err(Code::Invalid.because(format!("the text reaches {outside}, which is outside the sheet")));
        }
        self.dismiss_other_menus().await?;
        self.bring_forward().await?;
        self.refuse_if_editing().await?;
        for (done, (address, entry)) in entries.iter().enumerate() {
            let entered = match done > 0 && self.deadline.remaining() < TIME_FOR_A_CELL {
                true => Err(Code::Timeout.because("time ran out").with_hint("fill the rest, with a longer --timeout")),
                false => self.enter(&sheet, *address, entry).await,
            };
            entered.map_err(|mut error| {
                error.message =
                    format!("{done} of {} cells were filled; at {address} {}", entries.len(), error.message);
                error
            })?;
        }
        Ok(if self.via == Some(Route::Pointer) { BY_KEYBOARD } else { BY_ACCESSIBILITY })
    }

    async fn enter(&self, sheet: &Object, address: CellAddress, entry: &str) -> Result<()> {
        let failed = |why: &str| Err(Code::NoEffect.because(why));
        let shown = async || sheet.cell(address.row, address.column).await?.text(0, -1).await;
        let has_cursor =
            async || Ok(sheet.cell(address.row, address.column).await?.states().await?.contains(SpiState::Focused));
        if !self.move_cursor_to(&sheet.cell(address.row, address.column).await?).await?
            || !self.eventually(has_cursor).await?
        {
            return failed("the cursor would not go there");
        }
        let windows = self.window_count()?;
        self.desktop.press_named(&["F2"], self.deadline).await?;
        self.eventually(async || Ok(editor_of(sheet).await?.is_some())).await?;
        let Some(editor) = editor_of(sheet).await? else {
            return failed("the cell would not open for editing; it may be protected");
        };
        // Selecting all and deleting also clears any further paragraphs, and marks the cell as changed.
        self.desktop.press_named(&["ctrl+a", "space", "BackSpace"], self.deadline).await?;
        self.catch_up().await;
        let editor = editor_of(sheet).await?.unwrap_or(editor);
        if self.via == Some(Route::Pointer) {
            self.desktop.type_text(entry, self.deadline).await?;
            self.desktop.press_named(&["Delete"], self.deadline).await?;
        } else {
            self.taken(editor.command(self.window_count()?, Interface::EditableText, "SetTextContents", &entry)).await;
        }
        if !self.eventually(async || Ok(whole_text(&editor, 0).await.optional()?.as_deref() == Some(entry))).await? {
            self.desktop.press_named(&["Escape"], self.deadline).await?;
            return failed("the editor would not take the text as given, so the cell was left as it was");
        }
        // Enter corrects the word at the cursor, unless there is a selection.
        self.desktop.press_named(&["ctrl+a", "Enter"], self.deadline).await?;
        self.catch_up().await;
        if !self.eventually(async || Ok(editor_of(sheet).await?.is_none())).await? || self.window_count()? > windows {
            return failed("the app did not accept the entry, and may be asking about it");
        }
        // Numbers, dates and formulas show as something else. Plain words must show as they are.
        let is_plain_words = !entry.starts_with(['=', '+', '-', '\'']) && !entry.contains(|c: char| c.is_ascii_digit());
        let shown = shown().await?;
        if is_plain_words && shown != entry && !["true", "false"].contains(&entry.trim().to_lowercase().as_str()) {
            return failed(&format!("the app changed the entry to {}", quote(&shown)));
        }
        Ok(())
    }
}

/// While a cell is being edited, its editor is the sheet's sibling.
async fn editor_of(sheet: &Object) -> Answer<Option<Object>> {
    let document = sheet.parent().await?;
    let last = document.child_count().await? - 1;
    let paragraph = async { document.child(last).await?.child(0).await };
    let Some(paragraph) = (if last > 0 { paragraph.await.optional()? } else { None }) else { return Ok(None) };
    let is_editor = paragraph.role().await.optional()? == Some(SpiRole::Paragraph)
        && paragraph.states().await.or_default()?.contains(SpiState::Editable);
    Ok(is_editor.then_some(paragraph))
}
