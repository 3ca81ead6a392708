//! Calls to one process: how many may be in flight, and what happens when it stops answering.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::Semaphore;
use zbus::zvariant::DynamicType;
use zbus::{Connection, Message};

use crate::deadline::Deadline;

/// Enough to keep an app busy, and few enough that its own input never waits long behind ours.
const MOST_IN_FLIGHT: usize = 96;
/// An app that answers nothing for this long counts as hung.
const PATIENCE: Duration = Duration::from_secs(2);

/// Of an answer. The longest text that is asked for, or a large app's whole cache, takes half of this.
const LARGEST_ANSWER: usize = 32 << 20;

pub type Answer<T> = Result<T, CallError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallError {
    /// The object is gone, lacks the interface, or answered in a form that the protocol does not allow.
    Refused,
    /// The process is not answering.
    Silent,
}

pub trait Optional<T> {
    /// A refusal means "not offered". Silence is still an error.
    fn optional(self) -> Answer<Option<T>>;

    fn or_default(self) -> Answer<T>
    where
        Self: Sized,
        T: Default,
    {
        self.optional().map(Option::unwrap_or_default)
    }
}

impl<T> Optional<T> for Answer<T> {
    fn optional(self) -> Answer<Option<T>> {
        match self {
            Err(CallError::Refused) => Ok(None),
            other => other.map(Some),
        }
    }
}

pub struct Call<'a> {
    pub destination: &'a str,
    pub path: &'a str,
    pub interface: &'static str,
    pub member: &'static str,
}

pub struct Link {
    pub name: Arc<str>,
    pub bus: Connection,
    in_flight: Semaphore,
    last_answer: Cell<Instant>,
    hung: Rc<Cell<bool>>,
    /// How many answers never came, were too large or had the wrong form.
    pub faults: Cell<u32>,
}

impl Link {
    pub fn new(bus: Connection, name: Arc<str>) -> Self {
        Self {
            name,
            bus,
            in_flight: Semaphore::new(MOST_IN_FLIGHT),
            last_answer: Cell::new(Instant::now()),
            hung: Rc::default(),
            faults: Cell::default(),
        }
    }

    pub fn fault(&self) -> CallError {
        self.faults.update(|faults| faults.wrapping_add(1));
        CallError::Refused
    }

    fn is_hung(&self) -> bool {
        self.hung.get()
    }

    pub async fn call(
        &self,
        over: &Connection,
        call: Call<'_>,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<Message> {
        let _turn = self.in_flight.acquire().await;
        if self.is_hung() {
            return Err(CallError::Silent);
        }
        let mut reply = std::pin::pin!(over.call_method(
            Some(call.destination),
            call.path,
            Some(call.interface),
            call.member,
            body
        ));
        let mut wait = PATIENCE;
        loop {
            if let Some(reply) = Deadline::after(wait).run(&mut reply).await {
                self.last_answer.set(Instant::now());
                let reply = reply.map_err(|_| CallError::Refused)?;
                return if reply.data().len() > LARGEST_ANSWER { Err(self.fault()) } else { Ok(reply) };
            }
            // An app that is still answering the calls ahead of this one is slow, not hung.
            wait = PATIENCE.saturating_sub(self.last_answer.get().elapsed());
            if wait.is_zero() {
                return Err(self.give_up(over).await);
            }
        }
    }

    /// Tells a call that the toolkit forgot to answer from an app that has hung.
    ///
    /// After a hang, calls fail at once until one left waiting in the background gets its answer.
    async fn give_up(&self, over: &Connection) -> CallError {
        if !self.hung.replace(true) {
            let (over, name, hung) = (over.clone(), self.name.clone(), self.hung.clone());
            tokio::task::spawn_local(async move {
                let _ = over
                    .call_method(Some(&*name), super::object::ROOT, Some("org.a11y.atspi.Accessible"), "GetRole", &())
                    .await;
                hung.set(false);
            });
        }
        self.await_recovery(PATIENCE / 20).await;
        if self.is_hung() { CallError::Silent } else { self.fault() }
    }

    /// Gives the call that was left waiting a moment to be answered.
    pub async fn await_recovery(&self, moment: Duration) {
        if self.is_hung() {
            Deadline::after(moment).reached().await;
        }
    }
}
