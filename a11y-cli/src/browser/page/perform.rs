//! Carrying out one step in a page.

use a11y_display::Button;

use super::keyboard::{chord_events, text_events};
use super::{Element, Page};
use crate::browser::cdp::methods::InsertText;
use crate::browser::scripts::{Caret, Focus, Purpose};
use crate::command::{Route, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Located, Outcome, Place, Step};
use crate::tree::{State, quote};

pub(super) const DONE: Outcome = Outcome::Done(Route::Cdp);

impl Page {
    pub(super) async fn carry_out(&self, step: Step<'_>) -> Result<Outcome> {
        let Step { verb, place, deadline, .. } = step;
        match place {
            Place::Element(Located { sight, .. }) | Place::Current(sight) if !self.has_read_one_element.get() => {
                drop(self.tab.before_input.replace(sight.clone()))
            }
            _ => drop(self.tab.before_input.take()),
        }
        if let Place::Element(target) = place
            && let Some(outcome) = self.operate(verb, target, deadline).await?
        {
            return Ok(outcome);
        }
        match verb {
            Verb::Click { button, count, hold } => self.click(place, *button, *count, hold.as_ref(), deadline).await?,
            Verb::Hover | Verb::Mouse(None) => {
                self.tab.send_input([self.motion(self.spot_of(place, Purpose::Point, deadline).await?)]).await?
            }
            Verb::Mouse(Some((button, true))) => {
                self.press(place, deadline, || vec![self.button(*button, true, 1)]).await?
            }
            Verb::Mouse(Some((button, false))) => {
                let spot = self.spot_of(place, Purpose::See, deadline).await?;
                self.tab.send_input([self.motion(spot), self.button(*button, false, 1)]).await?
            }
            Verb::ScrollIntoView => drop(self.spot_of(place, Purpose::See, deadline).await?),
            Verb::Scroll { direction, amount } => self.scroll(place, *direction, *amount, deadline).await?,
            Verb::Drag(_) => self.drag(place, step.destination.expect("a drag has a destination"), deadline).await?,
            Verb::Focus => self.focus(place, Caret::Keep, deadline).await?,
            Verb::Fill(text) => self.fill(place, text, deadline).await?,
            Verb::Type(text) => {
                let strokes = text_events(text)?;
                self.focus(place, Caret::Keep, deadline).await?;
                self.strike(strokes).await?
            }
            Verb::Key(chords) => {
                let strokes = chords.iter().map(chord_events).collect::<Result<_>>()?;
                self.focus(place, Caret::Keep, deadline).await?;
                self.strike(strokes).await?
            }
            Verb::Action(name) => return self.run_action(place, name, deadline).await,
            _ => return Ok(Outcome::NoRoute(format!("{} has no way to this element", <&str>::from(verb)))),
        }
        Ok(DONE)
    }

    pub(super) async fn focus(&self, place: &Place, caret: Caret, deadline: Deadline) -> Result<()> {
        match place {
            Place::Current(_) => Ok(()),
            Place::Point(_) => self.click(place, Button::Left, 1, None, deadline).await,
            Place::Element(target) => {
                let Element { world, node } = self.element(target.id())?;
                let purpose = if target.node().is(State::Focused) { Purpose::See } else { Purpose::Type };
                self.aim(target, purpose, deadline).await?;
                if self.ask(&world, Focus { node, caret }).await? {
                    return Ok(());
                }
                Err(Code::NoEffect
                    .because("no keys were sent, because the focus did not go to")
                    .naming([target.node()]))
            }
        }
    }

    pub(super) async fn fill(&self, place: &Place, text: &str, deadline: Deadline) -> Result<()> {
        let press = async |chord: &str| self.strike(vec![chord_events(&chord.parse()?)?]).await;
        self.focus(place, Caret::All, deadline).await?;
        if !matches!(place, Place::Element(_)) {
            press("ctrl+a").await?;
        }
        if text.is_empty() {
            press("Delete").await
        } else {
            self.tab.send_input([InsertText { text: text.into() }]).await
        }
    }

    async fn run_action(&self, place: &Place, name: &str, deadline: Deadline) -> Result<Outcome> {
        let is = |state| matches!(place, Place::Element(target) if target.node().is(state));
        let needs_click = match name.to_lowercase().as_str() {
            "click" => true,
            "expand" => !is(State::Expanded),
            "collapse" => !is(State::Collapsed),
            _ => {
                return Err(Code::NotFound
                    .because(format!("there is no action {}", quote(name)))
                    .with_hint("`inspect` lists them"));
            }
        };
        if needs_click {
            self.click(place, Button::Left, 1, None, deadline).await?;
        }
        Ok(DONE)
    }
}
