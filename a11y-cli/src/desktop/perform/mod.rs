//! Carrying out one step on the desktop: by accessibility where that does what a person's input
//! would, and by real input everywhere else.

mod input;
mod obstacle;
mod point;
mod reveal;
mod scroll;
mod sheet;
mod subject;
mod text;
mod unplaced;
mod value;
mod verbs;

use subject::Subject;

use super::Desktop;
use super::read::is_floating;
use crate::command::{Route, Verb};
use crate::error::{Code, Result};
use crate::surface::{Outcome, Place, Step};
use crate::tree::State;

const BY_POINTER: Outcome = Outcome::Done(Route::Pointer);
const BY_KEYBOARD: Outcome = Outcome::Done(Route::Keyboard);
const BY_ACCESSIBILITY: Outcome = Outcome::Done(Route::Accessibility);

fn no_route(reason: &str) -> Outcome {
    Outcome::NoRoute(reason.into())
}

impl Desktop {
    pub(super) async fn carry_out(&self, step: Step<'_>) -> Result<Outcome> {
        let Step { verb, deadline, via, .. } = step;
        if let Place::Element(element) = step.place {
            return Subject::new(self, element, via, deadline).await?.perform(verb, step.destination).await;
        }
        if via == Some(Route::Accessibility) {
            return Ok(no_route("only an element can be reached through accessibility"));
        }
        match (step.place, verb) {
            (Place::Point(point), Verb::Drag(_)) => {
                let Some(to) = self.drop_point(step.destination, deadline).await? else {
                    return Ok(no_route("the place to drop on cannot be seen"));
                };
                self.drag(*point, to, deadline).await
            }
            (Place::Point(point), Verb::Focus) => self.pointer_verb(&Verb::CLICK, *point, deadline).await,
            (Place::Point(point), Verb::Fill(_) | Verb::Type(_) | Verb::Key(_)) => {
                // The window manager gives the focus only some time after a click, and keys would not wait for it.
                let id = self.display.window_at(*point)?;
                if let Some(window) = self
                    .windows()?
                    .into_iter()
                    .find(|window| Some(window.id) == id && !window.active && !is_floating(window))
                {
                    self.on_display(move |display| display.activate(window.id, deadline.share(0.5).instant())).await?;
                }
                self.pointer_verb(&Verb::CLICK, *point, deadline).await?;
                self.keyboard_verb(verb, deadline).await
            }
            (Place::Point(point), _) => self.pointer_verb(verb, *point, deadline).await,
            (Place::Current(_), Verb::Mouse(_) | Verb::Pointer(_)) => {
                self.pointer_verb(verb, self.display.pointer()?, deadline).await
            }
            (Place::Current(sight), _) => {
                let active = sight.roots.iter().find(|window| window.is(State::Active));
                let Some(window) = active.or(sight.roots.iter().find(|window| window.is(State::Popup))) else {
                    return Err(Code::NotFound
                        .because("no window has the keyboard focus, so nothing was sent")
                        .with_hint("click a window, or use `window activate REF`"));
                };
                match (verb, crate::surface::Located::new(sight, &window.id)) {
                    (Verb::Scroll { .. }, Some(window)) => {
                        Subject::new(self, &window, via, deadline).await?.perform(verb, None).await
                    }
                    _ => self.keyboard_verb(verb, deadline).await,
                }
            }
            (Place::Element(_), _) => unreachable!("elements were handled above"),
        }
    }
}
