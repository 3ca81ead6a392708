//! Finding programs by name, and starting them free of the caller.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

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
    let exec = desktop_entries(caller).find_map(|path| exec_if_named(&path, program.trim())).ok_or_else(|| {
        let hint = if program.trim().contains(' ') {
            "give the program and each argument as a word of its own"
        } else {
            "install it, or give its full path"
        };
        Code::NotFound
            .because(format!("there is no program or desktop entry called {}", quote(program)))
            .with_hint(hint)
    })?;
    expand_exec(&exec, arguments).ok_or_else(|| {
        Code::Invalid.because(format!("the desktop entry for {} has a malformed Exec line", quote(program)))
    })
}

fn desktop_entries(caller: &Caller) -> impl Iterator<Item = PathBuf> {
    caller.data_dirs().flat_map(|directory| {
        let mut paths: Vec<PathBuf> = std::fs::read_dir(directory.join("applications"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "desktop"));
        paths.sort();
        paths
    })
}

fn exec_if_named(path: &Path, wanted: &str) -> Option<String> {
    let entry = freedesktop_entry_parser::parse_entry(path).ok()?;
    let value = |key| entry.get("Desktop Entry", key)?.first();
    let names = [path.file_name()?.to_str(), path.file_stem()?.to_str(), value("Name").map(String::as_str)];
    let is_named = names.into_iter().flatten().any(|name| name.to_lowercase() == wanted.to_lowercase());
    value("Exec").filter(|_| is_named && value("Hidden").is_none_or(|hidden| hidden != "true")).cloned()
}

/// The arguments go where the entry puts its files, or else at the end.
fn expand_exec(exec: &str, arguments: &[String]) -> Option<Vec<String>> {
    let mut arguments = arguments.iter().cloned();
    let mut words = Vec::new();
    for word in shlex::split(exec)? {
        match word.as_str() {
            "%f" | "%F" | "%u" | "%U" => words.extend(&mut arguments),
            "%i" | "%c" | "%k" => {}
            _ => words.push(word.replace("%%", "%")),
        }
    }
    (!words.is_empty()).then(|| words.into_iter().chain(arguments).collect())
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

/// Gives the child a session of its own, so that no signal meant for its parent reaches it.
pub fn detach(command: &mut std::process::Command) {
    // SAFETY: setsid is a single system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| rustix::process::setsid().map(drop).map_err(Into::into)) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_replace_an_entrys_field_code_and_stay_text() {
        let arguments = ["a b; rm %U".to_owned()];
        assert_eq!(expand_exec("\"my app\" %i %U --calc", &arguments).unwrap(), ["my app", "a b; rm %U", "--calc"]);
        assert_eq!(expand_exec("app 100%%", &arguments).unwrap(), ["app", "100%", "a b; rm %U"]);
    }
}
