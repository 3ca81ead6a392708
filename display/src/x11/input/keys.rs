//! Borrowing and returning keycodes in step with the app that reads them.
//!
//! An app looks a keycode up when it handles the event, in the keymap of that moment. So the keymap
//! stays still while an app has keys to read.

use std::time::{Duration, Instant};

use xkeysym::Keysym;

use super::borrow::Spares;
use super::layout::Layout;
use super::strokes::Keyboard;
use crate::backend::Keys;
use crate::input::Typist;
use crate::x11::X11;
use crate::{Chord, Error, Key, Result};

/// How long an app gets, past the deadline, to read its last keys before their keycodes go back.
const RETURN_GRACE: Duration = Duration::from_millis(250);

/// Keys whose purpose is to change the locks, which are otherwise put back.
const LOCK_KEYS: [Keysym; 5] =
    [Keysym::Caps_Lock, Keysym::Num_Lock, Keysym::Shift_Lock, Keysym::ISO_Next_Group, Keysym::ISO_Prev_Group];

impl X11 {
    /// A keyboard that has the first of `keys`, and as many of the others as fit.
    /// `None` if the deadline passed first.
    fn keyboard_with(&self, typist: &mut Typist, keys: &[Key], deadline: Instant) -> Result<Option<Keyboard<'_>>> {
        let server = &self.server;
        loop {
            let keyboard = Keyboard::prepare(server)?;
            let Some(first) = keys.first().filter(|key| !keyboard.strokes.contains_key(key)) else {
                return Ok(Some(keyboard));
            };
            let spares = Spares::find(server, &keyboard.layout)?;
            if spares.capacity() == 0 {
                return Err(Error::NoSpareKeycode(first.to_string()));
            }
            if Instant::now() >= deadline || (spares.any_lent() && !typist.catch_up_with_all(deadline)?) {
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
}

impl Keys for X11 {
    fn tap(&self, typist: &mut Typist, batch: &[Key], all: &[Key], deadline: Instant) -> Result<Option<usize>> {
        let Some(keyboard) = self.keyboard_with(typist, all, deadline)? else { return Ok(None) };
        let strokes: Vec<_> = batch.iter().map_while(|key| keyboard.strokes.get(key).copied()).collect();
        typist.sending(|| keyboard.tap_all(&strokes)).map(|()| Some(strokes.len()))
    }

    fn chord(
        &self,
        typist: &mut Typist,
        chord: &Chord,
        deadline: Instant,
        inside: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let keyboard = self.keyboard_with(typist, chord.key().as_slice(), deadline)?;
        let keyboard = keyboard.ok_or(Error::Timeout("the app to read earlier keys"))?;
        let modifiers = chord.modifiers().keys().map(|(_, keysym)| {
            let key = keyboard.layout.modifier_key(keysym).map(|(keycode, _)| keycode);
            key.ok_or(Error::Unsupported("a modifier that the keyboard layout lacks"))
        });
        let modifiers = modifiers.collect::<Result<Vec<_>>>()?;
        let stroke = chord.key().map(|key| keyboard.strokes[&key]);
        typist.sending(|| match chord.key() {
            Some(key) if LOCK_KEYS.contains(&key.keysym()) => {
                keyboard.toggle(&modifiers, stroke).and_then(|()| inside())
            }
            _ => keyboard.chord(&modifiers, stroke, inside),
        })
    }

    /// If the app is too slow the loans stay, for the next call to return.
    fn restore_layout(&self, typist: &mut Typist, deadline: Instant) -> Result<()> {
        let server = &self.server;
        let lent = Spares::find(server, &Layout::read(server)?)?.any_lent();
        if lent && typist.catch_up_with_all(deadline.max(Instant::now() + RETURN_GRACE))? {
            let layout = Keyboard::prepare(server)?.layout;
            Spares::find(server, &layout)?.lend(server, &layout, &[])?;
        }
        Ok(())
    }
}
