//! From a table and an address to a cell.

use std::rc::Rc;

use super::Purpose;
use crate::client::Client;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Reading, Scope, Surface};
use crate::tree::{CellAddress, CellRange, Node, Role, State};

/// The most cells that one command reads or fills.
const MOST_CELLS: u64 = 50_000;

pub(super) async fn with_cells(
    surface: &impl Surface,
    table: Located,
    range: CellRange,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Located> {
    let node = table.node();
    if !node.role.is_collection() {
        return Err(Code::Invalid
            .because(format!("only a table has cells such as {range}, and this is"))
            .naming([node]));
    }
    if range.area() > MOST_CELLS {
        return Err(Code::Limit.because(format!("{range} has {} cells, and the limit is {MOST_CELLS}", range.area())));
    }
    if range.area() == 1 && cell_of(node, range.first).is_some() {
        return Ok(table);
    }
    let hidden = if node.is(State::Hidden) { Hidden::All } else { Hidden::None };
    let (cells, only) = (Some((node.id.clone(), range)), (purpose != Purpose::Act).then(|| node.id.clone()));
    let reading = Reading { cells, hidden, only, ..Scope::Around(node.id.clone()).into() };
    let sight = Rc::new(surface.read(&reading, deadline).await?);
    Located::new(&sight, &node.id).ok_or_else(|| Code::StaleRef.because("the table has just gone; nothing was done"))
}

/// A table's rows, those of nested tables aside.
pub fn rows_of(table: &Node) -> Vec<&Node> {
    fn within(child: &Node) -> Vec<&Node> {
        if child.role.is_collection() { Vec::new() } else { rows_of(child) }
    }
    table
        .children
        .iter()
        .flat_map(|child| child.role.is_row().then_some(child).into_iter().chain(within(child)))
        .collect()
}

/// The item of a list is its only cell.
pub fn cell_in(row: &Node, column: u32) -> Option<&Node> {
    if row.role != Role::Row {
        return (column == 0).then_some(row);
    }
    row.children.iter().zip(0..).find(|(cell, place)| cell.index.unwrap_or(*place) == column).map(|(cell, _)| cell)
}

fn cell_of(table: &Node, address: CellAddress) -> Option<&Node> {
    cell_in(rows_of(table).into_iter().find(|row| row.index == Some(address.row))?, address.column)
}

/// One cell of a table that was read at it. Rows move, so outside a sheet the row must be as last shown.
pub fn cell(client: &Client, table: &Located, address: CellAddress, purpose: Purpose) -> Result<Located> {
    let node = table.node();
    let cell = cell_of(node, address)
        .ok_or_else(|| Code::NotFound.because(format!("there is no cell {address} in")).naming([node]))?;
    let shown = client.row_content(&node.id, address.row);
    if purpose != Purpose::Look && shown.is_some_and(|shown| shown != cell.row_content) {
        return Err(
            Code::StaleRef.because(format!("row {} has changed since it was shown; nothing was done", address.row + 1))
        );
    }
    Ok(table.relative(cell))
}
