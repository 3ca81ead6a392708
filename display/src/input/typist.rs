//! Keeping in step with the app that reads the keys.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::backend::Backend;
use crate::{Result, WindowId};

pub struct Typist<'d> {
    backend: &'d dyn Backend,
    /// The window that had the focus when keys were last sent, until it has read them.
    unread_by: Option<WindowId>,
}

impl<'d> Typist<'d> {
    pub fn new(backend: &'d dyn Backend) -> Self {
        Self { backend, unread_by: None }
    }

    pub fn sending(&mut self, send: impl FnOnce() -> Result<()>) -> Result<()> {
        self.unread_by = self.backend.focused_window()?;
        send()
    }

    /// Waits until the keys sent so far have been read. False if the wait was cut short.
    pub fn catch_up(&mut self, deadline: Instant, cancel: &AtomicBool) -> Result<bool> {
        let Some(window) = self.unread_by else {
            return Ok(true);
        };
        let read = self.backend.await_receipt(window, deadline, cancel)?;
        self.unread_by.take_if(|_| read);
        Ok(read)
    }

    /// The same, and for any keys that an earlier call sent.
    pub fn catch_up_with_all(&mut self, deadline: Instant) -> Result<bool> {
        let never = AtomicBool::new(false);
        let (earlier, focused) = (self.unread_by, self.backend.focused_window()?);
        if !self.catch_up(deadline, &never)? {
            return Ok(false);
        }
        self.unread_by = focused.filter(|_| focused != earlier);
        self.catch_up(deadline, &never)
    }
}
