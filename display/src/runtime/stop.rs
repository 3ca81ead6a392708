//! Ending a desktop's processes and removing its files.

use std::fs;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Record, xserver};
use crate::process::{self, Stat};
use crate::{DisplayName, Error, Result};

/// How long a process has to exit by itself before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// A process of the desktop. Its environment disappears before it has closed its sockets, so from
/// the moment it is found it is followed by its start time.
struct Member {
    pid: u32,
    start_time: u64,
}

impl Member {
    fn alive(&self) -> bool {
        Stat::of(self.pid).is_some_and(|stat| stat.start_time == self.start_time)
    }

    fn signal(&self, signal: Signal) {
        if let Some(pid) = Pid::from_raw(self.pid.cast_signed()).filter(|_| self.alive()) {
            // It may have exited just now.
            let _ = kill_process(pid, signal);
        }
    }
}

fn members(record: &Record) -> Vec<Member> {
    let others = process::numbered_entries("/proc").filter(|&pid| pid != std::process::id());
    let owned = others.filter(|&pid| record.owns(pid));
    owned.filter_map(|pid| Some(Member { pid, start_time: Stat::of(pid)?.start_time })).collect()
}

fn end(members: &[Member], signals: &[Signal], deadline: Instant) -> Result<bool> {
    for member in members {
        signals.iter().for_each(|&signal| member.signal(signal));
    }
    let gone = || Ok((!members.iter().any(Member::alive)).then_some(()));
    Ok(process::poll_until(deadline, gone)?.is_some())
}

/// True if any process had to be stopped.
pub fn stop(display: &DisplayName, record: &Record, deadline: Instant) -> Result<bool> {
    let mut was_running = false;
    // A bus can activate one more service while it is being stopped.
    while let found @ [_, ..] = members(record).as_slice() {
        was_running = true;
        let grace = GRACE.min(deadline.saturating_duration_since(Instant::now()) / 2);
        let polite = end(found, &[Signal::TERM, Signal::CONT], Instant::now() + grace)?;
        if !polite && !end(found, &[Signal::KILL], deadline)? {
            return Err(Error::Timeout("the desktop's processes to exit"));
        }
    }
    // Someone else may have taken the number since our server died; then its files stay.
    let _ = xserver::vacate(display);
    // A file system that an app mounted in there can outlast it, and must not block the next start.
    let _ = fs::remove_dir_all(&record.run_dir);
    fs::remove_file(record.path()).map_err(Error::file(&record.path()))?;
    Ok(was_running)
}
