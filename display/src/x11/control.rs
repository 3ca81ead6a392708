//! Asking the window manager, or the app, to do something with a window.

use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, Gravity,
    InputFocus, StackMode, WindowClass, WindowWrapper,
};

use super::describe::ICONIC;
use super::{optional, words};
use crate::{Display, Error, Point, Pong, Rect, Result, Size, Window, WindowId};

/// Marks a request as the user's own wish, which focus-stealing prevention lets through.
const FROM_PAGER: u32 = 2;

impl Display {
    /// Unminimises, raises and focuses a window. If it has a modal dialog, that gets the focus.
    pub fn activate(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.window(id)?;
        let conn = &self.server.conn;
        if !self.has_window_manager()? {
            conn.configure_window(
                id.0,
                &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE),
            )?;
            return Ok(conn
                .set_input_focus(InputFocus::POINTER_ROOT, id.0, x11rb::CURRENT_TIME)?
                .check()?);
        }
        self.tell_manager(
            id,
            self.server.atoms._NET_ACTIVE_WINDOW,
            [FROM_PAGER, 0, 0, 0, 0],
        )?;
        self.await_manager(deadline)?;
        self.wait_for("the window to take the focus", deadline, || {
            let (windows, focused) = (self.windows()?, self.focused_window()?);
            let find = |id| windows.iter().find(|window| window.id == id);
            let shown = !find(id).ok_or(Error::NoWindow(id))?.minimized;
            let active = focused.and_then(find).filter(|window| window.active);
            let owner =
                |dialog: &&Window| dialog.transient_for.filter(|_| dialog.modal).and_then(find);
            let mut owners = std::iter::successors(active, owner).take(windows.len());
            Ok(shown && owners.any(|window| window.id == id))
        })
    }

    /// Asks a window to close, as its close button does. The app may refuse or ask first.
    pub fn close(&self, id: WindowId) -> Result<()> {
        self.window(id)?;
        // Sent to the app itself: a window manager would kill one that lacks the protocol.
        if !self.tell_app(id, self.server.atoms.WM_DELETE_WINDOW, x11rb::CURRENT_TIME)? {
            return Err(Error::Unsupported("asking this window to close"));
        }
        self.server.sync()
    }

    /// Moves the frame's top left corner to `to`, or as near as the window manager allows.
    pub fn move_window(&self, id: WindowId, to: Point, deadline: Instant) -> Result<()> {
        for coordinate in [to.x, to.y] {
            Error::check_range("a window's position", coordinate, -32_000, 32_000)?;
        }
        self.place(id, deadline, |frame| Rect {
            x: to.x,
            y: to.y,
            ..frame
        })
    }

    /// Gives the frame this size, or the nearest that the app allows.
    pub fn resize_window(&self, id: WindowId, size: Size, deadline: Instant) -> Result<()> {
        for length in [size.width, size.height] {
            Error::check_range("a window's width and height", length, 2, 32_000)?;
        }
        let (width, height) = (size.width as i32, size.height as i32);
        self.place(id, deadline, |frame| Rect {
            width,
            height,
            ..frame
        })
    }

    pub fn maximize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.need_manager("maximising without a window manager")?;
        if self.window(id)?.minimized {
            self.activate(id, deadline)?;
        }
        self.set_maximized(id, true, deadline)
    }

    pub fn minimize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.need_manager("minimising without a window manager")?;
        self.tell_manager(id, self.server.atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])?;
        self.wait_for("the window to be minimised", deadline, || {
            Ok(self.window(id)?.minimized)
        })?;
        self.await_manager(deadline)
    }

    /// Finds out whether the app has read all the events sent to it so far.
    ///
    /// A window that is destroyed before it answers gives [`Error::NoWindow`].
    pub fn ping(&self, id: WindowId, deadline: Instant) -> Result<Pong> {
        let events = self.events()?;
        let ping = events.expect_pong();
        let exists = || {
            let geometry = optional(self.server.conn.get_geometry(id.0)?.reply())?;
            geometry.map(drop).ok_or(Error::NoWindow(id))
        };
        if !self.tell_app(id, self.server.atoms._NET_WM_PING, ping.token)? {
            return exists().map(|()| Pong::Unsupported);
        }
        let answered =
            events.wait_until(
                deadline,
                || Ok(ping.answered() || exists().map(|()| false)?),
            )?;
        Ok(if answered {
            Pong::Answered
        } else {
            Pong::Silent
        })
    }

    /// Returns once the window manager has dealt with everything sent to it so far.
    ///
    /// It handles events in order, and moving a window that is not mapped is a request that every
    /// manager grants. Without a manager the server does so at once.
    pub(crate) fn await_manager(&self, deadline: Instant) -> Result<()> {
        let (conn, root) = (&self.server.conn, self.server.root);
        let (class, plain) = (WindowClass::INPUT_ONLY, CreateWindowAux::new());
        let marker = WindowWrapper::create_window(conn, 0, root, 0, 0, 1, 1, 0, class, 0, &plain)?;
        conn.configure_window(marker.window(), &ConfigureWindowAux::new().x(1))?;
        let moved = || Ok(conn.get_geometry(marker.window())?.reply()?.x == 1);
        let outcome = self.wait_for("the window manager", deadline, moved);
        drop(marker);
        conn.flush()?;
        outcome
    }

    fn place(&self, id: WindowId, deadline: Instant, change: impl Fn(Rect) -> Rect) -> Result<()> {
        let managed = self.has_window_manager()?;
        if managed && self.window(id)?.maximized {
            self.set_maximized(id, false, deadline)?;
        }
        let Window { client, frame, .. } = self.window(id)?;
        let wanted = change(frame);
        let (x, y) = (client.x + wanted.x - frame.x, client.y + wanted.y - frame.y);
        let width = (client.width + wanted.width - frame.width).max(2) as u32;
        let height = (client.height + wanted.height - frame.height).max(2) as u32;
        if managed {
            // Static gravity places the client itself; 0xf00 says that all four values are given.
            let flags = u32::from(Gravity::STATIC) | 0xf00 | FROM_PAGER << 12;
            let data = [flags, x.cast_unsigned(), y.cast_unsigned(), width, height];
            self.tell_manager(id, self.server.atoms._NET_MOVERESIZE_WINDOW, data)?;
        } else {
            // The server positions the outside of the border, which `client` leaves out.
            let border = i32::from(self.server.conn.get_geometry(id.0)?.reply()?.border_width);
            let place = ConfigureWindowAux::new()
                .x(x - border)
                .y(y - border)
                .width(width)
                .height(height);
            self.server.conn.configure_window(id.0, &place)?;
        }
        self.await_manager(deadline)
    }

    fn set_maximized(&self, id: WindowId, on: bool, deadline: Instant) -> Result<()> {
        let atoms = &self.server.atoms;
        let (across, down) = (
            atoms._NET_WM_STATE_MAXIMIZED_HORZ,
            atoms._NET_WM_STATE_MAXIMIZED_VERT,
        );
        self.tell_manager(
            id,
            atoms._NET_WM_STATE,
            [on.into(), across, down, FROM_PAGER, 0],
        )?;
        let what = if on {
            "the window to be maximised"
        } else {
            "the window to be restored"
        };
        self.wait_for(what, deadline, || Ok(self.window(id)?.maximized == on))?;
        // The state is announced before the new geometry is applied.
        self.await_manager(deadline)
    }

    fn need_manager(&self, action: &'static str) -> Result<()> {
        self.has_window_manager()?
            .then_some(())
            .ok_or(Error::Unsupported(action))
    }

    fn wait_for(
        &self,
        what: &'static str,
        deadline: Instant,
        condition: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        let met = self.events()?.wait_until(deadline, condition)?;
        met.then_some(()).ok_or(Error::Timeout(what))
    }

    fn tell_manager(&self, id: WindowId, message: u32, data: [u32; 5]) -> Result<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let event = ClientMessageEvent::new(32, id.0, message, data);
        self.server
            .conn
            .send_event(false, self.server.root, mask, event)?;
        Ok(())
    }

    /// Sends a `WM_PROTOCOLS` message. False if the window does not take part in the protocol.
    fn tell_app(&self, id: WindowId, protocol: u32, stamp: u32) -> Result<bool> {
        let server = &self.server;
        if !words(server.property(id.0, server.atoms.WM_PROTOCOLS)?)?.contains(&protocol) {
            return Ok(false);
        }
        let event = ClientMessageEvent::new(
            32,
            id.0,
            server.atoms.WM_PROTOCOLS,
            [protocol, stamp, id.0, 0, 0],
        );
        server
            .conn
            .send_event(false, id.0, EventMask::NO_EVENT, event)?
            .ignore_error();
        Ok(true)
    }
}
