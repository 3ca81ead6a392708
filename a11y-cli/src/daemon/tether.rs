//! What ties the daemon's work, and its memory of a client, to a caller that is still there.

use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use a11y_display::lock;

use super::wire::Hold;
use crate::error::{Code, Result};

#[derive(Clone, Default)]
pub struct Tether {
    pub leases: Vec<Arc<Lease>>,
    pub cancel: Arc<Cancel>,
}

/// A client's name that the daemon forgets when this is dropped, or its process ends in any way.
pub struct Lease {
    pub name: String,
    held: Mutex<Option<(PathBuf, UnixStream)>>,
}

impl Lease {
    pub fn new(kind: &str) -> Self {
        // A pid alone is used again, and in each container.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        Self { name: format!("{kind}-{}-{now:x}", std::process::id()), held: Mutex::default() }
    }

    /// Tells a daemon that has not heard of it yet. Failing only leaves the client to age out.
    pub(super) fn renew(&self, path: &Path) {
        let is_open = |mut socket: &UnixStream| socket.read(&mut [0]).is_err_and(|e| e.kind() == ErrorKind::WouldBlock);
        let hold = || {
            let mut socket = UnixStream::connect(path).ok()?;
            socket.set_nonblocking(true).ok()?;
            let line = serde_json::to_string(&Hold { client: self.name.clone() }).ok()? + "\n";
            socket.write_all(line.as_bytes()).ok()?;
            Some((path.to_owned(), socket))
        };
        let mut held = lock(&self.held);
        if !held.as_ref().is_some_and(|(known, socket)| known == path && is_open(socket)) {
            *held = hold();
        }
    }
}

/// Hangs up from another thread, at which the daemon drops the command.
#[derive(Default)]
pub struct Cancel(Mutex<CallState>);

#[derive(Default)]
struct CallState {
    is_cancelled: bool,
    socket: Option<Arc<UnixStream>>,
}

impl Cancel {
    pub fn cancel(&self) {
        let mut state = lock(&self.0);
        state.is_cancelled = true;
        let _ = state.socket.take().map(|socket| socket.shutdown(Shutdown::Both));
    }

    pub fn check(&self) -> Result<()> {
        if lock(&self.0).is_cancelled { Err(Code::NoEffect.because("the call was cancelled")) } else { Ok(()) }
    }

    /// Runs an exchange on a socket that can be hung up meanwhile.
    pub(super) fn during<T>(&self, socket: UnixStream, exchange: impl FnOnce(&UnixStream) -> T) -> Result<T> {
        let socket = Arc::new(socket);
        lock(&self.0).socket = Some(socket.clone());
        let outcome = self.check().map(|()| exchange(&socket));
        lock(&self.0).socket = None;
        outcome
    }
}
