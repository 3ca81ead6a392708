//! Typing text and pressing chords.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::typist::Typist;
use crate::{Chord, Display, Error, Key, Result};

/// Strokes per write. With two modifiers each they still fit the connection's 16 KiB buffer, so no
/// press leaves this process without its release.
const BATCH: usize = 64;

impl Display {
    /// Types into whatever has the keyboard focus. Line ends press Return and tabs press Tab.
    ///
    /// Text with any other control character is refused before a key is sent.
    pub fn type_text(&self, text: &str, deadline: Instant, cancel: &AtomicBool) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        let keys = text.chars().map(|c| Key::typing(c).ok_or(Error::Untypable(c)));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let _turn = self.begin_input()?;
        self.with_typist(deadline, |typist| {
            let (mut typed, total) = (0, keys.len());
            let mut receiver = None;
            while typed < total {
                // Keeping pace with the app is what lets a deadline or a cancellation stop the text.
                let in_time = typist.catch_up(deadline, cancel)? && Instant::now() < deadline;
                if cancel.load(Ordering::Relaxed) {
                    return Err(Error::TypingCancelled { typed, total });
                }
                // Return and Tab may be meant to move the focus. Otherwise the rest would go to the wrong app.
                let focused = self.focused_window()?;
                let was_meant = typed == 0 || !matches!(keys[typed - 1], Key::Char(_));
                if std::mem::replace(&mut receiver, focused) != focused && !was_meant {
                    return Err(Error::FocusMoved { typed, total });
                }
                let rest = &keys[typed..];
                let sent = if in_time { self.backend.tap(typist, next_batch(rest), rest, deadline)? } else { None };
                typed += sent.ok_or(Error::TypingTimedOut { typed, total })?;
            }
            Ok(())
        })
    }

    /// Presses and releases each chord in turn.
    pub fn press(&self, chords: &[Chord], deadline: Instant) -> Result<()> {
        let _turn = self.begin_input()?;
        self.with_typist(deadline, |typist| {
            for chord in chords {
                // A chord may open the window that the next one is meant for.
                if !typist.catch_up(deadline, &AtomicBool::new(false))? {
                    return Err(Error::Timeout("the app to read the previous key"));
                }
                self.backend.chord(typist, chord, deadline, &|| Ok(()))?;
            }
            Ok(())
        })
    }

    /// Runs `inside`, which must only queue events, with a chord held down.
    pub(super) fn holding(&self, chord: &Chord, deadline: Instant, inside: impl Fn() -> Result<()>) -> Result<()> {
        self.with_typist(deadline, |typist| self.backend.chord(typist, chord, deadline, &inside))
    }

    fn with_typist(&self, deadline: Instant, work: impl FnOnce(&mut Typist) -> Result<()>) -> Result<()> {
        let mut typist = Typist::new(&*self.backend);
        match work(&mut typist) {
            Err(error @ (Error::ServerSilent | Error::Disconnected(_))) => Err(error),
            Err(error) => self.backend.restore_layout(&mut typist, Instant::now()).and(Err(error)),
            Ok(()) => self.backend.restore_layout(&mut typist, deadline),
        }
    }
}

/// The leading keys that are safe to send without waiting for the app in between.
fn next_batch(keys: &[Key]) -> &[Key] {
    // LibreOffice inserts these at once, ahead of ordinary characters that it has buffered.
    let astral = |key: &Key| matches!(key, Key::Char('\u{10000}'..));
    // Return and Tab can move the focus, so what follows may be another window's to read.
    let together = |a: &Key, b: &Key| matches!(a, Key::Char(_)) && (astral(a) || !astral(b));
    keys[..keys.len().min(BATCH)].chunk_by(together).next().unwrap_or_default()
}
