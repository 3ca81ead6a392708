//! The daemon's life: taking the socket, serving each connection, and leaving.

use std::fs::File;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use a11y_display::{Display, DisplayName};
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio::task::{JoinSet, LocalSet};

use super::dispatch::Dispatcher;
use super::journal;
use super::wire::{Build, Envelope, Files, Hold, LONGEST_REQUEST, Request, Response};
use crate::client::Refs;
use crate::command::Reply;
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::{Code, Error, Result};
use crate::progress::Progress;
use crate::resident;

/// For a client to send its request, or to take its reply.
const PATIENCE_FOR_CLIENT: Duration = Duration::from_secs(30);
/// For the daemon before this one to finish what it was doing.
const PATIENCE_FOR_PREDECESSOR: Duration = Duration::from_secs(8);

/// The deepest tree that is read takes more than a main thread has. Only what is used costs memory.
const STACK: usize = 128 << 20;

struct Daemon {
    dispatcher: Dispatcher,
    files: Files,
    build: Build,
    outdated: Notify,
}

fn cannot_start(error: io::Error) -> Error {
    Code::Unavailable.because(format!("the daemon could not start: {error}"))
}

pub fn serve(display: &DisplayName) -> Result<()> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || serve_here(display));
        thread.map_err(cannot_start)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn serve_here(display: &DisplayName) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_start)?;
    let served = {
        // The tasks that are left over need the runtime even to be dropped.
        let _context = runtime.enter();
        LocalSet::new().block_on(&runtime, run(display))
    };
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

async fn run(display: &DisplayName) -> Result<()> {
    let files = Files::of(display)?;
    let connection = Display::connect(display).map_err(|error| {
        let error = Error::from(error);
        if error.has_own_hint() {
            error
        } else {
            error.with_hint("check DISPLAY, or start a desktop with `a11y-cli display up`")
        }
    })?;
    let _only_one = claim(&files).await.map_err(cannot_start)?;
    let refs = Rc::new(Refs::open(&files.refs()).map_err(cannot_start)?);
    let _ = std::fs::remove_file(files.socket());
    let listener = UnixListener::bind(files.socket()).map_err(cannot_start)?;
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate()).map_err(cannot_start)?,
        signal(SignalKind::interrupt()).map_err(cannot_start)?,
    );
    let dispatcher = Dispatcher::new(Desktop::new(connection, refs.clone()), refs);
    let daemon = Rc::new(Daemon { dispatcher, files, build: Build::current(), outdated: Notify::new() });
    resident::ready(&(), &display.state_dir()?.join("daemon.log"))?;

    let mut connections = JoinSet::new();
    let mut attending = std::pin::pin!(daemon.dispatcher.handoff.attend(&daemon.dispatcher.desktop));
    let time_to_finish = loop {
        tokio::select! {
            Ok((socket, _)) = listener.accept() => drop(connections.spawn_local(daemon.clone().answer(socket))),
            Some(_) = connections.join_next() => {}
            _ = &mut attending => {}
            () = daemon.outdated.notified() => break PATIENCE_FOR_PREDECESSOR / 2,
            () = daemon.dispatcher.desktop.ended() => break Duration::from_millis(100),
            _ = terminate.recv() => break Duration::ZERO,
            _ = interrupt.recv() => break Duration::ZERO,
        }
    };
    let _ = std::fs::remove_file(daemon.files.socket());
    drop(listener);
    Deadline::after(time_to_finish).run(async { while connections.join_next().await.is_some() {} }).await;
    // Dropping a command cancels its typing, which then lets go of the keyboard.
    connections.shutdown().await;
    daemon.dispatcher.desktop.display().release_all();
    Deadline::after(PATIENCE_FOR_PREDECESSOR / 4).run(daemon.dispatcher.browsers.close_all()).await;
    Ok(())
}

/// Locks the pid file. The kernel lets go of it however the process ends.
async fn claim(files: &Files) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(files.pid())?;
    let mut file = match file.try_lock() {
        Ok(()) => file,
        Err(_) => {
            let locking = tokio::task::spawn_blocking(move || file.lock().map(|()| file));
            Deadline::after(PATIENCE_FOR_PREDECESSOR)
                .run(locking)
                .await
                .ok_or_else(|| io::Error::other("an older one has not left"))???
        }
    };
    file.set_len(0)?;
    writeln!(file, "{}", std::process::id())?;
    Ok(file)
}

impl Daemon {
    async fn answer(self: Rc<Self>, mut socket: UnixStream) {
        let (reader, mut writer) = socket.split();
        let mut reader = BufReader::new(reader.take(LONGEST_REQUEST + 1));
        let mut line = Vec::new();
        if !matches!(Deadline::after(PATIENCE_FOR_CLIENT).run(reader.read_until(b'\n', &mut line)).await, Some(Ok(1..)))
        {
            return;
        }
        if let Ok(Hold { client }) = serde_json::from_slice(&line) {
            // A task of its own, because leaving does not wait for it.
            let daemon = Rc::downgrade(&self);
            return drop(tokio::task::spawn_local(async move {
                let _ = socket.read_u8().await;
                daemon.upgrade().and_then(|daemon| daemon.dispatcher.clients.forget(&client));
            }));
        }
        let mut send = async |response: Response| {
            let mut line = serde_json::to_vec(&response).expect("a response is only text");
            line.push(b'\n');
            Deadline::after(PATIENCE_FOR_CLIENT).run(writer.write_all(&line)).await;
        };
        let responding =
            Progress::following(self.respond(&line), async |progress| send(Response::Progress(progress)).await);
        let response = tokio::select! {
            biased;
            response = responding => response,
            // The caller has gone, and no longer wants what it asked for.
            _ = reader.read_u8() => return,
        };
        send(response).await;
    }

    async fn respond(&self, line: &[u8]) -> Response {
        let theirs = serde_json::from_slice::<Envelope<IgnoredAny>>(line).map(|envelope| envelope.build);
        match (theirs, serde_json::from_slice::<Envelope<Request>>(line)) {
            // An older client is served for as long as it is understood, so that two copies do not take turns.
            (Ok(build), parsed)
                if build > self.build && !self.dispatcher.is_needed() || build != self.build && parsed.is_err() =>
            {
                let _ = std::fs::remove_file(self.files.socket());
                self.outdated.notify_one();
                Response::Leaving
            }
            (_, Ok(Envelope { request, .. })) => {
                let mut entry = journal::Entry::begin(&self.files, &request);
                let reply = self.dispatcher.reply_to(&request).await;
                entry.conclude(&reply);
                Response::Reply(reply.render(request.json))
            }
            (_, Err(error)) => Response::Reply(
                Reply::Failure(Code::Invalid.because(format!("the request is malformed: {error}")).into()).render(true),
            ),
        }
    }
}
