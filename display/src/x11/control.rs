//! Asking the window manager, or the app, to do something with a window.

use std::time::Instant;

use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, Gravity, InputFocus, StackMode};

use super::X11;
use super::describe::ICONIC;
use crate::backend::{Backend, Control, Windows};
use crate::{Error, Point, Rect, Result, Size, Window, WindowId};

/// Marks a request as the user's own wish, which focus-stealing prevention lets through.
const FROM_PAGER: u32 = 2;

impl Control for X11 {
    fn activate(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.window(id)?;
        let conn = &self.server.conn;
        if !self.has_window_manager()? {
            conn.configure_window(id.0, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
            return Ok(conn.set_input_focus(InputFocus::POINTER_ROOT, id.0, x11rb::CURRENT_TIME)?.check()?);
        }
        self.tell_manager(id, self.server.atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, 0, 0, 0, 0])?;
        self.await_manager(deadline)?;
        self.wait_for("the window to take the focus", deadline, || {
            let (windows, focused) = (self.windows()?, self.focused_window()?);
            let find = |id| windows.iter().find(|window| window.id == id);
            let shown = !find(id).ok_or(Error::NoWindow(id))?.minimized;
            let active = focused.and_then(find).filter(|window| window.active);
            let owner = |dialog: &&Window| dialog.transient_for.filter(|_| dialog.modal).and_then(find);
            let mut owners = std::iter::successors(active, owner).take(windows.len());
            Ok(shown && owners.any(|window| window.id == id))
        })
    }

    fn close(&self, id: WindowId) -> Result<()> {
        self.window(id)?;
        // Sent to the app itself: a window manager would kill one that lacks the protocol.
        if !self.tell_app(id, self.server.atoms.WM_DELETE_WINDOW, x11rb::CURRENT_TIME)? {
            return Err(Error::Unsupported("asking this window to close"));
        }
        self.server.sync()
    }

    fn move_window(&self, id: WindowId, to: Point, deadline: Instant) -> Result<()> {
        self.place(id, deadline, |frame| Rect { x: to.x, y: to.y, ..frame })?;
        // A window manager may count the border that the window had before it was framed.
        let landed = self.window(id)?.frame;
        let (off_x, off_y) = (landed.x - to.x, landed.y - to.y);
        if off_x != off_y || !(1..=8).contains(&off_x) {
            return Ok(());
        }
        self.place(id, deadline, |frame| Rect { x: to.x - off_x, y: to.y - off_y, ..frame })
    }

    fn resize_window(&self, id: WindowId, size: Size, deadline: Instant) -> Result<()> {
        let (width, height) = (size.width as i32, size.height as i32);
        self.place(id, deadline, |frame| Rect { width, height, ..frame })
    }

    fn maximize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.need_manager("maximising without a window manager")?;
        if self.window(id)?.minimized {
            self.activate(id, deadline)?;
        }
        self.set_maximized(id, true, deadline)
    }

    fn minimize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.need_manager("minimising without a window manager")?;
        self.tell_manager(id, self.server.atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])?;
        self.wait_for("the window to be minimised", deadline, || Ok(self.window(id)?.minimized))?;
        self.await_manager(deadline)
    }
}

impl X11 {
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
            let place = ConfigureWindowAux::new().x(x - border).y(y - border).width(width).height(height);
            self.server.conn.configure_window(id.0, &place)?;
        }
        self.await_manager(deadline)
    }

    fn set_maximized(&self, id: WindowId, on: bool, deadline: Instant) -> Result<()> {
        let atoms = &self.server.atoms;
        let (across, down) = (atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT);
        self.tell_manager(id, atoms._NET_WM_STATE, [on.into(), across, down, FROM_PAGER, 0])?;
        let what = if on { "the window to be maximised" } else { "the window to be restored" };
        self.wait_for(what, deadline, || Ok(self.window(id)?.maximized == on))?;
        // The state is announced before the new geometry is applied.
        self.await_manager(deadline)
    }

    fn need_manager(&self, action: &'static str) -> Result<()> {
        self.has_window_manager()?.then_some(()).ok_or(Error::Unsupported(action))
    }
}
