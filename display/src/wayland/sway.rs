//! Sway's IPC socket, which tells what Wayland does not: which windows there are, and where.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::net::SocketAddrUnix;
use swayipc::{Connection, EventType, Node};

use super::lost;
use crate::socket::{Worker, connect_unix};
use crate::{Error, Event, Result, process};

pub struct Sway {
    socket: PathBuf,
    timeout: Duration,
}

impl Sway {
    /// `SWAYSOCK` may be left over from another sway, so the compositor itself must be at the other end.
    pub fn find(wayland_socket: &Path, pid: u32, timeout: Duration) -> Option<Self> {
        let usual =
            wayland_socket.with_file_name(format!("sway-ipc.{}.{pid}.sock", wayland_socket.metadata().ok()?.uid()));
        let places = [usual].into_iter().chain(std::env::var_os("SWAYSOCK").map(PathBuf::from));
        places
            .map(|socket| Self { socket, timeout })
            .find(|sway| sway.open().is_ok_and(|stream| process::peer(&stream) == Some(pid)))
    }

    /// Each question gets a connection, so that a late answer is never taken for the next one's.
    fn open(&self) -> io::Result<UnixStream> {
        let stream = connect_unix(&SocketAddrUnix::new(&self.socket)?)?;
        let timeout = Some(self.timeout.max(Duration::from_millis(1)));
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(timeout)?;
        stream.set_write_timeout(timeout).map(|()| stream)
    }

    pub fn tree(&self) -> Result<Node> {
        Ok(Connection::from(self.open().map_err(lost)?).get_tree()?)
    }

    pub fn run(&self, command: &str) -> Result<()> {
        let outcomes = Connection::from(self.open().map_err(lost)?).run_command(command)?;
        Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
    }

    pub fn watch(&self, tell: impl Fn(Event) + Send + 'static) -> Result<Worker> {
        let stream = self.open().map_err(lost)?;
        let socket = stream.try_clone().map_err(lost)?;
        let events = Connection::from(stream).subscribe([EventType::Window, EventType::Workspace])?;
        socket.set_read_timeout(None).map_err(lost)?;
        Worker::serving("sway-events", Ok(socket.into()), move || {
            // An event that cannot be parsed is news all the same.
            events.take_while(|event| !matches!(event, Err(swayipc::Error::Io(_)))).for_each(|_| tell(Event::Windows));
            tell(Event::Disconnected);
        })
    }
}

impl From<swayipc::Error> for Error {
    fn from(error: swayipc::Error) -> Self {
        match error {
            swayipc::Error::Io(error) if error.kind() == ErrorKind::WouldBlock => Self::ServerSilent,
            swayipc::Error::Io(error) => lost(error),
            other => Self::Refused(other.to_string()),
        }
    }
}
