//! Ending a desktop's processes and removing its files.

use std::fs;
use std::time::{Duration, Instant};

use super::{Part, Record, xserver};
use crate::process::{self, Environ, Process};
use crate::{Display, DisplayName, Result};

/// How long a process has to exit by itself before it is killed.
pub const GRACE: Duration = Duration::from_secs(2);
const PATIENCE_FOR_SERVER: Duration = Duration::from_millis(500);

/// A process's environment disappears before it has closed its sockets, so from the moment it is
/// found it is followed by its start time.
fn members(record: &Record) -> Vec<Process> {
    let others = process::numbered_entries("/proc").filter(|&pid| pid != std::process::id());
    let owned = others.filter(|&pid| record.owns(pid)).filter_map(Process::of);
    let server = record.parts.get(&Part::XServer).copied();
    owned.chain(server.filter(Process::exists)).collect()
}

/// Chromium writes its title over its environment, and can spin for ever once its display has gone.
/// Such an app is known by its window, and the rest of it by the session that it leads.
fn apps_without_environment(display: &DisplayName, record: &Record) -> Vec<Process> {
    if !record.parts.get(&Part::XServer).is_some_and(Process::runs) {
        return Vec::new();
    }
    let windows = Display::connect_with_timeout(display, PATIENCE_FOR_SERVER).and_then(|display| display.windows());
    let owners = windows.unwrap_or_default().into_iter().filter_map(|window| window.pid);
    let leaders: Vec<u32> = owners.filter(|&pid| Environ::of(pid).get("DISPLAY").is_none()).collect();
    let others = process::numbered_entries("/proc").filter(|&pid| pid != std::process::id() && !leaders.is_empty());
    let is_led = |pid: &u32| process::Stat::of(*pid).is_some_and(|stat| leaders.contains(&stat.session));
    others.filter(is_led).filter_map(Process::of).collect()
}

/// True if any process had to be stopped. The record stays, for the caller to replace or remove.
pub fn stop(display: &DisplayName, record: &Record, deadline: Instant) -> Result<bool> {
    Process::end_all(&apps_without_environment(display, record), GRACE, deadline)?;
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
