//! Real input, through XTEST. docs/input.md explains the approach and its limits.

mod borrow;
mod keys;
mod layout;
mod strokes;

use std::time::{Duration, Instant};

use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, MOTION_NOTIFY_EVENT};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::{Server, X11};
use crate::backend::{Backend, Pointer};
use crate::{Button, Direction, Error, Point, Result, lock};

/// How long a click waits for the window manager to pass it on.
const MANAGER_PATIENCE: Duration = Duration::from_secs(1);

impl Pointer for X11 {
    fn position(&self) -> Result<Point> {
        let pointer = self.server.conn.query_pointer(self.server.root)?.reply()?;
        Ok(Point::new(pointer.root_x.into(), pointer.root_y.into()))
    }

    fn send_motion(&self, to: Point) -> Result<()> {
        self.server.fake(MOTION_NOTIFY_EVENT, 0, to.x as i16, to.y as i16)
    }

    fn send_button(&self, button: Button, down: bool) -> Result<()> {
        self.server.fake_button(self.physical_button(button.code())?, down)
    }

    fn send_wheel(&self, direction: Direction, notches: u32) -> Result<()> {
        let button = self.physical_button(direction.code())?;
        (0..notches).flat_map(|_| [true, false]).try_for_each(|down| self.server.fake_button(button, down))
    }

    fn send_pause(&self, at: Point, milliseconds: u32) -> Result<()> {
        let Server { conn, root, .. } = &self.server;
        conn.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, milliseconds, *root, at.x as i16, at.y as i16, 0)?;
        Ok(())
    }

    /// A window manager holds each press back until it has moved the focus.
    fn await_delivery(&self) -> Result<()> {
        match self.await_manager(Instant::now() + MANAGER_PATIENCE) {
            Ok(()) | Err(Error::Timeout(_)) => self.sync(),
            failed => failed,
        }
    }
}

impl X11 {
    /// XTEST presses physical buttons, which a left-handed mouse or reversed scrolling maps to others.
    fn physical_button(&self, logical: u8) -> Result<u8> {
        let mut map = lock(&self.button_map);
        if map.is_empty() {
            *map = self.server.conn.get_pointer_mapping()?.reply()?.map;
        }
        match map.iter().position(|&mapped| mapped == logical) {
            Some(index) => Ok(index as u8 + 1),
            // The map is as long as the mouse that was used last has buttons.
            None if usize::from(logical) > map.len() => Ok(logical),
            None => Err(Error::Unsupported("a button that the pointer's mapping has switched off")),
        }
    }
}

impl Server {
    /// Queues one event. It leaves with the next request that awaits a reply.
    fn fake(&self, kind: u8, detail: u8, x: i16, y: i16) -> Result<()> {
        self.conn.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, self.root, x, y, 0)?;
        Ok(())
    }

    fn fake_button(&self, code: u8, down: bool) -> Result<()> {
        self.fake(if down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, code, 0, 0)
    }
}
