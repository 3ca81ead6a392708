//! The processes that outlive a call: the daemon, the supervisor and the viewer.
//!
//! Each is this program again. It answers its starter with one JSON value on standard output, which it
//! then closes, so the starter learns at once that it is ready or why it is not.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use a11y_display::runtime::{TOKEN_VARIABLE, detach};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::command::Rendered;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};

/// A log is started afresh by the next process that finds it longer than this.
const LONGEST_LOG: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
enum Answer<T> {
    Ready(T),
    Failed { code: Code, message: String, hint: String },
}

/// Runs a hidden subcommand detached from the caller, and returns what it gives to [`ready`].
pub fn start<T: DeserializeOwned>(arguments: [&str; 2], deadline: Deadline) -> Result<T> {
    let name = arguments[0];
    let answer = spawn_and_read(arguments, deadline).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => Code::Timeout.because(format!("the {name} did not start in time")),
        _ => Code::Unavailable.because(format!("the {name} could not be started: {error}")),
    })?;
    match serde_json::from_str(&answer) {
        Ok(Answer::Ready(value)) => Ok(value),
        Ok(Answer::Failed { code, message, hint }) => Err(code.because(message).with_hint(hint)),
        Err(_) => Err(Code::Unavailable.because(format!("the {name} ended as it started: {}", answer.trim()))),
    }
}

fn spawn_and_read(arguments: [&str; 2], deadline: Deadline) -> io::Result<String> {
    let (mut ours, theirs) = UnixStream::pair()?;
    let theirs = OwnedFd::from(theirs);
    // An upgrade may have replaced our file. The kernel's link still runs this build, though under the name `exe`.
    let program = std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or("/proc/self/exe".into());
    let mut command = Command::new(program);
    // Started from a terminal on one desktop, it must not be ended as a member of that one.
    command.args(arguments).env_remove(TOKEN_VARIABLE).current_dir("/");
    detach(command.stdin(Stdio::null()).stderr(theirs.try_clone()?).stdout(theirs));
    let mut child = command.spawn()?;
    drop(command);
    std::thread::spawn(move || child.wait());
    let mut answer = String::new();
    ours.set_read_timeout(Some(deadline.remaining().max(Duration::from_millis(1))))?;
    ours.read_to_string(&mut answer).map(|_| answer)
}

/// Options, as an argument for [`start`]. Every user can read arguments, so they hold no secret.
pub fn argument(options: &impl Serialize) -> String {
    serde_json::to_string(options).expect("options hold only text and numbers")
}

pub fn parse<T: DeserializeOwned>(argument: &str) -> Result<T> {
    serde_json::from_str(argument).map_err(|error| Code::Invalid.because(format!("malformed options: {error}")))
}

/// The whole life of a resident process. A failure goes to its starter, or after [`ready`] to its log.
pub fn live(life: impl FnOnce() -> Result<()>) -> Rendered {
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::WARN).init();
    let Err(error) = life() else { return Rendered::default() };
    let failed = Answer::<()>::Failed { code: error.code, hint: error.hint().to_owned(), message: error.message };
    Rendered { stdout: argument(&failed), exit_status: error.code.exit_status(), ..Rendered::default() }
}

/// Answers the starter, and sends all later output to `log`.
pub fn ready(value: &impl Serialize, log: &Path) -> Result<()> {
    let failed = |error: io::Error| -> Error {
        Code::Unavailable.because(format!("{} cannot be written: {error}", log.display()))
    };
    let file = File::options().append(true).create(true).open(log).map_err(failed)?;
    if file.metadata().map_err(failed)?.len() > LONGEST_LOG {
        file.set_len(0).map_err(failed)?;
    }
    // A starter that has given up is no reason to stop.
    let _ = writeln!(io::stdout(), "{}", argument(&Answer::Ready(value)));
    let redirected = rustix::stdio::dup2_stderr(&file).and_then(|()| rustix::stdio::dup2_stdout(&file));
    redirected.map_err(|errno| failed(errno.into()))
}
