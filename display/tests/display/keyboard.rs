//! Chords, and typing that is disturbed or cut short.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use a11y_display::{Error, ErrorKind, vnc};
use rustix::process::Signal;
use serde_json::json;
use x11rb::protocol::xproto::ModMask;

use crate::harness::{Desktop, Process, await_eq, connect, in_child, signal, soon};
use crate::typing::{ideographs, keyboard_state, set_layout};

#[test]
fn chords_reach_the_app_under_any_layout() {
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let mut expected = Vec::new();
    for (layout, group, locks) in [("us", 0, ModMask::default()), ("us,ru", 1, ModMask::LOCK)] {
        set_layout(&desktop, layout, group, locks);
        let before = keyboard_state(&desktop);
        desktop.press("Control+S ctrl+shift+t ctrl++ alt+F4 enter PgDn shift cmd+KeyA F35 é");
        assert!(keyboard_state(&desktop) == before);
        expected.extend(["4 s", "5 T", "5 plus", "8 F4", "0 Return", "0 Page_Down", "64 a", "0 F35", "0 eacute"]);
        await_eq(|| app.state("keys"), json!(expected));
    }
}

#[test]
fn a_lock_key_toggles_its_lock() {
    let desktop = Desktop::start();
    let before = keyboard_state(&desktop);
    desktop.press("CapsLock");
    assert!(keyboard_state(&desktop) != before);
    desktop.press("CapsLock");
    assert!(keyboard_state(&desktop) == before);
}

#[test]
fn line_ends_and_tabs_are_keys_and_other_controls_are_refused() {
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let refused = desktop.display.type_text("no\u{7}", soon(), &AtomicBool::new(false));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Invalid);
    desktop.type_text("a\r\nb\tc\n");
    app.await_text("a\nb\tc\n");
}

#[test]
fn a_modifier_held_by_someone_else_does_not_alter_the_text() {
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let before = keyboard_state(&desktop);
    desktop.run("xdotool keydown ctrl keydown shift");
    desktop.type_text("abc");
    app.await_text("abc");
    assert!(keyboard_state(&desktop) == before);

    let _viewer = hold_ctrl_in_a_viewer(&desktop);
    await_eq(|| keyboard_state(&desktop) != before, true);
    desktop.type_text("déf");
    app.await_text("abcdéf");
    assert!(keyboard_state(&desktop) == before);
}

/// A viewer's keys come from another device than XTEST's.
fn hold_ctrl_in_a_viewer(desktop: &Desktop) -> UnixStream {
    let mut viewer =
        UnixStream::connect(vnc::Server::find(desktop.display.name()).unwrap().address.to_string()).unwrap();
    // The protocol's version, no authentication, a shared session, and then Control_L down.
    viewer.write_all(b"RFB 003.008\n\x01\x01\x04\x01\0\0\0\0\xff\xe3").unwrap();
    viewer
}

#[test]
fn two_threads_do_not_interleave() {
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let (a, b) = ("a".repeat(300), "b".repeat(300));
    thread::scope(|scope| {
        scope.spawn(|| desktop.type_text(&a));
        desktop.type_text(&b);
    });
    await_eq(|| [format!("{a}{b}"), format!("{b}{a}")].iter().any(|text| app.state("text") == *text), true);
}

#[test]
fn a_stopped_app_ends_typing_with_a_true_count() {
    for toolkit in ["gtk3", "xterm"] {
        let desktop = Desktop::start();
        let app = desktop.launch(toolkit);
        let (before, pid) = (keyboard_state(&desktop), app.process.0.id());
        signal(pid, Signal::STOP);
        let deadline = Instant::now() + Duration::from_millis(300);
        let outcome = desktop.display.type_text(&ideographs(500), deadline, &AtomicBool::new(false));
        let Err(Error::TypingTimedOut { typed, total: 500 }) = outcome else { panic!("{outcome:?}") };
        signal(pid, Signal::CONT);
        desktop.type_text("é");
        app.await_text(&(ideographs(typed) + "é"));
        assert!(keyboard_state(&desktop) == before);
    }
}

#[test]
fn cancelling_ends_typing_with_a_true_count() {
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let (text, cancel) = ("line\n".repeat(200_000), AtomicBool::new(false));
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            await_eq(|| app.state("text") != "", true);
            cancel.store(true, Ordering::Relaxed);
        });
        desktop.display.type_text(&text, soon(), &cancel)
    });
    let Err(Error::TypingCancelled { typed, .. }) = outcome else { panic!("{outcome:?}") };
    app.await_text(&text[..typed]);
}

#[test]
fn the_next_process_reclaims_the_keycodes_of_one_that_was_killed() {
    if let Some(name) = in_child() {
        return connect(&name).type_text(&ideographs(500), soon(), &AtomicBool::new(false)).unwrap();
    }
    let desktop = Desktop::start();
    let app = desktop.launch("gtk3");
    let before = keyboard_state(&desktop);
    // A stopped app holds the typist in the middle of its text.
    signal(app.process.0.id(), Signal::STOP);
    let typist = Process::spawn(&mut desktop.number.rerun());
    await_eq(|| keyboard_state(&desktop) != before, true);
    drop(typist);
    signal(app.process.0.id(), Signal::CONT);
    desktop.type_text("Ω");
    await_eq(|| app.state("text").as_str().unwrap().ends_with('Ω'), true);
    assert!(ideographs(500).starts_with(app.state("text").as_str().unwrap().trim_end_matches('Ω')));
    assert!(keyboard_state(&desktop) == before);
}
