//! Asking sway to do something with a window.

use std::time::Instant;

use super::Wayland;
use super::tree::Layer;
use crate::backend::{Backend, Control, Windows};
use crate::process::poll_until;
use crate::{Error, Point, Rect, Result, Size, Window, WindowId, lock};

impl Wayland {
    fn command(&self, id: WindowId, command: &str) -> Result<()> {
        let sway = self.sway()?;
        self.window(id)?;
        sway.run(&format!("[con_id={}] {command}", id.0))
    }

    fn await_window(
        &self,
        id: WindowId,
        what: &'static str,
        deadline: Instant,
        done: fn(&Window) -> bool,
    ) -> Result<()> {
        poll_until(deadline, || Ok(done(&self.window(id)?).then_some(())))?.ok_or(Error::Timeout(what))?;
        self.ping(id, deadline).map(drop)
    }

    /// A tile's place and size are the layout's to decide, and the layout is the person's.
    fn place(&self, id: WindowId, command: &str, deadline: Instant) -> Result<()> {
        self.command(id, "fullscreen disable")?;
        if self.views()?.iter().any(|view| view.window.id == id && view.layer == Layer::Tiled) {
            return Err(Error::Unsupported("moving or resizing a tiled window"));
        }
        self.command(id, command)?;
        self.ping(id, deadline).map(drop)
    }
}

impl Control for Wayland {
    fn activate(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.command(id, "focus")?;
        self.await_window(id, "the window to take the focus", deadline, |window| window.active && !window.minimized)
    }

    /// Sway's `kill` only asks.
    fn close(&self, id: WindowId) -> Result<()> {
        self.command(id, "kill")
    }

    fn move_window(&self, id: WindowId, to: Point, deadline: Instant) -> Result<()> {
        let layout = lock(&self.link).layout()?;
        self.place(id, &format!("move absolute position {} px {} px", to.x + layout.x, to.y + layout.y), deadline)
    }

    fn resize_window(&self, id: WindowId, size: Size, deadline: Instant) -> Result<()> {
        let Rect { x, y, .. } = self.window(id)?.frame;
        self.place(id, &format!("resize set {} px {} px", size.width, size.height), deadline)?;
        // Sway keeps the middle where it was.
        self.move_window(id, Point::new(x, y), deadline)
    }

    fn maximize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.activate(id, deadline)?;
        self.command(id, "fullscreen enable")?;
        self.await_window(id, "the window to be maximised", deadline, |window| window.maximized)
    }

    fn minimize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.command(id, "move scratchpad")?;
        self.await_window(id, "the window to be minimised", deadline, |window| window.minimized)
    }
}
