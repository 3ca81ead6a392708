//! The client's side: reaching the daemon, and starting one when there is none.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use a11y_display::DisplayName;
use rustix::process::{Pid, Signal, kill_process};

use super::wire::{Build, Envelope, Files, LONGEST_REQUEST, Request, Response};
use crate::command::Rendered;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::programs;

/// The daemon's own deadline comes first, and its error says more than ours could.
const GRACE: Duration = Duration::from_millis(300);

fn unreachable(error: io::Error) -> Error {
    Code::Unavailable.because(format!("the daemon could not be reached: {error}"))
}

/// Sends a request once. It is sent again only if a daemon says that it did nothing with it.
pub fn send(display: &DisplayName, request: &Request) -> Result<Rendered> {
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
        match exchange(&socket, &line, deadline) {
            Ok(Response::Reply(rendered)) => return Ok(rendered),
            Ok(Response::Leaving) => {}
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

fn exchange(mut socket: &UnixStream, line: &[u8], deadline: Deadline) -> io::Result<Response> {
    let limit = Some(deadline.remaining().max(Duration::from_millis(1)));
    socket.set_read_timeout(limit)?;
    socket.set_write_timeout(limit)?;
    socket.write_all(line)?;
    let mut answer = Vec::new();
    BufReader::new(socket).read_until(b'\n', &mut answer)?;
    Ok(serde_json::from_slice(&answer)?)
}

/// The daemon closes its standard output once it listens, or writes there why it cannot.
fn start(display: &DisplayName, files: &Files, deadline: Deadline) -> Result<UnixStream> {
    let turn = File::create(files.starting()).map_err(unreachable)?;
    turn.lock().map_err(unreachable)?;
    if let Ok(socket) = UnixStream::connect(files.socket()) {
        return Ok(socket);
    }
    let (mut report, daemons_end) = UnixStream::pair().map_err(unreachable)?;
    let mut command = Command::new(std::env::current_exe().map_err(unreachable)?);
    command
        .args(["daemon", &display.to_string()])
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(OwnedFd::from(daemons_end));
    programs::detach(command.stderr(File::create(files.log()).map_err(unreachable)?));
    command.spawn().map_err(unreachable)?;
    drop(command);

    let mut complaint = String::new();
    report.set_read_timeout(Some(deadline.remaining().max(Duration::from_millis(1)))).map_err(unreachable)?;
    report.read_to_string(&mut complaint).map_err(unreachable)?;
    if !complaint.is_empty() {
        return Err(Code::Unavailable
            .because(complaint.trim())
            .with_hint("check DISPLAY, or start a desktop with `a11y-cli display up`"));
    }
    UnixStream::connect(files.socket()).map_err(unreachable)
}

/// Ends the display's daemon, if it has one, and returns once it has gone.
pub fn stop(display: &DisplayName, deadline: Deadline) -> Result<()> {
    let Ok(mut socket) = UnixStream::connect(Files::of(display)?.socket()) else { return Ok(()) };
    let pid: Pid = rustix::net::sockopt::socket_peercred(&socket).map_err(|error| unreachable(error.into()))?.pid;
    for signal in [Signal::TERM, Signal::KILL] {
        socket
            .set_read_timeout(Some(deadline.share(0.3).remaining().max(Duration::from_millis(1))))
            .map_err(unreachable)?;
        let _ = kill_process(pid, signal);
        if !socket.read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            break;
        }
    }
    Ok(())
}
