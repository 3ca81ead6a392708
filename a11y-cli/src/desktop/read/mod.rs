//! Reading the desktop: the display says which windows there are and in what order, AT-SPI what is in them.

mod describe;
mod enter;
mod floating;
mod frames;
mod isolated;
mod limits;
mod name;
mod page_table;
mod placement;
mod popups;
mod recycled;
mod roles;
mod shape;
mod sheet;
mod table;
mod text;
mod trail;
mod unlisted;
mod walk;
mod window;

use std::rc::Rc;

use a11y_display::{Display, Rect, Window, WindowId, WindowKind};
use futures_util::future::join_all;

pub(super) use placement::Placement;
pub(super) use roles::number;
pub(super) use text::{LONGEST_TEXT, whole as whole_text};
pub(super) use trail::Whereabouts;
pub(super) use window::{AppReader, id_of};

use super::Desktop;
use super::atspi::{App, CallError};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Reading, Scope, Sight};
use crate::tree::{ElementId, Node, State, fold, prune, quote};

/// A sliver this thin shows nothing that can be read.
const THINNEST_VISIBLE: i32 = 8;

/// The windows, and which of them are to be read.
pub(super) struct Plan<'p> {
    pub reading: &'p Reading,
    pub windows: &'p [Window],
    pub display: &'p Display,
    pub screen: Rect,
    pub has_positions: bool,
    pub deadline: Deadline,
}

pub(super) fn is_floating(window: &Window) -> bool {
    matches!(window.kind, WindowKind::Popup | WindowKind::Tooltip)
}

impl Plan<'_> {
    /// What the windows in front of this one cover, popups too. For one that is not shown, or whose
    /// popups are not listed, that may be everything.
    fn frames_above(&self, id: WindowId) -> Vec<Rect> {
        let above = self.windows.iter().take_while(|other| other.id != id).filter(|other| !other.minimized);
        let is_unsure = self.windows.iter().any(|window| window.id == id && (window.minimized || window.isolated));
        above.map(|other| other.frame).chain(is_unsure.then_some(isolated::UNBOUNDED)).collect()
    }

    fn is_covered(&self, window: &Window) -> bool {
        let above = self
            .windows
            .iter()
            .take_while(|other| other.id != window.id)
            .filter(|other| !other.minimized && !is_floating(other));
        let covers: Vec<Rect> = above.map(|other| other.frame).collect();
        let content = window.client.intersect(window.frame).and_then(|content| content.intersect(self.screen));
        self.has_positions
            && content.is_none_or(|content| {
                content.subtract(&covers).iter().all(|part| part.width.min(part.height) < THINNEST_VISIBLE)
            })
    }

    fn is_of_named_app(window: &Window, title: Option<&str>, name: &str) -> bool {
        let is_it = |known: &str| fold(known).contains(&fold(name));
        is_it(&window.class) || title.is_some_and(is_it)
    }

    /// Whether the window's contents are wanted, given the app that it belongs to.
    fn wants(&self, window: &Window, app: &App, title: Option<&str>) -> bool {
        let is_new = self.reading.old_windows.as_ref().is_some_and(|old| !old.contains(&id_of(window)));
        is_new
            || match &self.reading.scope {
                Scope::Visible => self.reading.hidden == Hidden::All || !window.minimized && !self.is_covered(window),
                Scope::App(name) => Self::is_of_named_app(window, title, name),
                Scope::Around(ElementId::Accessible { app: name, .. }) => app.name() == name,
                Scope::Around(ElementId::Window { id, pid }) => window.id == *id || pid.is_some() && window.pid == *pid,
                Scope::Nothing | Scope::Around(ElementId::Web { .. }) => false,
            }
    }

    /// The app's own windows. One in a sandbox has another pid there, and may own any unclaimed window.
    fn candidates(&self, app: &App, apps: &[Rc<App>]) -> Vec<&Window> {
        let own: Vec<&Window> =
            self.windows.iter().filter(|window| window.pid.is_some() && window.pid == app.pid).collect();
        let is_unclaimed = |window: &&Window| !apps.iter().any(|app| app.pid.is_some() && app.pid == window.pid);
        if own.is_empty() { self.windows.iter().filter(is_unclaimed).collect() } else { own }
    }
}

impl Desktop {
    pub(super) async fn read_windows(&self, reading: &Reading, deadline: Deadline) -> Result<Sight> {
        let mut remarks = Vec::new();
        let apps = match self.apps().await {
            Ok(apps) => apps,
            Err(error) if matches!(reading.scope, Scope::Around(ElementId::Accessible { .. })) => return Err(error),
            Err(error) => {
                remarks.push(format!("{error}; {}", error.hint()));
                Vec::new()
            }
        };
        self.survey(deadline).await;
        let (windows, has_positions) = (self.windows()?, self.has_positions());
        let plan = Plan {
            reading,
            windows: &windows,
            display: &self.display,
            screen: self.display.screen()?,
            has_positions,
            deadline,
        };
        let readers: Vec<AppReader> =
            apps.iter().map(|app| AppReader { plan: &plan, app, windows: plan.candidates(app, &apps) }).collect();
        let time_limit = deadline.share(0.9);
        let answers = join_all(readers.iter().map(|reader| time_limit.run(reader.read()))).await;

        let mut contents: Vec<Node> = Vec::new();
        let mut silent: Vec<&Window> = Vec::new();
        for (reader, answer) in readers.iter().zip(answers) {
            let own = || reader.windows.iter().copied().filter(|window| window.pid == reader.app.pid);
            match answer.unwrap_or(Err(CallError::Silent)) {
                Ok(read) => {
                    contents.extend(read.windows);
                    remarks.extend(read.remarks);
                }
                Err(CallError::Refused) => {}
                Err(CallError::Silent) => {
                    let is_needed = matches!(&reading.scope, Scope::Around(ElementId::Accessible { app, .. }) if app == reader.app.name());
                    let Some(class) =
                        own().next().map(|window| quote(&window.class)).or(is_needed.then(|| "the app".into()))
                    else {
                        continue;
                    };
                    let complaint = format!("{class} (pid {}) is not responding", reader.app.pid.unwrap_or_default());
                    if is_needed {
                        return Err(Code::AppUnresponsive.because(complaint));
                    }
                    remarks.push(format!("{complaint}, and was skipped"));
                    silent.extend(own());
                }
            }
        }

        let mut roots = Vec::new();
        for window in &windows {
            let read = contents.iter().position(|node| node.id == id_of(window)).map(|at| contents.swap_remove(at));
            if read.is_none() && !self.lists_unread(&plan, window, &roots, &contents) {
                continue;
            }
            let is_unreadable = read.is_none()
                && remarks.is_empty()
                && !readers.iter().any(|reader| reader.app.pid == window.pid && !reader.wants(window));
            let mut node = read.unwrap_or_else(|| window::bare(window, &plan));
            let shows_cover = matches!(reading.scope, Scope::Visible | Scope::Nothing);
            node.states.set(
                State::Covered,
                shows_cover && !window.minimized && !is_floating(window) && plan.is_covered(window),
            );
            if silent.iter().any(|silent| silent.id == window.id) {
                node.note = Some("not responding".into());
            } else if is_unreadable {
                node.note = Some("no accessibility; use a screenshot".into());
            }
            roots.push(node);
        }
        if let (Scope::App(name), true) = (&reading.scope, roots.is_empty()) {
            let mut classes: Vec<String> = windows.iter().map(|window| quote(&window.class)).collect();
            classes.sort();
            classes.dedup();
            return Err(Code::NotFound
                .because(format!("no app is called {}; there are: {}", quote(name), classes.join(", ")))
                .with_hint("`windows` lists what is open"));
        }
        let mut roots = prune(roots);
        if windows.iter().any(|window| window.isolated) {
            roots.iter_mut().for_each(isolated::forget_unknown_places);
        }
        Ok(Sight { roots, remarks })
    }

    /// Whether a window that no app described still gets a line.
    fn lists_unread(&self, plan: &Plan, window: &Window, roots: &[Node], contents: &[Node]) -> bool {
        if let Scope::App(name) = &plan.reading.scope
            && !Plan::is_of_named_app(window, None, name)
        {
            return false;
        }
        match window.kind {
            WindowKind::Normal | WindowKind::Dialog => true,
            // Most popups are already in the tree, under whatever opened them.
            WindowKind::Popup if plan.reading.scope != Scope::Nothing => {
                let is_inside = |node: &Node| node.bounds.is_some_and(|bounds| window.client.contains(bounds.center()));
                let shows_it = |node: &Node| node.is(State::Popup) && node.descendants().any(is_inside);
                !roots.iter().chain(contents).flat_map(Node::descendants).any(shows_it)
            }
            _ => false,
        }
    }
}
