//! Whether an element can take an action, and a short wait for it to become able to.

use std::time::Duration;

use super::start::{Start, resolve_target};
use crate::client::Client;
use crate::command::{Target, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resolve::Purpose;
use crate::surface::{Located, Place, Surface};
use crate::tree::{Node, Role, State};

/// Long enough for a form to validate, short enough that a real refusal comes promptly.
const PATIENCE_FOR_ENABLED: Duration = Duration::from_secs(1);

pub(super) async fn start(
    surface: &impl Surface,
    client: &Client,
    target: Option<&Target>,
    verb: &Verb,
    purpose: Purpose,
    deadline: Deadline,
) -> Result<Start> {
    let patience = deadline.share(0.5).within(PATIENCE_FOR_ENABLED);
    let mut watch = None;
    loop {
        let start = resolve_target(surface, client, target, verb, purpose, deadline).await?;
        let Place::Element(element) = &start.place else { return Ok(start) };
        match (check(verb, element), &mut watch) {
            (Err(error), None) if error.code == Code::Disabled => {
                watch = Some(surface.watch(&start.reading.scope).await)
            }
            (Err(error), Some(watch)) if error.code == Code::Disabled && !patience.passed() => {
                surface.changed(watch, patience).await
            }
            (verdict, _) => return verdict.map(|()| start),
        }
    }
}

fn holds_one_line(field: &Node) -> bool {
    !field.is(State::Multiline) && !field.role.is_cell()
}

/// The line end that `echo` or an editor leaves is no part of a one-line field's text.
pub(super) fn fitted(verb: &Verb, place: &Place) -> Verb {
    match (verb, place) {
        (Verb::Fill(text), Place::Element(field)) if holds_one_line(field.node()) => {
            Verb::Fill(text.trim_end_matches('\n').to_owned())
        }
        _ => verb.clone(),
    }
}

pub(super) fn check(verb: &Verb, element: &Located) -> Result<()> {
    let node = element.node();
    let refuse = |code: Code, why: &str| Err(code.because(format!("{why}:")).naming([node]));
    let only_looks = matches!(verb, Verb::Hover | Verb::ScrollIntoView | Verb::Scroll { .. } | Verb::Mouse(_));
    let takes_text = node.is(State::Editable)
        || node.role.is_cell()
        || matches!(node.role, Role::Textbox | Role::Spinbutton | Role::Combobox);
    match verb {
        _ if node.is(State::Disabled) && !only_looks => {
            refuse(Code::Disabled, "nothing was done, because it is disabled")
        }
        Verb::Fill(_) | Verb::SetValue(_) if node.is(State::ReadOnly) => refuse(Code::Unsupported, "it is read-only"),
        Verb::Fill(_) if !takes_text => refuse(Code::Unsupported, "fill needs a text field or a cell, and this is"),
        Verb::Fill(text) if text.trim_end_matches('\n').contains('\n') && holds_one_line(node) => Err(Code::Invalid
            .because("the text has a line break, and the field holds one line")
            .with_hint("fill it without the line break, then `key Enter`")),
        Verb::SetValue(_) if !matches!(node.role, Role::Slider | Role::Spinbutton) => {
            refuse(Code::Unsupported, "set-value needs a slider or spin button, and this is")
        }
        Verb::Select(_)
            if !node.role.is_collection() && !matches!(node.role, Role::Combobox | Role::Tablist | Role::Group) =>
        {
            refuse(Code::Unsupported, "select needs a combo box, list, table or tab list, and this is")
        }
        Verb::Check | Verb::Uncheck if !node.role.is_toggle() && !node.is_on() => {
            refuse(Code::Unsupported, "it cannot be checked; click it instead")
        }
        Verb::Uncheck if node.is_on() && matches!(node.role, Role::Radio | Role::MenuItemRadio) => {
            refuse(Code::Unsupported, "a radio button goes off only when another is checked")
        }
        _ => Ok(()),
    }
}
