//! Connections to the X server on which no wait is unbounded.

use std::io::{self, IoSlice};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::net::{self, Shutdown, SocketAddrUnix};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::Event;
use x11rb::reexports::x11rb_protocol::xauth::{Family, get_auth};
use x11rb::rust_connection::{DefaultStream, PollMode, RustConnection, Stream};
use x11rb::utils::RawFdContainer;

use super::authority;
use crate::name::Place;
use crate::socket::{Worker, connect_unix, ready};
use crate::{DisplayName, Error, Result, paths, process};

pub type Conn = RustConnection<TimedStream>;

/// x11rb's stream, except that waiting on it times out.
pub struct TimedStream {
    inner: DefaultStream,
    timeout: Duration,
    /// The last write found no room.
    is_full: AtomicBool,
}

impl TimedStream {
    fn note(&self, written: io::Result<usize>) -> io::Result<usize> {
        self.is_full.store(written.is_err(), Ordering::Relaxed);
        written
    }
}

impl Stream for TimedStream {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        // x11rb asks before every request, even one that it only buffers, and allows a false yes.
        if mode.writable() && !self.is_full.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        if ready(&self.inner, flags, Instant::now().checked_add(self.timeout))? {
            return Ok(());
        }
        if mode.writable() {
            // A late reply does no harm, but half a request would garble all that follow.
            net::shutdown(&self.inner, Shutdown::Both)?;
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    fn read(&self, buf: &mut [u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.inner.read(buf, fds)
    }

    fn write(&self, buf: &[u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.note(self.inner.write(buf, fds))
    }

    fn write_vectored(&self, bufs: &[IoSlice<'_>], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.note(self.inner.write_vectored(bufs, fds))
    }
}

/// A socket to the local X server with this number, by its file or else its abstract name.
pub fn local_socket(number: u16) -> io::Result<UnixStream> {
    let path = paths::x_socket(number);
    let hidden = SocketAddrUnix::new_abstract_name(path.as_os_str().as_bytes())?;
    connect_unix(&SocketAddrUnix::new(&path)?).or_else(|error| connect_unix(&hidden).or(Err(error)))
}

/// The process that serves a display, if it is on this machine and in our pid namespace.
pub fn server_pid(name: &DisplayName) -> Option<u32> {
    process::peer(&(name.place == Place::Local).then(|| local_socket(name.number).ok())??)
}

fn open(name: &DisplayName, timeout: Duration) -> io::Result<(DefaultStream, (Family, Vec<u8>))> {
    let Place::Host(host) = &name.place else {
        return DefaultStream::from_unix_stream(local_socket(name.number)?);
    };
    let port = name.number.checked_add(6000).ok_or(io::ErrorKind::InvalidInput)?;
    let mut stream = Err(io::ErrorKind::NotFound.into());
    for address in (host.as_str(), port).to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, timeout));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    DefaultStream::from_tcp_stream(stream)
}

/// Opens a connection, authorised by `cookie` or else by the user's authority file.
pub fn connect(name: &DisplayName, timeout: Duration, cookie: Option<&[u8]>) -> Result<Conn> {
    let failed = |reason: String| Error::Connect { display: name.clone(), reason };
    let (inner, (family, address)) = open(name, timeout).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => failed("no X server is running there".into()),
        _ => failed(error.to_string()),
    })?;
    let (scheme, secret) = match cookie {
        Some(cookie) => (authority::SCHEME.to_vec(), cookie.to_vec()),
        None => get_auth(family, &address, name.number).ok().flatten().unwrap_or_default(),
    };
    let stream = TimedStream { inner, timeout, is_full: false.into() };
    Conn::connect_to_stream_with_auth_info(stream, name.screen.into(), scheme, secret).map_err(|error| match error {
        ConnectError::IoError(error) if error.kind() == io::ErrorKind::TimedOut => {
            failed(Error::ServerSilent.to_string())
        }
        ConnectError::SetupFailed(refusal) => Error::NotAdmitted {
            display: name.clone(),
            reason: String::from_utf8_lossy(&refusal.reason).trim().to_owned(),
        },
        other => failed(other.to_string()),
    })
}

/// The next event on a connection that no other thread reads, or `None` at the deadline.
pub fn next_event(conn: &Conn, deadline: Option<Instant>) -> Result<Option<Event>> {
    loop {
        conn.flush()?;
        if let Some(event) = conn.poll_for_event()? {
            return Ok(Some(event));
        }
        if !ready(&conn.stream().inner, PollFlags::IN, deadline).map_err(ConnectionError::from)? {
            return Ok(None);
        }
    }
}

impl Worker {
    pub fn spawn(name: &str, conn: Conn, serve: impl FnOnce(&Conn) + Send + 'static) -> Result<Self> {
        Self::serving(name, conn.stream().inner.as_fd().try_clone_to_owned(), move || serve(&conn))
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::IoError(io) if io.kind() == io::ErrorKind::TimedOut => Self::ServerSilent,
            other => Self::Disconnected(other.to_string()),
        }
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            ReplyOrIdError::X11Error(error) => {
                let request = error.request_name.unwrap_or("a request");
                Self::Refused(format!("{:?} error in {request}", error.error_kind))
            }
            other => Self::Refused(other.to_string()),
        }
    }
}
