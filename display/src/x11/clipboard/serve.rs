//! Owning the clipboard.

use std::collections::HashMap;
use std::time::Instant;

use x11rb::cookie::VoidCookie;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent,
};
use x11rb::wrapper::ConnectionExt as _;

use crate::x11::{Atoms, Conn, Server, Worker, next_event, optional};
use crate::{Error, Result};

/// Longer text goes in pieces of this size, which fit a request on any server.
const PIECE: usize = 128 << 10;
/// Of the atoms in a request for several targets at once.
const LONGEST_LIST: u32 = 64;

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
    conn.set_selection_owner(window, atoms.CLIPBOARD, since)?;
    // The server passes over the request in silence if someone has taken the clipboard since.
    if conn.get_selection_owner(atoms.CLIPBOARD)?.reply()?.owner != window {
        return Err(Error::Refused("another app took the clipboard at the same moment".into()));
    }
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

    /// The request's time is not held against ours: an app that pastes without real input gives that of its last input.
    fn answer(&mut self, request: &SelectionRequestEvent) -> Result<()> {
        let &SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        // Very old clients name no property.
        let property = if property == x11rb::NONE { target } else { property };
        let is_stored = match target == self.atoms.MULTIPLE {
            true => self.store_each(requestor, property)?,
            false => self.store(requestor, property, target)?,
        };
        let property = if is_stored { property } else { x11rb::NONE };
        let response_type = SELECTION_NOTIFY_EVENT;
        let notice = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.conn.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
        Ok(())
    }

    /// The property lists pairs of a target and a property. A target that fails is struck out.
    fn store_each(&mut self, window: u32, list: u32) -> Result<bool> {
        let reply = optional(self.conn.get_property(false, window, list, AtomEnum::ANY, 0, LONGEST_LIST)?.reply())?;
        let Some(reply) = reply.filter(|reply| reply.format == 32 && reply.bytes_after == 0) else { return Ok(false) };
        let mut pairs: Vec<u32> = reply.value32().into_iter().flatten().collect();
        for [target, property] in pairs.as_chunks_mut().0 {
            if !self.store(window, *property, *target)? {
                *target = x11rb::NONE;
            }
        }
        was_written(self.conn.change_property32(PropMode::REPLACE, window, list, reply.type_, &pairs)?)
    }

    /// Writes the clipboard's form for `target` on the requestor's window. False if it has none, or there is no room.
    fn store(&mut self, window: u32, property: u32, target: u32) -> Result<bool> {
        let (conn, atoms, string) = (self.conn, self.atoms, u32::from(AtomEnum::STRING));
        let store_words = |kind: u32, words: &[u32]| {
            was_written(conn.change_property32(PropMode::REPLACE, window, property, kind, words)?)
        };
        let (kind, bytes) = match self.latin1 {
            _ if target == atoms.TARGETS => {
                let mut all = vec![atoms.TARGETS, atoms.MULTIPLE, atoms.TIMESTAMP];
                all.extend([atoms.UTF8_STRING, atoms.TEXT_PLAIN_UTF8, atoms.TEXT]);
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
            return was_written(conn.change_property8(PropMode::REPLACE, window, property, kind, bytes)?);
        }
        let mask = EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY;
        conn.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
        let has_begun = store_words(atoms.INCR, &[bytes.len() as u32])?;
        self.transfers.extend(has_begun.then_some(((window, property), (kind, bytes))));
        Ok(has_begun)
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

fn was_written(request: VoidCookie<'_, Conn>) -> Result<bool> {
    Ok(optional(request.check())?.is_some())
}
