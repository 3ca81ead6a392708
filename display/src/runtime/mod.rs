//! A private desktop: X server, session bus, accessibility bus and window manager.

mod buses;
mod launcher;
mod manager;
mod record;
mod start;
mod stop;
mod supervisor;
mod xserver;

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use self::launcher::detach;
pub(crate) use self::record::Record;
pub use self::record::{Part, Settings, TOKEN_VARIABLE};
pub use self::supervisor::Supervisor;
use crate::x11::local_socket;
use crate::{DisplayName, Error, Process, Result, Size, paths, process};

/// Serialises `up` and `down` on one display.
const LOCK: &str = "desktop.lock";
/// For a supervisor to close the daemon and the desktop, once it is asked to.
const PATIENCE_FOR_SUPERVISOR: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UpOptions {
    /// `None` means `:99`, or the first number from there that is not someone else's.
    pub display: Option<DisplayName>,
    /// This and the VNC options are ignored if the desktop is already running.
    pub size: Size,
    /// Where VNC listens besides its Unix socket.
    pub vnc_listen: Option<SocketAddr>,
    /// Allowed on a loopback address only.
    pub vnc_without_password: bool,
    /// Start no new desktop: only bring back one that was never stopped, as it was.
    pub resume: bool,
    pub timeout: Duration,
}

impl Default for UpOptions {
    fn default() -> Self {
        Self {
            display: None,
            size: Size::new(1280, 800),
            vnc_listen: None,
            vnc_without_password: false,
            resume: false,
            timeout: Duration::from_secs(20),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    pub display: DisplayName,
    /// The screen as it is now.
    pub size: Size,
    pub settings: Settings,
    pub already_running: bool,
}

/// A desktop that was started and not stopped.
#[derive(Clone, Debug)]
pub struct Status {
    /// Each part's pid, if it is running.
    pub parts: Vec<(Part, Option<u32>)>,
    pub settings: Settings,
    pub logs: PathBuf,
    /// It has finished starting, and has lost no part since.
    pub is_whole: bool,
}

/// Starts whichever parts of the desktop are not running, and returns when all of them answer.
///
/// The desktop is detached from the caller and lives until [`down`]. [`Supervisor`] keeps it whole.
pub fn up(options: &UpOptions) -> Result<Running> {
    start::up(options, None)
}

/// Stops everything that [`up`] started on this display. False if nothing of it was running.
pub fn down(display: &DisplayName, timeout: Duration) -> Result<bool> {
    let deadline = Instant::now() + timeout;
    let supervisor = Record::load(display).and_then(|record| record.live_supervisor());
    let supervisor = supervisor.filter(|supervisor| supervisor.pid != std::process::id());
    Process::end_all(supervisor.as_slice(), PATIENCE_FOR_SUPERVISOR, deadline)?;
    let _turn = display.take_turn(LOCK, deadline)?;
    let Some(record) = Record::load(display) else { return Ok(supervisor.is_some()) };
    let was_running = stop::stop(display, &record, deadline)?;
    record.remove().map(|()| was_running || supervisor.is_some())
}

/// Whether this is a local display that is ours, or that no server has.
pub fn may_start_on(display: &DisplayName) -> bool {
    let is_vacant = || local_socket(display.number).is_err();
    display.could_be_started() && (Record::load(display).is_some() || is_vacant())
}

/// Reads files only, so it is quick and cannot hang.
pub fn status(display: &DisplayName) -> Option<Status> {
    let record = Record::load(display)?;
    let processes = record.parts.clone().into_iter().chain(record.supervisor.map(|one| (Part::Supervisor, one)));
    let parts: Vec<_> = processes.map(|(part, process)| (part, process.runs().then_some(process.pid))).collect();
    let is_whole = !record.parts.is_empty() && parts.iter().all(|(_, pid)| pid.is_some());
    Some(Status { parts, is_whole, settings: record.settings, logs: record.run_dir })
}

/// The desktops that [`up`] started for this user and [`down`] has not stopped.
/// Those that have died for good count only if no other is running.
pub fn started_displays() -> Result<Vec<DisplayName>> {
    let dir = paths::user_dir();
    if !paths::exists_private(&dir)? {
        return Ok(Vec::new());
    }
    let names = process::numbered_entries(dir).filter_map(|number| number.try_into().ok()).map(DisplayName::local);
    let (live, dead): (Vec<_>, Vec<_>) =
        names.filter_map(|name| Some((Record::load(&name)?, name))).partition(|(record, _)| record.is_alive());
    let mut names: Vec<_> = if live.is_empty() { dead } else { live }.into_iter().map(|(_, name)| name).collect();
    names.sort();
    Ok(names)
}

/// 128 random bits, in hexadecimal.
pub fn new_secret() -> Result<String> {
    Ok(format!("{:032x}", u128::from_ne_bytes(random_bytes()?)))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(Error::file(path))
}

fn random_bytes() -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    let filled = rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty());
    filled.map(|_| bytes).map_err(|errno| Error::io("get random bytes")(errno.into()))
}
