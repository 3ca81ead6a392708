//! The screen as a moving picture: when it changes, and its pixels.

use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt, ReportLevel};

use crate::x11::{Server, next_event};
use crate::{Display, DisplayName, Result, Size};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Notices drawing anywhere on an X screen. The pointer is not part of it.
pub struct ScreenChanges {
    server: Server,
    damage: u32,
}

impl ScreenChanges {
    pub fn watch(name: &DisplayName) -> Result<Self> {
        let server = Server::connect(name, TIMEOUT)?;
        server.conn.damage_query_version(1, 1)?.reply()?;
        let damage = server.conn.generate_id()?;
        server.conn.damage_create(damage, server.root, ReportLevel::NON_EMPTY)?.check()?;
        Ok(Self { server, damage })
    }

    /// Whether anything has been drawn since this last said so. Waits for that until the deadline.
    pub fn wait(&self, deadline: Instant) -> Result<bool> {
        while let Some(event) = next_event(&self.server.conn, Some(deadline))? {
            if let Event::DamageNotify(_) = event {
                // Confirmed before the caller reads the screen, so that no change falls between the two.
                self.server.conn.damage_subtract(self.damage, x11rb::NONE, x11rb::NONE)?.check()?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Display {
    /// Lends `work` the whole screen: rows with no padding, of blue, green, red and an unused byte.
    pub fn with_frame(&self, mut work: impl FnMut(&[u8], Size)) -> Result<()> {
        let screen = self.screen()?;
        self.backend.with_pixels(screen, screen, &mut |canvas| {
            work(canvas.pixels, Size { width: canvas.width, height: canvas.height });
            Ok(())
        })
    }
}
