//! The desktop as a surface: AT-SPI for what is in the windows, the display for everything else.

mod atspi;
mod inspect;
mod launch;
mod manage;
mod perform;
mod process;
mod quirks;
mod read;
mod screenshot;
mod scrollbar;
mod watch;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use a11y_display::{Display, Event, Point, Session, Window};

pub use atspi::Bus;
use atspi::{App, CallError, Object, Optional};

use crate::client::Refs;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::surface::{Details, Located, Outcome, Reading, Scope, Sight, Step, Surface};
use crate::tree::{CellAddress, ElementId, Node, Part, Role, State};

/// The number that a header goes by among its table's rows.
const HEADER_ROW: u32 = u32::MAX;

pub struct Desktop {
    display: Arc<Display>,
    refs: Rc<Refs>,
    bus: RefCell<Option<Rc<Bus>>>,
    /// Held while looking for the bus, so that two commands never end up with one each.
    finding_bus: tokio::sync::Mutex<()>,
    /// The windows and apps last seen, to retire the refs of those that go.
    window_ids: RefCell<Vec<ElementId>>,
    app_names: RefCell<Vec<Arc<str>>>,
    /// The windows that the apps last said they have, on a display that lists none.
    surveyed: RefCell<Vec<Window>>,
    last_window_id: Cell<u32>,
    window_events: tokio::sync::watch::Receiver<Event>,
    last_click: Cell<Option<(Point, Instant)>>,
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Silent => Code::AppUnresponsive.because("the app is not responding"),
            CallError::Refused => Code::StaleRef.because("the element has just gone"),
        }
    }
}

impl Desktop {
    pub fn new(display: Display, refs: Rc<Refs>) -> Self {
        let (sender, window_events) = tokio::sync::watch::channel(Event::Windows);
        display.on_event(Box::new(move |event| _ = sender.send(event)));
        Self {
            display: Arc::new(display),
            refs,
            bus: RefCell::default(),
            finding_bus: Default::default(),
            window_ids: RefCell::default(),
            app_names: RefCell::default(),
            surveyed: RefCell::default(),
            last_window_id: Cell::default(),
            window_events,
            last_click: Cell::default(),
        }
    }

    pub fn display(&self) -> &Display {
        &self.display
    }

    pub fn window_events(&self) -> tokio::sync::watch::Receiver<Event> {
        self.window_events.clone()
    }

    /// Returns when the display has gone.
    pub async fn ended(&self) {
        let _ = self.window_events.clone().wait_for(|event| *event == Event::Disconnected).await;
    }

    /// Runs a call that waits on X or on other programs, without holding up other commands.
    pub async fn on_display<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Display) -> a11y_display::Result<T> + Send + 'static,
    ) -> Result<T> {
        let display = self.display.clone();
        let finished = tokio::task::spawn_blocking(move || call(&display)).await;
        Ok(finished.map_err(|panic| Code::Unavailable.because(format!("the display call failed: {panic}")))??)
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let windows = if self.has_positions() { self.display.windows()? } else { self.surveyed.borrow().clone() };
        let before = self.window_ids.replace(windows.iter().map(read::id_of).collect());
        let now = self.window_ids.borrow();
        if before.iter().any(|id| !now.contains(id)) {
            self.refs.retire(|id| matches!(id, ElementId::Window { .. }) && !now.contains(id));
        }
        Ok(windows)
    }

    async fn bus(&self) -> Result<Rc<Bus>> {
        let _alone = self.finding_bus.lock().await;
        if let Some(bus) = self.bus.borrow().clone() {
            return Ok(bus);
        }
        let bus = Rc::new(Bus::find(&Session::find(&self.display)).await?);
        Ok(self.bus.borrow_mut().insert(bus).clone())
    }

    async fn apps(&self) -> Result<Vec<Rc<App>>> {
        let bus = self.bus().await?;
        let apps = match bus.apps().await {
            Err(_) if !bus.is_connected().await => {
                self.bus.take();
                let bus = self.bus().await?;
                // A new bus gives the old one's names to other apps.
                self.refs.retire(|id| matches!(id, ElementId::Accessible { .. }));
                bus.apps().await?
            }
            apps => apps?,
        };
        let before = self.app_names.replace(apps.iter().map(|app| app.name().clone()).collect());
        let now = self.app_names.borrow();
        if before.iter().any(|name| !now.contains(name)) {
            self.refs.retire(|id| matches!(id, ElementId::Accessible { app, .. } if !now.contains(app)));
        }
        Ok(apps)
    }

    fn app_named(&self, name: &str) -> Option<Rc<App>> {
        self.bus.borrow().as_ref()?.app(name)
    }

    /// The live object behind an element, if it has one.
    async fn object_of(&self, id: &ElementId) -> Result<Option<Object>> {
        let ElementId::Accessible { app, path, part } = id else { return Ok(None) };
        let object = Object::new(&self.app_named(app).ok_or(CallError::Refused)?, path.clone());
        Ok(match part {
            Part::Cell(CellAddress { row: HEADER_ROW, .. }) | Part::Row(HEADER_ROW) => None,
            Part::Cell(address) => Some(object.cell(address.row, address.column).await?),
            Part::Row(row) => Some(object.cell(*row, 0).await?),
            Part::Whole | Part::RowOfCell | Part::Text(_) | Part::Page => Some(object),
        })
    }
}

impl Surface for Desktop {
    type Watch = watch::Watch;

    async fn read(&self, reading: &Reading, deadline: Deadline) -> Result<Sight> {
        self.read_windows(reading, deadline).await
    }

    fn scope_at(&self, point: Option<Point>) -> Result<Scope> {
        let screen = self.display.screen()?;
        let id = match point {
            Some(point) if !screen.contains(point) => {
                let complaint = format!("the point {point} is off the {}x{} screen", screen.width, screen.height);
                return Err(Code::Invalid
                    .because(complaint)
                    .with_hint("coordinates are screen pixels from the top left; `snapshot --bounds` shows them"));
            }
            _ if !self.has_positions() => return Ok(Scope::Visible),
            Some(point) => self.display.window_at(point)?,
            None => self.display.focused_window()?,
        };
        Ok(self
            .windows()?
            .iter()
            .find(|window| Some(window.id) == id)
            .map_or(Scope::Nothing, |window| Scope::Around(read::id_of(window))))
    }

    async fn full_value(&self, node: &Node) -> Result<Option<String>> {
        let has_more = node.is(State::Partial) || node.role == Role::Spinbutton && node.is(State::Editable);
        match self.object_of(&node.id).await? {
            Some(object) if has_more && !node.is(State::Password) => {
                if object.character_count().await.or_default()? > read::LONGEST_TEXT {
                    return Err(Code::Limit.because(format!("its text is over {} characters", read::LONGEST_TEXT)));
                }
                Ok(read::whole_text(&object, 0).await.optional()?.or(node.value.clone()))
            }
            _ => Ok(node.value.clone()),
        }
    }

    async fn details(&self, element: &Located) -> Result<Details> {
        self.details_of(element).await
    }

    async fn perform(&self, step: Step<'_>, watch: &Self::Watch) -> Result<Outcome> {
        let outcome = self.carry_out(step).await?;
        watch.follow(step, &outcome).await;
        Ok(outcome)
    }

    async fn watch(&self, scope: &Scope) -> Self::Watch {
        self.start_watch(scope).await
    }

    async fn changed(&self, watch: &mut Self::Watch, deadline: Deadline) {
        watch.changed(deadline).await;
    }

    async fn settle(&self, watch: &mut Self::Watch, deadline: Deadline) -> bool {
        self.wait_for_quiet(watch, deadline).await
    }

    /// A dialog that is not modal usually stays open, so it is waited for only now.
    async fn await_late_effect(&self, watch: &mut Self::Watch, deadline: Deadline) -> bool {
        self.await_outcome_of_dialog(watch, deadline).await
    }
}
