//! Messages to apps and to the window manager, and knowing that they have been read.

use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, WindowClass, WindowWrapper,
};

use super::{X11, optional, words};
use crate::{Error, Pong, Result, WindowId};

impl X11 {
    pub(super) fn ping_app(&self, id: WindowId, deadline: Instant) -> Result<Pong> {
        let events = self.events()?;
        let ping = events.expect_pong();
        let exists = || {
            let geometry = optional(self.server.conn.get_geometry(id.0)?.reply())?;
            geometry.map(drop).ok_or(Error::NoWindow(id))
        };
        if !self.tell_app(id, self.server.atoms._NET_WM_PING, ping.token)? {
            return exists().map(|()| Pong::Unsupported);
        }
        let answered = events.wait_until(deadline, || Ok(ping.answered() || exists().map(|()| false)?))?;
        Ok(if answered { Pong::Answered } else { Pong::Silent })
    }

    /// Returns once the window manager has dealt with everything sent to it so far.
    ///
    /// It handles events in order, and moving a window that is not mapped is a request that every
    /// manager grants. Without a manager the server does so at once.
    pub(super) fn await_manager(&self, deadline: Instant) -> Result<()> {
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

    pub(super) fn wait_for(
        &self,
        what: &'static str,
        deadline: Instant,
        condition: impl FnMut() -> Result<bool>,
    ) -> Result<()> {
        let met = self.events()?.wait_until(deadline, condition)?;
        met.then_some(()).ok_or(Error::Timeout(what))
    }

    pub(super) fn tell_manager(&self, id: WindowId, message: u32, data: [u32; 5]) -> Result<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        let event = ClientMessageEvent::new(32, id.0, message, data);
        self.server.conn.send_event(false, self.server.root, mask, event)?;
        Ok(())
    }

    /// Sends a `WM_PROTOCOLS` message. False if the window does not take part in the protocol.
    pub(super) fn tell_app(&self, id: WindowId, protocol: u32, stamp: u32) -> Result<bool> {
        let server = &self.server;
        if !words(server.property(id.0, server.atoms.WM_PROTOCOLS)?)?.contains(&protocol) {
            return Ok(false);
        }
        let event = ClientMessageEvent::new(32, id.0, server.atoms.WM_PROTOCOLS, [protocol, stamp, id.0, 0, 0]);
        server.conn.send_event(false, id.0, EventMask::NO_EVENT, event)?.ignore_error();
        Ok(true)
    }
}
