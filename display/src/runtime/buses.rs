//! The session bus, and the accessibility bus and registry that it starts on demand.

use std::process::Stdio;

use rustix::net::SocketAddrUnix;

use super::launcher::{Launcher, Part, Program};
use crate::x11::connect_unix;
use crate::{Error, Result};

const DAEMON: Program = Program { name: "dbus-daemon", package: "dbus-daemon" };
const SEND: Program = Program { name: "dbus-send", package: "dbus-bin" };

fn listening(launcher: &Launcher) -> bool {
    SocketAddrUnix::new(launcher.run_dir.join("bus")).is_ok_and(|bus| connect_unix(&bus).is_ok())
}

/// Starts the session bus unless it is running, without waiting for it.
pub fn start_session_bus(launcher: &Launcher) -> Result<Option<Part>> {
    if listening(launcher) {
        return Ok(None);
    }
    let address = launcher.session.session_bus.as_deref().unwrap_or_default();
    let daemon = launcher.spawn(DAEMON, |command| {
        // The accessibility bus launcher inherits this. It would otherwise save `IsEnabled` in the
        // user's settings, and obey a saved wish for a screen reader.
        command.env("GSETTINGS_BACKEND", "memory");
        command.args(["--session", "--nofork", "--nopidfile", "--address", address])
    });
    daemon.map(Some)
}

/// Brings up the accessibility bus and its registry, and returns the address.
///
/// D-Bus activation finds both programs, whose paths differ between distributions. The X server
/// must be up, so that the address lands on the root window: Qt 5 does not reliably join without it.
pub fn start_accessibility(launcher: &Launcher, session_bus: Option<Part>) -> Result<String> {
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
    Ok(address)
}

fn call(launcher: &Launcher, target: [&str; 3], message: &[&str]) -> Result<String> {
    let mut command = launcher.command(SEND);
    command.arg("--print-reply=literal").args(target).args(message);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| SEND.spawn_error(error))?;
    // Its own timeout does not cover the handshake with a bus that is stopped.
    let exited = crate::process::poll_until(launcher.deadline, || Ok(child.try_wait().ok().flatten()))?;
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
