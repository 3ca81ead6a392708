//! The X server: Xvnc, or Xvfb where that is missing.

use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use x11rb::protocol::xproto::{ConnectionExt, Family, HostMode};

use super::launcher::{Launcher, Program, Starting};
use super::record::{Record, Settings};
use crate::process::{self, Stat};
use crate::x11::{authority, connect, local_socket};
use crate::{DisplayName, Error, Result, paths, vnc};

const XVNC: Program = Program { name: "Xvnc", package: "tigervnc-standalone-server" };
const XVFB: Program = Program { name: "Xvfb", package: "xvfb" };

/// Clears what a dead server left behind, or fails if the display is in use.
pub fn vacate(display: &DisplayName) -> Result<()> {
    let taken = || Error::DisplayTaken(display.clone());
    let (lock, socket) = (paths::x_lock(display.number), paths::x_socket(display.number));
    let listening = match local_socket(display.number) {
        Ok(_) => true,
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused),
    };
    // A server that is starting has its lock before its socket. Pids repeat in containers, so a
    // live one counts only if it is an X server's.
    let holder = fs::read_to_string(&lock).ok().and_then(|pid| Stat::of(pid.trim().parse().ok()?));
    let starting = holder.is_some_and(|holder| holder.name.starts_with('X')) && !socket.exists();
    if listening || starting {
        return Err(taken());
    }
    [lock, socket].iter().try_for_each(|path| match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(taken()),
        _ => Ok(()),
    })
}

/// Starts a server that admits this user, with or without a cookie, and nobody else.
pub fn start(launcher: &Launcher, record: &mut Record) -> Result<()> {
    let (display, cookie) = (&launcher.display, super::random_bytes()?);
    let mut server = spawn(launcher, record, &cookie)?;
    let pid = server.pid;
    let listener = || local_socket(display.number).ok().map(|socket| process::peer(&socket));
    let started = server.await_ready(launcher.deadline, || Ok(listener() == Some(Some(pid))));
    if started.is_err() && listener().is_some_and(|other| other != Some(pid)) {
        return Err(Error::DisplayTaken(display.clone()));
    }
    started?;

    let conn = connect(display, launcher.time_left(), Some(&cookie));
    let conn = conn.map_err(|error| server.last_words(launcher.deadline).unwrap_or(error))?;
    let user = format!("localuser\0#{}", paths::uid());
    conn.change_hosts(HostMode::INSERT, Family::SERVER_INTERPRETED, user.as_bytes())?.check()?;
    record.server_pid = Some(pid);
    record.save()
}

fn spawn(launcher: &Launcher, record: &Record, cookie: &[u8]) -> Result<Starting> {
    let authority = launcher.run_dir.join("Xauthority");
    super::write(&authority, authority::encode(cookie))?;
    let Settings { size, vnc_listen, .. } = &record.settings;
    let security = vnc_security(launcher, record)?;
    let common = |command: &mut Command| {
        command.arg(launcher.display.to_string()).arg("-auth").arg(&authority);
        // No reset when the last client leaves, and no screen saver.
        command.args(["-nolisten", "tcp", "-noreset", "-s", "0", "-dpi", "96"]);
    };
    let xvnc = launcher.spawn(XVNC, |command| {
        common(command);
        command.args(["-geometry", &size.to_string(), "-depth", "24", "-desktop", "a11y-cli"]);
        match vnc_listen {
            Some(address) => {
                command.args(["-interface", &address.ip().to_string(), "-rfbport", &address.port().to_string()])
            }
            None => command.args(["-rfbport", "-1"]),
        };
        // Whatever is selected would otherwise replace the clipboard of everyone who watches.
        command.args(security).args(["-AlwaysShared", "-SendPrimary=0"]);
        // Errors only: every probe would add a dozen lines, for as long as the desktop runs.
        command.arg("-Log=*:stderr:0");
        command.args(["-rfbunixmode", "0600", "-rfbunixpath"]).arg(record.vnc_socket())
    });
    let Err(missing @ Error::NotInstalled { .. }) = xvnc else {
        return xvnc;
    };
    if vnc_listen.is_some() {
        return Err(missing);
    }
    let xvfb = launcher.spawn(XVFB, |command| {
        common(command);
        command.args(["-screen", "0", &format!("{size}x24")])
    });
    xvfb.map_err(|error| if matches!(error, Error::NotInstalled { .. }) { missing } else { error })
}

/// With no password, the Unix socket's permissions are the authentication.
fn vnc_security(launcher: &Launcher, record: &Record) -> Result<Vec<String>> {
    let Some(password) = &record.settings.vnc_password else {
        return Ok(vec!["-SecurityTypes=None".into()]);
    };
    let file = launcher.run_dir.join("vnc-password");
    super::write(&file, vnc::password_file(password))?;
    Ok(vec!["-SecurityTypes=VncAuth".into(), format!("-PasswordFile={}", file.display())])
}
