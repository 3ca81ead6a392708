//! The viewer's process: the page, noVNC's files, and RFB over a WebSocket, all on one port.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Component, PathBuf};
use std::sync::Arc;

use a11y_display::{Display, Event, Process, runtime, vnc};
use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::Notify;

use super::{FILE, Options, Viewer, gate, has_video};
use crate::command::{Caller, Command, HandoffCommand};
use crate::daemon::{self, Request};
use crate::error::{Code, Error, Result};
use crate::handoff::Plea;
use crate::{files, resident};

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
/// Of a message from the page. The longest is the clipboard.
const LONGEST_MESSAGE: usize = 4 << 20;

/// What the page must know before it connects.
#[derive(Serialize)]
struct Session {
    display: String,
    password: Option<String>,
    video: bool,
}

fn failed(error: io::Error) -> Error {
    Code::Unavailable.because(format!("the viewer could not start: {error}"))
}

pub fn serve(options: Options) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?.block_on(run(options))
}

async fn run(options: Options) -> Result<()> {
    let listener = TcpListener::bind(options.listen).await.map_err(|error| {
        Code::Unavailable
            .because(format!("the viewer cannot listen on {}: {error}", options.listen))
            .with_hint("choose another address with --listen")
    })?;
    let viewer = Viewer {
        process: Process::of(std::process::id()).ok_or_else(|| failed(io::Error::other("/proc is not mounted")))?,
        address: listener.local_addr().map_err(failed)?,
        hosts: options.hosts.clone(),
        udp_port: options.udp_port,
        secret: runtime::new_secret()?,
    };
    // A desktop of ours comes back when its X server dies, and `display down` ends us. Any other is gone for good.
    let foreign =
        runtime::status(&options.display).is_none().then(|| Display::connect(&options.display)).transpose()?;
    let ended = Arc::new(Notify::new());
    if let Some(display) = &foreign {
        let ended = ended.clone();
        display.on_event(Box::new(move |event| _ = (event == Event::Disconnected).then(|| ended.notify_one())));
    }
    let directory = options.display.state_dir()?;
    files::replace(&directory.join(FILE), resident::argument(&viewer).as_bytes()).map_err(failed)?;
    resident::ready(&viewer, &directory.join("viewer.log"))?;

    let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
    tokio::select! {
        served = axum::serve(listener, routes(viewer, options)).into_future() => served.map_err(failed),
        () = ended.notified() => Ok(()),
    }
}

fn routes(viewer: Viewer, options: Options) -> Router {
    let file = |kind, text: &'static str| get(([(header::CONTENT_TYPE, kind)], text));
    let router = Router::new();
    #[cfg(feature = "webrtc")]
    let router = router.route("/{secret}/video", super::video::route(&options));
    router
        .route("/{secret}", get(Redirect::temporary(&format!("{}/", viewer.secret))))
        .route("/{secret}/", get(Html(include_str!("page/index.html"))))
        .route("/{secret}/viewer.css", file("text/css", include_str!("page/viewer.css")))
        .route("/{secret}/viewer.js", file(JAVASCRIPT, include_str!("page/viewer.js")))
        .route("/{secret}/video.js", file(JAVASCRIPT, include_str!("page/video.js")))
        .route("/{secret}/novnc/{*file}", get(novnc))
        .route("/{secret}/session", get(session))
        .route("/{secret}/handoff", get(handoff).post(finish_handoff))
        .route("/{secret}/rfb", get(rfb))
        .fallback(StatusCode::NOT_FOUND)
        .layer(axum::middleware::from_fn_with_state(Arc::new(viewer), gate::guard))
        .with_state(Arc::new(options))
}

async fn novnc(State(options): State<Arc<Options>>, Path((_, file)): Path<(String, PathBuf)>) -> Response {
    let is_script = file.components().all(|part| matches!(part, Component::Normal(_)))
        && file.extension().is_some_and(|extension| extension == "js");
    match is_script.then(|| std::fs::read(options.novnc.join(file))) {
        Some(Ok(script)) => ([(header::CONTENT_TYPE, JAVASCRIPT)], script).into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn session(State(options): State<Arc<Options>>) -> Result<impl IntoResponse, StatusCode> {
    let server = vnc::Server::find(&options.display).ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let session =
        Session { display: options.display.to_string(), password: server.password, video: has_video(&options.display) };
    Ok(json(&session))
}

fn json(value: &impl Serialize) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], resident::argument(value)).into_response()
}

async fn handoff(State(options): State<Arc<Options>>) -> Response {
    json(&Plea::pending_on(&options.display))
}

async fn finish_handoff(State(options): State<Arc<Options>>) -> StatusCode {
    let command = Command::Handoff(HandoffCommand::Done);
    let caller = Caller { client: "viewer".into(), ..Caller::default() };
    let request = Request { timeout: command.default_timeout(), command, caller, json: false };
    match tokio::task::spawn_blocking(move || daemon::send(&options.display, &request, &Default::default())).await {
        Ok(Ok(reply)) if reply.exit_status == 0 => StatusCode::NO_CONTENT,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}

async fn rfb(State(options): State<Arc<Options>>, upgrade: WebSocketUpgrade) -> Result<Response, StatusCode> {
    let server = vnc::Server::find(&options.display).ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let connect_and_relay = async move |page| match server.address {
        vnc::Address::Unix(path) => relay(page, UnixStream::connect(path).await.ok()?).await,
        vnc::Address::Loopback(port) => relay(page, TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()?).await,
    };
    Ok(upgrade.max_message_size(LONGEST_MESSAGE).on_upgrade(async |page| _ = connect_and_relay(page).await))
}

/// Until either side leaves. The page then reconnects by itself, whatever the reason was.
async fn relay(mut page: WebSocket, mut server: impl AsyncRead + AsyncWrite + Unpin) -> Option<()> {
    let mut buffer = vec![0; 128 << 10];
    loop {
        tokio::select! {
            message = page.recv() => {
                if let Message::Binary(bytes) = message?.ok()? {
                    server.write_all(&bytes).await.ok()?;
                }
            }
            length = server.read(&mut buffer) => {
                let length = length.ok().filter(|&length| length > 0)?;
                page.send(Message::binary(buffer[..length].to_vec())).await.ok()?;
            }
        }
    }
}
