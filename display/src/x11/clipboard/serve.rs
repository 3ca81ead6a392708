//! Owning the clipboard.

use std::collections::HashMap;
use std::time::Instant;

use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::x11::{Atoms, Conn, Server, Worker, next_event};
use crate::{Error, Result};

/// Longer text goes in pieces of this size, which fit a request on any server.
const PIECE: usize = 128 << 10;

/// Takes the clipboard, and serves `text` from a thread until someone else takes it.
pub fn own(server: &Server, text: String) -> Result<Worker> {
    let (conn, window) = super::endpoint(server)?;
    let atoms = server.atoms;
    // Ownership needs the server's time, which only an event tells.
    conn.change_property8(PropMode::REPLACE, window, atoms._A11Y_CLI_TRANSFER, AtomEnum::STRING, b"")?;
    let deadline = Instant::now() + server.timeout;
    let since = loop {
        if let Event::PropertyNotify(event) = next_event(&conn, Some(deadline))?.ok_or(Error::ServerSilent)? {
            break event.time;
        }
    };
    conn.set_selection_owner(window, atoms.CLIPBOARD, since)?.check()?;
    Worker::spawn("x11-clipboard", conn, move |conn| {
        let latin1: Option<Vec<u8>> = text.chars().map(|c| u8::try_from(c).ok()).collect();
        let (utf8, latin1) = (text.as_bytes(), latin1.as_deref());
        // The only failure is a lost connection, and then there is nobody to serve.
        let _ = Owner { conn, atoms, since, utf8, latin1, transfers: HashMap::new() }.run();
    })
}

struct Owner<'a> {
    conn: &'a Conn,
    atoms: Atoms,
    since: u32,
    utf8: &'a [u8],
    /// Offered only if it loses nothing.
    latin1: Option<&'a [u8]>,
    /// The type and the bytes still to send, by window and property.
    transfers: HashMap<(u32, u32), (u32, &'a [u8])>,
}

impl Owner<'_> {
    fn run(mut self) -> Result<()> {
        let mut owning = true;
        while owning || !self.transfers.is_empty() {
            match next_event(self.conn, None)? {
                Some(Event::SelectionRequest(request)) => self.answer(&request)?,
                Some(Event::SelectionClear(_)) => owning = false,
                Some(Event::PropertyNotify(event)) if event.state == Property::DELETE => {
                    self.send_piece(event.window, event.atom)?;
                }
                Some(Event::DestroyNotify(event)) => self.transfers.retain(|&(to, _), _| to != event.window),
                _ => {}
            }
        }
        self.conn.sync().map_err(Error::from)
    }

    fn answer(&mut self, request: &SelectionRequestEvent) -> Result<()> {
        let &SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        // Very old clients name no property.
        let property = if property == x11rb::NONE { target } else { property };
        let property = if self.store(requestor, property, target)? { property } else { x11rb::NONE };
        let response_type = SELECTION_NOTIFY_EVENT;
        let notice = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.conn.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
        Ok(())
    }

    /// Writes the clipboard's form for `target` on the requestor's window. False if it has none.
    fn store(&mut self, window: u32, property: u32, target: u32) -> Result<bool> {
        let (conn, atoms, string) = (self.conn, self.atoms, u32::from(AtomEnum::STRING));
        let store_words = |kind: u32, words: &[u32]| -> Result<bool> {
            conn.change_property32(PropMode::REPLACE, window, property, kind, words)?;
            Ok(true)
        };
        let (kind, bytes) = match self.latin1 {
            _ if target == atoms.TARGETS => {
                let mut all =
                    vec![atoms.TARGETS, atoms.TIMESTAMP, atoms.UTF8_STRING, atoms.TEXT_PLAIN_UTF8, atoms.TEXT];
                all.extend(self.latin1.map(|_| string));
                return store_words(AtomEnum::ATOM.into(), &all);
            }
            _ if target == atoms.TIMESTAMP => {
                return store_words(AtomEnum::INTEGER.into(), &[self.since]);
            }
            _ if target == atoms.UTF8_STRING || target == atoms.TEXT => (atoms.UTF8_STRING, self.utf8),
            _ if target == atoms.TEXT_PLAIN_UTF8 => (target, self.utf8),
            Some(latin1) if target == string => (string, latin1),
            _ => return Ok(false),
        };
        if bytes.len() <= PIECE {
            conn.change_property8(PropMode::REPLACE, window, property, kind, bytes)?;
            return Ok(true);
        }
        let mask = EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY;
        conn.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
        self.transfers.insert((window, property), (kind, bytes));
        store_words(atoms.INCR, &[bytes.len() as u32])
    }

    /// The requestor deletes each piece to ask for the next. An empty one ends the transfer.
    fn send_piece(&mut self, window: u32, property: u32) -> Result<()> {
        if let Some((kind, bytes)) = self.transfers.remove(&(window, property)) {
            let (piece, rest) = bytes.split_at(bytes.len().min(PIECE));
            self.conn.change_property8(PropMode::REPLACE, window, property, kind, piece)?;
            if !piece.is_empty() {
                self.transfers.insert((window, property), (kind, rest));
            }
        }
        Ok(())
    }
}
