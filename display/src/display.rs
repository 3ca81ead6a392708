//! The handle to a display. Its methods live beside the code that implements them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use x11rb::connection::RequestConnection;

use crate::capture::Grabber;
use crate::input::Held;
use crate::process::{Process, Stat};
use crate::x11::{Events, Server, Worker, server_pid};
use crate::{DisplayName, Event, Rect, Result, lock};

/// A connection to a display, usable from any number of threads.
pub struct Display {
    pub(crate) server: Server,
    /// Started on first use, so that a probe or a screenshot pays for no thread.
    events: Mutex<Option<Arc<Events>>>,
    /// Held for the whole of a gesture, so that input from two threads never interleaves.
    pub(crate) input: Mutex<Held>,
    pub(crate) grabber: Mutex<Grabber>,
    pub(crate) clipboard: Mutex<Option<Worker>>,
}

impl Display {
    /// Connects, allowing the server three seconds for each answer.
    pub fn connect(name: &DisplayName) -> Result<Self> {
        Self::connect_with_timeout(name, Duration::from_secs(3))
    }

    /// Connects. `timeout` bounds this and every later wait for the server.
    pub fn connect_with_timeout(name: &DisplayName, timeout: Duration) -> Result<Self> {
        Ok(Self {
            server: Server::connect(name, timeout)?,
            events: Mutex::default(),
            input: Mutex::default(),
            grabber: Mutex::default(),
            clipboard: Mutex::default(),
        })
    }

    pub fn name(&self) -> &DisplayName {
        &self.server.name
    }

    /// The screen as it is now; a viewer can resize it at any time.
    pub fn screen(&self) -> Result<Rect> {
        self.server.screen()
    }

    pub fn has_window_manager(&self) -> Result<bool> {
        self.server.has_window_manager()
    }

    /// Whether the server accepts synthetic input.
    pub fn has_input(&self) -> bool {
        self.server.extensions.xtest
    }

    /// The X server, if it is on this machine and in our pid namespace.
    pub fn server_process(&self) -> Option<Process> {
        Process::of(server_pid(self.name())?)
    }

    /// Whether this is Xwayland, where input and capture miss every native Wayland window.
    pub fn is_xwayland(&self) -> bool {
        server_pid(self.name()).and_then(Stat::of).is_some_and(|server| server.name == "Xwayland")
            || matches!(self.server.conn.extension_information("XWAYLAND"), Ok(Some(_)))
    }

    /// Calls `listener` for every later event, on the event thread, which it must not block.
    ///
    /// If events cannot be watched, the listener gets [`Event::Disconnected`] at once.
    pub fn on_event(&self, listener: Box<dyn Fn(Event) + Send + Sync>) {
        match self.events() {
            Ok(events) => events.listen(listener),
            Err(_) => listener(Event::Disconnected),
        }
    }

    pub(crate) fn events(&self) -> Result<Arc<Events>> {
        let mut slot = lock(&self.events);
        match &*slot {
            Some(events) => Ok(events.clone()),
            None => Ok(slot.insert(Arc::new(Events::start(&self.server)?)).clone()),
        }
    }
}

impl std::fmt::Debug for Display {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Display").field(self.name()).finish()
    }
}
