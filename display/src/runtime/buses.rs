//! The session bus, and the accessibility bus and registry that it starts on demand.

use std::process::Stdio;

use super::launcher::{Launcher, Program, Starting};
use super::record::Part;
use crate::session::reach_bus;
use crate::{Error, Result, process};

const DAEMON: Program = Program { name: "dbus-daemon", package: "dbus-daemon" };
const SEND: Program = Program { name: "dbus-send", package: "dbus-bin" };

pub struct Buses {
    pub accessibility_address: String,
    pub pids: [(Part, Option<u32>); 4],
}

fn session_address(launcher: &Launcher) -> &str {
    launcher.session.session_bus.as_deref().unwrap_or_default()
}

fn listening(launcher: &Launcher) -> bool {
    reach_bus(session_address(launcher)).is_some()
}

/// Starts the session bus unless it is running, without waiting for it.
pub fn start_session_bus(launcher: &Launcher) -> Result<Option<Starting>> {
    if listening(launcher) {
        return Ok(None);
    }
    let daemon = launcher.spawn(DAEMON, |command| {
        // The accessibility bus launcher inherits this. It would otherwise save `IsEnabled` in the
        // user's settings, and obey a saved wish for a screen reader.
        command.env("GSETTINGS_BACKEND", "memory");
        command.args(["--session", "--nofork", "--nopidfile", "--address", session_address(launcher)])
    });
    daemon.map(Some)
}

/// Brings up the accessibility bus and its registry.
///
/// D-Bus activation finds both programs, whose paths differ between distributions. The X server
/// must be up, so that the address lands on the root window: Qt 5 does not reliably join without it.
pub fn start_accessibility(launcher: &Launcher, session_bus: Option<Starting>) -> Result<Buses> {
    if let Some(mut daemon) = session_bus {
        daemon.await_ready(launcher.deadline, || Ok(listening(launcher)))?;
    }
    let service = ["--session", "--dest=org.a11y.Bus", "/org/a11y/bus"];
    let address = call(launcher, service, &["org.a11y.Bus.GetAddress"])?;
    let enable =
        ["org.freedesktop.DBus.Properties.Set", "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true"];
    call(launcher, service, &enable)?;
    let bus = format!("--bus={address}");
    let registry = [&bus, "--dest=org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"];
    call(launcher, registry, &["org.a11y.atspi.Accessible.GetChildren"])?;
    let listener = |address| process::peer(&reach_bus(address)?);
    let pids = [
        (Part::SessionBus, listener(session_address(launcher))),
        (Part::BusLauncher, owner(launcher, "--session", "org.a11y.Bus")?),
        (Part::AccessibilityBus, listener(&address)),
        (Part::Registry, owner(launcher, &bus, "org.a11y.atspi.Registry")?),
    ];
    Ok(Buses { accessibility_address: address, pids })
}

fn owner(launcher: &Launcher, bus: &str, name: &str) -> Result<Option<u32>> {
    let question = ["org.freedesktop.DBus.GetConnectionUnixProcessID", &format!("string:{name}")];
    let answer = call(launcher, [bus, "--dest=org.freedesktop.DBus", "/"], &question)?;
    Ok(answer.strip_prefix("uint32 ").and_then(|pid| pid.parse().ok()))
}

fn call(launcher: &Launcher, target: [&str; 3], message: &[&str]) -> Result<String> {
    let mut command = launcher.command(SEND);
    command.arg("--print-reply=literal").args(target).args(message);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| SEND.spawn_error(error))?;
    // Its own timeout does not cover the handshake with a bus that is stopped.
    let exited = process::poll_until(launcher.deadline, || Ok(child.try_wait().ok().flatten()))?;
    if exited.is_none() {
        let _ = child.kill();
    }
    let output = child.wait_with_output().map_err(Error::io("read a reply from dbus-send"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    match exited {
        None => Err(Error::Timeout("the accessibility bus")),
        Some(status) if status.success() => Ok(text(&output.stdout)),
        Some(_) => Err(Error::StartFailed {
            part: "the accessibility bus (Debian package at-spi2-core)",
            reason: text(&output.stderr),
        }),
    }
}
