//! Borrowing and returning keycodes in step with the app that reads them.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use xkeysym::Keysym;

use super::borrow::Spares;
use super::layout::Layout;
use super::strokes::Keyboard;
use crate::{Chord, Display, Error, Key, Result, WindowId};

/// How long an app gets, past the deadline, to read its last keys before their keycodes go back.
const RETURN_GRACE: Duration = Duration::from_millis(250);

/// Keys whose purpose is to change the locks, which are otherwise put back.
const LOCK_KEYS: [Keysym; 5] =
    [Keysym::Caps_Lock, Keysym::Num_Lock, Keysym::Shift_Lock, Keysym::ISO_Next_Group, Keysym::ISO_Prev_Group];

/// Keeps the keymap still while an app has keys to read.
///
/// An app looks a keycode up when it handles the event, in the keymap of that moment.
pub struct Typist<'d> {
    display: &'d Display,
    /// The window that had the focus when keys were last sent, until it has read them.
    unread_by: Option<WindowId>,
}

impl<'d> Typist<'d> {
    pub fn new(display: &'d Display) -> Self {
        Self { display, unread_by: None }
    }

    pub fn sending(&mut self, send: impl FnOnce() -> Result<()>) -> Result<()> {
        self.unread_by = self.display.focused_window()?;
        send()
    }

    /// Waits until the keys sent so far have been read. False if the wait was cut short.
    pub fn catch_up(&mut self, deadline: Instant, cancel: &AtomicBool) -> Result<bool> {
        let Some(window) = self.unread_by else {
            return Ok(true);
        };
        let read = self.display.await_receipt(window, deadline, cancel)?;
        self.unread_by.take_if(|_| read);
        Ok(read)
    }

    /// Waits until nobody can still need the current loans, which an earlier call may have made.
    fn await_loans(&mut self, deadline: Instant) -> Result<bool> {
        let never = AtomicBool::new(false);
        let (earlier, focused) = (self.unread_by, self.display.focused_window()?);
        if !self.catch_up(deadline, &never)? {
            return Ok(false);
        }
        self.unread_by = focused.filter(|_| focused != earlier);
        self.catch_up(deadline, &never)
    }

    /// A keyboard that has the first of `keys`, and as many of the others as fit.
    /// `None` if the deadline passed first.
    pub fn keyboard_with(&mut self, keys: &[Key], deadline: Instant) -> Result<Option<Keyboard<'d>>> {
        let server = &self.display.server;
        loop {
            let keyboard = Keyboard::prepare(server)?;
            let Some(first) = keys.first().filter(|key| !keyboard.strokes.contains_key(key)) else {
                return Ok(Some(keyboard));
            };
            let spares = Spares::find(server, &keyboard.layout)?;
            if spares.capacity() == 0 {
                return Err(Error::NoSpareKeycode(first.to_string()));
            }
            if Instant::now() >= deadline || (spares.any_lent() && !self.await_loans(deadline)?) {
                return Ok(None);
            }
            let permanent = |key| keyboard.strokes.get(key).is_some_and(|s| !spares.includes(s.keycode));
            let mut missing = Vec::new();
            for key in keys.iter().filter(|key| !permanent(key)) {
                if missing.len() == spares.capacity() {
                    break;
                } else if !missing.contains(key) {
                    missing.push(*key);
                }
            }
            spares.lend(server, &keyboard.layout, &missing)?;
        }
    }

    pub fn chord(&mut self, chord: &Chord, deadline: Instant, inside: impl FnOnce() -> Result<()>) -> Result<()> {
        let keyboard = self.keyboard_with(chord.key().as_slice(), deadline)?;
        let keyboard = keyboard.ok_or(Error::Timeout("the app to read earlier keys"))?;
        let modifiers = chord.modifiers().keys().map(|(_, keysym)| {
            let key = keyboard.layout.modifier_key(keysym).map(|(keycode, _)| keycode);
            key.ok_or(Error::Unsupported("a modifier that the keyboard layout lacks"))
        });
        let modifiers = modifiers.collect::<Result<Vec<_>>>()?;
        let stroke = chord.key().map(|key| keyboard.strokes[&key]);
        self.sending(|| match chord.key() {
            Some(key) if LOCK_KEYS.contains(&key.keysym()) => {
                keyboard.toggle(&modifiers, stroke).and_then(|()| inside())
            }
            _ => keyboard.chord(&modifiers, stroke, inside),
        })
    }

    /// Restores the keymap. If the app is too slow the loans stay, for the next call to return.
    pub fn return_keycodes(&mut self, deadline: Instant) -> Result<()> {
        let server = &self.display.server;
        let lent = Spares::find(server, &Layout::read(server)?)?.any_lent();
        if lent && self.await_loans(deadline.max(Instant::now() + RETURN_GRACE))? {
            let layout = Keyboard::prepare(server)?.layout;
            Spares::find(server, &layout)?.lend(server, &layout, &[])?;
        }
        Ok(())
    }
}
