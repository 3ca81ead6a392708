//! `display up`, `down` and `status`, and the supervisor's life.

use std::io::Write;
use std::time::{Duration, SystemTime};

use a11y_display::runtime::{self, Supervisor};
use a11y_display::{Display, DisplayName, Running, Size, UpOptions, vnc};

use crate::command::{DisplayStatus, DisplayUp, STARTUP_TIMEOUT, Up, Which};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::{daemon, resident, viewer};

const STATUS_PATIENCE: Duration = Duration::from_secs(1);

/// Starts or mends a desktop, and leaves it with a supervisor.
pub fn start(options: UpOptions, deadline: Deadline) -> Result<Running> {
    // The supervisor's deadline comes first, since its error names the part that is late.
    let options = UpOptions { timeout: deadline.share(0.9).remaining(), ..options };
    resident::start(["supervisor", &resident::argument(&options)], deadline)
}

/// The other side of [`start`].
pub fn supervise(options: &UpOptions) -> Result<()> {
    let (running, supervisor) = Supervisor::start(options)?;
    resident::ready(&running, &running.display.state_dir()?.join("supervisor.log"))?;
    supervisor.map_or(Ok(()), |supervisor| keep(&supervisor, &running.display))
}

pub fn up(request: &Up, deadline: Deadline) -> Result<DisplayUp> {
    describe(request, start(options(request, deadline), deadline)?)
}

pub fn foreground(request: &Up, deadline: Deadline, announce: impl FnOnce(DisplayUp)) -> Result<()> {
    let (running, supervisor) = Supervisor::start(&options(request, deadline))?;
    let display = running.display.clone();
    let supervisor = supervisor.ok_or_else(|| already(&display, "under another supervisor"))?;
    announce(describe(request, running)?);
    keep(&supervisor, &display)
}

fn keep(supervisor: &Supervisor, display: &DisplayName) -> Result<()> {
    supervisor.run(|event| {
        let _ = writeln!(std::io::stderr(), "{} {event}", humantime::format_rfc3339_millis(SystemTime::now()));
    })?;
    let stopped = stop(display, Deadline::after(STARTUP_TIMEOUT));
    supervisor.reap();
    stopped.map(drop)
}

fn options(request: &Up, deadline: Deadline) -> UpOptions {
    let usual = UpOptions::default();
    UpOptions {
        display: request.display.clone().or_else(|| display_variable().filter(runtime::may_start_on)),
        size: request.size.unwrap_or(usual.size),
        vnc_listen: request.vnc_listen,
        vnc_without_password: request.vnc_no_password,
        timeout: deadline.remaining(),
        ..usual
    }
}

fn display_variable() -> Option<DisplayName> {
    std::env::var("DISPLAY").ok()?.parse().ok()
}

fn already(display: &DisplayName, how: &str) -> Error {
    Code::Invalid
        .because(format!("display {display} is already running {how}"))
        .with_hint(format!("stop it first with `a11y-cli display down --display {display}`, or choose another display"))
}

/// An option that a running desktop does not have is an error, never ignored.
fn describe(request: &Up, running: Running) -> Result<DisplayUp> {
    let Running { display, size, settings, already_running } = running;
    if request.size.is_some_and(|wanted| wanted != size && wanted != settings.size) {
        return Err(already(&display, &format!("at {size}")));
    }
    let same_vnc =
        request.vnc_listen == settings.vnc_listen && request.vnc_no_password == settings.vnc_password.is_none();
    if request.vnc_listen.is_some() && !same_vnc {
        return Err(already(&display, "with other VNC options"));
    }
    let is_found = DisplayName::discover().is_ok_and(|found| found.as_ref() == Some(&display));
    Ok(DisplayUp {
        note: (!is_found).then(|| format!("to use it: export DISPLAY={display}")),
        display,
        size,
        already_running,
        vnc_listen: settings.vnc_listen,
        vnc_password: settings.vnc_password,
    })
}

/// Returns what was done.
pub fn down(which: &Which, deadline: Deadline) -> Result<String> {
    let Some(display) = which.display.clone().map_or_else(DisplayName::discover, |given| Ok(Some(given)))? else {
        return Ok("display down (none was running)".into());
    };
    if !runtime::may_start_on(&display) {
        return Err(Code::Unsupported
            .because(format!("{display} was not started by `display up`, so it was left running"))
            .with_hint("stop it the way that it was started"));
    }
    let note = if stop(&display, deadline)? { "" } else { " (it was not running)" };
    Ok(format!("display down {display}{note}"))
}

/// The daemon goes while its display is still there, so that it can close the browser properly.
fn stop(display: &DisplayName, deadline: Deadline) -> Result<bool> {
    viewer::stop(display, deadline)?;
    daemon::stop(display, deadline.share(0.5))?;
    Ok(runtime::down(display, deadline.remaining())?)
}

pub fn status(display: &DisplayName, timeout: Option<Duration>) -> Result<DisplayStatus> {
    let ours = runtime::status(display);
    let screen = Display::connect_with_timeout(display, timeout.map_or(STATUS_PATIENCE, |all| all / 2))
        .and_then(|connection| connection.screen());
    let size = match screen {
        Ok(screen) => Some(Size::new(screen.width as u32, screen.height as u32)),
        Err(_) if ours.is_some() => None,
        Err(error) => return Err(Error::from(error).with_hint("`a11y-cli display up` starts a desktop")),
    };
    Ok(DisplayStatus {
        display: display.clone(),
        managed: ours.is_some(),
        size,
        parts: ours.iter().flat_map(|ours| ours.parts.clone()).collect(),
        daemon: daemon::find(display).map(|daemon| daemon.pid),
        vnc: vnc::Server::find(display).map(|server| server.address.to_string()),
        vnc_listen: ours.as_ref().and_then(|ours| ours.settings.vnc_listen),
        viewer: viewer::find(display).map(|viewer| viewer.address),
        logs: ours.map(|ours| ours.logs),
    })
}
