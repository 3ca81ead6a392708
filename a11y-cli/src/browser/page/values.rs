//! Giving a control its value or its choice, in the way that its kind takes it.

use super::keyboard::chord_events;
use super::perform::DONE;
use super::{Element, Page};
use crate::act::only_match;
use crate::browser::scripts::{Caret, Choose, Entry, GetFacts, GetValue, Purpose, SetValue};
use crate::command::Verb;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Outcome, Place, Reading, Scope};
use crate::tree::{Node, Role, State, quote};

/// Of arrow keys that move a slider which the page has built itself.
const MOST_SLIDER_STEPS: usize = 1000;

impl Page {
    /// The steps that depend on how an element takes its value. `None` leaves the step to plain input.
    pub(super) async fn operate(&self, verb: &Verb, target: &Located, deadline: Deadline) -> Result<Option<Outcome>> {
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
}
