//! A private desktop: X server, session bus, accessibility bus and window manager.

mod buses;
mod launcher;
mod manager;
mod record;
mod stop;
mod xserver;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};

use self::launcher::Launcher;
pub(crate) use self::record::Record;
use crate::x11::Server;
use crate::{DisplayName, Error, Result, Size, paths, process};

const DEFAULT_NUMBERS: std::ops::Range<u16> = 99..300;

#[derive(Clone, Debug)]
pub struct UpOptions {
    /// `None` means `:99`, or the first number from there that is not someone else's.
    pub display: Option<DisplayName>,
    /// Ignored if the desktop is already running.
    pub size: Size,
    pub timeout: Duration,
}

impl Default for UpOptions {
    fn default() -> Self {
        Self { display: None, size: Size::new(1280, 800), timeout: Duration::from_secs(20) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Running {
    pub display: DisplayName,
    pub size: Size,
    pub already_running: bool,
}

/// Starts whichever parts of the desktop are not running, and returns when all of them answer.
///
/// The desktop is detached from the caller and lives until [`down`].
pub fn up(options: &UpOptions) -> Result<Running> {
    for length in [options.size.width, options.size.height] {
        Error::check_range("the screen's width and height", length, 32, 16_384)?;
    }
    let deadline = Instant::now() + options.timeout;
    if let Some(display) = &options.display {
        return up_on(display, options.size, deadline);
    }
    let mut attempts = DEFAULT_NUMBERS.map(|n| up_on(&DisplayName::local(n), options.size, deadline));
    let outcome = attempts.find(|outcome| !matches!(outcome, Err(Error::DisplayTaken(_))));
    outcome.unwrap_or(Err(Error::DisplayTaken(DisplayName::local(DEFAULT_NUMBERS.start))))
}

/// Stops everything that [`up`] started on this display. False if nothing of it was running.
pub fn down(display: &DisplayName, timeout: Duration) -> Result<bool> {
    let deadline = Instant::now() + timeout;
    let _turn = take_turn(&display.state_dir()?, deadline)?;
    Record::load(display).map_or(Ok(false), |record| stop::stop(display, &record, deadline))
}

/// The Unix socket on which a desktop that [`up`] started speaks RFB. Xvfb has none.
pub fn vnc_socket(display: &DisplayName) -> Option<PathBuf> {
    Some(Record::live(display)?.vnc_socket()).filter(|socket| socket.exists())
}

/// The desktops that [`up`] started for this user and that are still running.
pub fn live_displays() -> Result<Vec<DisplayName>> {
    let dir = paths::user_dir();
    if !paths::exists_private(&dir)? {
        return Ok(Vec::new());
    }
    let numbers = process::numbered_entries(dir).filter_map(|number| number.try_into().ok());
    let mut live: Vec<_> = numbers.map(DisplayName::local).filter(|name| Record::live(name).is_some()).collect();
    live.sort();
    Ok(live)
}

fn up_on(display: &DisplayName, size: Size, deadline: Instant) -> Result<Running> {
    if *display != DisplayName::local(display.number) {
        return Err(Error::parse(&display.to_string(), "a local display such as :99"));
    }
    let dir = display.state_dir()?;
    let _turn = take_turn(&dir, deadline)?;
    if let Some(mut record) = Record::live(display) {
        let size = start_missing(display, &mut record, None, deadline)?;
        return Ok(Running { display: display.clone(), size, already_running: true });
    }
    if let Some(remains) = Record::load(display) {
        stop::stop(display, &remains, deadline)?;
    }
    xserver::vacate(display)?;
    let mut record = Record::create(&dir)?;
    let size = start_missing(display, &mut record, Some(size), deadline).inspect_err(|_| {
        // The cause is worth more to the caller than a failure to tidy up.
        let _ = stop::stop(display, &record, Instant::now() + Duration::from_secs(3));
    })?;
    Ok(Running { display: display.clone(), size, already_running: false })
}

/// `new_screen` is the size of the X server to start, if one is needed.
fn start_missing(
    display: &DisplayName,
    record: &mut Record,
    new_screen: Option<Size>,
    deadline: Instant,
) -> Result<Size> {
    let launcher = Launcher::new(display, record, deadline);
    let session_bus = buses::start_session_bus(&launcher)?;
    if let Some(size) = new_screen {
        xserver::start(&launcher, record, size)?;
    }
    let server = Server::connect(display, launcher.time_left())?;
    let (bus, manager) = thread::scope(|scope| {
        let manager = scope.spawn(|| manager::start(&launcher, &server));
        let bus = buses::start_accessibility(&launcher, session_bus);
        (bus, manager.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    record.accessibility_bus = Some(bus?);
    manager?;
    record.save()?;
    let screen = server.screen()?;
    Ok(Size::new(screen.width as u32, screen.height as u32))
}

/// Serialises `up` and `down` on one display. The kernel releases the lock if its holder dies.
fn take_turn(dir: &Path, deadline: Instant) -> Result<File> {
    let path = dir.join("desktop.lock");
    let file = File::create(&path).map_err(Error::file(&path))?;
    let locked = process::poll_until(deadline, || Ok(flock(&file, FlockOperation::NonBlockingLockExclusive).ok()))?;
    locked.map(|()| file).ok_or(Error::Timeout("another start or stop of this display"))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(Error::file(path))
}

fn random_bytes() -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    let filled = rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty());
    filled.map(|_| bytes).map_err(|errno| Error::io("get random bytes")(errno.into()))
}
