//! The client's side: reaching the daemon, and starting one when there is none.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use a11y_display::{DisplayName, Process};

use super::Tether;
use super::wire::{Build, Envelope, Files, LONGEST_REQUEST, Request, Response};
use crate::command::Rendered;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::progress::Bar;
use crate::resident;

/// The daemon's own deadline comes first, and its error says more than ours could.
const GRACE: Duration = Duration::from_millis(300);
/// For it to close the browser, which saves its logins then.
const PATIENCE_FOR_LEAVING: Duration = Duration::from_secs(5);

fn unreachable(error: io::Error) -> Error {
    Code::Unavailable.because(format!("the daemon could not be reached: {error}"))
}

/// Sends a request once. It is sent again only if a daemon says that it did nothing with it.
pub fn send(display: &DisplayName, request: &Request, tether: &Tether) -> Result<Rendered> {
    let files = Files::of(display)?;
    let deadline = Deadline::after(request.timeout + GRACE);
    let mut line = serde_json::to_vec(&Envelope { build: Build::current(), request })
        .map_err(|error| Code::Invalid.because(error.to_string()))?;
    line.push(b'\n');
    if line.len() as u64 > LONGEST_REQUEST {
        return Err(Code::Limit.because(format!("the request is over {} MB", LONGEST_REQUEST >> 20)));
    }
    while !deadline.passed() {
        let socket = match UnixStream::connect(files.socket()) {
            Ok(socket) => socket,
            Err(_) => start(display, &files, deadline)?,
        };
        tether.leases.iter().for_each(|lease| lease.renew(&files.socket()));
        match tether.cancel.during(socket, |socket| exchange(socket, &line, deadline))? {
            Ok(Some(rendered)) => return Ok(rendered),
            Ok(None) => {}
            // A socket that is reset or broken was closed with our request still unread.
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {}
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => break,
            Err(_) => {
                let complaint =
                    "the daemon ended before it answered, so the command may or may not have been carried out";
                return Err(Code::Unavailable.because(complaint).with_hint("take a snapshot before repeating it"));
            }
        }
    }
    Err(Code::Timeout.because("the daemon did not answer in time, so the command may or may not have been carried out"))
}

/// Gives nothing if the daemon is leaving.
fn exchange(mut socket: &UnixStream, line: &[u8], deadline: Deadline) -> io::Result<Option<Rendered>> {
    let limit = || Some(deadline.remaining().max(Duration::from_millis(1)));
    socket.set_write_timeout(limit())?;
    socket.write_all(line)?;
    let (mut reader, mut bar) = (BufReader::new(socket), Bar::default());
    loop {
        let mut answer = Vec::new();
        socket.set_read_timeout(limit())?;
        reader.read_until(b'\n', &mut answer)?;
        match serde_json::from_slice(&answer)? {
            Response::Progress(progress) => bar.show(progress),
            Response::Reply(rendered) => return Ok(Some(rendered)),
            Response::Leaving => return Ok(None),
        }
    }
}

fn start(display: &DisplayName, files: &Files, deadline: Deadline) -> Result<UnixStream> {
    let _turn = display.take_turn("daemon.starting", deadline.instant())?;
    if let Ok(socket) = UnixStream::connect(files.socket()) {
        return Ok(socket);
    }
    resident::start::<()>(["daemon", &display.to_string()], deadline)?;
    UnixStream::connect(files.socket()).map_err(unreachable)
}

/// The display's daemon, if one is listening. This starts nothing, and does not wait for it.
pub fn find(display: &DisplayName) -> Option<Process> {
    Process::behind(&UnixStream::connect(Files::existing(display)?.socket()).ok()?)
}

/// Ends the display's daemon, if it has one, and returns once it has gone.
pub fn stop(display: &DisplayName, deadline: Deadline) -> Result<()> {
    Process::end_all(find(display).as_slice(), PATIENCE_FOR_LEAVING, deadline.instant())?;
    // One that was killed has left its socket.
    let _ = Files::existing(display).map(|files| std::fs::remove_file(files.socket()));
    Ok(())
}
