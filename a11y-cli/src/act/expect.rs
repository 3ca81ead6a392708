//! Reading back: what must be true of an element for an action to count as done.

use std::rc::Rc;

use crate::command::Verb;
use crate::error::{Code, Result};
use crate::resolve::rows_of;
use crate::surface::{Located, Sight, Surface};
use crate::tree::{Node, Role, State, best_named, fold};

pub(crate) struct Expectation {
    before: Node,
    wanted: Wanted,
}

enum Wanted {
    Text(String),
    /// Any other text. Apps complete, correct and format what is typed, so no more can be demanded.
    OtherText,
    Number(f64),
    On(bool),
    State(State),
    Choice(String),
    InView,
}

pub(super) fn of(verb: &Verb, element: &Located) -> Option<Expectation> {
    let node = element.node();
    let clicked = verb.is_plain_click();
    let wanted = match verb {
        // What a cell shows is not what was entered, so the back end checks those as it goes.
        Verb::Fill(_) if node.role.is_cell() => return None,
        Verb::Fill(text) => Wanted::Text(text.clone()),
        Verb::Type(text)
            if node.is(State::Editable) && node.role.is_field() && !text.is_empty() && !text.contains(['\n', '\t']) =>
        {
            // Typing over a selection, or past the part that a reading shows, can leave the value as it was.
            node.value.as_deref().is_none_or(str::is_empty).then_some(Wanted::OtherText)?
        }
        Verb::SetValue(number) => Wanted::Number(*number),
        Verb::Check => Wanted::On(true),
        Verb::Uncheck => Wanted::On(false),
        Verb::Focus if !node.role.is_window() && !node.role.is_cell() => Wanted::State(State::Focused),
        Verb::ScrollIntoView => Wanted::InView,
        Verb::Select(options) => Wanted::Choice(options.last()?.clone()),
        Verb::Action(name) if name.eq_ignore_ascii_case("expand") => Wanted::State(State::Expanded),
        Verb::Action(name) if name.eq_ignore_ascii_case("collapse") => Wanted::State(State::Collapsed),
        _ if clicked && node.role == Role::Radio => Wanted::On(true),
        _ => return None,
    };
    Some(Expectation { before: node.clone(), wanted })
}

/// Whether the verb asks for a state that the element is in.
pub(super) fn is_met_already(verb: &Verb, element: &Located) -> bool {
    let node = element.node();
    match verb {
        Verb::Check | Verb::Uncheck => node.is_on() == matches!(verb, Verb::Check) && !node.is(State::Mixed),
        Verb::Focus => node.is(State::Focused) && element.path()[0].is(State::Active),
        Verb::Action(name) if name.eq_ignore_ascii_case("expand") => node.is(State::Expanded),
        Verb::Action(name) if name.eq_ignore_ascii_case("collapse") => node.is(State::Collapsed),
        _ => false,
    }
}

impl Expectation {
    /// The inner error says how the element differs from what was asked for.
    pub async fn verdict(&self, surface: &impl Surface, sight: &Rc<Sight>) -> Result<Result<()>> {
        let Some(node) = sight.get(&self.before.id) else {
            return Ok(match self.wanted {
                Wanted::InView => Err(Code::NoEffect.because("it is still out of view")),
                // The action took it away, as choosing from a menu does, so there is nothing left to read.
                _ => Ok(()),
            });
        };
        let field = node.descendants().find(|part| part.is(State::Editable)).unwrap_or(node);
        let (met, complaint) = match &self.wanted {
            Wanted::Text(text) => (
                holds(field, &surface.full_value(field).await?.unwrap_or_default(), text),
                "the field does not hold the text given",
            ),
            Wanted::OtherText => (field.value != self.before.value, "the keys were sent, and the field is still empty"),
            Wanted::Number(number) => (
                node.value.as_deref().is_some_and(|value| same_number(value, *number)),
                "the value is not the one given",
            ),
            Wanted::On(on) => (node.is_on() == *on && !node.is(State::Mixed), "it did not change"),
            Wanted::State(state) => (
                node.is(*state) || *state == State::Focused && node.descendants().any(|part| part.is(*state)),
                "it did not change",
            ),
            Wanted::Choice(option) => (shows_choice(node, field, option), "the choice did not take"),
            Wanted::InView => (!node.is(State::Hidden), "it is still out of view"),
        };
        Ok(if met { Ok(()) } else { Err(Code::NoEffect.because(format!("{complaint}:")).naming([node])) })
    }
}

fn holds(field: &Node, value: &str, text: &str) -> bool {
    if field.is(State::Password) {
        // Only the mask can be read, and toolkits mask by code point, by UTF-16 unit or by glyph.
        return value.is_empty() == text.is_empty() && (!text.is_ascii() || value.chars().count() == text.len());
    }
    let as_number =
        field.role == Role::Spinbutton && text.trim().parse().is_ok_and(|number| same_number(value, number));
    // Rich-text editors keep runs of spaces as no-break spaces.
    value == text || as_number || value.replace('\u{a0}', " ") == text
}

/// Browsers keep values in single precision.
fn same_number(shown: &str, number: f64) -> bool {
    shown.trim().parse::<f64>().is_ok_and(|value| (value - number).abs() <= 1e-6 * number.abs().max(1.0))
}

fn shows_choice(node: &Node, field: &Node, option: &str) -> bool {
    if node.role == Role::Combobox {
        return field.value.as_deref().is_some_and(|value| fold(value).contains(&fold(option)));
    }
    let is_chosen = |choice: &&Node| choice.is(State::Selected) || choice.is_on();
    let chosen = rows_of(node).into_iter().chain(&node.children).filter(is_chosen);
    !best_named(chosen.flat_map(Node::descendants), option).is_empty()
}
