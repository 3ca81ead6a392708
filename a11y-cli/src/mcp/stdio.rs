//! Messages on standard input and output, one a line.
//!
//! The library's own reader passes over a line that is not JSON, and refuses other faults without their id. Either
//! leaves a host waiting for ever.

use std::io::{self, BufRead, Read};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioWriter, stdio_pipes};
use rmcp::{ErrorData, RoleServer};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

const LONGEST_MESSAGE: usize = 16 << 20;

enum Line {
    Message(Box<ClientJsonRpcMessage>),
    Refused(ErrorData, Option<RequestId>),
}

pub struct Stdio {
    lines: mpsc::Receiver<Line>,
    output: AsyncRwTransport<RoleServer, tokio::io::Empty, StdioWriter>,
    /// A refusal on its way out. It is kept here because `receive` may be dropped at any moment.
    refusing: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    pub fn open() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            while input.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
                read_line(&mut input).ok().flatten().map(|line| sender.blocking_send(line).ok());
            }
        });
        Self { lines, output: AsyncRwTransport::new(tokio::io::empty(), stdio_pipes().1), refusing: None }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusing) = &mut self.refusing {
                let _ = refusing.await;
                self.refusing = None;
            }
            match self.lines.recv().await? {
                Line::Message(message) => return Some(*message),
                Line::Refused(error, id) => {
                    self.refusing = Some(tokio::spawn(self.send(ServerJsonRpcMessage::error(error, id))));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// What kind of message a line is meant to be. Reading this keeps nothing else, and checks no text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    #[serde(deserialize_with = "even_null")]
    id: Option<Value>,
    method: Option<String>,
    #[serde(deserialize_with = "even_null")]
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

fn even_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl Head {
    /// A notification is never answered, nor is a response, since two programs could then go on for ever.
    fn refuse(self, error: ErrorData) -> Option<Line> {
        let is_notification = self.id.is_none() && self.method.is_some();
        let id = self.id.and_then(|id| serde_json::from_value(id).ok());
        (!is_notification && self.result.is_none() && self.error.is_none()).then(|| Line::Refused(error, id))
    }
}

/// `None` for a line that needs neither handling nor an answer.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    input.take(LONGEST_MESSAGE as u64).read_until(b'\n', &mut line)?;
    if line.len() == LONGEST_MESSAGE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        let complaint = format!("the message is over {} MB", LONGEST_MESSAGE >> 20);
        return Ok(Some(Line::Refused(ErrorData::invalid_request(complaint, None), early_id(&line))));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
    let fault = match serde_json::from_slice(line) {
        // We send no requests.
        Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => return Ok(None),
        Ok(message) => return Ok(Some(Line::Message(Box::new(message)))),
        Err(_) if line.is_empty() => return Ok(None),
        Err(_) => match serde_json::from_slice::<Value>(line) {
            Err(fault) => ErrorData::parse_error(format!("the message is not valid JSON: {fault}"), None),
            Ok(Value::Array(_)) => ErrorData::invalid_request("MCP has no batches: send one message a line", None),
            Ok(_) => ErrorData::invalid_request("the message is not a JSON-RPC 2.0 request as MCP has them", None),
        },
    };
    let head: Option<Head> = line.starts_with(b"{").then(|| serde_json::from_slice(line).ok()).flatten();
    Ok(head.unwrap_or_default().refuse(fault))
}

/// The id of a message that was cut short, if that comes before its `params`.
fn early_id(start: &[u8]) -> Option<RequestId> {
    let params = start.windows(8).position(|bytes| bytes == br#""params""#)?;
    let head: Head = serde_json::from_slice(&[&start[..params], br#""params":0}"#].concat()).ok()?;
    serde_json::from_value(head.id?).ok()
}
