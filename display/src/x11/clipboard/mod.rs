//! The clipboard's text. X keeps none itself: the owner hands it to each app that asks.

mod fetch;
mod serve;

use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, EventMask, WindowClass};

use super::{Conn, Server, X11};
use crate::backend::Clipboard;
use crate::{Result, lock};

/// One that has been replaced ends by itself once its transfers have. This bounds those whose reader never finishes.
const MOST_OWNERS: usize = 4;

impl Clipboard for X11 {
    fn clipboard_text(&self, deadline: Instant) -> Result<Option<String>> {
        fetch::fetch(&self.server, deadline)
    }

    fn set_clipboard_text(&self, text: String) -> Result<()> {
        let mut owners = lock(&self.clipboard);
        owners.push_front(serve::own(&self.server, text)?);
        owners.truncate(MOST_OWNERS);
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
