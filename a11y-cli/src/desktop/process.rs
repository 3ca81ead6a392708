//! What the kernel says about an app's process.

/// Stopped by a signal, so that waiting for an answer is pointless.
pub fn is_stopped(pid: u32) -> bool {
    a11y_display::Stat::of(pid).is_some_and(|stat| stat.stopped)
}

/// Whether it has loaded a toolkit that can join the accessibility bus.
pub fn has_toolkit(pid: u32) -> bool {
    let maps = std::fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    ["/libatk-bridge", "/libgtk-4", "/libQt5Gui", "/libQt6Gui"].iter().any(|library| maps.contains(library))
}

/// Whether any process is left in the group that a launched program began.
pub fn session_lives(leader: u32) -> bool {
    let group = leader.try_into().ok().and_then(rustix::process::Pid::from_raw);
    group.is_some_and(|group| rustix::process::test_kill_process_group(group).is_ok())
}
