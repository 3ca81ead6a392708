//! Who has the desktop: the agent, or a person who has been asked to take it.

mod record;
mod serve;

use std::cell::RefCell;

use a11y_display::{Bar, BarText, Display, DisplayName};
use tokio::sync::{Mutex, watch};

pub use self::record::Plea;
pub use self::serve::Errand;
use crate::command::HandoffStatus;
use crate::desktop::Desktop;
use crate::error::{Code, Error, Result};

/// The latest hand-off.
#[derive(Clone, Debug, Default)]
struct State {
    status: HandoffStatus,
    plea: Plea,
    /// Whether the agent has heard how it ended, or has gone on without asking.
    is_collected: bool,
}

/// Whether a person has control, for whatever must hold back meanwhile.
#[derive(Clone)]
pub struct Control(watch::Receiver<State>);

impl Control {
    pub fn is_taken(&self) -> bool {
        self.0.borrow().status == HandoffStatus::Pending
    }

    async fn until_taken_is(&self, is_taken: bool) {
        let _ = self.0.clone().wait_for(|state| (state.status == HandoffStatus::Pending) == is_taken).await;
    }
}

pub struct Handoff {
    display: DisplayName,
    state: watch::Sender<State>,
    bar: RefCell<Option<Bar>>,
    /// Held while a request is put up or taken down.
    changing: Mutex<()>,
    presses: watch::Sender<()>,
}

fn person_has_control(consequence: &str) -> Error {
    Code::UserHasControl
        .because(format!("a person has control of the desktop, so {consequence}"))
        .with_hint("`handoff wait` waits for their Done, and `handoff cancel` withdraws the request")
}

impl Handoff {
    pub fn new(desktop: &Desktop) -> Self {
        // The person may be in the middle of a password, so a request outlives a daemon that is killed.
        let state = match Plea::pending_on(desktop.display().name()) {
            Some(plea) => State { status: HandoffStatus::Pending, plea, is_collected: false },
            None => State::default(),
        };
        let (bar, changing, presses) = Default::default();
        Self { display: desktop.display().name().clone(), state: watch::Sender::new(state), bar, changing, presses }
    }

    pub fn control(&self) -> Control {
        Control(self.state.subscribe())
    }

    /// Runs what sends input or changes what is shown, unless a person has control or takes it meanwhile.
    pub async fn unless_taken<T>(&self, input: impl Future<Output = Result<T>>) -> Result<T> {
        let control = self.control();
        if control.is_taken() {
            return Err(person_has_control("nothing was done"));
        }
        self.state.send_modify(|state| state.is_collected = true);
        tokio::select! {
            biased;
            () = control.until_taken_is(true) => Err(person_has_control("the command was stopped, perhaps part way")),
            done = input => done,
        }
    }

    /// Keeps the bar's button working, for as long as the daemon lives.
    pub async fn attend(&self, desktop: &Desktop) -> ! {
        let mut presses = self.presses.subscribe();
        let inherited = self.state.borrow().clone();
        if inherited.status == HandoffStatus::Pending
            && let Err(error) = self.ask(desktop, inherited.plea).await
        {
            tracing::error!("the hand-off's bar could not be shown again: {error}");
        }
        loop {
            let _ = presses.changed().await;
            self.end(HandoffStatus::Done).await;
        }
    }

    /// Puts a request to the person, in place of any other.
    async fn ask(&self, desktop: &Desktop, plea: Plea) -> Result<()> {
        let _alone = self.changing.lock().await;
        let text = BarText {
            heading: "The agent needs your help".into(),
            message: plea.reason.clone().unwrap_or("Press Done when you have finished.".into()),
            button: "Done".into(),
        };
        let presses = self.presses.clone();
        let bar = desktop.on_display(move |display| display.show_bar(text, move || presses.send_replace(()))).await?;
        plea.leave_on(desktop.display())?;
        self.bar.replace(bar);
        self.state.send_replace(State { status: HandoffStatus::Pending, plea, is_collected: false });
        let let_go = |display: &Display| {
            display.release_all();
            Ok(())
        };
        desktop.on_display(let_go).await
    }

    /// Does nothing unless a request is pending.
    async fn end(&self, status: HandoffStatus) {
        let _alone = self.changing.lock().await;
        if self.control().is_taken() {
            self.bar.take();
            Plea::remove_from(&self.display);
            self.state.send_modify(|state| state.status = status);
        }
    }
}
