//! Starting, keeping, checking, watching and stopping desktops.

mod access;
pub mod container;
mod daemon;
mod defaults;
mod foreign;
mod lifecycle;
mod log;
mod prepare;
mod probe;
mod scarcity;
#[cfg(feature = "webrtc")]
mod video;
mod viewer;

use std::fs;
use std::net::TcpListener;

use serde_json::Value;

use crate::harness::*;

const PARTS: [&str; 6] = ["window_manager", "registry", "accessibility_bus", "bus_launcher", "session_bus", "x_server"];

fn status(desktop: &Desktop) -> Value {
    desktop.json(&["display", "status"])
}

#[track_caller]
fn pid_of(desktop: &Desktop, part: &str) -> u32 {
    let status = status(desktop);
    status["parts"][part].as_u64().unwrap_or_else(|| panic!("no {part} in {status}")) as u32
}

fn is_running(pid: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status"));
    status.is_ok_and(|status| !(status.contains("(zombie)") && status.contains("Threads:\t1\n")))
}

/// A port that is the test's own, as its display number is. The kernel hands out none this low.
fn own_port(desktop: &Desktop) -> u16 {
    let mut ports = (20..30).map(|thousands| thousands * 1000 + desktop.number.name.number());
    ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// Proves that a desktop is fit for work.
#[track_caller]
fn edit_text(desktop: &Desktop, text: &str) {
    let editor = ref_in(&desktop.ok(&["launch", "mousepad", "--disable-server"]), "textbox");
    desktop.ok(&["fill", &editor, text]);
    assert_eq!(desktop.ok(&["text", &editor]), text);
}
