//! Reading the windows of one app.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use a11y_display::{Point, Rect, Window, WindowKind};

use super::frames::{self, Frame};
use super::limits::Limits;
use super::popups::as_popup;
use super::trail::Trail;
use super::walk::{Context, Walk, together};
use super::{Placement, Plan, is_floating, isolated};
use crate::deadline::Deadline;
use crate::desktop::atspi::{Ahead, Answer, App, Bulk, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::Words;
use crate::surface::{Hidden, Scope};
use crate::tree::{ElementId, Node, Role, State, quote, sort_for_reading};

/// Fetching the cache costs about this much less per object than asking for the same facts singly.
const BULK_ADVANTAGE: usize = 8;
/// So few objects are asked about singly.
const SHORT_TRAIL: usize = 40;
/// Between two readings of a browser that is still filling in its answers.
const FILL_IN_PAUSE: Duration = Duration::from_millis(40);
const PATIENCE_FOR_FILL_IN: Duration = Duration::from_secs(2);

pub fn id_of(window: &Window) -> ElementId {
    ElementId::Window { id: window.id, pid: window.pid }
}

/// What the display alone says about a window.
pub fn bare(window: &Window, plan: &Plan) -> Node {
    let mut node =
        Node::new(id_of(window), if window.kind == WindowKind::Dialog { Role::Dialog } else { Role::Window });
    node.bounds = window.frame.intersect(plan.screen).filter(|_| !window.minimized);
    node.states.set(State::Unplaced, !plan.has_positions);
    node.states.set(State::Active, window.active);
    node.states.set(State::Modal, window.modal);
    node.states.set(State::Minimized, window.minimized);
    node.states.set(State::Popup, window.kind == WindowKind::Popup);
    if !is_floating(window) {
        node.name = window.title.clone();
    }
    node
}

#[derive(Default, PartialEq)]
pub struct AppContents {
    pub windows: Vec<Node>,
    pub remarks: Vec<String>,
}

pub struct AppReader<'p> {
    pub(super) plan: &'p Plan<'p>,
    pub(super) app: &'p Rc<App>,
    pub(super) windows: Vec<&'p Window>,
}

impl AppReader<'_> {
    /// The app's top-level objects that have no window yet.
    pub async fn frames_without_window(app: &Rc<App>, windows: &[Window]) -> Answer<usize> {
        let own: Vec<&Window> = windows.iter().filter(|window| window.pid == app.pid).collect();
        let mut frames = frames::list(app).await?;
        if own.iter().any(|window| window.isolated) {
            // A popup will never be listed, and Chromium's are frames like any other.
            frames.retain(|frame| !frame.is_popup() && app.quirks().words != Words::TextAndChildren);
        }
        Ok(frames.len() - frames::pair(app, &frames, &own).len())
    }

    /// The top-level object that is this window, and where its coordinates are on the screen.
    pub async fn frame_of(app: &Rc<App>, window: &Window, windows: &[Window]) -> Answer<Option<(Object, Placement)>> {
        let own: Vec<&Window> = windows.iter().filter(|other| other.pid == window.pid).collect();
        let pairs = frames::pair(app, &frames::list(app).await?, &own);
        let Some((frame, _)) = pairs.into_iter().find(|(_, paired)| paired.id == window.id) else { return Ok(None) };
        let placement = isolated::placement(&frame, window).await?;
        Ok(Some((frame.object, placement.unwrap_or(Placement::IDENTITY))))
    }

    pub(super) fn wants(&self, window: &Window) -> bool {
        self.plan.wants(window, self.app, self.app.title())
    }

    pub(super) async fn read(&self) -> Answer<AppContents> {
        if matches!(self.plan.reading.scope, Scope::App(_)) && !self.windows.is_empty() {
            self.app.profile().await.optional().ok();
        }
        if !self.windows.iter().any(|window| self.wants(window)) {
            return Ok(AppContents::default());
        }
        let quirks = self.app.profile().await?.quirks;
        let mut contents = self.read_once().await?;

        if quirks.words == Words::Labels {
            return Ok(contents);
        }
        // Chromium builds its pages' trees when first asked. Firefox fetches each kind of fact when first asked.
        let is_first = self.app.roles_read.borrow().is_empty();
        let patience = self.plan.deadline.share(0.5).within(PATIENCE_FOR_FILL_IN);
        let mut is_unsure = self.note_roles(&contents) && quirks.fills_in_lazily;
        while (is_unsure || is_first && !has_page(&contents)) && !patience.passed() {
            Deadline::after(FILL_IN_PAUSE).reached().await;
            let again = self.read_once().await?;
            self.note_roles(&again);
            is_unsure = quirks.fills_in_lazily && again != contents;
            contents = again;
        }
        Ok(contents)
    }

    /// True if any of them is new.
    fn note_roles(&self, contents: &AppContents) -> bool {
        let mut known = self.app.roles_read.borrow_mut();
        let before = known.len();
        known.extend(contents.windows.iter().flat_map(Node::descendants).map(|node| node.role));
        known.len() > before
    }

    async fn read_once(&self) -> Answer<AppContents> {
        let (app, quirks) = (self.app, self.app.quirks());
        let earlier_faults = app.faults();
        let popups: Vec<&Window> =
            self.windows.iter().copied().filter(|window| window.kind == WindowKind::Popup).collect();
        let is_isolated = self.windows.iter().any(|window| window.isolated);
        // An open menu may be anywhere in the tree, and matters to every element.
        let only = self.plan.reading.only.as_ref().filter(|id| {
            matches!(id, ElementId::Accessible { app: name, .. } if name == app.name())
                && popups.is_empty()
                && !is_isolated
        });
        let trail = only.and_then(|id| app.whereabouts.borrow().trail_to(id));
        let uses_bulk =
            quirks.bulk_cache && app.bulk_pays.get() && trail.as_ref().is_none_or(|trail| trail.length > SHORT_TRAIL);
        let mut ahead = self.ask_ahead(trail.as_ref());
        let with_ahead = |frame: Object| Object { ahead: Some(ahead.remove(&frame.path).unwrap_or_default()), ..frame };
        let (frames, bulk) = tokio::try_join!(frames::list_with(app, with_ahead), async {
            if uses_bulk { Bulk::fetch(app).await } else { Ok(Bulk::default()) }
        })?;
        let walk = Walk {
            quirks,
            reading: self.plan.reading,
            bulk,
            popups,
            is_isolated,
            trail: trail.as_ref(),
            plan: self.plan,
            limits: Limits::new(self.plan.deadline, self.plan.reading.hidden != Hidden::None),
        };
        app.questions.borrow_mut().retain(|path, _| frames.iter().any(|frame| frame.object.path == *path));
        let pairs = frames::pair(app, &frames, &self.windows);
        let (floating, wanted): (Vec<_>, Vec<_>) =
            pairs.iter().filter(|(_, window)| self.wants(window)).partition(|(_, window)| is_floating(window));
        let mut windows = together(wanted.iter().map(|(frame, window)| self.read_frame(&walk, frame, window))).await?;
        // A menu or list may also be in the tree of what opened it, and then belongs there.
        let popups = together(floating.iter().map(|(frame, window)| self.read_frame(&walk, frame, window))).await?;
        windows.extend(popups.into_iter().filter(|popup| !popup.children.is_empty()));
        if quirks.unlisted_popups && !walk.popups.is_empty() {
            windows.extend(self.read_unlisted_popups(&walk).await?);
        }
        // A popup belongs to the window that has the focus.
        if let Some((node, (_, window))) =
            windows.iter_mut().zip(wanted).find(|(_, (_, window))| window.isolated && window.active)
        {
            let unpaired =
                frames.iter().filter(|frame| pairs.iter().all(|(paired, _)| paired.object.path != frame.object.path));
            node.children.extend(self.read_unplaced_popups(&walk, unpaired.cloned().collect(), window).await?);
        }
        app.whereabouts.borrow_mut().note(&windows);
        if uses_bulk && trail.is_none() && walk.bulk.len() > BULK_ADVANTAGE * walk.limits.objects_read().max(100) {
            app.bulk_pays.set(false);
        }
        let title = quote(app.title().unwrap_or_default());
        let faults = app.faults().wrapping_sub(earlier_faults);
        let spoilt = (faults > 0)
            .then(|| format!("gave no usable answer to {faults} of our calls, so elements or names are missing"));
        let remarks = walk.limits.complaint().into_iter().chain(spoilt).map(|remark| format!("{title} {remark}"));
        Ok(AppContents { windows, remarks: remarks.collect() })
    }

    pub(super) fn context(&self, placement: Placement, window: &Window, extents: Rect) -> Context {
        let reading = self.plan.reading;
        Context {
            window: window.id,
            placement,
            // What hangs off the screen is still in the window, which can be moved.
            clip: Some(window.client),
            parent: Role::Window,
            parent_extents: extents,
            shift: Point::default(),
            depth: 0,
            reads_hidden: reading.hidden == Hidden::All || reading.hidden == Hidden::Under(id_of(window)),
            reads_clipped: false,
            in_scroll_pane: false,
            is_only_child: false,
            is_drawn: true,
            in_document: false,
            disabled: false,
            unplaced: false,
            keeps_to_trail: false,
        }
    }

    /// For each frame that was read before, and whose window is still there and wanted.
    fn ask_ahead(&self, trail: Option<&Trail>) -> HashMap<Arc<str>, Rc<Ahead>> {
        let (questions, windows) = (self.app.questions.borrow(), self.app.frame_windows.borrow());
        let is_wanted =
            |frame| self.windows.iter().any(|window| windows.get(frame) == Some(&window.id) && self.wants(window));
        let mut ahead = HashMap::new();
        for (frame, earlier) in questions.iter().filter(|(frame, _)| is_wanted(*frame)) {
            let needed =
                earlier.iter().filter(|(path, _)| path == frame || trail.is_none_or(|trail| trail.passes(path)));
            ahead.insert(frame.clone(), Ahead::ask(self.app, needed.cloned()));
        }
        ahead
    }

    async fn read_frame(&self, walk: &Walk<'_>, frame: &Frame, window: &Window) -> Answer<Node> {
        let mut node = bare(window, self.plan);
        node.role = match frame.role {
            _ if window.kind == WindowKind::Tooltip => Role::Tooltip,
            SpiRole::Dialog | SpiRole::FileChooser | SpiRole::Alert | SpiRole::ColorChooser | SpiRole::FontChooser => {
                Role::Dialog
            }
            _ => node.role,
        };
        node.states.set(State::Modal, window.modal || frame.is_modal && !is_floating(window));
        if walk.quirks.words == Words::TextAndChildren && self.app.roles_read.borrow().is_empty() {
            // This is what tells Chromium that an assistive technology wants its pages.
            frame.object.attributes().await.optional()?;
        }
        let placement = isolated::placement(frame, window).await?;
        let mut context = self.context(placement.unwrap_or(Placement::IDENTITY), window, frame.extents);
        if placement.is_none() || node.is(State::Unplaced) {
            context = context.without_place();
        }
        let children = frame.object.children().await.or_default()?;
        context.keeps_to_trail = walk.trail.is_some() && !has_popover(walk, &children).await?;
        node.children = walk.visit_all(children, context).await?;
        if let (Some(ahead), None, Hidden::None) = (&frame.object.ahead, walk.trail, &walk.reading.hidden) {
            self.app.questions.borrow_mut().insert(frame.object.path.clone(), ahead.take_asked());
        }
        if !walk.quirks.ordered_children {
            sort_for_reading(&mut node.children);
        }
        if node.children.is_empty() && !context.keeps_to_trail && !window.minimized && !is_floating(window) {
            let remedy = if walk.quirks.words == Words::TextAndChildren {
                "restart it with --force-renderer-accessibility"
            } else {
                "use a screenshot"
            };
            node.note = Some(format!("it exposes no contents; {remedy}"));
        }
        Ok(as_popup(node))
    }
}

/// Whether one of a frame's children is a popover that is drawn inside the window.
async fn has_popover(walk: &Walk<'_>, children: &[Object]) -> Answer<bool> {
    if !walk.quirks.inline_popovers {
        return Ok(false);
    }
    let states = together(children.iter().map(async |child| child.states().await.or_default())).await?;
    Ok(states.iter().any(|states| states.contains(SpiState::Modal | SpiState::Showing)))
}

fn has_page(contents: &AppContents) -> bool {
    let is_page = |node: &Node| node.role == Role::Document && node.bounds.is_some() && !node.children.is_empty();
    contents.windows.iter().flat_map(Node::descendants).any(is_page)
}
