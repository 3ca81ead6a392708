//! What a caller is told when its command is cut off.

use rustix::process::Signal;

use crate::harness::*;

#[test]
fn a_command_whose_daemon_dies_under_it_is_not_sent_to_the_next() {
    let desktop = Desktop::start();
    let runs = || std::fs::read_to_string(desktop.path("runs")).unwrap_or_default();
    let reply = std::thread::scope(|scope| {
        // A second run would end at once.
        let script = "echo run >>runs; mkdir first && exec sleep 1000";
        let caller = scope.spawn(|| desktop.run(&["launch", "sh", "-c", script]));
        await_eq(|| desktop.path("first").exists(), true);
        signal(desktop.daemon_pid(), Signal::KILL);
        caller.join().unwrap()
    });
    assert_eq!(runs(), "run\n");
    assert_has(&reply.fails("unavailable"), &["may or may not have been carried out"]);

    // The dead one's socket is still there, and the next one is found whatever the caller's TMPDIR.
    desktop.ok(&["windows"]);
    let daemon = desktop.daemon_pid();
    Reply::of(desktop.command(&["windows"]).env("TMPDIR", desktop.path(""))).ok();
    assert_eq!(desktop.daemon_pid(), daemon);
}
