//! The handle to a display. Its methods live beside the code that implements them.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::backend::Backend;
use crate::input::Held;
use crate::process::Process;
use crate::x11::X11;
use crate::{DisplayName, Error, Event, Rect, Result};

/// The most bytes of text that are read from or put on the clipboard.
pub const CLIPBOARD_LIMIT: usize = 16 << 20;

/// A connection to a display, usable from any number of threads.
pub struct Display {
    name: DisplayName,
    pub(crate) backend: Box<dyn Backend>,
    /// Held for the whole of a gesture, so that input from two threads never interleaves.
    pub(crate) input: Mutex<Held>,
}

impl Display {
    /// Connects, allowing the server three seconds for each answer.
    pub fn connect(name: &DisplayName) -> Result<Self> {
        Self::connect_with_timeout(name, Duration::from_secs(3))
    }

    /// Connects. `timeout` bounds this and every later wait for the server.
    pub fn connect_with_timeout(name: &DisplayName, timeout: Duration) -> Result<Self> {
        let backend: Box<dyn Backend> = match name.wayland_socket() {
            None => Box::new(X11::connect(name, timeout)?),
            #[cfg(feature = "wayland")]
            Some(socket) => Box::new(crate::wayland::Wayland::connect(name, socket, timeout)?),
            #[cfg(not(feature = "wayland"))]
            Some(_) => return Err(Error::BuiltWithoutWayland),
        };
        Ok(Self { name: name.clone(), backend, input: Mutex::default() })
    }

    pub fn name(&self) -> &DisplayName {
        &self.name
    }

    /// The screen as it is now; a viewer can resize it at any time.
    pub fn screen(&self) -> Result<Rect> {
        self.backend.screen()
    }

    pub fn has_window_manager(&self) -> Result<bool> {
        self.backend.has_window_manager()
    }

    /// The means by which synthetic input reaches every window, or why it cannot.
    pub fn check_input(&self) -> Result<&'static str> {
        self.backend.check_input()
    }

    pub fn can_show_bar(&self) -> bool {
        self.backend.as_x11().is_some()
    }

    /// The X server or compositor, if it is on this machine and in our pid namespace.
    pub fn server_process(&self) -> Option<Process> {
        Process::of(self.backend.server_pid()?)
    }

    /// Calls `listener` for every later event, on the event thread, which it must not block.
    ///
    /// If events cannot be watched, the listener gets [`Event::Disconnected`] at once.
    pub fn on_event(&self, listener: Box<dyn Fn(Event) + Send + Sync>) {
        self.backend.on_event(listener);
    }

    /// The clipboard's text, or `None` if it is empty or holds something else.
    pub fn clipboard_text(&self, deadline: Instant) -> Result<Option<String>> {
        self.backend.clipboard_text(deadline)
    }

    /// Puts text on the clipboard, where it stays until it is replaced or this `Display` is dropped.
    pub fn set_clipboard_text(&self, text: String) -> Result<()> {
        if text.len() > CLIPBOARD_LIMIT {
            return Err(Error::ClipboardTooLarge(CLIPBOARD_LIMIT));
        }
        self.backend.set_clipboard_text(text)
    }
}

impl std::fmt::Debug for Display {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Display").field(self.name()).finish()
    }
}
