//! The daemon's life: taking the socket, accepting connections, and leaving.

use std::fs::File;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use a11y_display::{Display, DisplayName};
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio::task::{JoinSet, LocalSet};

use super::answer::Daemon;
use super::dispatch::Dispatcher;
use super::wire::{Build, Files};
use crate::client::Refs;
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::{Code, Error, Result};
use crate::resident;

/// For the daemon before this one to finish what it was doing.
const PATIENCE_FOR_PREDECESSOR: Duration = Duration::from_secs(8);

/// The deepest tree that is read takes more than a main thread has. Only what is used costs memory.
const STACK: usize = 128 << 20;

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
    // Emptying it first would free its block, which can take milliseconds.
    let pid = format!("{}\n", std::process::id());
    file.write_all(pid.as_bytes())?;
    file.set_len(pid.len() as u64)?;
    Ok(file)
}
