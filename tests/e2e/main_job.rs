//! The README's example, on Mousepad.

use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

#[test]
fn launch_fill_save_and_screenshot_from_no_desktop_at_all() {
    let desktop = Desktop::reserved();
    let launched = desktop.ok(&["launch", "mousepad"]);
    assert!(
        launched.starts_with("e1 window \"Untitled 1 - Mousepad\" [active]\n  e2 menubar\n    e3 menu \"File\"\n"),
        "{launched}"
    );

    let editor = ref_in(&launched, "textbox");
    let filled = desktop.run_with_input(&["fill", &editor, "--stdin"], "Grüße 你好").ok();
    let changes =
        format!("~ e1 window \"*Untitled 1 - Mousepad\" [active]\n~ {editor} textbox =\"Grüße 你好\" [focused]");
    assert_eq!(filled, format!("ok fill {editor} via accessibility\n{changes}"));

    let pressed = desktop.ok(&["key", "ctrl+s"]);
    assert!(
        pressed.starts_with("ok key ctrl+s") && pressed.contains("dialog \"Save As\" [active] [modal]\n"),
        "{pressed}"
    );
    desktop.ok(&["fill", &ref_in(&pressed, "textbox \"Name\""), "note.txt"]);
    desktop.ok(&["click", &desktop.reference("button \"Save\"")]);
    await_eq(|| std::fs::read_to_string(desktop.path("note.txt")).unwrap_or_default(), "Grüße 你好");

    let path = desktop.ok(&["screenshot"]);
    assert!(path.starts_with(desktop.path("shots").to_str().unwrap()) && path.ends_with(".jpg"), "{path}");
    assert!(std::fs::read(&path).unwrap().starts_with(&[0xff, 0xd8]));
    assert_eq!(std::fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_number_is_not_given_out_again_after_the_daemon_is_killed() {
    let desktop = Desktop::start();
    let editor = ref_in(&desktop.ok(&["launch", "mousepad"]), "textbox");
    signal(desktop.daemon_pid(), rustix::process::Signal::KILL);
    let again = desktop.reference("textbox");
    assert_ne!(again, editor);
    desktop.run(&["fill", &editor, "lost"]).fails("stale_ref");
    assert_eq!(desktop.json(&["text", &again]), serde_json::json!({"ok": true, "text": ""}));
}
