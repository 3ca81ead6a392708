//! The element that a step is about, with its window and its live object.

use std::rc::Rc;
use std::time::Duration;

use a11y_display::Window;

use crate::command::Route;
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::desktop::atspi::{Answer, CallError, Object};
use crate::desktop::quirks::{self, Quirks};
use crate::desktop::read::{AppReader, Placement, id_of, is_floating};
use crate::error::{Code, Result};
use crate::surface::{Hidden, Located, Reading, Scope, Sight};
use crate::tree::{CellAddress, CellRange, ElementId, Node, Role, State};

/// How long the app gets to show the effect of a preparatory step, such as scrolling or focusing.
pub const PATIENCE: Duration = Duration::from_millis(1500);
/// Between two looks at something that sends no event, such as a position.
const POLL: Duration = Duration::from_millis(8);
/// A handler that has not returned by now is running a dialog, and will answer when that closes.
const PATIENCE_FOR_HANDLER: Duration = Duration::from_millis(400);

pub struct Subject<'d> {
    pub desktop: &'d Desktop,
    pub element: Located,
    pub window: Window,
    pub object: Option<Object>,
    pub quirks: &'static Quirks,
    pub via: Option<Route>,
    pub deadline: Deadline,
}

impl<'d> Subject<'d> {
    pub async fn new(desktop: &'d Desktop, element: &Located, via: Option<Route>, deadline: Deadline) -> Result<Self> {
        let window = desktop.windows()?.into_iter().find(|window| id_of(window) == element.path()[0].id);
        let window = window.ok_or_else(|| Code::StaleRef.because("its window has just closed; nothing was done"))?;
        let object = desktop.object_of(element.id()).await?;
        let quirks = object.as_ref().map_or(&quirks::STANDARD, |object| object.app.quirks());
        Ok(Self { desktop, element: element.clone(), window, object, quirks, via, deadline })
    }

    pub async fn relative(&self, node: &Node) -> Result<Self> {
        Self::new(self.desktop, &self.element.relative(node), self.via, self.deadline).await
    }

    pub fn node(&self) -> &Node {
        self.element.node()
    }

    pub fn is_in_popup(&self) -> bool {
        self.element.path().iter().rev().skip(1).any(|ancestor| ancestor.is(State::Popup)) || is_floating(&self.window)
    }

    pub fn app_windows(&self) -> Result<Vec<Window>> {
        let mut windows = self.desktop.windows()?;
        windows.retain(|window| window.pid == self.window.pid);
        Ok(windows)
    }

    pub fn window_count(&self) -> Result<usize> {
        Ok(self.app_windows()?.iter().filter(|window| !is_floating(window)).count())
    }

    /// A person could not get past a modal dialog, so no route may.
    pub fn refuse_if_behind_modal(&self) -> Result<()> {
        let windows = self.app_windows()?;
        let blocks = |dialog: &&Node| {
            if self.window.isolated {
                // The display tells neither whose dialog it is nor whether it is modal, and may let its owner cover it.
                let is_later = windows.iter().any(|window| id_of(window) == dialog.id && window.id > self.window.id);
                return is_later
                    && (dialog.is(State::Modal) || self.quirks.hides_modality && dialog.role == Role::Dialog);
            }
            let window =
                windows.iter().take_while(|other| other.id != self.window.id).find(|window| id_of(window) == dialog.id);
            let parents = std::iter::successors(window, |child| {
                windows.iter().find(|parent| Some(parent.id) == child.transient_for)
            });
            dialog.is(State::Modal)
                && window.is_some_and(|window| {
                    window.transient_for.is_none() || parents.take(16).any(|parent| parent.id == self.window.id)
                })
        };
        match self.element.sight.roots.iter().find(blocks) {
            Some(dialog) => Err(Code::Covered
                .because("nothing was done, because it is covered by")
                .naming([dialog])
                .with_hint("answer the dialog first")),
            None => Ok(()),
        }
    }

    /// Raises and focuses its window, as a click would.
    pub async fn bring_forward(&mut self) -> Result<()> {
        if self.window.active || self.is_in_popup() || !self.desktop.has_positions() {
            return Ok(());
        }
        self.raise().await
    }

    pub async fn raise(&mut self) -> Result<()> {
        let (id, limit, was_minimized) = (self.window.id, self.deadline.share(0.5).instant(), self.window.minimized);
        self.desktop.on_display(move |display| display.activate(id, limit)).await?;
        (self.window.active, self.window.minimized) = (true, false);
        self.catch_up().await;
        if was_minimized {
            self.look_until(|node| node.bounds.is_some()).await?;
        }
        Ok(())
    }

    pub async fn catch_up(&self) {
        self.desktop
            .catch_up(
                self.window.pid,
                self.object.as_ref().map(|object| &object.app),
                self.deadline.share(0.5).within(PATIENCE),
            )
            .await;
    }

    /// Reads it again. False if it is not in view; an error if it is now another element.
    pub async fn refresh(&mut self) -> Result<bool> {
        let sight = self.look().await?;
        self.adopt(&sight).await
    }

    pub async fn look(&self) -> Result<Rc<Sight>> {
        let reading = Reading::from(Scope::Around(self.element.id().clone()));
        Ok(Rc::new(self.desktop.read_windows(&reading, self.deadline).await?))
    }

    /// Waits for something else in its app to change, and then reads it again, in view or not.
    pub async fn look_around(&mut self, patience: Duration, wanted: impl Fn(&Sight) -> bool) -> Result<bool> {
        poll(self.deadline, patience, async || {
            let sight = self.look().await?;
            let is_found = wanted(&sight);
            if is_found && !self.adopt(&sight).await? {
                let everything = Reading {
                    hidden: Hidden::All,
                    cells: self.its_row(),
                    ..Scope::Around(self.element.id().clone()).into()
                };
                let sight = Rc::new(self.desktop.read_windows(&everything, self.deadline).await?);
                self.adopt(&sight).await?.then_some(()).ok_or(CallError::Refused)?;
            }
            Ok(is_found)
        })
        .await
    }

    fn its_row(&self) -> Option<(ElementId, CellRange)> {
        let entry = self.element.entry();
        let cell = CellAddress { row: entry.row?, column: entry.node.index.filter(|_| entry.in_sheet()).unwrap_or(0) };
        Some((entry.table?.id.clone(), cell.into()))
    }

    async fn adopt(&mut self, sight: &Rc<Sight>) -> Result<bool> {
        let Some(fresh) = Located::new(sight, self.element.id()) else { return Ok(false) };
        let (was, now) = (self.node(), fresh.node());
        if (was.role, &was.name, was.row_content) != (now.role, &now.name, now.row_content) {
            return Err(Code::StaleRef
                .because("it changed while it was being reached, so nothing was done; it is now")
                .naming([now]));
        }
        *self = Self::new(self.desktop, &fresh, self.via, self.deadline).await?;
        Ok(true)
    }

    pub async fn look_until(&mut self, wanted: impl Fn(&Node) -> bool) -> Result<bool> {
        poll(self.deadline, PATIENCE, async || Ok(self.refresh().await? && wanted(self.node()))).await
    }

    /// Asks until the answer is yes, or patience runs out.
    pub async fn eventually(&self, check: impl AsyncFn() -> Answer<bool>) -> Result<bool> {
        self.poll(PATIENCE, check).await
    }

    /// The same, for something that may rightly never happen, such as a scroll at the end of a pane.
    pub async fn eventually_briefly(&self, check: impl AsyncFn() -> Answer<bool>) -> bool {
        self.poll(PATIENCE / 5, check).await.unwrap_or_default()
    }

    async fn poll(&self, patience: Duration, check: impl AsyncFn() -> Answer<bool>) -> Result<bool> {
        poll(self.deadline, patience, async || Ok(check().await?)).await
    }

    /// Whether a call that runs the app's handlers was taken. No answer counts as taken, and is never retried.
    pub async fn taken(&self, call: impl Future<Output = Answer<bool>>) -> bool {
        let answer = self.deadline.share(0.5).within(PATIENCE_FOR_HANDLER).run(call).await;
        !matches!(answer, Some(Ok(false) | Err(CallError::Refused)))
    }

    /// Its window's top-level object, and where that object's coordinates are on the screen.
    pub async fn frame(&self) -> Result<Option<(Object, Placement)>> {
        let Some(object) = &self.object else { return Ok(None) };
        Ok(AppReader::frame_of(&object.app, &self.window, &self.desktop.windows()?).await?)
    }
}

/// Whether something comes to hold in time. It is checked once more after the time is up.
async fn poll(deadline: Deadline, patience: Duration, mut holds: impl AsyncFnMut() -> Result<bool>) -> Result<bool> {
    let patience = deadline.share(0.5).within(patience);
    loop {
        let is_last_look = patience.passed();
        let has_held = holds().await?;
        if has_held || is_last_look {
            return Ok(has_held);
        }
        patience.within(POLL).reached().await;
    }
}
