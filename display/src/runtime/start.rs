//! Bringing a desktop up, from nothing or from whatever is left of it.

use std::thread;
use std::time::{Duration, Instant};

use super::launcher::Launcher;
use super::{Part, Record, Running, Settings, UpOptions, buses, manager, stop, xserver};
use crate::process::Process;
use crate::x11::Server;
use crate::{DisplayName, Error, Result, Size, vnc};

const DEFAULT_NUMBERS: std::ops::Range<u16> = 99..300;

/// `candidate` becomes the desktop's supervisor, unless it has one.
pub fn up(options: &UpOptions, candidate: Option<Process>) -> Result<Running> {
    let settings = settings(options)?;
    let deadline = Instant::now() + options.timeout;
    let up_on = |display| up_on(display, (!options.resume).then_some(&settings), candidate, deadline);
    if let Some(display) = &options.display {
        return up_on(display.clone());
    }
    let mut attempts = DEFAULT_NUMBERS.map(DisplayName::local).map(up_on);
    let outcome = attempts.find(|outcome| !matches!(outcome, Err(Error::DisplayTaken(_))));
    outcome.unwrap_or(Err(Error::DisplayTaken(DisplayName::local(DEFAULT_NUMBERS.start))))
}

fn settings(options: &UpOptions) -> Result<Settings> {
    for length in [options.size.width, options.size.height] {
        Error::check_range("the screen's width and height", length, 32, 16_384)?;
    }
    let mut vnc_password = None;
    if let Some(address) = options.vnc_listen {
        Error::check_range("the VNC port", address.port(), 1, u16::MAX.into())?;
        if !options.vnc_without_password {
            vnc_password = Some(vnc::password_from(super::random_bytes()?));
        } else if !address.ip().is_loopback() {
            return Err(Error::parse(&address.to_string(), "a loopback address, as VNC with no password needs"));
        }
    }
    Ok(Settings { size: options.size, vnc_listen: options.vnc_listen, vnc_password })
}

/// `wanted` is for a new desktop. Without it there must be an old one.
fn up_on(
    display: DisplayName,
    wanted: Option<&Settings>,
    candidate: Option<Process>,
    deadline: Instant,
) -> Result<Running> {
    if !display.could_be_started() {
        return Err(Error::parse(&display.to_string(), "a local display such as :99"));
    }
    let dir = display.state_dir()?;
    let _turn = display.take_turn(super::LOCK, deadline)?;
    let old = Record::load(&display);
    let incumbent = old.as_ref().and_then(Record::live_supervisor);
    let supervisor = incumbent.or(candidate);
    let settings = match (old, wanted) {
        (Some(old), _) if old.has_server() => {
            let mut record = Record { supervisor, ..old };
            let size = start_missing(&display, &mut record, deadline)?;
            return Ok(Running { display, size, settings: record.settings, already_running: true });
        }
        (Some(old), wanted) => {
            stop::stop(&display, &old, deadline)?;
            xserver::vacate(&display).or_else(|taken| old.remove().and(Err(taken)))?;
            // A supervised desktop is only between two X servers, and stays as it was.
            wanted.filter(|_| incumbent.is_none()).cloned().unwrap_or(old.settings)
        }
        (None, Some(wanted)) => xserver::vacate(&display).map(|()| wanted.clone())?,
        (None, None) => return Err(Error::Stopped(display)),
    };
    let mut record = Record::create(&dir, settings, supervisor)?;
    let size = start_missing(&display, &mut record, deadline).inspect_err(|_| {
        // The cause is worth more to the caller than a failure to tidy up.
        let _ = stop::stop(&display, &record, Instant::now() + Duration::from_secs(3));
        if wanted.is_some() && incumbent.is_none() {
            let _ = record.remove();
        }
    })?;
    Ok(Running { display, size, settings: record.settings, already_running: false })
}

fn start_missing(display: &DisplayName, record: &mut Record, deadline: Instant) -> Result<Size> {
    clear_the_dying(record, deadline)?;
    let launcher = Launcher::new(display, record, deadline);
    let session_bus = buses::start_session_bus(&launcher)?;
    if record.server_pid.is_none() {
        xserver::start(&launcher, record)?;
    }
    let server = Server::connect(display, launcher.time_left())?;
    let (buses, manager) = thread::scope(|scope| {
        let manager = scope.spawn(|| manager::start(&launcher, &server));
        let buses = buses::start_accessibility(&launcher, session_bus);
        (buses, manager.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (buses, ()) = (buses?, manager?);
    let on_x = [(Part::XServer, record.server_pid), (Part::WindowManager, server.window_manager_pid()?)];
    let find = |(part, pid): (Part, Option<u32>)| {
        let gone = || Error::StartFailed { part: "the desktop", reason: format!("its {part} ended at once") };
        Ok((part, pid.and_then(Process::of).ok_or_else(gone)?))
    };
    record.parts = on_x.into_iter().chain(buses.pids).map(find).collect::<Result<_>>()?;
    record.accessibility_bus = Some(buses.accessibility_address);
    record.save()?;
    let screen = server.screen()?;
    Ok(Size::new(screen.width as u32, screen.height as u32))
}

/// Waits out the parts that are on their way out, and ends those that would follow them. A launcher
/// that left later would take its successor's address off the root window.
fn clear_the_dying(record: &Record, deadline: Instant) -> Result<()> {
    let bus_is_lost =
        [Part::SessionBus, Part::BusLauncher, Part::AccessibilityBus].into_iter().any(|part| record.has_lost(part));
    let follows = |part| bus_is_lost && matches!(part, Part::BusLauncher | Part::AccessibilityBus | Part::Registry);
    let dying = record.parts.iter().filter(|&(&part, process)| follows(part) || !process.runs());
    Process::end_all(&dying.map(|(_, process)| *process).collect::<Vec<_>>(), stop::GRACE, deadline)
}
