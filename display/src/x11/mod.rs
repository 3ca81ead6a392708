//! The X11 back end.

pub mod authority;
mod clipboard;
mod control;
mod describe;
mod events;
mod grab;
mod input;
mod messages;
mod server;
mod socket;
mod stack;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use x11rb::connection::RequestConnection;

use self::events::Events;
pub use self::server::{Atoms, Server, latin1, optional, words};
pub use self::socket::{Conn, connect, local_socket, next_event, server_pid};
use crate::backend::{Backend, Listener, Windows};
use crate::process::Stat;
pub use crate::socket::Worker;
use crate::{DisplayName, Error, Event, Pong, Rect, Result, WindowId, lock};

pub struct X11 {
    pub server: Server,
    /// Started on first use, so that a probe or a screenshot pays for no thread.
    events: Mutex<Option<Arc<Events>>>,
    grabber: Mutex<grab::Grabber>,
    /// The threads that serve what we have put on the clipboard, newest first.
    clipboard: Mutex<VecDeque<Worker>>,
    /// The logical button of each physical one. It is kept until the next sync, so that a double click is one write.
    button_map: Mutex<Vec<u8>>,
    is_xwayland: OnceLock<bool>,
}

impl X11 {
    pub fn connect(name: &DisplayName, timeout: Duration) -> Result<Self> {
        let (events, grabber, clipboard, button_map, is_xwayland) = Default::default();
        Ok(Self { server: Server::connect(name, timeout)?, events, grabber, clipboard, button_map, is_xwayland })
    }

    fn events(&self) -> Result<Arc<Events>> {
        let mut slot = lock(&self.events);
        match &*slot {
            Some(events) => Ok(events.clone()),
            None => Ok(slot.insert(Arc::new(Events::start(&self.server)?)).clone()),
        }
    }

    /// Input and capture there would miss every native Wayland window, and report no error.
    fn refuse_xwayland(&self) -> Result<()> {
        let is_xwayland = *self.is_xwayland.get_or_init(|| {
            // The extension is newer than many an Xwayland.
            self.server_pid().and_then(Stat::of).is_some_and(|server| server.name == "Xwayland")
                || matches!(self.server.conn.extension_information("XWAYLAND"), Ok(Some(_)))
        });
        if is_xwayland { Err(Error::Xwayland) } else { Ok(()) }
    }
}

impl Backend for X11 {
    fn screen(&self) -> Result<Rect> {
        self.server.screen()
    }

    fn has_window_manager(&self) -> Result<bool> {
        self.server.has_window_manager()
    }

    fn check_input(&self) -> Result<&'static str> {
        self.refuse_xwayland()?;
        self.server.extensions.xtest.then_some("XTEST").ok_or(Error::Unsupported("input without the XTEST extension"))
    }

    /// The socket's peer may be whoever made the socket for the server, such as a compositor.
    fn server_pid(&self) -> Option<u32> {
        self.owner(WindowId(self.server.root)).ok().flatten().or_else(|| server_pid(&self.server.name))
    }

    fn on_event(&self, listener: Listener) {
        match self.events() {
            Ok(events) => events.listen(listener),
            Err(_) => listener(Event::Disconnected),
        }
    }

    fn sync(&self) -> Result<()> {
        lock(&self.button_map).clear();
        self.server.sync()
    }

    fn ping(&self, id: WindowId, deadline: Instant) -> Result<Pong> {
        self.ping_app(id, deadline)
    }

    fn as_x11(&self) -> Option<&Self> {
        Some(self)
    }
}
