//! The window manager.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, CreateWindowAux, WindowClass, WindowWrapper};

use super::launcher::{Launcher, Program};
use crate::Result;
use crate::x11::Server;

const OPENBOX: Program = Program { name: "openbox", package: "openbox" };

/// Starts Openbox unless a window manager is running, and waits until it handles requests.
pub fn start(launcher: &Launcher, server: &Server) -> Result<()> {
    if server.has_window_manager()? {
        return Ok(());
    }
    let config = launcher.run_dir.join("openbox.xml");
    let menu = launcher.run_dir.join("menu.xml");
    super::write(&menu, include_str!("menu.xml"))?;
    super::write(&config, include_str!("openbox.xml").replace("@MENU@", &menu.to_string_lossy()))?;
    // The kernel marks the path of a file that an upgrade has replaced.
    let program = std::env::current_exe().unwrap_or_default();
    let mut openbox = launcher.spawn(OPENBOX, |command| {
        // In a variable, the path needs no quoting for XML, for Openbox or for the shell.
        command.env("A11Y_CLI_PROGRAM", program.to_string_lossy().trim_end_matches(" (deleted)"));
        command.args(["--sm-disable", "--config-file"]).arg(config)
    })?;
    openbox.await_ready(launcher.deadline, || server.has_window_manager())?;

    // Openbox claims the screen well before it serves it, and can leave a request that arrives in
    // between unread until the next one comes. So ask until it moves a window for us.
    let conn = &server.conn;
    let (class, plain) = (WindowClass::INPUT_ONLY, CreateWindowAux::new());
    let marker = WindowWrapper::create_window(conn, 0, server.root, 0, 0, 1, 1, 0, class, 0, &plain)?;
    openbox.await_ready(launcher.deadline, || {
        conn.configure_window(marker.window(), &ConfigureWindowAux::new().x(1))?;
        Ok(conn.get_geometry(marker.window())?.reply()?.x == 1)
    })?;
    drop(marker);
    Ok(conn.flush()?)
}
