//! A loopback CDP endpoint for code-driven sessions. Each connection gets a browser session of its own over our pipe.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use a11y_display::runtime::new_secret;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet};
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;

use super::cdp::methods::{AttachToBrowser, Detach};
use super::cdp::{Relay, Session, Transport};
use crate::command::RemoteSession;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::handoff::Control;

const MOST_ENDPOINTS: usize = 16;
/// Of one endpoint, those that have not shown the secret yet included.
const MOST_CONNECTIONS: usize = 64;
const PATIENCE_FOR_HANDSHAKE: Duration = Duration::from_secs(10);

struct Endpoint {
    id: String,
    url: String,
    connections: Rc<Cell<usize>>,
    server: JoinHandle<()>,
}

#[derive(Default)]
pub struct Remotes(RefCell<Vec<Endpoint>>);

impl Remotes {
    pub async fn create(&self, browser: &Session, control: &Control) -> Result<RemoteSession> {
        if self.0.borrow().len() >= MOST_ENDPOINTS {
            let full = Code::Limit.because(format!("{MOST_ENDPOINTS} remote sessions are open, which is the limit"));
            return Err(full.with_hint("close one with `browser remote close ID`"));
        }
        let (id, path) = (format!("r{}", &new_secret()?[..8]), format!("/{}", new_secret()?));
        let open = async {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let url = format!("ws://{}{path}", listener.local_addr()?);
            let connections = Rc::default();
            let host = Host { browser: browser.clone(), control: control.clone(), count: Rc::clone(&connections) };
            let server = tokio::task::spawn_local(accept(listener, path, host));
            std::io::Result::Ok(Endpoint { id, url, connections, server })
        };
        let endpoint =
            open.await.map_err(|error| Code::Unavailable.because(format!("no endpoint could be opened: {error}")))?;
        let session = endpoint.describe();
        self.0.borrow_mut().push(endpoint);
        Ok(session)
    }

    pub fn list(&self) -> Vec<RemoteSession> {
        self.0.borrow().iter().map(Endpoint::describe).collect()
    }

    /// Returns once its port refuses connections.
    pub async fn close(&self, id: &str) {
        let closing: Vec<_> = self.0.borrow_mut().extract_if(.., |endpoint| endpoint.id == id).collect();
        for endpoint in closing {
            endpoint.server.abort();
            let _ = endpoint.server.await;
        }
    }

    pub fn close_all(&self) {
        self.0.take().iter().for_each(|endpoint| endpoint.server.abort());
    }
}

impl Endpoint {
    fn describe(&self) -> RemoteSession {
        RemoteSession {
            session_id: self.id.clone(),
            ws_endpoint: self.url.clone(),
            connections: self.connections.get(),
        }
    }
}

/// What the connections of one endpoint share.
#[derive(Clone)]
struct Host {
    browser: Session,
    control: Control,
    count: Rc<Cell<usize>>,
}

async fn accept(listener: TcpListener, path: String, host: Host) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        if connections.len() < MOST_CONNECTIONS {
            connections.spawn_local(serve(socket, Secret(path.clone()), host.clone()));
        }
    }
}

struct Secret(String);

impl Callback for Secret {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        if request.uri().path().as_bytes().ct_eq(self.0.as_bytes()).into() {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    }
}

/// A message in either direction, of which only the session is changed.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'m> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'m str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'m str>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    params: Option<&'m RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    result: Option<&'m RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    error: Option<&'m RawValue>,
}

/// A client's browser session. Dropping it detaches that and every session opened through it.
struct Guest {
    host: Host,
    root: String,
    relay: Relay,
}

impl Drop for Guest {
    fn drop(&mut self) {
        let Host { browser, count, .. } = &self.host;
        count.update(|count| count - 1);
        browser.connection.relays.borrow_mut().retain(|_, relay| !relay.same_channel(&self.relay));
        browser.tell(Detach { session_id: self.root.clone() });
    }
}

async fn serve(socket: TcpStream, secret: Secret, host: Host) -> Option<()> {
    let Host { browser, count, .. } = &host;
    let handshake = tokio_tungstenite::accept_hdr_async_with_config(socket, secret, Transport::websocket_limits());
    let mut client = Transport::over_websocket(Deadline::after(PATIENCE_FOR_HANDSHAKE).run(handshake).await?.ok()?);
    let root = browser.call(AttachToBrowser {}).await.ok()?.session_id;
    let (relay, mut from_browser) = mpsc::unbounded_channel();
    browser.connection.relays.borrow_mut().insert(root.clone(), relay.clone());
    count.update(|count| count + 1);
    let guest = Guest { host, root, relay };
    loop {
        tokio::select! {
            text = client.incoming.next() => guest.forward(&text?, &client.outgoing)?,
            text = from_browser.recv() => {
                let text = text?;
                let mut message: Message = serde_json::from_str(&text).ok()?;
                message.session_id.take_if(|session| *session == guest.root);
                client.outgoing.send(serde_json::to_string(&message).ok()?).ok()?;
            }
        }
    }
}

/// Whether a method only looks, or is one for which a tab or request of the person's would wait.
fn leaves_person_alone(method: &str) -> bool {
    const WATCHING: [&str; 7] = [
        "enable",
        "disable",
        "setAutoAttach",
        "detachFromTarget",
        "runIfWaitingForDebugger",
        "setLifecycleEventsEnabled",
        "createIsolatedWorld",
    ];
    method
        .split_once('.')
        .is_some_and(|(domain, name)| domain == "Fetch" || name.starts_with("get") || WATCHING.contains(&name))
}

impl Guest {
    /// `None` ends the connection.
    fn forward(&self, text: &str, to_client: &Relay) -> Option<()> {
        let message: Message = serde_json::from_str(text).ok()?;
        let (id, session) = (message.id?, message.session_id.unwrap_or(&self.root));
        let connection = &self.host.browser.connection;
        // The browser is shared, so a client that closes it only leaves.
        if message.method? == "Browser.close" {
            let _ = to_client.send(serde_json::json!({"id": id, "result": {}}).to_string());
            return None;
        }
        let refuse = |code: i32, text: &str| {
            let error = RawValue::from_string(serde_json::json!({"code": code, "message": text}).to_string()).ok()?;
            let refusal = Message { method: None, params: None, result: None, error: Some(&error), ..message };
            to_client.send(serde_json::to_string(&refusal).ok()?).ok()
        };
        if !connection.relays.borrow().get(session).is_some_and(|relay| relay.same_channel(&self.relay)) {
            return refuse(-32001, "Session with given id not found.");
        }
        if self.host.control.is_taken() && !leaves_person_alone(message.method?) {
            return refuse(-32000, &format!("{}: a person has control of the desktop", Code::UserHasControl));
        }
        connection
            .send_raw(serde_json::to_string(&Message { session_id: Some(session), ..message }).ok()?)
            .then_some(())
    }
}
