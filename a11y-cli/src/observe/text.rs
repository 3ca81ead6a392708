//! `text`: all that an element says, without roles or refs.

use super::{MOST_ROWS_SEARCHED, with_contents};
use crate::client::Client;
use crate::command::Handle;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resolve::{cell_in, rows_of};
use crate::surface::{Reading, Scope, Surface};
use crate::tree::{CellRange, MASK, Node, Role, State, plain_text};

pub(super) async fn text(
    surface: &impl Surface,
    client: &Client,
    handle: Handle,
    deadline: Deadline,
) -> Result<String> {
    let mut reading = Reading { most_rows: MOST_ROWS_SEARCHED, ..Scope::Visible.into() };
    let element = with_contents(surface, client, handle, &mut reading, deadline).await?;
    let mut node = element.node().clone();
    if let Some(range) = handle.cells {
        return cells_as_text(&node, range);
    }
    if node.role.is_field() {
        let field = node.descendants().find(|part| part.is(State::Editable)).unwrap_or(&node);
        let value = surface.full_value(field).await?.unwrap_or_default();
        return Ok(if field.is(State::Password) && !value.is_empty() { MASK.into() } else { value });
    }
    if let Some(cut) = node.descendants().find(|part| part.is(State::Partial) && part.role != Role::Textbox) {
        return Err(Code::Limit
            .because("it cannot be read whole:")
            .naming([cut])
            .with_hint("ask for a range such as e40:A1:C20, or scroll and take snapshots"));
    }
    let mut whole = Vec::new();
    for field in node.descendants().filter(|part| part.is(State::Partial)) {
        whole.push(surface.full_value(field).await?);
    }
    let mut whole = whole.into_iter();
    node.for_each_mut(&mut |part| {
        if part.is(State::Partial) {
            part.value = whole.next().flatten();
        }
    });
    Ok(plain_text(&node))
}

/// Tab-separated lines, as `fill` takes them.
fn cells_as_text(table: &Node, range: CellRange) -> Result<String> {
    let rows: Vec<&Node> =
        rows_of(table).into_iter().filter(|row| row.index.is_some_and(|index| range.rows().contains(&index))).collect();
    if !rows.iter().any(|row| cell_in(row, range.first.column).is_some()) {
        return Err(Code::NotFound.because(format!("there is no cell {} in", range.first)).naming([table]));
    }
    let cell_text = |cell: &Node| match (cell.role.is_cell(), range.area()) {
        (true, 1) => plain_text(cell),
        (true, _) => plain_text(cell).replace(['\t', '\n'], " "),
        (false, _) => cell.name.clone(),
    };
    let line = |row: &&Node| {
        range
            .columns()
            .map(|column| cell_in(row, column).map(cell_text).unwrap_or_default())
            .collect::<Vec<_>>()
            .join("\t")
    };
    Ok(rows.iter().map(line).collect::<Vec<_>>().join("\n"))
}
