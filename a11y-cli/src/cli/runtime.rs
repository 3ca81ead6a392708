//! `display`, and choosing the display for every other command.

use std::time::Duration;

use a11y_display::{Display, DisplayName, Session, UpOptions, runtime};

use crate::command::{DisplayCommand, Reply, STARTUP_TIMEOUT};
use crate::daemon;
use crate::deadline::Deadline;
use crate::error::{Code, Result};

pub fn display_for(may_start: bool, deadline: Deadline) -> Result<DisplayName> {
    match DisplayName::discover()? {
        Some(display) if !may_start || Display::connect(&display).is_ok() => Ok(display),
        display if may_start => {
            Ok(runtime::up(&UpOptions { display, timeout: deadline.remaining(), ..UpOptions::default() })?.display)
        }
        _ => Err(Code::Unavailable
            .because("there is no display: DISPLAY is not set and no desktop is running")
            .with_hint("start one with `a11y-cli display up`, or launch an app")),
    }
}

pub fn run(command: &DisplayCommand, timeout: Option<Duration>) -> Result<Reply> {
    let deadline = Deadline::after(timeout.unwrap_or(STARTUP_TIMEOUT));
    Ok(match command {
        DisplayCommand::Up { display, size } => {
            let running =
                runtime::up(&UpOptions { display: display.clone(), size: *size, timeout: deadline.remaining() })?;
            Reply::DisplayUp {
                display: running.display.to_string(),
                size: running.size,
                already_running: running.already_running,
            }
        }
        DisplayCommand::Down { display } => {
            let Some(display) = display.clone().map_or_else(DisplayName::discover, |given| Ok(Some(given)))? else {
                return Ok(Reply::Done { action: "display down (none was running)".into() });
            };
            daemon::stop(&display, deadline.within(Duration::from_secs(10)))?;
            let was_running = runtime::down(&display, deadline.remaining())?;
            if !was_running && Display::connect(&display).is_ok() {
                return Err(Code::Unsupported
                    .because(format!("{display} was not started by `display up`, so it was left running"))
                    .with_hint("stop it the way that it was started"));
            }
            Reply::Done {
                action: format!("display down {display}{}", if was_running { "" } else { " (it was not running)" }),
            }
        }
        DisplayCommand::Env => {
            let display = Display::connect(&display_for(false, deadline)?)?;
            Reply::Environment { environment: Session::find(&display).app_environment().into_iter().collect() }
        }
    })
}
