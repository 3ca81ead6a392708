//! One tab: its sessions, and what its events have said.

mod chooser;
mod console;
mod listen;
mod response;
mod silence;
mod state;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use tokio::sync::{Mutex, watch};

use super::cdp::events::TargetInfo;
use super::cdp::methods::{
    AutoAttach, EmulateFocus, EnableFetch, EnableLog, EnableNetwork, EnablePage, EnableRuntime, RequestPattern,
};
use super::cdp::{CdpError, Method, Session};
use super::page::Pointer;
use super::world::World;
use crate::client::Refs;
use crate::command::{Challenge, TabFacts, TabId};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::surface::Sight;
use crate::tree::{ElementId, quote_up_to};

pub use chooser::{Chooser, FileInput};
pub use console::Console;
pub use state::TabState;

/// Of a dialog's message in a reply.
const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `browser open` made it, so it counts toward the limit.
    Agent,
    /// One of the agent's tabs opened it.
    Popup(TabId),
    /// A person or another program opened it.
    Outside,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Alive,
    Crashed,
    Closed,
}

pub struct Tab {
    pub id: TabId,
    /// The target's id, which is also that of its top frame.
    pub target: String,
    pub session: Session,
    pub origin: Cell<Origin>,
    pub state: watch::Sender<TabState>,
    pub console: RefCell<Console>,
    pub pointer: Cell<Pointer>,
    /// It has one pointer and one focus, so its actions take turns.
    pub turn: Mutex<()>,
    /// What was seen before the last input, for the changes that follow the answer to a dialog.
    pub before_input: RefCell<Rc<Sight>>,
    pub is_crash_reported: Cell<bool>,
    /// By frame, for the frames that live in another process.
    pub frame_sessions: RefCell<HashMap<String, Session>>,
    /// By frame.
    pub worlds: RefCell<HashMap<String, Rc<World>>>,
    /// The frames whose worlds are being made, by the worlds' numbers, unless their documents have gone meanwhile.
    pub entering: RefCell<HashMap<u64, String>>,
    /// As the page was last seen.
    pub wall_in_page: Cell<Option<Challenge>>,
    /// The latest that has not been given its files.
    pub chooser: RefCell<Option<Chooser>>,
    /// That of the last caller to act in it.
    pub download_directory: RefCell<Option<PathBuf>>,
    /// When the first call was made that no answer has followed.
    unanswered_since: Cell<Option<Instant>>,
    is_intercepting: Cell<bool>,
    is_driven: Cell<bool>,
    holds_focus: Cell<bool>,
    refs: Rc<Refs>,
}

impl Tab {
    pub fn new(id: TabId, info: TargetInfo, session: Session, origin: Origin, refs: Rc<Refs>) -> Self {
        // Dialogs are followed in every tab: one that opened unheard would look like a hang.
        session.tell(EnablePage { enable_file_chooser_opened_event: true });
        Self {
            id,
            target: info.target_id,
            session,
            origin: Cell::new(origin),
            state: watch::Sender::new(TabState { url: info.url, title: info.title, ..TabState::default() }),
            console: RefCell::default(),
            pointer: Cell::default(),
            turn: Mutex::default(),
            before_input: RefCell::default(),
            is_crash_reported: Cell::new(false),
            frame_sessions: RefCell::default(),
            worlds: RefCell::default(),
            entering: RefCell::default(),
            wall_in_page: Cell::default(),
            chooser: RefCell::default(),
            download_directory: RefCell::default(),
            unanswered_since: Cell::default(),
            is_intercepting: Cell::new(false),
            is_driven: Cell::new(false),
            holds_focus: Cell::new(false),
            refs,
        }
    }

    /// Follows its requests, console and frames. No answer is awaited, since a sleeping tab gives none.
    pub fn drive(&self) {
        if !self.is_driven.replace(true) {
            listen_to(&self.session);
        }
    }

    /// Lets it take input in the background. A navigation that starts before the answer has come crashes the page.
    pub async fn hold_focus(&self) {
        if !self.holds_focus.get() {
            self.outlast(|state| state.navigation).await;
            if !self.state.borrow().is_stopped() && !self.holds_focus.replace(true) {
                let _ = self.call(EmulateFocus { enabled: true }).await;
            }
        }
    }

    /// Whether the agent has ever used it.
    pub fn is_driven(&self) -> bool {
        self.is_driven.get()
    }

    pub fn health(&self) -> Health {
        self.state.borrow().health
    }

    pub fn facts(&self) -> TabFacts {
        let state = self.state.borrow();
        let wall = state.wall().or(self.wall_in_page.get()).filter(|_| state.health == Health::Alive);
        TabFacts { tab_id: self.id, url: state.url.clone(), title: state.title.clone(), wall: wall.map(Into::into) }
    }

    pub fn update(&self, info: TargetInfo) {
        // It has no URL while it is between two processes.
        if !info.url.is_empty() {
            self.state.send_modify(|state| (state.url, state.title) = (info.url, info.title));
        }
    }

    /// Waits for what its events say.
    pub async fn until(&self, holds: impl FnMut(&TabState) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// Waits for something that may never say that it has ended, and is believed until the time that `busy` gives.
    pub async fn outlast(&self, busy: impl Fn(&TabState) -> Option<Deadline>) {
        let mut state = self.state.subscribe();
        loop {
            let until =
                Some(state.borrow_and_update()).filter(|state| !state.is_stopped()).and_then(|state| busy(&state));
            match until.filter(|until| !until.passed()) {
                Some(until) => _ = until.run(state.changed()).await,
                None => return,
            }
        }
    }

    /// Why its page cannot answer now.
    pub fn obstacle(&self) -> Option<Error> {
        let state = self.state.borrow();
        match (state.health, &state.dialog) {
            (Health::Closed, _) => Some(
                Code::NotFound.because(format!("{} has closed", self.id)).with_hint("`browser tabs` lists the rest"),
            ),
            (Health::Crashed, _) => {
                self.is_crash_reported.set(true);
                let crashed = Code::Unavailable.because(format!("the page in {} has crashed", self.id));
                Some(crashed.with_hint("the next command on it loads it again"))
            }
            (Health::Alive, Some(dialog)) => {
                let message = quote_up_to(&dialog.message, LONGEST_MESSAGE);
                let open = format!("a dialog is open in {}: {} {message}", self.id, dialog.r#type);
                Some(
                    Code::DialogOpen
                        .because(open)
                        .with_hint("use `browser dialog accept [TEXT]` or `browser dialog dismiss`"),
                )
            }
            (Health::Alive, None) => None,
        }
    }

    /// Runs what needs the page, unless a dialog, a crash or its closing stops the page first.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.unanswered_since.update(|since| since.or(Some(Instant::now())));
        let outcome = tokio::select! {
            biased;
            () = self.until(TabState::is_stopped) => Err(self.obstacle().expect("it has just stopped")),
            done = work => Ok(done),
        };
        self.unanswered_since.take();
        outcome
    }

    pub async fn call<M: Method>(&self, params: M) -> Result<M::Output> {
        Ok(self.unless_stopped(async { self.session.call(params).await }).await??)
    }

    /// Sends input in order. A dialog or a closed tab is its effect, not its failure.
    pub async fn send_input<M: Method>(&self, events: impl IntoIterator<Item = M>) -> Result<()> {
        if let Some(obstacle) = self.obstacle() {
            return Err(obstacle);
        }
        let receipts = futures_util::future::try_join_all(events.into_iter().map(|event| self.session.call(event)));
        match self.unless_stopped(receipts).await {
            Ok(Err(refused @ CdpError::Refused { .. })) => Err(refused.into()),
            _ => Ok(()),
        }
    }

    /// Forgets the documents in a frame and inside it, and retires their refs.
    pub fn forget_frame(&self, frame: &str) {
        if frame == self.target {
            self.wall_in_page.take();
            self.chooser.take();
        }
        self.entering.borrow_mut().retain(|_, entered| entered != frame);
        let mut worlds = self.worlds.borrow_mut();
        let gone: Vec<u64> =
            worlds.extract_if(|_, world| world.is_within(frame)).map(|(_, world)| world.number).collect();
        if !gone.is_empty() {
            self.refs.retire(|id| matches!(id, ElementId::Web { document, .. } if gone.contains(document)));
        }
    }

    pub fn end(&self, health: Health) {
        self.forget_frame(&self.target);
        self.is_crash_reported.set(false);
        self.state.send_modify(|state| {
            (state.health, state.dialog, state.navigation) = (health, None, None);
            state.requests.clear();
        });
    }
}

fn listen_to(session: &Session) {
    // A new worker waits for us whether or not we attach to it, so we must, to let it go.
    session.tell(AutoAttach::to(&["iframe", "worker", "worklet"]));
    session.tell(EnableRuntime {});
    session.tell(EnableLog {});
    // Only when requests start and end matters, so no bodies are kept.
    session.tell(EnableNetwork { max_total_buffer_size: 0, max_resource_buffer_size: 0, max_post_data_size: 1 });
    // Nothing else tells of the password prompt that a frame raises.
    let documents = RequestPattern { request_stage: "Request", resource_type: "Document" };
    session.tell(EnableFetch { patterns: [documents], handle_auth_requests: true });
}
