//! From a target to the live element. No command goes round this check.

mod cells;
mod name;

use std::rc::Rc;

pub use cells::{cell, cell_in, rows_of};
pub use name::by_name;

use crate::client::Client;
use crate::command::Handle;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Reading, Scope, Sight, Surface};
use crate::tree::{Appearance, CellAddress, ElementId, Known, Ref, State, quote};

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
        resolved.element = cells::with_cells(surface, resolved.element, range, purpose, deadline).await?;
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
