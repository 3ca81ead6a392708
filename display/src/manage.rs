//! Finding and arranging windows.

use std::time::Instant;

use crate::{Display, Error, Point, Pong, Result, Size, Window, WindowId};

impl Display {
    /// Fails, with the reason, on a display that does not tell which windows there are and where.
    /// It then lists none.
    pub fn check_positions(&self) -> Result<()> {
        self.backend.check_positions()
    }

    /// Top-level windows and popups, front to back.
    pub fn windows(&self) -> Result<Vec<Window>> {
        self.backend.windows()
    }

    /// The window that a click at `point` would reach.
    pub fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        self.backend.window_at(point)
    }

    /// The top-level window that holds the keyboard focus.
    pub fn focused_window(&self) -> Result<Option<WindowId>> {
        self.backend.focused_window()
    }

    /// Finds out whether the app has read all the events sent to it so far.
    ///
    /// A window that is destroyed before it answers gives [`Error::NoWindow`].
    pub fn ping(&self, id: WindowId, deadline: Instant) -> Result<Pong> {
        self.backend.ping(id, deadline)
    }

    /// Unminimises, raises and focuses a window. If it has a modal dialog, that gets the focus.
    pub fn activate(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.backend.activate(id, deadline)
    }

    /// Asks a window to close, as its close button does. The app may refuse or ask first.
    pub fn close(&self, id: WindowId) -> Result<()> {
        self.backend.close(id)
    }

    /// Moves the frame's top left corner to `to`, or as near as the window manager allows.
    pub fn move_window(&self, id: WindowId, to: Point, deadline: Instant) -> Result<()> {
        for coordinate in [to.x, to.y] {
            Error::check_range("a window's position", coordinate, -32_000, 32_000)?;
        }
        self.backend.move_window(id, to, deadline)
    }

    /// Gives the frame this size, or the nearest that the app allows.
    pub fn resize_window(&self, id: WindowId, size: Size, deadline: Instant) -> Result<()> {
        for length in [size.width, size.height] {
            Error::check_range("a window's width and height", length, 2, 32_000)?;
        }
        self.backend.resize_window(id, size, deadline)
    }

    pub fn maximize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.backend.maximize(id, deadline)
    }

    pub fn minimize(&self, id: WindowId, deadline: Instant) -> Result<()> {
        self.backend.minimize(id, deadline)
    }
}
