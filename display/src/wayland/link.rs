//! A connection to the compositor on which no wait is unbounded.

use std::io::ErrorKind;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::net::SocketAddrUnix;
use wayland_client::backend::WaylandError;
use wayland_client::protocol::wl_callback::{self, WlCallback};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle};

use super::outputs::Output;
use super::{capture, clipboard, lost};
use crate::socket::{connect_unix, ready};
use crate::{DisplayName, Error, Result};

pub struct Address {
    pub name: DisplayName,
    pub socket: PathBuf,
    pub timeout: Duration,
}

impl Address {
    pub fn open(&self) -> Result<UnixStream> {
        let stream = SocketAddrUnix::new(&self.socket).map_err(Into::into).and_then(|address| connect_unix(&address));
        stream.map_err(|error| Error::Connect {
            display: self.name.clone(),
            reason: match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused => "no Wayland compositor is running there".into(),
                _ => error.to_string(),
            },
        })
    }
}

pub struct Global {
    pub name: u32,
    pub interface: String,
}

/// What the compositor's events have said.
#[derive(Default)]
pub struct State {
    pub globals: Vec<Global>,
    pub outputs: Vec<Output>,
    pub frame: capture::Frame,
    pub selection: clipboard::Selection,
    last_sync: u64,
}

pub struct Link {
    pub state: State,
    pub handle: QueueHandle<State>,
    pub registry: WlRegistry,
    pub timeout: Duration,
    connection: Connection,
    queue: EventQueue<State>,
    syncs: u64,
}

impl Link {
    pub fn over(stream: UnixStream, timeout: Duration) -> Result<Self> {
        let connection = Connection::from_socket(stream).map_err(lost)?;
        let queue = connection.new_event_queue();
        let handle = queue.handle();
        let registry = connection.display().get_registry(&handle, ());
        let mut link = Self { state: State::default(), handle, registry, timeout, connection, queue, syncs: 0 };
        link.sync().map(|()| link)
    }

    pub fn socket(&self) -> std::io::Result<OwnedFd> {
        self.connection.as_fd().try_clone_to_owned()
    }

    /// The global that offers a protocol. `purpose` completes the error.
    pub fn find<P: Proxy>(&self, purpose: &'static str) -> Result<&Global> {
        let protocol = P::interface().name;
        let found = self.state.globals.iter().find(|global| global.interface == protocol);
        found.ok_or(Error::MissingProtocol { protocol, purpose })
    }

    /// Binds the first version of a protocol, which has all that is needed here.
    pub fn bind<P: Proxy + 'static>(&self, purpose: &'static str) -> Result<P>
    where
        State: Dispatch<P, ()>,
    {
        Ok(self.registry.bind(self.find::<P>(purpose)?.name, 1, &self.handle, ()))
    }

    /// Returns once the compositor has carried out every request so far.
    pub fn sync(&mut self) -> Result<()> {
        self.syncs += 1;
        let number = self.syncs;
        self.connection.display().sync(&self.handle, number);
        self.await_answer(|state| state.last_sync == number)
    }

    pub fn await_answer(&mut self, is_there: impl Fn(&State) -> bool) -> Result<()> {
        self.wait_until(Instant::now().checked_add(self.timeout), is_there)
    }

    pub fn wait_until(&mut self, deadline: Option<Instant>, condition: impl Fn(&State) -> bool) -> Result<()> {
        loop {
            self.queue.dispatch_pending(&mut self.state).map_err(lost)?;
            let is_flushed = unless_blocked(self.connection.flush())?;
            if is_flushed && condition(&self.state) {
                return Ok(());
            }
            let Some(reader) = self.queue.prepare_read() else { continue };
            let flags = if is_flushed { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
            if !ready(reader.connection_fd(), flags, deadline).map_err(lost)? {
                return Err(Error::ServerSilent);
            }
            unless_blocked(reader.read())?;
        }
    }
}

/// False if the socket was not ready.
fn unless_blocked<T>(outcome: Result<T, WaylandError>) -> Result<bool> {
    match outcome {
        Err(WaylandError::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        outcome => outcome.map(|_| true).map_err(lost),
    }
}

impl Dispatch<WlRegistry, ()> for State {
    fn event(
        state: &mut Self,
        _: &WlRegistry,
        event: wl_registry::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            wl_registry::Event::Global { name, interface, .. } => state.globals.push(Global { name, interface }),
            wl_registry::Event::GlobalRemove { name } => {
                state.globals.retain(|global| global.name != name);
                state.outputs.retain(|output| output.name != name);
            }
            _ => {}
        }
    }
}

impl Dispatch<WlCallback, u64> for State {
    fn event(
        state: &mut Self,
        _: &WlCallback,
        _: wl_callback::Event,
        number: &u64,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        state.last_sync = *number;
    }
}
