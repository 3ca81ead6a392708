//! Real input, through XTEST. docs/input.md explains the approach and its limits.

mod borrow;
mod drag;
mod keyboard;
mod layout;
mod pointer;
mod receipt;
mod strokes;
mod typist;

use std::collections::HashSet;
use std::sync::MutexGuard;

use x11rb::protocol::xtest::ConnectionExt;

pub use self::pointer::{Button, Direction};
use crate::x11::Server;
use crate::{Display, Error, Result, lock};

/// What stays pressed between calls. Keys never do.
#[derive(Default)]
pub struct Held {
    buttons: HashSet<Button>,
}

impl Display {
    /// Waits for this thread's turn to send input.
    fn begin_input(&self) -> Result<MutexGuard<'_, Held>> {
        if !self.has_input() {
            return Err(Error::Unsupported("input without the XTEST extension"));
        }
        Ok(lock(&self.input))
    }

    /// Releases held buttons and gives back borrowed keycodes, as far as the server still listens.
    ///
    /// Input in progress on another thread ends first, so cancel any typing before this.
    pub fn release_all(&self) {
        let Ok(mut held) = self.begin_input() else {
            return;
        };
        for button in held.buttons.drain() {
            let _ = self.server.fake_button(button.code(), false);
        }
        let _ = self.server.sync().and_then(|()| self.reclaim_keycodes());
    }
}

impl Server {
    /// Queues one event. It leaves with the next request that awaits a reply.
    fn fake(&self, kind: u8, detail: u8, x: i16, y: i16) -> Result<()> {
        self.conn.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, self.root, x, y, 0)?;
        Ok(())
    }

    /// Has the server wait before it takes our later events, with the pointer where it is.
    fn fake_pause(&self, at: crate::Point, milliseconds: u32) -> Result<()> {
        let (x, y) = (at.x as i16, at.y as i16);
        self.conn.xtest_fake_input(
            x11rb::protocol::xproto::MOTION_NOTIFY_EVENT,
            0,
            milliseconds,
            self.root,
            x,
            y,
            0,
        )?;
        Ok(())
    }
}
