//! Calls and their answers over one transport, in flat sessions.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use super::events::Event;
use super::{Method, parse};
use crate::error::{Code, Error};

#[derive(Debug, thiserror::Error)]
pub enum CdpError {
    #[error("the browser, or the part of it that was asked, has gone")]
    Gone,
    #[error("the browser refused {method}: {message}")]
    Refused { method: &'static str, message: String },
    #[error("the browser's answer to {0} was not understood: {1}")]
    Malformed(&'static str, serde_json::Error),
}

impl From<CdpError> for Error {
    fn from(error: CdpError) -> Self {
        let code = if matches!(error, CdpError::Gone) { Code::Unavailable } else { Code::Unsupported };
        code.because(error.to_string()).with_hint("`browser tabs` shows what is open")
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, M> {
    id: i32,
    method: &'static str,
    params: M,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

/// The payload stays unparsed until its type is known.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<i32>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

struct Pending {
    session: Option<Rc<str>>,
    answer: oneshot::Sender<Result<Box<RawValue>, Box<RawValue>>>,
}

/// Takes the messages of sessions that belong to another client.
pub type Relay = mpsc::UnboundedSender<String>;

pub struct Connection {
    outgoing: RefCell<Option<mpsc::UnboundedSender<String>>>,
    last_id: Cell<i32>,
    pending: RefCell<HashMap<i32, Pending>>,
    pub relays: RefCell<HashMap<String, Relay>>,
}

impl Connection {
    pub fn new(outgoing: mpsc::UnboundedSender<String>) -> Self {
        let outgoing = RefCell::new(Some(outgoing));
        Self { outgoing, last_id: Cell::new(0), pending: RefCell::default(), relays: RefCell::default() }
    }

    /// False once the connection has closed.
    pub fn send_raw(&self, message: String) -> bool {
        self.outgoing.borrow().as_ref().is_some_and(|outgoing| outgoing.send(message).is_ok())
    }

    /// Hands an answer to its caller, or gives back an event with the id of its session.
    pub fn receive<'m>(&self, text: &'m str) -> Option<(Option<&'m str>, Event)> {
        let message: Incoming = serde_json::from_str(text)
            .inspect_err(|error| tracing::warn!("the browser sent a malformed message: {error}"))
            .ok()?;
        let event = || Event::parse(message.method?, message.params?.get());
        if let Some(relay) = message.session_id.and_then(|id| self.relays.borrow().get(id).cloned()) {
            let _ = relay.send(text.to_owned());
            // This cannot wait for the relay's task: the new session's next message may be right behind.
            match message.method.filter(|method| method.starts_with("Target.")).and_then(|_| event()) {
                Some(Event::Attached(attached)) => drop(self.relays.borrow_mut().insert(attached.session_id, relay)),
                Some(Event::Detached(detached)) => drop(self.relays.borrow_mut().remove(&detached.session_id)),
                _ => {}
            }
            return None;
        }
        let Some(id) = message.id else { return Some((message.session_id, event()?)) };
        let mut pending = self.pending.borrow_mut();
        if pending.get(&id)?.session.as_deref() == message.session_id || message.session_id.is_none() {
            let answer =
                message.result.map(ToOwned::to_owned).ok_or(message.error.unwrap_or(RawValue::NULL).to_owned());
            let _ = pending.remove(&id)?.answer.send(answer);
        }
        None
    }

    /// Fails the calls that a session which has ended will never answer.
    pub fn abandon(&self, session: &str) {
        self.pending.borrow_mut().retain(|_, call| call.session.as_deref() != Some(session));
    }

    pub fn is_closed(&self) -> bool {
        self.outgoing.borrow().is_none()
    }

    pub fn close(&self) {
        self.outgoing.take();
        self.pending.take();
        self.relays.take();
    }
}

/// The browser itself, a tab, or a frame that has a process of its own.
#[derive(Clone)]
pub struct Session {
    pub connection: Rc<Connection>,
    pub id: Option<Rc<str>>,
}

impl Session {
    pub fn child(&self, id: &str) -> Self {
        Self { connection: self.connection.clone(), id: Some(id.into()) }
    }

    /// Sends at once, not when polled, so calls arrive in the order in which they are written.
    pub fn call<M: Method>(&self, params: M) -> impl Future<Output = Result<M::Output, CdpError>> + use<M> {
        let connection = &self.connection;
        let id = connection.last_id.get() % i32::MAX + 1;
        connection.last_id.set(id);
        let message = Outgoing { id, method: M::NAME, params, session_id: self.id.as_deref() };
        let (answer, answered) = oneshot::channel();
        if connection.send_raw(serde_json::to_string(&message).expect("requests hold only text and numbers")) {
            connection.pending.borrow_mut().insert(id, Pending { session: self.id.clone(), answer });
        }
        async move {
            let malformed = |error| CdpError::Malformed(M::NAME, error);
            match answered.await.map_err(|_| CdpError::Gone)? {
                Ok(result) => parse(result.get()).map_err(malformed),
                Err(refusal) => {
                    let Refusal { message } = parse(refusal.get()).map_err(malformed)?;
                    Err(CdpError::Refused { method: M::NAME, message })
                }
            }
        }
    }

    /// For a call whose answer changes nothing.
    pub fn tell(&self, params: impl Method) {
        drop(self.call(params));
    }
}
