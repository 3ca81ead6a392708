//! The clipboard's text. X keeps none itself: the owner hands it to each app that asks.

mod fetch;
mod serve;

use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, EventMask, WindowClass};

use crate::x11::{Conn, Server};
use crate::{Display, Error, Result, lock};

/// The most bytes of text that are read from or put on the clipboard.
pub const CLIPBOARD_LIMIT: usize = 16 << 20;

impl Display {
    /// The clipboard's text, or `None` if it is empty or holds something else.
    pub fn clipboard_text(&self, deadline: Instant) -> Result<Option<String>> {
        fetch::fetch(&self.server, deadline)
    }

    /// Puts text on the clipboard, where it stays until it is replaced or this `Display` is dropped.
    pub fn set_clipboard_text(&self, text: String) -> Result<()> {
        if text.len() > CLIPBOARD_LIMIT {
            return Err(Error::ClipboardTooLarge(CLIPBOARD_LIMIT));
        }
        let mut owner = lock(&self.clipboard);
        *owner = Some(serve::own(&self.server, text)?);
        Ok(())
    }
}

/// A connection and a hidden window for one side of a transfer.
fn endpoint(server: &Server) -> Result<(Conn, u32)> {
    let conn = server.another_connection()?;
    let window = conn.generate_id()?;
    let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
    conn.create_window(0, window, server.root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &events)?;
    Ok((conn, window))
}
