//! Starting our own browser on its lasting profile.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use a11y_display::Display;
use command_fds::{CommandFdExt, FdMapping};
use tokio::process::Child;

use super::cdp::Transport;
use super::profile;
use super::proxy::{self, Proxy};
use crate::command::Caller;
use crate::config::{self, BrowserConfig};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::programs;
use crate::tree::quote;

const FLAGS: [&str; 13] = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--start-maximized",
    // Without it, session cookies end with the browser.
    "--restore-last-session",
    // There is no keyring to unlock, and asking for one would block the start.
    "--password-store=basic",
    // A background tab must take input, run its timers and paint.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    // Input that comes before a page's first paint would be dropped.
    "--allow-pre-commit-input",
    "--disable-hang-monitor",
];
/// Only the last of these flags counts, so ours and the config's are joined.
const FEATURES_FLAG: &str = "--enable-features=";
/// Without it, a capture of a background tab waits for ever.
const FEATURES: &str = "CDPScreenshotNewSurface";
/// For the browser of a daemon that has just gone to follow it. No event says when it has.
const PATIENCE_FOR_PROFILE: Duration = Duration::from_secs(10);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// How a browser is started.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    executable: PathBuf,
    arguments: Vec<String>,
    pub profile: PathBuf,
}

impl Plan {
    pub fn new(caller: &Caller, config: &BrowserConfig, display: &Display) -> Result<Self> {
        let (found, complaint) = match config.executable.trim() {
            "" => (programs::find_browser(caller), "neither Chromium nor Chrome is installed".to_owned()),
            name => (programs::find(caller, name), format!("there is no browser at {}", quote(name))),
        };
        let executable = found.ok_or_else(|| {
            Code::Unavailable.because(complaint).with_hint("install chromium, or set browser.executable in config.toml")
        })?;
        let profile = profile_of(caller, display);
        let mut arguments: Vec<String> = FLAGS.map(String::from).into();
        arguments.push(format!("--user-data-dir={}", profile.display()));
        if is_root() {
            arguments.push("--no-sandbox".into());
        }
        let features = config.args.iter().filter_map(|argument| argument.strip_prefix(FEATURES_FLAG));
        // The proxy is set by an extension. The profile has no other unless a person has added one.
        arguments.extend(config.args.iter().filter(|argument| *argument != "--disable-extensions").cloned());
        arguments.push(format!("{FEATURES_FLAG}{}", features.chain([FEATURES]).collect::<Vec<_>>().join(",")));
        Ok(Self { executable, arguments, profile })
    }

    /// The browser ends when the transport closes, and so with the daemon.
    pub async fn start(
        &self,
        caller: &Caller,
        display: &Display,
        proxy: &Proxy,
        deadline: Deadline,
    ) -> Result<(Child, Transport)> {
        await_free_profile(&self.profile, deadline).await?;
        let log = log_of(display)?;
        let spawn = || {
            profile::prepare(&self.profile)?;
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = programs::on_display(caller, display, &self.executable);
            // The proxy setting has taken these in, and they may hold its password.
            proxy::VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
            command.args(&self.arguments).args(&proxy.arguments).arg("about:blank");
            command.current_dir("/").stdout(Stdio::null()).stderr(File::create(log)?);
            let ends = [(3, theirs.try_clone()?), (4, theirs)];
            let ends = ends.map(|(child_fd, end)| FdMapping { parent_fd: OwnedFd::from(end), child_fd });
            command.as_std_mut().fd_mappings(ends.into()).map_err(io::Error::other)?;
            ours.set_nonblocking(true)?;
            io::Result::Ok((command.spawn()?, Transport::over_pipe(tokio::net::UnixStream::from_std(ours)?)))
        };
        spawn().map_err(|error| {
            let (executable, profile) = (self.executable.display(), self.profile.display());
            Code::Unavailable.because(format!("{executable} could not be started on the profile {profile}: {error}"))
        })
    }
}

/// A second browser on a profile would hand its window to the first, and leave.
pub async fn await_free_profile(profile: &Path, deadline: Deadline) -> Result<()> {
    let patience = deadline.share(0.5).within(PATIENCE_FOR_PROFILE);
    while let Some(pid) = owner_of(profile) {
        if patience.passed() {
            return Err(Code::Unavailable
                .because(format!("the profile {} is in use by process {pid}", profile.display()))
                .with_hint("close that browser, or set A11Y_CLI_HOME to another directory"));
        }
        patience.within(LOOK_AGAIN).reached().await;
    }
    // Chromium never takes over a lock left under another host name, as a container's is after a restart.
    let _ = fs::remove_file(profile.join("SingletonLock"));
    Ok(())
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn profile_of(caller: &Caller, display: &Display) -> PathBuf {
    let name = display.name().to_string().replace(|c: char| !c.is_alphanumeric(), "-");
    config::profiles_directory(caller).join(format!("display-{}", name.trim_start_matches('-')))
}

/// The lock is a link to `HOST-PID`. Pids repeat, so the process must also name this profile or answer on its socket.
fn owner_of(profile: &Path) -> Option<u32> {
    let lock = fs::read_link(profile.join("SingletonLock")).ok()?;
    let pid = lock.to_str()?.rsplit_once('-')?.1.parse().ok()?;
    let command_line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let names_profile = String::from_utf8_lossy(&command_line).contains(&format!("={}", profile.display()));
    let answers = || fs::read_link(profile.join("SingletonSocket")).and_then(UnixStream::connect).is_ok();
    (names_profile || answers()).then_some(pid)
}

fn log_of(display: &Display) -> Result<PathBuf> {
    Ok(display.name().state_dir()?.join("browser.log"))
}

/// Why a browser did not come up, in its own last words.
pub fn failure(display: &Display, complaint: &str) -> Error {
    let said = log_of(display).map(|log| programs::last_words(&log)).unwrap_or_default();
    Code::Unavailable
        .because(format!("the browser {complaint}{said}"))
        .with_hint("check browser.executable and browser.args in config.toml")
}
