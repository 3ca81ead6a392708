//! What /proc says about other processes.

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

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

/// The kernel's `PF_EXITING` and `PF_SIGNALED`.
const EXITING_OR_SIGNALED: u64 = 0x404;

/// The fields of `/proc/PID/stat` that are of use here.
pub struct Stat {
    pub name: String,
    /// Processor time used, in hundredths of a second.
    pub ticks: u64,
    /// With the pid, this identifies a process for good.
    pub start_time: u64,
    /// It has been killed or has begun to exit, and may still hold its sockets.
    pub ending: bool,
    /// Its main thread is running, or waiting for the processor or a disk.
    pub working: bool,
    /// A signal has stopped it.
    pub stopped: bool,
    /// 0 if the session began outside this pid namespace.
    pub session: u32,
}

impl Stat {
    /// `None` once the process has ended, even if nobody has reaped it.
    pub fn of(pid: u32) -> Option<Self> {
        // One read gives it all. `fs::read` would take six, and every command looks at each part of the desktop.
        let mut bytes = [0; 2048];
        let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut bytes).ok()?;
        // The name may hold anything.
        let text = String::from_utf8_lossy(&bytes[..length]);
        let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
        let field = |index| rest.split(' ').nth(index)?.parse::<u64>().ok();
        let ending = field(6)? & EXITING_OR_SIGNALED != 0 || field(28)? & 1 << (libc::SIGKILL - 1) != 0;
        let stat = Self {
            name: name.to_owned(),
            ticks: field(11)? + field(12)?,
            start_time: field(19)?,
            ending,
            working: rest.starts_with(['R', 'D']),
            stopped: rest.starts_with('T'),
            session: field(3)?.try_into().ok()?,
        };
        // The first thread is a zombie while the others, which keep the sockets open, are still leaving.
        (!rest.starts_with(['Z', 'X']) || field(17)? > 1).then_some(stat)
    }
}

/// One process for good: with its start time, a pid cannot come to mean another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    start_time: u64,
}

impl Process {
    pub fn of(pid: u32) -> Option<Self> {
        Some(Self { pid, start_time: Stat::of(pid)?.start_time })
    }

    /// The one that listens at the other end of a socket.
    pub fn behind(socket: &UnixStream) -> Option<Self> {
        Self::of(peer(socket)?)
    }

    fn stat(&self) -> Option<Stat> {
        Stat::of(self.pid).filter(|stat| stat.start_time == self.start_time)
    }

    pub(crate) fn exists(&self) -> bool {
        self.stat().is_some()
    }

    /// False from the moment that it is killed.
    pub fn runs(&self) -> bool {
        self.stat().is_some_and(|stat| !stat.ending)
    }

    pub(crate) fn id(&self) -> Option<Pid> {
        Pid::from_raw(self.pid.cast_signed()).filter(|_| self.exists())
    }

    /// Asks the processes to exit, kills those that have not within `grace`, and returns when all are gone.
    pub fn end_all(processes: &[Self], grace: Duration, deadline: Instant) -> Result<()> {
        let signal_and_wait = |signals: &[Signal], deadline| {
            for pid in processes.iter().filter_map(Self::id) {
                // It may have exited just now.
                signals.iter().for_each(|&signal| _ = kill_process(pid, signal));
            }
            poll_until(deadline, || Ok((!processes.iter().any(Self::exists)).then_some(())))
        };
        let grace = grace.min(deadline.saturating_duration_since(Instant::now()) / 2);
        match signal_and_wait(&[Signal::TERM, Signal::CONT], Instant::now() + grace)? {
            None => signal_and_wait(&[Signal::KILL], deadline)?.ok_or(Error::Timeout("a process to exit")),
            Some(()) => Ok(()),
        }
    }
}

/// The words that a process was started with.
pub struct CommandLine(Vec<u8>);

impl CommandLine {
    pub fn of(pid: u32) -> Option<Self> {
        fs::read(format!("/proc/{pid}/cmdline")).ok().map(Self)
    }

    /// An option's value, written `-name value` or, as Xvnc also allows, `-name=value`.
    pub fn option(&self, name: &str) -> Option<&str> {
        let mut words = self.0.split(|&byte| byte == 0).map(|word| str::from_utf8(word).unwrap_or_default());
        let rest = words.find_map(|word| {
            word.trim_start_matches('-').strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('='))
        })?;
        rest.strip_prefix('=').or_else(|| words.next())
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
