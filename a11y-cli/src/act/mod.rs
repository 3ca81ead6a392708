//! The one way that an action happens: check, act, read back, settle, report what changed.

mod choose;
mod expect;
mod ready;
mod run;
mod start;

use std::rc::Rc;

use crate::client::Client;
use crate::command::{Acted, Action, Route, Target, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Located, Outcome, Place, Sight, Surface};
use crate::tree::{State, quote};

pub(crate) use choose::only_match;
pub(crate) use run::Run;

pub(crate) async fn act(surface: &impl Surface, client: &Client, action: &Action, deadline: Deadline) -> Result<Acted> {
    for point in action.points() {
        surface.scope_at(Some(point))?;
    }
    let fallback = action.aim.as_ref().and_then(|aim| aim.fallback);
    let mut note = None;
    let target = action.aim.as_ref().map(|aim| &aim.target);
    let purpose = start::purpose_of(action, client);
    let start_at = async |target: Option<&Target>, verb: &Verb| {
        ready::start(surface, client, target, verb, purpose, deadline).await
    };
    let start = match (start_at(target, &action.verb).await, fallback) {
        (Err(error), Some(point)) if error.code == Code::Unavailable => {
            note = Some(format!("used the point {point}: {error}"));
            start_at(Some(&Target::Point(point)), &action.verb).await?
        }
        (start, _) => start?,
    };
    let action = &Action { verb: ready::fitted(&action.verb, &start.place), ..action.clone() };
    if let Place::Element(element) = &start.place
        && expect::is_met_already(&action.verb, element)
    {
        let (action, reference) = (<&str>::from(&action.verb).to_owned(), client.label(&element.entry()));
        let (summary, note) = (format!("{action} {reference}"), Some("it already was, so nothing was sent".into()));
        return Ok(Acted {
            action,
            reference: Some(reference),
            via: Some(Route::Accessibility),
            note,
            changes: "no visible change".into(),
            summary,
        });
    }
    let destination = match &action.verb {
        Verb::Drag(target) => Some(start_at(Some(target), &Verb::Hover).await?.place),
        _ => None,
    };

    let mut run = Run::begin(surface, start.reading, start.visible, action.via, deadline).await;
    let mut place = start.place;
    let route = match (carry_out(&mut run, &action.verb, &place, destination.as_ref()).await?, fallback) {
        (Outcome::Done(route), _) => route,
        (Outcome::NoRoute(reason), Some(point)) => {
            note = Some(format!("used the point {point}: {reason}"));
            place = Place::Point(point);
            run.must(&action.verb, &place).await?
        }
        (Outcome::NoRoute(reason), None) => return Err(Code::Unsupported.because(reason)),
    };

    let subject = subject(&action.verb, &place);
    let reference = subject.as_ref().map(|subject| match target {
        Some(Target::Ref(handle)) if matches!(place, Place::Element(_)) => handle.to_string(),
        _ => client.label(&subject.entry()),
    });
    client.last_subject.replace(subject.as_ref().map(|subject| subject.id().clone()));
    let expectation = subject.as_ref().and_then(|subject| expect::of(&action.verb, subject));
    let changes = run.finish(client, expectation.as_ref(), action.no_wait).await?;
    let name = <&str>::from(&action.verb);
    let summary = format!("{name}{}", describe(&action.verb, &place, subject.as_ref(), reference.as_deref(), route));
    Ok(Acted { action: name.to_owned(), reference, via: Some(route), note, changes, summary })
}

/// The back end gets the first try. What it has no way of its own for is built from clicks.
async fn carry_out<S: Surface>(
    run: &mut Run<'_, S>,
    verb: &Verb,
    place: &Place,
    destination: Option<&Place>,
) -> Result<Outcome> {
    let element = if let Place::Element(element) = place { Some(element) } else { None };
    match (verb, element) {
        (Verb::Check | Verb::Uncheck, Some(element)) => {
            choose::set_checked(run, element, matches!(verb, Verb::Check)).await
        }
        (
            Verb::Check | Verb::Uncheck | Verb::Select(_) | Verb::SetValue(_) | Verb::Action(_) | Verb::ScrollIntoView,
            None,
        ) => Err(Code::Invalid
            .because(format!("{} needs an element, not a point", <&str>::from(verb)))
            .with_hint("use a ref from a snapshot, or click the point")),
        (Verb::Menu(labels), _) => choose::follow_menu(run, element, labels).await,
        (Verb::Select(options), Some(element)) => match run.attempt(verb, place, None).await? {
            Outcome::NoRoute(_) => choose::pick_options(run, element, options).await,
            done => Ok(done),
        },
        _ => run.attempt(verb, place, destination).await,
    }
}

/// The element acted on or, for keys with no target, the one that has the focus.
fn subject(verb: &Verb, place: &Place) -> Option<Located> {
    match (place, verb) {
        (Place::Element(element), _) => Some(element.clone()),
        (Place::Current(sight), Verb::Type(_) | Verb::Key(_)) => focused(sight),
        _ => None,
    }
}

pub(crate) fn focused(sight: &Rc<Sight>) -> Option<Located> {
    let window = sight.roots.iter().find(|window| window.is(State::Active))?;
    let in_focus = || window.descendants().filter(|node| node.is(State::Focused));
    Located::new(
        sight,
        &in_focus().find(|node| node.is(State::Editable)).or_else(|| in_focus().last()).unwrap_or(window).id,
    )
}

fn describe(verb: &Verb, place: &Place, subject: Option<&Located>, reference: Option<&str>, route: Route) -> String {
    let target = match (reference, place) {
        (Some(reference), _) => format!(" {reference}"),
        (None, Place::Point(point)) => format!(" {point}"),
        (None, _) => String::new(),
    };
    let receiver = subject.map(|subject| format!(" to{target} {}", subject.node().role)).unwrap_or_default();
    match (verb, place) {
        (Verb::Key(chords), _) => chords.iter().map(|chord| format!(" {chord}")).collect::<String>() + &receiver,
        (Verb::Type(_), Place::Current(_)) => format!("{receiver} via {route}"),
        (Verb::Menu(labels), _) => {
            format!(" {} via {route}", labels.iter().map(|label| quote(label)).collect::<Vec<_>>().join(" "))
        }
        _ => format!("{target} via {route}"),
    }
}
