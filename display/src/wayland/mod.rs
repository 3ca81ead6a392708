//! The Wayland back end. docs/wayland.md says which protocols it needs, and what it cannot know.

mod capture;
mod clipboard;
mod control;
mod devices;
mod keymap;
mod keys;
mod link;
mod outputs;
mod picture;
mod pointer;
mod sway;
mod tree;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;

use self::devices::Devices;
use self::link::{Address, Link};
use self::sway::Sway;
use crate::backend::{Backend, Listener};
use crate::socket::{Worker, ready};
use crate::{DisplayName, Error, Event, Pong, Rect, Result, WindowId, lock, process};

pub struct Wayland {
    address: Address,
    pid: Option<u32>,
    link: Mutex<Link>,
    sway: Option<Sway>,
    devices: OnceLock<Devices>,
    camera: Mutex<Option<capture::Camera>>,
    clipboard: Mutex<Option<Worker>>,
    /// Each listener is dropped before its worker hangs up, which is no news to it.
    watchers: Mutex<Vec<(Arc<Listener>, Worker)>>,
}

impl Wayland {
    pub fn connect(name: &DisplayName, socket: &Path, timeout: Duration) -> Result<Self> {
        let address = Address { name: name.clone(), socket: socket.to_owned(), timeout };
        let stream = address.open()?;
        let pid = process::peer(&stream);
        let link = Mutex::new(Link::over(stream, timeout)?);
        let sway = pid.and_then(|pid| Sway::find(socket, pid, timeout));
        let (devices, camera, clipboard, watchers) = Default::default();
        Ok(Self { address, pid, link, sway, devices, camera, clipboard, watchers })
    }

    /// Calls `tell` for each event, on a thread of its own.
    fn watch(&self, tell: impl Fn(Event) + Send + 'static) -> Result<Worker> {
        if let Some(sway) = &self.sway {
            return sway.watch(tell);
        }
        // Nothing is asked on this connection, so the only thing to read is its end.
        let idle = self.address.open()?;
        Worker::serving("wayland-events", idle.try_clone().map(Into::into), move || {
            let _ = ready(&idle, PollFlags::IN, None);
            tell(Event::Disconnected);
        })
    }
}

impl Backend for Wayland {
    fn screen(&self) -> Result<Rect> {
        let layout = lock(&self.link).layout()?;
        Ok(Rect { x: 0, y: 0, ..layout })
    }

    fn has_window_manager(&self) -> Result<bool> {
        self.sync().map(|()| true)
    }

    fn check_input(&self) -> Result<&'static str> {
        Devices::check(&lock(&self.link)).map(|()| "Wayland's virtual input")
    }

    fn server_pid(&self) -> Option<u32> {
        self.pid
    }

    fn on_event(&self, listener: Listener) {
        // A listener means a lasting connection. On a seat with no keyboard, no app shows a focus until it has ours.
        let _ = self.devices();
        let listener = Arc::new(listener);
        let while_wanted = Arc::downgrade(&listener);
        match self.watch(move |event| while_wanted.upgrade().iter().for_each(|listener| listener(event))) {
            Ok(worker) => lock(&self.watchers).push((listener, worker)),
            Err(_) => listener(Event::Disconnected),
        }
    }

    fn sync(&self) -> Result<()> {
        lock(&self.link).sync()
    }

    /// Only the compositor can ping an app, so this watches its process instead.
    fn ping(&self, id: WindowId, deadline: Instant) -> Result<Pong> {
        self.sync()?;
        let rested = (self as &dyn Backend).await_rest(id, false, deadline, &AtomicBool::new(false))?;
        Ok(if rested { Pong::Answered } else { Pong::Silent })
    }

    fn as_x11(&self) -> Option<&crate::x11::X11> {
        None
    }
}

fn lost(reason: impl ToString) -> Error {
    Error::Disconnected(reason.to_string())
}
