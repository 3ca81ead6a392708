//! The Runtime commands, and choosing the display for every other command.

mod checks;
mod lifecycle;
mod needs;
mod prepare;

use std::time::Duration;

use a11y_display::{Display, DisplayName, Session, UpOptions, runtime};

pub use lifecycle::supervise;

use crate::command::{Caller, DisplayCommand, Reply, Report, RuntimeCommand, STARTUP_TIMEOUT, Which};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::{daemon, viewer};

const INSTALL_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const PATIENCE_FOR_SERVER: Duration = Duration::from_secs(5);

/// A command that stays in the foreground gives its reply to `announce`, and returns none.
pub fn run(
    command: &RuntimeCommand,
    caller: &Caller,
    timeout: Option<Duration>,
    announce: impl FnOnce(Reply),
) -> Result<Option<Reply>> {
    let deadline = Deadline::after(timeout.unwrap_or(STARTUP_TIMEOUT));
    let report = match command {
        RuntimeCommand::Probe => Report::Probe(checks::probe(caller, timeout)),
        RuntimeCommand::Doctor => Report::Doctor { checks: checks::doctor(caller, timeout) },
        RuntimeCommand::Log { limit } => Report::Log { entries: daemon::recent(&discover()?, *limit) },
        RuntimeCommand::Display(command) => match command {
            DisplayCommand::Prepare { dry_run } => {
                prepare::prepare(caller, *dry_run, Deadline::after(timeout.unwrap_or(INSTALL_TIMEOUT)))?
            }
            DisplayCommand::Up(up) if up.foreground => {
                return lifecycle::foreground(up, deadline, |up| announce(Reply::Report(Report::Up(up))))
                    .map(|()| None);
            }
            DisplayCommand::Up(up) => Report::Up(lifecycle::up(up, deadline)?),
            DisplayCommand::Down(which) => return Ok(Some(Reply::Done { action: lifecycle::down(which, deadline)? })),
            DisplayCommand::Status(which) => Report::Status(lifecycle::status(&chosen(which)?, timeout)?),
            DisplayCommand::Env(which) => {
                let display = connect(&mended(chosen(which)?, deadline)?, deadline)?;
                Report::Environment { environment: Session::find(&display).shell_environment().into_iter().collect() }
            }
            DisplayCommand::View(view) if view.stop => {
                let note = if viewer::stop(&chosen(&view.which)?, deadline)? { "" } else { " (it was not running)" };
                return Ok(Some(Reply::Done { action: format!("display view --stop{note}") }));
            }
            DisplayCommand::View(view) => {
                let display = mended(chosen(&view.which)?, deadline)?;
                connect(&display, deadline)?;
                Report::Viewer { url: viewer::start(&display, view, caller, deadline)? }
            }
        },
    };
    Ok(Some(Reply::Report(report)))
}

/// The display that a command is to work on, ready for it.
pub fn display_for(may_start: bool, deadline: Deadline) -> Result<DisplayName> {
    let display = DisplayName::discover()?.map(|display| mended(display, deadline)).transpose()?;
    match display {
        Some(display) if !may_start || !display.could_be_started() || connect(&display, deadline).is_ok() => {
            Ok(display)
        }
        display if may_start => Ok(lifecycle::start(UpOptions { display, ..UpOptions::default() }, deadline)?.display),
        _ => Err(no_display()),
    }
}

/// If a desktop of ours has lost a part, waits until it is back.
fn mended(display: DisplayName, deadline: Deadline) -> Result<DisplayName> {
    if runtime::status(&display).is_some_and(|status| !status.is_whole) {
        let options = UpOptions { display: Some(display.clone()), resume: true, ..UpOptions::default() };
        // Much can be done with the X server alone.
        if let Err(error) = lifecycle::start(options, deadline.share(0.6)) {
            connect(&display, deadline).map_err(|_| error)?;
        }
    }
    Ok(display)
}

fn connect(display: &DisplayName, deadline: Deadline) -> Result<Display> {
    Ok(Display::connect_with_timeout(display, deadline.share(0.3).within(PATIENCE_FOR_SERVER).remaining())?)
}

fn chosen(which: &Which) -> Result<DisplayName> {
    which.display.clone().map_or_else(discover, Ok)
}

fn discover() -> Result<DisplayName> {
    DisplayName::discover()?.ok_or_else(no_display)
}

fn no_display() -> Error {
    Code::Unavailable
        .because("there is no display: DISPLAY is not set and no desktop is running")
        .with_hint("start one with `a11y-cli display up`, or launch an app")
}
