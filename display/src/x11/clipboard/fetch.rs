//! Asking the clipboard's owner for its text.

use std::time::Instant;

use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, GetPropertyReply, Property};

use crate::CLIPBOARD_LIMIT;
use crate::x11::{Atoms, Conn, Server, latin1, next_event};
use crate::{Error, Result};

pub fn fetch(server: &Server, deadline: Instant) -> Result<Option<String>> {
    let (conn, window) = super::endpoint(server)?;
    let atoms = &server.atoms;
    let requestor = Requestor { conn, window, atoms, deadline };
    let wanted = [atoms.UTF8_STRING, atoms.TEXT_PLAIN_UTF8, AtomEnum::STRING.into()];
    for target in wanted {
        // Some owners answer every request with whatever they hold, so the type is checked.
        match requestor.convert(target)? {
            Some((kind, bytes)) if kind == u32::from(AtomEnum::STRING) => {
                return Ok(Some(latin1(&bytes)));
            }
            Some((kind, bytes)) if wanted.contains(&kind) => {
                return Ok(Some(String::from_utf8_lossy(&bytes).into_owned()));
            }
            _ => {}
        }
    }
    Ok(None)
}

struct Requestor<'a> {
    conn: Conn,
    window: u32,
    atoms: &'a Atoms,
    deadline: Instant,
}

impl Requestor<'_> {
    /// The type and bytes that the owner gives for `target`, if any.
    fn convert(&self, target: u32) -> Result<Option<(u32, Vec<u8>)>> {
        let (selection, property) = (self.atoms.CLIPBOARD, self.atoms._A11Y_CLI_TRANSFER);
        // No event of a person's is behind this, and a real time would be refused by an owner that came after it.
        self.conn.convert_selection(self.window, selection, target, property, x11rb::CURRENT_TIME)?;
        let notice = loop {
            if let Event::SelectionNotify(notice) = self.next_event()? {
                break notice;
            }
        };
        if notice.property == x11rb::NONE {
            return Ok(None);
        }
        let first = self.take(CLIPBOARD_LIMIT)?;
        if first.type_ != self.atoms.INCR {
            return Ok(Some((first.type_, first.value)));
        }
        // Taking each piece asks for the next, and an empty one is the end.
        let mut bytes = Vec::new();
        loop {
            if matches!(self.next_event()?, Event::PropertyNotify(e) if e.state == Property::NEW_VALUE) {
                let piece = self.take(CLIPBOARD_LIMIT - bytes.len())?;
                if piece.value.is_empty() && piece.type_ != x11rb::NONE {
                    return Ok(Some((piece.type_, bytes)));
                }
                bytes.extend(piece.value);
            }
        }
    }

    fn take(&self, limit: usize) -> Result<GetPropertyReply> {
        let (property, words) = (self.atoms._A11Y_CLI_TRANSFER, limit as u32 / 4 + 1);
        let reply = self.conn.get_property(true, self.window, property, AtomEnum::ANY, 0, words)?.reply()?;
        (reply.value.len() <= limit).then_some(reply).ok_or(Error::ClipboardTooLarge(CLIPBOARD_LIMIT))
    }

    fn next_event(&self) -> Result<Event> {
        let event = next_event(&self.conn, Some(self.deadline))?;
        let in_time = event.filter(|_| Instant::now() < self.deadline);
        in_time.ok_or(Error::Timeout("the app that owns the clipboard"))
    }
}
