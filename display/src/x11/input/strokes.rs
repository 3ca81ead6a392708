//! Sending strokes in one write that leaves the keyboard as it found it.

use std::collections::HashMap;

use x11rb::connection::Connection;
use x11rb::protocol::xkb::{ConnectionExt as _, GetStateReply};
use x11rb::protocol::xproto::{ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, ModMask};

use super::layout::{CORE_KEYBOARD, Layout, Stroke};
use crate::x11::Server;
use crate::{Key, Result};

/// One reading of the keyboard. Anyone can change it, so it is good for one write.
pub struct Keyboard<'s> {
    server: &'s Server,
    pub layout: Layout,
    pub strokes: HashMap<Key, Stroke>,
    state: GetStateReply,
}

impl<'s> Keyboard<'s> {
    /// Releases whatever keys are down, and reads the layout and the locks.
    pub fn prepare(server: &'s Server) -> Result<Self> {
        // The core keyboard takes on the layout of the device used last. This event, which no app
        // sees, makes that ours.
        server.fake_key(server.conn.setup().min_keycode, false)?;
        let down = server.conn.query_keymap()?;
        let layout = Layout::read(server)?;
        let down = down.reply()?.keys;
        for keycode in (0..=u8::MAX).filter(|code| down[usize::from(code / 8)] >> (code % 8) & 1 == 1) {
            // They are not pressed again afterwards: their holder may have let go by then.
            if layout.is_modifier(keycode) {
                // Another device's key can be released only after ours has pressed it too.
                server.fake_key(keycode, true)?;
            }
            server.fake_key(keycode, false)?;
        }
        let state = server.conn.xkb_get_state(CORE_KEYBOARD)?.reply()?;
        let strokes = layout.strokes(state.locked_group.into());
        Ok(Self { server, layout, strokes, state })
    }

    /// Presses and releases each stroke, whatever locks are on.
    ///
    /// Shift and AltGr stay down through a run that needs them, since each key costs a GTK app a D-Bus round trip.
    pub fn tap_all(&self, strokes: &[Stroke]) -> Result<()> {
        self.without_locks(|group| {
            for run in strokes.chunk_by(|a, b| (a.group, a.level_keys) == (b.group, b.level_keys)) {
                self.select_group(group, run[0].group)?;
                let level_keys: Vec<_> = run[0].level_keys.into_iter().flatten().collect();
                let tap = |stroke: &Stroke| self.holding(&[stroke.keycode], || Ok(()));
                self.holding(&level_keys, || run.iter().try_for_each(tap))?;
            }
            Ok(())
        })
    }

    /// Runs `inside` with the modifiers and the stroke down, whatever locks are on.
    pub fn chord(&self, modifiers: &[u8], stroke: Option<Stroke>, inside: impl FnOnce() -> Result<()>) -> Result<()> {
        self.without_locks(|group| {
            if let Some(stroke) = stroke {
                self.select_group(group, stroke.group)?;
            }
            self.holding(&keycodes(modifiers, stroke), inside)
        })
    }

    /// Presses a chord that is meant to change the locks.
    pub fn toggle(&self, modifiers: &[u8], stroke: Option<Stroke>) -> Result<()> {
        self.holding(&keycodes(modifiers, stroke), || Ok(()))?;
        self.server.sync()
    }

    fn holding(&self, keycodes: &[u8], inside: impl FnOnce() -> Result<()>) -> Result<()> {
        keycodes.iter().try_for_each(|&keycode| self.server.fake_key(keycode, true))?;
        let outcome = inside();
        keycodes.iter().rev().try_for_each(|&keycode| self.server.fake_key(keycode, false))?;
        outcome
    }

    /// `send` gets the current group, which it keeps up to date.
    fn without_locks(&self, send: impl FnOnce(&mut u8) -> Result<()>) -> Result<()> {
        let (locks, original) = (self.state.locked_mods, u8::from(self.state.locked_group));
        let mut group = original;
        self.set_locks(locks, ModMask::default())?;
        let outcome = send(&mut group);
        self.select_group(&mut group, original)?;
        self.set_locks(locks, locks)?;
        self.server.sync().and(outcome)
    }

    fn set_locks(&self, which: ModMask, to: ModMask) -> Result<()> {
        let latched = self.state.latched_mods;
        if which | latched != ModMask::default() {
            self.server.conn.xkb_latch_lock_state(CORE_KEYBOARD, which, to, false, 0.into(), latched, false, 0)?;
        }
        Ok(())
    }

    fn select_group(&self, current: &mut u8, wanted: u8) -> Result<()> {
        if std::mem::replace(current, wanted) != wanted {
            let none = ModMask::default();
            self.server.conn.xkb_latch_lock_state(CORE_KEYBOARD, none, none, true, wanted.into(), none, false, 0)?;
        }
        Ok(())
    }
}

/// The keys to press, in order and each once.
fn keycodes(modifiers: &[u8], stroke: Option<Stroke>) -> Vec<u8> {
    let mut all = modifiers.to_vec();
    if let Some(stroke) = stroke {
        let own = stroke.level_keys.into_iter().flatten().chain([stroke.keycode]);
        all.extend(own.filter(|keycode| !modifiers.contains(keycode)));
    }
    all
}

impl Server {
    fn fake_key(&self, keycode: u8, down: bool) -> Result<()> {
        self.fake(if down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT }, keycode, 0, 0)
    }
}
