//! Finding programs by name, and starting them free of the caller.

mod entries;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use a11y_display::runtime::detach;
use a11y_display::{Display, Session};

use crate::command::Caller;
use crate::error::{Code, Result};
use crate::tree::quote;

pub const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin";
const BROWSERS: [&str; 5] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

pub fn find(caller: &Caller, name: &str) -> Option<PathBuf> {
    which::which_in(name, Some(caller.variable("PATH").unwrap_or(USUAL_PATH)), &caller.directory).ok()
}

pub fn find_browser(caller: &Caller) -> Option<PathBuf> {
    BROWSERS.iter().find_map(|name| find(caller, name))
}

/// What to run for a program's name or path, or else for a desktop entry's name.
pub fn command_line(caller: &Caller, program: &str, arguments: &[String]) -> Result<Vec<String>> {
    if let Some(path) = find(caller, program) {
        return Ok([path.display().to_string()].into_iter().chain(arguments.iter().cloned()).collect());
    }
    let exec = entries::exec_of(caller, program.trim()).ok_or_else(|| {
        let hint = if program.trim().contains(' ') {
            "give the program and each argument as a word of its own"
        } else {
            "install it, or give its full path"
        };
        Code::NotFound
            .because(format!("there is no program or desktop entry called {}", quote(program)))
            .with_hint(hint)
    })?;
    entries::expand_exec(&exec, arguments).ok_or_else(|| {
        Code::Invalid.because(format!("the desktop entry for {} has a malformed Exec line", quote(program)))
    })
}

/// A detached program with the caller's directory and environment, and what it needs to join the display.
pub fn on_display(caller: &Caller, display: &Display, program: &Path) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(program);
    command.current_dir(&caller.directory).stdin(Stdio::null());
    command
        .env_clear()
        .env("PATH", USUAL_PATH)
        .env("HOME", caller.home())
        .env("LANG", "C.UTF-8")
        .envs(&caller.environment);
    for (name, value) in Session::find(display).app_environment() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    detach(command.as_std_mut());
    command
}

/// The end of a program's log, as a clause for an error. Empty if it said nothing.
pub fn last_words(log: &Path) -> String {
    let log = std::fs::read(log).unwrap_or_default();
    let said = String::from_utf8_lossy(&log[log.len().saturating_sub(600)..]);
    if said.trim().is_empty() { String::new() } else { format!("; it said {}", quote(said.trim())) }
}
