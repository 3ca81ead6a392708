//! From `--name` to the one element that has it.

use std::rc::Rc;

use super::{Purpose, Resolved};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Reading, Scope, Sight, Surface};
use crate::tree::{ElementId, Node, Role, State, best_named, quote};

/// Of each huge table in which a name is looked for.
const MOST_ROWS_NAMED: u32 = 1000;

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
