//! The two ways that messages travel: the debugging pipe of our own browser, and a WebSocket.

use futures_util::stream::{self, LocalBoxStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use url::Url;

use crate::deadline::Deadline;
use crate::error::{Code, Result};

/// A screenshot or a PDF comes as one message.
const LONGEST_MESSAGE: usize = 64 << 20;
/// Bytes at the ends of a message, which hold its id and its session.
const ENVELOPE: usize = 64;

/// It is open for as long as either half is held.
pub struct Transport {
    pub outgoing: mpsc::UnboundedSender<String>,
    pub incoming: LocalBoxStream<'static, String>,
}

impl Transport {
    /// Each message ends in a NUL.
    pub fn over_pipe(pipe: UnixStream) -> Self {
        let (reader, mut writer) = pipe.into_split();
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::task::spawn_local(async move {
            while let Some(message) = queue.recv().await
                && writer.write_all((message + "\0").as_bytes()).await.is_ok()
            {}
        });
        let incoming = stream::unfold(BufReader::with_capacity(1 << 18, reader), async |mut reader| {
            Some((next_message(&mut reader).await?, reader))
        });
        Self { outgoing, incoming: incoming.boxed_local() }
    }

    pub fn over_websocket(socket: WebSocketStream<TcpStream>) -> Self {
        let _ = socket.get_ref().set_nodelay(true);
        let (mut writer, reader) = socket.split();
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::task::spawn_local(async move {
            while let Some(message) = queue.recv().await
                && writer.send(Message::text(message)).await.is_ok()
            {}
            let _ = writer.close().await;
        });
        let incoming = stream::unfold(reader, async |mut reader| {
            loop {
                if let Message::Text(text) = reader.next().await?.ok()? {
                    return Some((text.to_string(), reader));
                }
            }
        });
        Self { outgoing, incoming: incoming.boxed_local() }
    }

    pub fn websocket_limits() -> Option<WebSocketConfig> {
        Some(WebSocketConfig::default().max_message_size(Some(LONGEST_MESSAGE)).max_frame_size(Some(LONGEST_MESSAGE)))
    }

    /// The one spelling of a port, `host:port`, or an http or ws URL.
    pub fn endpoint(text: &str) -> Result<Url> {
        let text = text.trim();
        let whole = match text.parse::<u16>() {
            Ok(port) => format!("http://127.0.0.1:{port}"),
            Err(_) if text.contains("://") => text.to_owned(),
            Err(_) => format!("http://{text}"),
        };
        let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "ws"));
        url.ok_or_else(|| Code::Invalid.because("--cdp takes a port, or an http or ws URL; TLS is not supported"))
    }

    pub async fn connect(endpoint: &Url, deadline: Deadline) -> Result<Self> {
        let connecting = async {
            let url =
                if endpoint.scheme() == "ws" { endpoint.clone() } else { ask_for_socket(endpoint, deadline).await? };
            let socket =
                TcpStream::connect(format!("{}:{}", url.host_str().unwrap_or_default(), url.port().unwrap_or(80)))
                    .await?;
            let (socket, _) =
                tokio_tungstenite::client_async_with_config(url.as_str(), socket, Self::websocket_limits()).await?;
            Ok::<_, Fault>(Self::over_websocket(socket))
        };
        deadline.share(0.8).run(connecting).await.unwrap_or_else(|| Err("no answer".into())).map_err(|fault| {
            // The rest of the URL may be a secret.
            Code::Unavailable
                .because(format!("no browser answers at {}: {fault}", endpoint.origin().ascii_serialization()))
                .with_hint("start it with --remote-debugging-port")
        })
    }
}

/// A page can log or return any amount. Of too long a message only the ends are kept, to refuse it by.
async fn next_message(pipe: &mut (impl AsyncBufRead + Unpin)) -> Option<String> {
    let (mut bytes, mut head) = (Vec::new(), None);
    loop {
        let room = if head.is_none() { LONGEST_MESSAGE } else { 1 << 20 };
        pipe.take(room as u64).read_until(0, &mut bytes).await.ok().filter(|&read| read > 0)?;
        if bytes.pop_if(|last| *last == 0).is_some() {
            break;
        }
        head.get_or_insert_with(|| String::from_utf8_lossy(&bytes[..ENVELOPE.min(bytes.len())]).into_owned());
        bytes = bytes.split_off(bytes.len().saturating_sub(ENVELOPE));
    }
    let text = String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into());
    let Some(head) = head else { return Some(text) };
    let id = head.strip_prefix("{\"id\":").and_then(|rest| rest.split(',').next()?.parse::<i64>().ok());
    let session = text.rsplit_once(",\"sessionId\":\"").and_then(|(_, rest)| rest.strip_suffix("\"}"));
    let message = format!("its answer is over {} MB", LONGEST_MESSAGE >> 20);
    Some(serde_json::json!({"id": id, "sessionId": session, "error": {"code": -32000, "message": message}}).to_string())
}

type Fault = Box<dyn std::error::Error + Send + Sync>;

async fn ask_for_socket(endpoint: &Url, deadline: Deadline) -> Result<Url, Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }
    let request = minreq::get(endpoint.join("/json/version")?).with_timeout(deadline.remaining().as_secs() + 1);
    let response = tokio::task::spawn_blocking(|| request.send()).await??;
    let version: Version = serde_json::from_slice(response.as_bytes()).map_err(|_| "it does not speak CDP")?;
    // The browser names the address that it listens on, which is not ours for it behind a forwarded port.
    let mut url = endpoint.join(Url::parse(&version.web_socket_debugger_url)?.path())?;
    url.set_scheme("ws").map_err(|()| "the URL has no host")?;
    Ok(url)
}
