//! Unix sockets on which no wait is unbounded, and threads that serve one.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::thread;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::net::{self, AddressFamily, Shutdown, SocketAddrUnix, SocketFlags, SocketType};

use crate::{Error, Result};

/// Connects without blocking, which a stopped server with a full backlog would make us do.
pub fn connect_unix(address: &SocketAddrUnix) -> io::Result<UnixStream> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    net::connect(&socket, address)?;
    Ok(socket.into())
}

/// False if the deadline comes first.
pub fn ready(file: impl AsFd, flags: PollFlags, deadline: Option<Instant>) -> io::Result<bool> {
    let ready = rustix::io::retry_on_intr(|| {
        let left = deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let left = left.and_then(|left| Timespec::try_from(left).ok());
        rustix::event::poll(&mut [PollFd::new(&file, flags)], left.as_ref())
    })?;
    Ok(ready > 0)
}

/// A thread that serves a connection of its own. Dropping this hangs up, which ends the thread.
pub struct Worker(OwnedFd);

impl Worker {
    /// `socket` is a copy of the connection's descriptor.
    pub fn serving(name: &str, socket: io::Result<OwnedFd>, serve: impl FnOnce() + Send + 'static) -> Result<Self> {
        let start = || {
            let socket = socket?;
            let hangs_up_when_done = Self(socket.try_clone()?);
            thread::Builder::new().name(name.into()).spawn(move || {
                serve();
                drop(hangs_up_when_done);
            })?;
            Ok(Self(socket))
        };
        start().map_err(Error::io("start a thread"))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = net::shutdown(&self.0, Shutdown::Both);
    }
}
