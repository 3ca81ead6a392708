//! Ending a desktop's processes and removing its files.

use std::fs;
use std::time::{Duration, Instant};

use super::{Part, Record, xserver};
use crate::process::{self, Process};
use crate::{DisplayName, Result};

/// How long a process has to exit by itself before it is killed.
pub const GRACE: Duration = Duration::from_secs(2);

/// A process's environment disappears before it has closed its sockets, so from the moment it is
/// found it is followed by its start time.
fn members(record: &Record) -> Vec<Process> {
    let others = process::numbered_entries("/proc").filter(|&pid| pid != std::process::id());
    let owned = others.filter(|&pid| record.owns(pid)).filter_map(Process::of);
    let server = record.parts.get(&Part::XServer).copied();
    owned.chain(server.filter(Process::exists)).collect()
}

/// True if any process had to be stopped. The record stays, for the caller to replace or remove.
pub fn stop(display: &DisplayName, record: &Record, deadline: Instant) -> Result<bool> {
    let mut was_running = false;
    // A bus can activate one more service while it is being stopped.
    while let found @ [_, ..] = members(record).as_slice() {
        was_running = true;
        Process::end_all(found, GRACE, deadline)?;
    }
    // Someone else may have taken the number since our server died; then its files stay.
    let _ = xserver::vacate(display);
    // A file system that an app mounted in there can outlast it, and must not block the next start.
    let _ = fs::remove_dir_all(&record.run_dir);
    Ok(was_running)
}
