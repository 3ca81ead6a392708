//! Noticing change, and telling when an app has finished responding.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use a11y_display::{Chord, Event, Key, Pong, Stat, WindowId};
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;

use super::Desktop;
use super::atspi::{App, Object, Signal};
use super::quirks::{self, Quirks};
use super::read::{AppReader, is_floating};
use crate::command::{Route, Verb};
use crate::deadline::Deadline;
use crate::surface::{Outcome, Place, Scope, Step};
use crate::tree::{ElementId, Role, State};

/// More events of one kind from one object than this are an animation, which never ends.
const REPEATS_THAT_COUNT: u32 = 4;
/// How much longer than usual to wait when the input has brought no sign of life at all.
const FIRST_SIGN: Duration = Duration::from_millis(50);
/// An interface that is still changing after this long, not counting time that the app was busy, is read as it is.
const LONGEST_UNREST: Duration = Duration::from_millis(700);
/// For the app to get through its input, which may mean building a dialog or saving a file.
const PATIENCE_FOR_BUSY_APP: Duration = Duration::from_secs(5);
/// For the window manager to show a window that the app has already opened.
const PATIENCE_FOR_WINDOW: Duration = Duration::from_millis(700);

/// For a modal dialog to close, or to open another, once it has been answered.
const PATIENCE_FOR_DIALOG: Duration = Duration::from_millis(500);
/// For the app to do what the dialog was about.
const PATIENCE_FOR_WORK: Duration = Duration::from_secs(3);
/// A working app also sleeps, briefly, for each reply that it needs.
const GLANCES_AT_REST: u32 = 5;
const GLANCE: Duration = Duration::from_millis(3);

#[derive(Clone, Copy)]
struct Dialog {
    id: WindowId,
    is_modal: bool,
}

pub struct Watch {
    app: Option<Rc<App>>,
    pid: Option<u32>,
    signalled: Rc<Notify>,
    listener: Option<JoinHandle<()>>,
    window_events: watch::Receiver<Event>,
    /// Some apps always have top-level objects with no window.
    frames_without_window: usize,
    /// How long the last step has already waited for its effect.
    head_start: Cell<Duration>,
    /// The dialog that the last step may have answered.
    answered_dialog: Cell<Option<Dialog>>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.listener.iter().for_each(JoinHandle::abort);
    }
}

impl Watch {
    fn quirks(&self) -> &'static Quirks {
        self.app.as_ref().map_or(&quirks::STANDARD, |app| app.quirks())
    }

    /// Learns what to expect from a step that was just taken, and lets a button that it pressed fire.
    pub(super) async fn follow(&self, step: Step<'_>, outcome: &Outcome) {
        self.answered_dialog.set(dialog_answered_by(&step));
        let is_button = matches!(step.place, Place::Element(element) if matches!(element.node().role, Role::Button | Role::Link | Role::Tab));
        let presses = step.verb.is_plain_click() || matches!(step.verb, Verb::Action(_));
        if is_button && presses && matches!(outcome, Outcome::Done(Route::Accessibility)) {
            step.deadline.within(self.quirks().press_delay).reached().await;
            self.head_start.set(self.quirks().press_delay);
        }
    }

    /// False if nothing has happened, since the last call, by the deadline.
    pub async fn changed(&mut self, deadline: Deadline) -> bool {
        let either = async {
            tokio::select! {
                () = self.signalled.notified() => {}
                Ok(()) = self.window_events.changed() => {}
            }
        };
        deadline.run(either).await.is_some()
    }
}

impl Desktop {
    pub(super) async fn start_watch(&self, scope: &Scope) -> Watch {
        let (app, pid) = match scope {
            Scope::Around(ElementId::Accessible { app, .. }) => (self.app_named(app), None),
            Scope::Around(ElementId::Window { pid, .. }) => {
                (self.apps().await.unwrap_or_default().into_iter().find(|app| pid.is_some() && app.pid == *pid), *pid)
            }
            _ => (None, None),
        };
        let mut window_events = self.window_events.clone();
        window_events.mark_unchanged();
        let signalled = Rc::new(Notify::new());
        // With no one app in mind the wait is a long one, and a label that counts down must keep waking it.
        let repeats_that_count = if app.is_some() { REPEATS_THAT_COUNT } else { u32::MAX };
        let (notify, only, repeats) =
            (signalled.clone(), app.as_ref().map(|app| app.name().clone()), RefCell::new(HashMap::new()));
        let on_signal = move |signal: Signal| {
            let mut repeats = repeats.borrow_mut();
            let count: &mut u32 = repeats.entry(signal.source as u16).or_default();
            *count = count.saturating_add(1);
            if *count <= repeats_that_count && only.as_ref().is_none_or(|name| **name == signal.app) {
                notify.notify_one();
            }
        };
        let bus = if matches!(scope, Scope::Around(_)) { self.bus.borrow().clone() } else { self.bus().await.ok() };
        let listener = match bus {
            Some(bus) => Deadline::after(Duration::from_secs(1)).run(bus.listen(on_signal)).await.and_then(Result::ok),
            None => None,
        };
        let mut watch = Watch {
            pid: pid.or(app.as_ref().and_then(|app| app.pid)),
            app,
            signalled,
            listener,
            window_events,
            frames_without_window: 0,
            head_start: Cell::default(),
            answered_dialog: Cell::default(),
        };
        // This round trip also lets the app learn that it has a listener.
        watch.frames_without_window = self.frames_without_window(&watch).await;
        watch
    }

    async fn frames_without_window(&self, watch: &Watch) -> usize {
        let (Some(app), Ok(windows)) = (&watch.app, self.display.windows()) else { return 0 };
        if app.profile().await.is_err() || !self.has_positions() {
            return 0;
        }
        AppReader::frames_without_window(app, &windows).await.unwrap_or_default()
    }

    /// Quiet means that the app has handled all its input, and no event has come for a moment since.
    pub(super) async fn wait_for_quiet(&self, watch: &mut Watch, deadline: Deadline) -> bool {
        let lag = watch.quirks().event_lag;
        let busy_limit = deadline.within(PATIENCE_FOR_BUSY_APP);
        let mut unrest = Duration::ZERO;
        let mut quiet = lag + FIRST_SIGN.saturating_sub(watch.head_start.take());
        let mut window_limit = None;
        self.catch_up(watch.pid, watch.app.as_ref(), busy_limit).await;
        if watch.answered_dialog.get().is_some_and(|dialog| dialog.is_modal) {
            self.await_outcome_of_dialog(watch, busy_limit).await;
        }
        while unrest < LONGEST_UNREST && !deadline.passed() {
            let started = Instant::now();
            let stirred = watch.changed(deadline.within(quiet)).await;
            unrest += started.elapsed();
            quiet = lag;
            if stirred {
                continue;
            }
            let was_busy = self.catch_up(watch.pid, watch.app.as_ref(), busy_limit).await > lag;
            if self.frames_without_window(watch).await > watch.frames_without_window {
                let limit = *window_limit.get_or_insert(deadline.within(PATIENCE_FOR_WINDOW));
                if !limit.passed() {
                    watch.changed(limit).await;
                    continue;
                }
            }
            if !was_busy && !watch.changed(Deadline::after(Duration::ZERO)).await {
                return true;
            }
        }
        false
    }

    /// A dialog checks its answer on a timer, and the app then does the work in silence. False if none was answered.
    pub(super) async fn await_outcome_of_dialog(&self, watch: &Watch, limit: Deadline) -> bool {
        let Some(Dialog { id: dialog, .. }) = watch.answered_dialog.take() else { return false };
        let (mut events, patience) = (self.window_events.clone(), limit.within(PATIENCE_FOR_DIALOG));
        let is_waiting = || {
            let windows = self.display.windows().unwrap_or_default();
            windows.iter().any(|window| window.id == dialog && window.active)
        };
        events.mark_unchanged();
        while is_waiting() && matches!(patience.run(events.changed()).await, Some(Ok(()))) {}
        let is_working = || watch.pid.and_then(Stat::of).is_some_and(|stat| stat.working);
        let patience = limit.within(PATIENCE_FOR_WORK);
        let mut rests = 0;
        while rests < GLANCES_AT_REST && !patience.passed() {
            rests = if is_working() { 0 } else { rests + 1 };
            patience.within(GLANCE).reached().await;
        }
        true
    }

    /// Returns once the app has read the input sent so far, with how long that took.
    ///
    /// A ping through X queues behind the input. A D-Bus call does not, so it is only the fallback.
    pub(super) async fn catch_up(&self, pid: Option<u32>, app: Option<&Rc<App>>, deadline: Deadline) -> Duration {
        let started = Instant::now();
        if pid.is_none_or(super::process::is_stopped) {
            return Duration::ZERO;
        }
        let windows = self.display.windows().unwrap_or_default();
        // The rearmost window is the one least likely to close before it answers.
        let mut pong = Pong::Unsupported;
        if let Some(id) =
            windows.iter().rfind(|window| window.pid == pid && !is_floating(window)).map(|window| window.id)
        {
            let mut events = self.window_events.clone();
            let closed = async {
                while events.changed().await.is_ok()
                    && self.display.windows().is_ok_and(|windows| windows.iter().any(|window| window.id == id))
                {
                }
            };
            tokio::select! {
                answer = self.on_display(move |display| display.ping(id, deadline.instant())) => pong = answer.unwrap_or(pong),
                () = closed => {}
            }
        }
        if let (Pong::Unsupported, Some(app)) = (pong, app) {
            deadline.run(Object::root(app).role()).await;
        }
        started.elapsed()
    }
}

/// The dialog in which a step presses a button, or Enter.
fn dialog_answered_by(step: &Step) -> Option<Dialog> {
    let (window, is_button) = match step.place {
        Place::Element(element) => (element.path()[0], element.node().role == Role::Button),
        Place::Current(sight) => (sight.roots.iter().find(|window| window.is(State::Active))?, false),
        Place::Point(_) => return None,
    };
    let answers = match step.verb {
        Verb::Key(chords) => chords.last().and_then(Chord::key) == Key::typing('\n'),
        Verb::Type(text) => text.ends_with('\n'),
        verb => is_button && verb.is_plain_click(),
    };
    let ElementId::Window { id, .. } = window.id else { return None };
    let is_modal = window.is(State::Modal);
    (answers && (is_modal || window.role == Role::Dialog)).then_some(Dialog { id, is_modal })
}
