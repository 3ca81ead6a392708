//! From a target to the live element. No command goes round this check.

use std::rc::Rc;

use crate::client::Client;
use crate::command::Handle;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Reading, Scope, Sight, Surface};
use crate::tree::{Appearance, CellAddress, CellRange, ElementId, Known, Node, Ref, Role, State, best_named, quote};

/// The most cells that one command reads or fills.
const MOST_CELLS: u64 = 50_000;
/// Of each huge table in which a name is looked for.
const MOST_ROWS_NAMED: u32 = 1000;

/// An element, and what could be seen around it before anything was done.
pub struct Resolved {
    pub element: Located,
    /// What gave `visible`.
    pub reading: Reading,
    pub visible: Rc<Sight>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The element only has to be alive.
    Look,
    /// It also has to be what the client was last shown.
    Act,
    /// The same, but no changes will be listed, so nothing else has to be read.
    ActUnwatched,
}

/// The element behind a ref. With cells it is their table, read at those cells.
pub async fn by_ref(
    surface: &impl Surface,
    client: &Client,
    handle: Handle,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Resolved> {
    let known = client.look_up(handle.reference)?;
    let mut resolved = match alone(surface, &known, handle, purpose, deadline).await? {
        Some(resolved) => resolved,
        None => among_the_rest(surface, &known, handle.reference, purpose, deadline).await?,
    };
    if let Some(range) = handle.cells {
        resolved.element = with_cells(surface, resolved.element, range, purpose, deadline).await?;
    }
    Ok(resolved)
}

/// The element, if a reading of it alone finds it just as it was shown. That reading refuses nothing: a name may
/// come from a neighbour that it left out.
async fn alone(
    surface: &impl Surface,
    known: &Known,
    handle: Handle,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Option<Resolved>> {
    if purpose == Purpose::Act {
        return Ok(None);
    }
    let id = &known.identity.id;
    // The cells that are wanted are read next.
    let controls_only = handle.cells.is_some() && purpose == Purpose::Look;
    let reading = Reading { only: Some(id.clone()), controls_only, ..Scope::Around(id.clone()).into() };
    // To act on what is out of view takes the tabs and menus that lead to it.
    let wider = if purpose == Purpose::Look { wider_readings(known, &reading) } else { Vec::new() };
    let found = locate(surface, id, reading, wider, deadline).await?;
    Ok(found.filter(|found| {
        let node = found.element.node();
        node.identity() == known.identity
            && Appearance::from(node) == known.appearance
            && (purpose == Purpose::Look || !node.is(State::Hidden))
    }))
}

async fn among_the_rest(
    surface: &impl Surface,
    known: &Known,
    reference: Ref,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Resolved> {
    let id = &known.identity.id;
    let reading = Reading::from(Scope::Around(id.clone()));
    let was = format!("{} {}", known.appearance.role, quote(&known.appearance.name));
    let wider = wider_readings(known, &reading);
    let Some(found) = locate(surface, id, reading, wider, deadline).await? else {
        return Err(Code::StaleRef.because(format!("{reference} {was} no longer exists; nothing was done")));
    };
    let node = found.element.node();
    if node.row_content != known.identity.row_content {
        return Err(Code::StaleRef
            .because(format!("the row of {reference} has changed, so nothing was done; in its place is"))
            .naming([node]));
    }
    if purpose != Purpose::Look && Appearance::from(node) != known.appearance {
        return Err(Code::StaleRef
            .because(format!("{reference} was {was}, so nothing was done; it is now"))
            .naming([node]));
    }
    Ok(found)
}

async fn locate(
    surface: &impl Surface,
    id: &ElementId,
    reading: Reading,
    wider: Vec<Reading>,
    deadline: Deadline,
) -> Result<Option<Resolved>> {
    let visible = Rc::new(surface.read(&reading, deadline).await?);
    let mut element = Located::new(&visible, id);
    for reading in wider {
        if element.is_none() {
            element = Located::new(&Rc::new(surface.read(&reading, deadline).await?), id);
        }
    }
    Ok(element.map(|element| Resolved { element, reading, visible }))
}

/// Where to look for an element that is out of view, cheapest first.
fn wider_readings(known: &Known, around: &Reading) -> Vec<Reading> {
    let cells = known.row.clone().map(|(table, row)| (table, CellAddress { row, column: 0 }.into()));
    let its_row = cells.is_some().then(|| Reading { cells: cells.clone(), ..around.clone() });
    its_row.into_iter().chain([Reading { hidden: Hidden::All, cells, ..around.clone() }]).collect()
}

async fn with_cells(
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

pub fn cell_of(table: &Node, address: CellAddress) -> Option<&Node> {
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

/// The one element with this name, in view if there is one, and else out of it.
pub async fn by_name(
    surface: &impl Surface,
    name: &str,
    role: Option<Role>,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Resolved> {
    let mut partial = Vec::new();
    for hidden in [Hidden::None, Hidden::All] {
        let reading = Reading { hidden, most_rows: MOST_ROWS_NAMED, ..Scope::Visible.into() };
        let sight = Rc::new(surface.read(&reading, deadline).await?);
        let mut found = best_named(sight.nodes().filter(|node| role.is_none_or(|role| node.role == role)), name);
        if found.first().is_some_and(|node| !node.is_named(name)) {
            partial = found.into_iter().cloned().collect();
            continue;
        }
        // While a modal dialog is open, its namesakes behind it cannot be meant.
        let modal = sight.roots.iter().find(|window| window.is(State::Modal) && window.is(State::Active));
        let is_in_modal = |node: &&Node| modal.is_some_and(|modal| modal.descendants().any(|part| part.id == node.id));
        if found.iter().any(|node| node.is_interactive() && is_in_modal(node)) {
            found.retain(is_in_modal);
        }
        if found.iter().any(|node| node.is_interactive()) {
            found.retain(|node| node.is_interactive());
        }
        match found[..] {
            [] => {}
            [node] => return around(surface, &sight, &node.id, purpose, deadline).await,
            _ => {
                return Err(Code::Ambiguous
                    .because(format!("{} elements are named {}:", found.len(), quote(name)))
                    .naming(found));
            }
        }
    }
    let nearest = if partial.is_empty() { "" } else { "; the nearest are:" };
    Err(Code::NotFound
        .because(format!(
            "no {} is named {}{nearest}",
            role.map_or("element".into(), |role| role.to_string()),
            quote(name)
        ))
        .naming(&partial))
}

async fn around(
    surface: &impl Surface,
    sight: &Rc<Sight>,
    id: &ElementId,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Resolved> {
    let reading = Reading::from(Scope::Around(id.clone()));
    // Changes are told from a reading of the same scope as the one after.
    let visible =
        if purpose == Purpose::Act { Rc::new(surface.read(&reading, deadline).await?) } else { sight.clone() };
    let element = Located::new(&visible, id).or_else(|| Located::new(sight, id)).expect("it was found in this sight");
    Ok(Resolved { element, reading, visible })
}
