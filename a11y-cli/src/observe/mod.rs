//! The Observe commands that are the same on every surface.

mod text;
mod wait;

use std::rc::Rc;

use a11y_display::Label;

use crate::client::Client;
use crate::command::{Find, Handle, Inspection, ObserveCommand, Reply, Snapshot};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resolve::{self, Purpose};
use crate::surface::{Hidden, Located, Reading, Scope, Sight, Surface};
use crate::tree::{Budget, Entry, Node, Page, Role, State, diff, matches, outline, quote};

pub(crate) use wait::{between_looks, wait};

/// No row's line is shorter, so no more rows than a budget over this can be shown.
const SHORTEST_ROW: usize = 12;
/// Of each huge table that `find` and `text` go through.
const MOST_ROWS_SEARCHED: u32 = 100_000;
const HOW_TO_NARROW: &str = "use `snapshot REF`, `find`, --interactive or a larger --max-bytes";

/// The reply to a command that every surface answers alike, or `None` for one that is a surface's own.
pub(crate) async fn answer(
    surface: &impl Surface,
    client: &Client,
    command: &ObserveCommand,
    deadline: Deadline,
) -> Option<Result<Reply>> {
    let reply = async {
        Ok(Some(match command {
            ObserveCommand::Snapshot(request) => Reply::Page(snapshot(surface, client, request, deadline).await?),
            ObserveCommand::Find(request) => Reply::Page(find(surface, client, request, deadline).await?),
            ObserveCommand::Text(of) => {
                Reply::Text { text: text::text(surface, client, of.required()?, deadline).await? }
            }
            ObserveCommand::Inspect(of) => Reply::Inspection(inspect(surface, client, of.required()?, deadline).await?),
            ObserveCommand::Wait(request) => Reply::Acted(wait(surface, client, request, deadline).await?),
            ObserveCommand::Windows | ObserveCommand::Screenshot(_) => return Ok(None),
        }))
    };
    reply.await.transpose()
}

pub(crate) async fn snapshot(
    surface: &impl Surface,
    client: &Client,
    request: &Snapshot,
    deadline: Deadline,
) -> Result<Page> {
    let budget = request.output.budget();
    let hidden = if request.full { Hidden::All } else { Hidden::None };
    let scope = request.app.clone().map_or(Scope::Visible, Scope::App);
    let most_rows = (budget.bytes / SHORTEST_ROW).min(budget.lines) as u32;
    let mut reading =
        Reading { hidden, most_rows, room: Some(budget.bytes), controls_only: request.interactive, ..scope.into() };
    let sight = match request.of.handle() {
        None => surface.read(&reading, deadline).await?,
        Some(handle) => {
            let element = with_contents(surface, client, handle, &mut reading, deadline).await?;
            Sight { roots: vec![element.node().clone()], remarks: element.sight.remarks.clone() }
        }
    };
    if request.of.handle().is_none() && request.app.is_none() && !request.interactive {
        client.was_shown_all(&sight);
    }
    let sight = Rc::new(sight);
    let previous = client.baseline.replace(Some((reading.clone(), sight.clone())));
    let baseline = previous.filter(|(was, _)| {
        request.diff
            && (&was.scope, &was.hidden, was.controls_only) == (&reading.scope, &reading.hidden, reading.controls_only)
    });

    let mut entries = outline(&sight.roots);
    let total = entries.len();
    if request.interactive {
        entries.retain(|entry| {
            entry.node.role.is_window()
                || entry.node.descendants().any(|node| node.is_interactive() || node.is(State::Sheet))
        });
    }
    let mut page = client.print(budget, |printer| match &baseline {
        Some((_, before)) => {
            printer.with_bounds(request.output.bounds).changes(&diff(&before.roots, &sight.roots), HOW_TO_NARROW)
        }
        None => printer.with_bounds(request.output.bounds).snapshot(&entries, HOW_TO_NARROW),
    });
    page.truncated |= sight.roots.iter().any(|root| root.role == Role::Document && root.is(State::Partial));
    if request.diff && baseline.is_none() {
        page.remark("the last snapshot, if any, was of something else, so this one is whole");
    }
    if entries.len() < total && baseline.is_none() {
        page.remark(&format!("{} lines of text are left out; drop --interactive to see them", total - entries.len()));
    }
    sight.remarks.iter().for_each(|remark| page.remark(remark));
    if page.lines.is_empty() {
        page.remark("no window is open; `launch PROGRAM` starts one");
    }
    Ok(page)
}

/// An element with what is hidden inside it. A window is only as deep as `reading` asks.
async fn with_contents(
    surface: &impl Surface,
    client: &Client,
    handle: Handle,
    reading: &mut Reading,
    deadline: Deadline,
) -> Result<Located> {
    let found = resolve::by_ref(surface, client, handle, Purpose::Look, deadline).await?;
    let node = found.element.node();
    (reading.scope, reading.only) = (found.reading.scope, found.reading.only);
    let holds_only_text = matches!(node.role, Role::Textbox | Role::Text) && node.children.is_empty();
    if handle.cells.is_some() || holds_only_text || node.role.is_window() && reading.hidden == Hidden::None {
        return Ok(found.element);
    }
    if node.is(State::Hidden) {
        if !node.descendants().any(|node| node.role.is_collection()) {
            return Ok(found.element);
        }
        reading.hidden = Hidden::All;
    } else {
        reading.hidden = Hidden::Under(node.id.clone());
    }
    let sight = Rc::new(surface.read(reading, deadline).await?);
    Ok(Located::new(&sight, &node.id).unwrap_or_else(|| found.element.clone()))
}

pub(crate) async fn find(surface: &impl Surface, client: &Client, request: &Find, deadline: Deadline) -> Result<Page> {
    let scope = request.app.clone().map_or(Scope::Visible, Scope::App);
    let sought = request.text().to_owned();
    let reading = Reading { hidden: Hidden::All, most_rows: MOST_ROWS_SEARCHED, sought, ..scope.into() };
    let sight = surface.read(&reading, deadline).await?;
    let mut found = matches(&sight.roots, request.text(), request.role);
    found.sort_by_key(|entry| entry.node.is(State::Hidden));
    let mut page = client.print(request.output.budget(), |printer| {
        printer
            .with_bounds(request.output.bounds)
            .with_refs_for_text()
            .snapshot(&found, "use longer text, --role or a larger --max-bytes")
    });
    if found.is_empty() {
        let kind = request.role.map_or("element".into(), |role| role.to_string());
        page.remark(&format!("no {kind} has {} in its name or value", quote(request.text())));
    }
    // Any other note says that its contents cannot be read.
    for node in sight.nodes().filter(|node| node.is(State::Partial) || found.is_empty() && node.note.is_some()) {
        page.truncated = true;
        let label = client.label(&Entry::alone(node));
        page.remark(&format!(
            "{label} {} was not searched whole ({})",
            node.role,
            node.note.as_deref().unwrap_or_default()
        ));
    }
    sight.remarks.iter().for_each(|remark| page.remark(remark));
    Ok(page)
}

/// The element, or the one cell, that a handle names.
pub(crate) async fn single(
    surface: &impl Surface,
    client: &Client,
    handle: Handle,
    deadline: Deadline,
) -> Result<Located> {
    let element = resolve::by_ref(surface, client, handle, Purpose::Look, deadline).await?.element;
    match handle.cells {
        None => Ok(element),
        Some(cells) if cells.area() == 1 => resolve::cell(client, &element, cells.first, Purpose::Look),
        Some(_) => Err(Code::Invalid.because(format!("{handle} is a range; name one cell"))),
    }
}

pub(crate) async fn inspect(
    surface: &impl Surface,
    client: &Client,
    handle: Handle,
    deadline: Deadline,
) -> Result<Inspection> {
    let element = single(surface, client, handle, deadline).await?;
    let details = surface.details(&element).await?;
    let unlimited = Budget { bytes: usize::MAX, lines: 1 };
    let page = client.print(unlimited, |printer| printer.with_refs_for_text().snapshot(&[element.entry()], ""));
    let item =
        page.items.into_iter().next().ok_or_else(|| Code::Invalid.because("a sheet's row has no ref; name a cell"))?;
    Ok(Inspection { line: page.lines, item, actions: details.actions, details: details.facts })
}

/// The refs to draw on a screenshot.
pub(crate) fn labels(client: &Client, roots: &[Node]) -> Vec<Label> {
    let mut pending: Vec<Entry> = roots.iter().rev().map(Entry::alone).collect();
    let mut labels = Vec::new();
    while let Some(entry) = pending.pop() {
        let node = entry.node;
        if let Some(bounds) = node.bounds.filter(|_| node.is_interactive() || node.role.is_collection()) {
            labels.push(Label { text: client.label(&entry), bounds });
        }
        pending.extend(node.children.iter().rev().map(|child| entry.child(child)));
    }
    labels
}
