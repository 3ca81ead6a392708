//! Real input: gestures and typing, paced by the app that reads them.

mod drag;
mod keyboard;
mod pointer;
mod receipt;
mod typist;

use std::collections::HashSet;
use std::sync::MutexGuard;
use std::time::Instant;

pub use self::pointer::{Button, Direction};
pub use self::typist::Typist;
use crate::{Display, Result, lock};

/// What stays pressed between calls. Keys never do.
#[derive(Default)]
pub struct Held {
    buttons: HashSet<Button>,
}

impl Display {
    /// Waits for this thread's turn to send input.
    fn begin_input(&self) -> Result<MutexGuard<'_, Held>> {
        self.check_input()?;
        Ok(lock(&self.input))
    }

    /// Releases held buttons and gives back borrowed keycodes, as far as the server still listens.
    ///
    /// Input in progress on another thread ends first, so cancel any typing before this.
    pub fn release_all(&self) {
        let (Ok(mut held), backend) = (self.begin_input(), &*self.backend) else {
            return;
        };
        for button in held.buttons.drain() {
            let _ = backend.send_button(button, false);
        }
        // An interrupted call, or a killed process, may have left the layout changed.
        let _ = backend.sync().and_then(|()| backend.restore_layout(&mut Typist::new(backend), Instant::now()));
    }
}
