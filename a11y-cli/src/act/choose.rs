//! Verbs that are made of clicks: checking, picking an option and following a menu.

use std::rc::Rc;

use a11y_display::Button;

use super::{Run, ready};
use crate::command::{Route, Verb};
use crate::error::{Code, Error, Result};
use crate::resolve::rows_of;
use crate::surface::{Hidden, Located, Outcome, Place, Reading, Sight, Surface};
use crate::tree::{Node, Role, State, best_named, quote};

/// How far down a long list an option is looked for.
const MOST_OPTIONS: u32 = 10_000;

/// Whether the verb has to tell what it opens from what was there before.
pub(super) fn looks_around(verb: &Verb) -> bool {
    matches!(verb, Verb::Select(_) | Verb::Menu(_))
}

pub(super) async fn set_checked<S: Surface>(run: &mut Run<'_, S>, element: &Located, on: bool) -> Result<Outcome> {
    let outcome = run.attempt(&Verb::CLICK, &Place::Element(element.clone()), None).await?;
    if !element.node().is(State::Mixed) || matches!(outcome, Outcome::NoRoute(_)) {
        return Ok(outcome);
    }
    // From mixed, one click may lead either way.
    run.settle().await;
    let decided =
        async |sight: &Rc<Sight>| Ok(Located::new(sight, element.id()).filter(|now| !now.node().is(State::Mixed)));
    match run.look_for(decided).await? {
        Ok(now) if now.node().is_on() != on => run.attempt(&Verb::CLICK, &Place::Element(now), None).await,
        _ => Ok(outcome),
    }
}

pub(super) async fn pick_options<S: Surface>(
    run: &mut Run<'_, S>,
    holder: &Located,
    options: &[String],
) -> Result<Outcome> {
    if holder.node().role == Role::Combobox {
        let [option] = options else { return Err(Code::Invalid.because("a combo box takes one option")) };
        return pick_from_drop_down(run, holder, option).await;
    }
    // All are found before any is clicked, so that a misspelt one changes nothing.
    let mut picks = Vec::new();
    for option in options {
        picks.push(find_option(run, holder, option).await?);
    }
    let add = Verb::Click { button: Button::Left, count: 1, hold: Some("ctrl".parse()?) };
    let mut route = Route::Pointer;
    for (count, pick) in picks.into_iter().enumerate() {
        route = click(run, if count == 0 { &Verb::CLICK } else { &add }, pick).await?;
    }
    Ok(Outcome::Done(route))
}

async fn pick_from_drop_down<S: Surface>(run: &mut Run<'_, S>, combobox: &Located, option: &str) -> Result<Outcome> {
    let opened = |sight: &Rc<Sight>| {
        let is_new = |node: &Node| combobox.sight.get(&node.id).is_none();
        let is_open_list = |node: &&Node| node.is(State::Popup) && !choices(node).is_empty();
        let inside = sight.get(combobox.id()).and_then(|node| node.descendants().find(is_open_list));
        let list = inside.or_else(|| {
            sight.nodes().find(|node| {
                is_new(node) && matches!(node.role, Role::Listbox | Role::Menu) && !choices(node).is_empty()
            })
        });
        Located::new(sight, &list?.id)
    };
    let list = match opened(&combobox.sight) {
        Some(list) => list,
        None => {
            if let no_route @ Outcome::NoRoute(_) =
                run.attempt(&Verb::Action("expand".into()), &Place::Element(combobox.clone()), None).await?
            {
                return Ok(no_route);
            }
            run.settle().await;
            match run.look_for(async |sight| Ok(opened(sight))).await? {
                Ok(list) => list,
                Err(_) => {
                    return Err(back_out(
                        run,
                        0,
                        Code::Unsupported.because("the combo box was opened, and shows no options that can be read"),
                    )
                    .await);
                }
            }
        }
    };
    let picked = async { click(run, &Verb::CLICK, find_option(run, &list, option).await?).await }.await;
    match picked {
        Ok(route) => Ok(Outcome::Done(route)),
        Err(error) => Err(back_out(run, 1, error).await),
    }
}

fn choices(holder: &Node) -> Vec<&Node> {
    if holder.role == Role::Table {
        return rows_of(holder).into_iter().flat_map(Node::descendants).collect();
    }
    let is_choice = |node: &&Node| {
        node.role.is_choice()
            || node.role.is_row()
            || node.role == Role::Radio
            || node.role.is_menu_entry() && node.role != Role::Menu
    };
    holder.descendants().skip(1).filter(is_choice).collect()
}

/// An exact name in view needs no search of the rest.
async fn find_option<S: Surface>(run: &Run<'_, S>, holder: &Located, option: &str) -> Result<Located> {
    if let [exact] = best_named(choices(holder.node()), option)[..]
        && exact.is_named(option)
    {
        return Ok(holder.relative(exact));
    }
    let reading = Reading { hidden: Hidden::Under(holder.id().clone()), most_rows: MOST_OPTIONS, ..run.reading() };
    let sight = Rc::new(run.surface.read(&reading, run.deadline).await?);
    let holder = Located::new(&sight, holder.id()).unwrap_or_else(|| holder.clone());
    match only_match(choices(holder.node()), option, "option") {
        Err(error) if holder.node().is(State::Partial) => {
            Err(error.with_hint("only part of the list could be searched; scroll it and try again"))
        }
        found => Ok(holder.relative(found?)),
    }
}

pub(crate) fn only_match<'n>(candidates: Vec<&'n Node>, name: &str, kind: &str) -> Result<&'n Node> {
    match best_named(candidates.iter().copied(), name)[..] {
        [only] if only.is_named(name) => Ok(only),
        [first, ref more @ ..] if first.is_named(name) => Err(Code::Ambiguous
            .because(format!("more than one {kind} is named {}:", quote(name)))
            .naming([first])
            .naming(more.iter().copied())),
        _ => {
            let names: Vec<String> =
                candidates.iter().filter(|node| !node.name.is_empty()).take(40).map(|node| quote(&node.name)).collect();
            let more = if candidates.len() > 40 { " and more" } else { "" };
            Err(Code::NotFound
                .because(format!("there is no {kind} {}; there are {}{more}", quote(name), names.join(", ")))
                .with_hint("use one of these names"))
        }
    }
}

async fn click<S: Surface>(run: &Run<'_, S>, verb: &Verb, element: Located) -> Result<Route> {
    ready::check(verb, &element)?;
    run.must(verb, &Place::Element(element)).await
}

/// With a target, the first label is looked for in its context menu.
pub(super) async fn follow_menu<S: Surface>(
    run: &mut Run<'_, S>,
    target: Option<&Located>,
    labels: &[String],
) -> Result<Outcome> {
    let mut sight = run.before.clone();
    let mut entries = first_entries(&sight, &labels[0]);
    let mut opened = 0;
    let mut route = Route::Pointer;
    if let Some(target) = target {
        click(run, &Verb::Click { button: Button::Right, count: 1, hold: None }, target.clone()).await?;
        (sight, entries) = revealed(run, &sight, None).await?;
        opened += 1;
    }
    for (level, label) in labels.iter().enumerate() {
        let step = async {
            if entries.is_empty() {
                return Err(Code::NotFound.because(format!("there is no menu to find {} in", quote(label))));
            }
            let entry =
                entries[0].relative(only_match(entries.iter().map(Located::node).collect(), label, "menu entry")?);
            if open_entries(entry.node()).is_empty() {
                route = click(run, &Verb::CLICK, entry.clone()).await?;
            }
            if level + 1 < labels.len() {
                revealed(run, &sight, Some(&entry)).await
            } else {
                Ok((sight.clone(), Vec::new()))
            }
        };
        match step.await {
            Ok(next) => (sight, entries) = next,
            Err(error) => return Err(back_out(run, opened, error).await),
        }
        opened += 1;
    }
    Ok(Outcome::Done(route))
}

fn open_entries(menu: &Node) -> Vec<&Node> {
    let is_entry = |node: &&Node| node.role.is_menu_entry() && !node.name.is_empty() && !node.is(State::Hidden);
    menu.children.iter().flat_map(|child| if is_entry(&child) { vec![child] } else { open_entries(child) }).collect()
}

/// The menu bar and any open menu of the active window, else the button with this name, as for a menu button.
fn first_entries(sight: &Rc<Sight>, label: &str) -> Vec<Located> {
    let windows = || sight.roots.iter().filter(|window| window.states.intersects(State::Active | State::Popup));
    let nodes = || windows().flat_map(Node::descendants);
    let in_popups: Vec<&Node> = nodes().filter(|node| node.is(State::Popup)).flat_map(open_entries).collect();
    let in_bar: Vec<&Node> = nodes().filter(|node| node.role == Role::Menubar).flat_map(open_entries).collect();
    let buttons: Vec<&Node> = nodes().filter(|node| node.role == Role::Button && node.is_named(label)).collect();
    let named =
        [&in_bar, &in_popups, &buttons].into_iter().find(|entries| entries.iter().any(|entry| entry.is_named(label)));
    let entries = named.unwrap_or(if in_popups.is_empty() { &in_bar } else { &in_popups });
    entries.iter().filter_map(|entry| Located::new(sight, &entry.id)).collect()
}

/// The entries that a click has just brought up: inside the entry clicked, or in a menu of their own.
async fn revealed<S: Surface>(
    run: &mut Run<'_, S>,
    before: &Sight,
    clicked: Option<&Located>,
) -> Result<(Rc<Sight>, Vec<Located>)> {
    run.settle().await;
    let found = run.look_for(async |sight| {
        let mut entries = clicked.and_then(|clicked| sight.get(clicked.id())).map(open_entries).unwrap_or_default();
        if entries.is_empty() {
            let is_entry =
                |node: &&Node| node.role.is_menu_entry() || node.role.is_toggle() || node.role == Role::Button;
            entries = sight
                .nodes()
                .filter(is_entry)
                .filter(|node| !node.name.is_empty() && before.get(&node.id).is_none())
                .collect();
        }
        let entries: Vec<Located> = entries.iter().filter_map(|entry| Located::new(sight, &entry.id)).collect();
        Ok((!entries.is_empty()).then(|| (sight.clone(), entries)))
    });
    Ok(found.await?.unwrap_or_else(|sight| (sight, Vec::new())))
}

/// Closes the menus that a failed choice left open, and passes the failure on.
async fn back_out<S: Surface>(run: &mut Run<'_, S>, levels: usize, error: Error) -> Error {
    let escape = Verb::Key(vec!["Escape".parse().expect("a known key")]);
    for _ in 0..=levels {
        // Escape goes only to a menu that we opened: anywhere else it could cancel a dialog.
        let Ok(sight) = run.look().await else { break };
        let is_ours =
            |node: &Node| node.is(State::Popup) && !run.before.get(&node.id).is_some_and(|was| was.is(State::Popup));
        if !sight.nodes().any(is_ours) || run.attempt(&escape, &Place::Current(sight), None).await.is_err() {
            break;
        }
        run.settle().await;
    }
    error
}
