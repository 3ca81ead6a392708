//! Where an action is carried out, and how things stand before it.

use std::rc::Rc;

use a11y_display::Point;

use super::{choose, focused};
use crate::client::Client;
use crate::command::{Action, Target, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resolve::{self, Purpose, Resolved};
use crate::surface::{Place, Reading, Sight, Surface};

pub(super) struct Start {
    pub place: Place,
    pub reading: Reading,
    pub visible: Rc<Sight>,
}

impl From<Resolved> for Start {
    fn from(resolved: Resolved) -> Self {
        Self { place: Place::Element(resolved.element), reading: resolved.reading, visible: resolved.visible }
    }
}

impl Start {
    fn at(point: Option<Point>, reading: Reading, visible: Rc<Sight>) -> Self {
        Self { place: point.map_or_else(|| Place::Current(visible.clone()), Place::Point), reading, visible }
    }
}

/// Whether the whole scope has to be read first, for a list of changes to be made from.
pub(super) fn purpose_of(action: &Action, client: &Client) -> Purpose {
    let is_unwatched = match &client.unreported {
        None => action.no_wait,
        // A batch lists the changes at its end, against the first reading of each window.
        Some(unreported) => match action.aim.as_ref().map(|aim| &aim.target) {
            Some(Target::Ref(handle)) => {
                client.look_up(handle.reference).is_ok_and(|known| unreported.borrow().has_read(&known.identity.id))
            }
            _ => false,
        },
    };
    if is_unwatched && !choose::looks_around(&action.verb) { Purpose::ActUnwatched } else { Purpose::Act }
}

pub(super) async fn resolve_target(
    surface: &impl Surface,
    client: &Client,
    target: Option<&Target>,
    verb: &Verb,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Start> {
    let point = match target {
        Some(Target::Ref(handle)) => {
            if handle.cells.is_some_and(|cells| cells.area() > 1) {
                return Err(Code::Invalid
                    .because(format!("{handle} is a range; an action takes one cell"))
                    .with_hint("to fill a range, name its first cell"));
            }
            let mut resolved = resolve::by_ref(surface, client, *handle, purpose, deadline).await?;
            if let Some(cells) = handle.cells {
                resolved.element = resolve::cell(client, &resolved.element, cells.first, purpose)?;
            }
            return Ok(resolved.into());
        }
        Some(Target::Named { name, role }) => {
            return Ok(resolve::by_name(surface, name, *role, purpose, deadline).await?.into());
        }
        Some(Target::Point(point)) => Some(*point),
        None => None,
    };
    let reading = Reading::from(surface.scope_at(point)?);
    let is_unwatched = purpose == Purpose::ActUnwatched;
    if is_unwatched && (point.is_some() || matches!(verb, Verb::Mouse(_) | Verb::Pointer(_))) {
        return Ok(Start::at(point, reading, Rc::default()));
    }
    // Keys usually go to what was last acted on, and a look at that alone shows whether they will.
    let likely =
        client.last_subject.borrow().clone().filter(|_| is_unwatched && matches!(verb, Verb::Key(_) | Verb::Type(_)));
    if let Some(likely) = likely {
        let alone = Reading { only: Some(likely.clone()), ..reading.clone() };
        let visible = Rc::new(surface.read(&alone, deadline).await?);
        if focused(&visible).is_some_and(|focus| *focus.id() == likely) {
            return Ok(Start::at(None, alone, visible));
        }
    }
    let visible = Rc::new(surface.read(&reading, deadline).await?);
    Ok(Start::at(point, reading, visible))
}
