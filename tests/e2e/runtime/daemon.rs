//! The daemon that nobody should have to know about.

use std::time::{Duration, SystemTime};

use rustix::process::Signal;

use super::*;

#[test]
fn a_newer_client_replaces_the_daemon_and_an_older_one_does_not() {
    let desktop = Desktop::start();
    edit_text(&desktop, "kept");
    let old = desktop.daemon_pid();
    let newer = desktop.path("newer");
    output(desktop.program("cp").arg(BINARY).arg(&newer));
    fs::File::open(&newer).unwrap().set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();

    let snapshot = Reply::of(desktop.program(newer.to_str().unwrap()).args(["--timeout", "60000", "snapshot"])).ok();
    assert!(snapshot.contains("=\"kept\""), "{snapshot}");
    let new = desktop.daemon_pid();
    assert_eq!(fs::read_link(format!("/proc/{new}/exe")).unwrap(), newer);
    await_eq(|| is_running(old), false);
    desktop.ok(&["snapshot"]);
    assert_eq!(desktop.daemon_pid(), new);
}

#[test]
fn status_and_down_answer_while_the_daemon_and_the_supervisor_are_stuck() {
    let desktop = Desktop::start();
    desktop.ok(&["windows"]);
    let daemon = desktop.daemon_pid();
    signal(daemon, Signal::STOP);
    signal(pid_of(&desktop, "supervisor"), Signal::STOP);
    assert!(desktop.run(&["windows", "--timeout", "200"]).fails("timeout").contains("may or may not"));
    assert_eq!(status(&desktop)["daemon"], daemon);
    desktop.ok(&["display", "down"]);
    assert_eq!(desktop.processes(), [0; 0]);
}

#[test]
fn nothing_that_a_cold_command_starts_keeps_its_pipes_open() {
    let desktop = Desktop::reserved();
    let script = r#"{ "$0" launch mousepad && "$0" display view; } 2>&1 3>&1 | cat; "$0" snapshot | head -c 2"#;
    let printed = Reply::of(desktop.program("sh").args(["-c", script, BINARY])).ok();
    assert!(printed.starts_with("e1 window") && printed.ends_with("/\ne1"), "{printed}");
}

#[test]
fn a_command_that_outlasts_its_caller_is_not_run_again() {
    let desktop = Desktop::start();
    desktop.ok(&["windows"]);
    desktop.run(&["--timeout", "1500", "launch", "sh", "-c", "echo run >>runs; exec sleep 1000"]).fails("timeout");
    desktop.ok(&["windows"]);
    await_eq(|| fs::read_to_string(desktop.path("runs")).unwrap_or_default(), "run\n");
}

#[test]
fn a_launched_app_leaves_no_zombie() {
    let desktop = Desktop::start();
    desktop.ok(&["launch", "sh", "-c", "echo $$ >pid; exec mousepad"]);
    let app: u32 = fs::read_to_string(desktop.path("pid")).unwrap().trim().parse().unwrap();
    signal(app, Signal::KILL);
    await_eq(|| fs::exists(format!("/proc/{app}")).unwrap(), false);
}
