//! What /proc says about other processes.

use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::Result;

/// The environment that a process was started with; empty if it cannot be read.
pub struct Environ(Vec<u8>);

impl Environ {
    pub fn of(pid: u32) -> Self {
        Self(fs::read(format!("/proc/{pid}/environ")).unwrap_or_default())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let mut entries = self.0.split(|&byte| byte == 0);
        let value = entries.find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        str::from_utf8(value).ok().filter(|value| !value.is_empty())
    }
}

/// The fields of `/proc/PID/stat` that are of use here.
pub struct Stat {
    pub name: String,
    /// Processor time used, in hundredths of a second.
    pub ticks: u64,
    /// With the pid, this identifies a process for good.
    pub start_time: u64,
}

impl Stat {
    /// `None` once the process has ended, even if nobody has reaped it.
    pub fn of(pid: u32) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
        let field = |index| rest.split(' ').nth(index)?.parse::<u64>().ok();
        let stat = Self { name: name.to_owned(), ticks: field(11)? + field(12)?, start_time: field(19)? };
        (!rest.starts_with(['Z', 'X'])).then_some(stat)
    }
}

/// The entries of `dir` whose names are numbers, such as the processes in /proc.
pub fn numbered_entries(dir: impl AsRef<Path>) -> impl Iterator<Item = u32> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The process that listens at the other end of a socket, if it is in our pid namespace.
pub fn peer(socket: &UnixStream) -> Option<u32> {
    // Not rustix: its pid type cannot hold the zero that stands for another namespace.
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut length = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: the pointer and the length describe `peer`, which outlives the call.
    let status = unsafe {
        let out = (&raw mut peer).cast();
        libc::getsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, out, &mut length)
    };
    (status == 0 && peer.pid > 0).then_some(peer.pid as u32)
}

/// Tries a condition that no event announces until it yields a value or the deadline passes.
pub fn poll_until<T>(deadline: Instant, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    loop {
        let found = probe()?;
        if found.is_some() || Instant::now() >= deadline {
            return Ok(found);
        }
        thread::sleep(Duration::from_millis(2));
    }
}
