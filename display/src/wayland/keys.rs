//! Events of the virtual keyboard.

use std::time::{Duration, Instant};

use xkeysym::Keysym;

use super::Wayland;
use super::devices::{Devices, now};
use super::keymap::{self, Keymap, Stroke};
use crate::backend::{Backend, Keys, Windows};
use crate::input::Typist;
use crate::{Chord, Error, Key, Result, lock};

/// For each key, where nothing tells which app reads them. A compositor drops an app that falls far behind.
const BLIND_PACE: Duration = Duration::from_millis(2);

impl Devices {
    /// Runs `inside` with the modifiers and the stroke down. The compositor leaves their state to us.
    fn holding(&self, modifiers: &[Keysym], stroke: Option<Stroke>, inside: &dyn Fn() -> Result<()>) -> Result<()> {
        let shift = stroke.is_some_and(|stroke| stroke.shifted) && !modifiers.contains(&Keysym::Shift_L);
        let modifiers = modifiers.iter().copied().chain(shift.then_some(Keysym::Shift_L)).filter_map(keymap::modifier);
        let keys: Vec<(u32, u32)> = modifiers.chain(stroke.map(|stroke| (stroke.code, 0))).collect();
        let mut mask = 0;
        let mut send = |(code, bit): &(u32, u32), down: bool| {
            self.keyboard.key(now(), *code, down.into());
            if *bit != 0 {
                mask ^= bit;
                self.keyboard.modifiers(mask, 0, 0, 0);
            }
        };
        keys.iter().for_each(|key| send(key, true));
        let outcome = inside();
        keys.iter().rev().for_each(|key| send(key, false));
        outcome
    }
}

impl Wayland {
    /// Electron apps count too. All of them map this file of resources.
    fn focus_is_in_chromium(&self) -> Result<bool> {
        let pid = self.windows()?.iter().find(|window| window.active).and_then(|window| window.pid);
        let maps = pid.and_then(|pid| std::fs::read_to_string(format!("/proc/{pid}/maps")).ok());
        Ok(maps.is_some_and(|maps| maps.contains("_100_percent.pak")))
    }

    /// Strokes for the first of `keys`, and as many more as one keymap has. `None` if the deadline came first.
    fn strokes(&self, typist: &mut Typist, keys: &[Key], deadline: Instant) -> Result<Option<Vec<Stroke>>> {
        let devices = self.devices()?;
        let with = |keymap: &Keymap| keys.iter().map_while(|key| keymap.stroke(*key)).collect::<Vec<_>>();
        if with(&lock(&devices.keymap)).len() < keys.len() {
            // An app on Xwayland would read its earlier keys by the new keymap.
            if !typist.catch_up_with_all(deadline)? {
                return Ok(None);
            }
            devices.load(Keymap::with(keys))?;
        }
        Ok(Some(with(&lock(&devices.keymap))))
    }
}

impl Keys for Wayland {
    fn tap(&self, typist: &mut Typist, batch: &[Key], _: &[Key], deadline: Instant) -> Result<Option<usize>> {
        if let [Key::Char(astral @ '\u{10000}'..), ..] = batch
            && self.focus_is_in_chromium()?
        {
            // It would keep only the character's low 16 bits, but takes one by its number.
            let digits = format!("{:x} ", u32::from(*astral));
            for chord in ["ctrl+shift+u".into()].into_iter().chain(digits.chars().map(String::from)) {
                self.chord(typist, &chord.parse()?, deadline, &|| Ok(()))?;
            }
            return Ok(Some(1));
        }
        let (devices, Some(strokes)) = (self.devices()?, self.strokes(typist, batch, deadline)?) else {
            return Ok(None);
        };
        typist.sending(|| strokes.iter().try_for_each(|stroke| devices.holding(&[], Some(*stroke), &|| Ok(()))))?;
        self.sync()?;
        if self.sway.is_none() {
            std::thread::sleep(BLIND_PACE * strokes.len() as u32);
        }
        Ok(Some(strokes.len()))
    }

    fn chord(
        &self,
        typist: &mut Typist,
        chord: &Chord,
        deadline: Instant,
        inside: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let strokes = self.strokes(typist, chord.key().as_slice(), deadline)?;
        let stroke = strokes.ok_or(Error::Timeout("the app to read earlier keys"))?.pop();
        let modifiers: Vec<Keysym> = chord.modifiers().keys().map(|(_, keysym)| keysym).collect();
        let outcome = typist.sending(|| self.devices()?.holding(&modifiers, stroke, inside));
        self.sync().and(outcome)
    }

    /// Each keyboard has a keymap of its own.
    fn restore_layout(&self, _: &mut Typist, _: Instant) -> Result<()> {
        Ok(())
    }
}
