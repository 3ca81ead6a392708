//! Carrying out one step in a page.

use a11y_display::{Button, Direction};

use super::keyboard::{chord_events, text_events};
use super::{Element, Page};
use crate::act::only_match;
use crate::browser::cdp::methods::{InsertText, MouseEvent};
use crate::browser::scripts::{
    Caret, Choose, Entry, Focus, GetFacts, GetValue, GetViewport, Purpose, Scroll, SetValue,
};
use crate::command::{Route, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Outcome, Place, Reading, Scope, Step};
use crate::tree::{Node, Role, State, quote};

const DONE: Outcome = Outcome::Done(Route::Cdp);
/// Of arrow keys that move a slider which the page has built itself.
const MOST_SLIDER_STEPS: usize = 1000;

impl Page {
    pub(super) async fn carry_out(&self, step: Step<'_>) -> Result<Outcome> {
        let Step { verb, place, deadline, .. } = step;
        match place {
            Place::Element(Located { sight, .. }) | Place::Current(sight) => {
                drop(self.tab.before_input.replace(sight.clone()))
            }
            Place::Point(_) => drop(self.tab.before_input.take()),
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

    /// The steps that depend on how an element takes its value. `None` leaves the step to plain input.
    async fn operate(&self, verb: &Verb, target: &Located, deadline: Deadline) -> Result<Option<Outcome>> {
        let is_option = verb.is_plain_click() && target.node().role == Role::Option;
        if !is_option && !matches!(verb, Verb::Fill(_) | Verb::SetValue(_) | Verb::Select(_)) {
            return Ok(None);
        }
        let Element { world, node } = self.element(target.id())?;
        let place = Place::Element(target.clone());
        match (verb, self.ask(&world, GetFacts { node }).await?.entry) {
            (Verb::Fill(text), Entry::Value) => self.set_value(target, text.trim(), deadline).await?,
            (Verb::Fill(option), Entry::Choice) => self.choose(target, std::slice::from_ref(option), deadline).await?,
            (Verb::Fill(_), Entry::None) => {
                return Ok(Some(Outcome::NoRoute("it takes no text; fill a field, or use select".into())));
            }
            (Verb::SetValue(number), Entry::Value) => self.set_value(target, &number.to_string(), deadline).await?,
            (Verb::SetValue(number), Entry::Keys) => self.fill(&place, &number.to_string(), deadline).await?,
            (Verb::SetValue(number), _) => self.slide(target, *number, deadline).await?,
            (Verb::Select(options), Entry::Choice) => self.choose(target, options, deadline).await?,
            (Verb::Click { .. }, Entry::Choice) => self.commit_choice(target, vec![target.node()], deadline).await?,
            _ => return Ok(None),
        }
        Ok(Some(DONE))
    }

    async fn focus(&self, place: &Place, caret: Caret, deadline: Deadline) -> Result<()> {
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

    async fn fill(&self, place: &Place, text: &str, deadline: Deadline) -> Result<()> {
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

    async fn set_value(&self, target: &Located, value: &str, deadline: Deadline) -> Result<()> {
        let Element { world, node } = self.element(target.id())?;
        self.aim(target, Purpose::Type, deadline).await?;
        if self.ask(&world, SetValue { node, value: value.into() }).await? {
            return Ok(());
        }
        let kind = self.ask(&world, GetFacts { node }).await?.attributes.remove("type").unwrap_or_default();
        let hint = match kind.to_lowercase().as_str() {
            "date" => "write it as 2025-12-31",
            "time" => "write it as 23:59",
            "datetime-local" => "write it as 2025-12-31T23:59",
            "month" => "write it as 2025-12",
            "week" => "write it as 2025-W52",
            "color" => "write it as #ff8800",
            _ => "keep to its range and step",
        };
        Err(Code::Invalid
            .because(format!("nothing was done, because {} is not a value for", quote(value)))
            .naming([target.node()])
            .with_hint(hint))
    }

    /// Stops where the value is reached, passed or stuck. Reading it back tells which.
    async fn slide(&self, target: &Located, wanted: f64, deadline: Deadline) -> Result<()> {
        let Element { world, node } = self.element(target.id())?;
        self.focus(&Place::Element(target.clone()), Caret::Keep, deadline).await?;
        let mut last_gap: Option<f64> = None;
        for _ in 0..MOST_SLIDER_STEPS {
            let value = self.ask(&world, GetValue { node }).await?.and_then(|value| value.parse::<f64>().ok());
            let gap = value.map_or(0.0, |value| wanted - value);
            if gap == 0.0 || last_gap.replace(gap).is_some_and(|last| last == gap || last * gap < 0.0) {
                break;
            }
            self.strike(vec![chord_events(&if gap > 0.0 { "ArrowUp" } else { "ArrowDown" }.parse()?)?]).await?;
        }
        Ok(())
    }

    async fn choose(&self, select: &Located, names: &[String], deadline: Deadline) -> Result<()> {
        let reading =
            Reading { hidden: Hidden::Under(select.id().clone()), ..Scope::Around(select.id().clone()).into() };
        let sight = self.read_page(&reading, deadline).await?;
        let parts = sight.get(select.id()).into_iter().flat_map(Node::descendants);
        let options: Vec<&Node> = parts.filter(|part| part.role == Role::Option).collect();
        let chosen = names.iter().map(|name| only_match(options.clone(), name, "option")).collect::<Result<_>>()?;
        self.commit_choice(select, chosen, deadline).await
    }

    /// `target` is the select or one of its options.
    async fn commit_choice(&self, target: &Located, chosen: Vec<&Node>, deadline: Deadline) -> Result<()> {
        if let Some(&disabled) = chosen.iter().find(|option| option.is(State::Disabled)) {
            return Err(Code::Disabled.because("nothing was done, because it is disabled:").naming([disabled]));
        }
        self.aim(target, Purpose::Type, deadline).await?;
        let options = chosen.iter().map(|option| Ok(self.element(&option.id)?.node)).collect::<Result<_>>()?;
        if self.ask(&self.element(target.id())?.world, Choose { options }).await? {
            return Ok(());
        }
        Err(Code::Invalid.because("it takes only one option"))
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

    /// Scrolls the nearest box that can, by an exact distance. Where none can, as on a map, the wheel turns.
    async fn scroll(&self, place: &Place, direction: Direction, amount: u32, deadline: Deadline) -> Result<()> {
        let amount = f64::from(amount);
        let by = match direction {
            Direction::Up => [0.0, -amount],
            Direction::Down => [0.0, amount],
            Direction::Left => [-amount, 0.0],
            Direction::Right => [amount, 0.0],
        };
        let (mut world, mut node, point) = match place {
            Place::Element(target) => {
                self.element(target.id()).map(|element| (element.world, Some(element.node), None))?
            }
            Place::Point(_) => {
                let spot = self.spot_of(place, Purpose::See, deadline).await?;
                (self.top().await?, None, Some([spot.x, spot.y]))
            }
            Place::Current(_) => (self.top().await?, None, None),
        };
        let moved = loop {
            match (self.ask(&world, Scroll { node, point, by }).await?, world.parent.clone()) {
                (None, Some((parent, frame))) => (world, node) = (parent, Some(frame)),
                (moved, _) => break moved,
            }
        };
        let notice = match moved {
            Some(0.0) => return Err(Code::NoEffect.because("it is already scrolled as far as it goes that way")),
            Some(moved) => format!("scrolled {moved} px"),
            None => {
                let view = self.ask(&world, GetViewport {}).await?;
                let spot = match place {
                    Place::Current(_) => super::pointer::Spot { x: view.width / 2.0, y: view.height / 2.0 },
                    _ => self.spot_of(place, Purpose::See, deadline).await?,
                };
                let wheel = MouseEvent { r#type: "mouseWheel", delta_x: by[0], delta_y: by[1], ..self.motion(spot) };
                self.tab.send_input([self.motion(spot), wheel]).await?;
                "no box there scrolls that way, so the wheel was turned".to_owned()
            }
        };
        self.notices.borrow_mut().push(notice);
        Ok(())
    }
}
