//! `log`.

use super::*;

#[test]
fn the_log_has_route_time_and_outcome_and_nothing_that_was_typed() {
    let desktop = Desktop::reserved();
    let journals = ["commands.log", "commands.log.1"].map(|name| desktop.number.name.state_dir().unwrap().join(name));
    journals.iter().for_each(|path| _ = fs::remove_file(path));
    assert_eq!(desktop.ok(&["log"]), "no commands have been run on this display");

    let editor = ref_in(&desktop.ok(&["launch", "env", "TOKEN=hunter2", "mousepad"]), "textbox");
    desktop.ok(&["fill", &editor, "hunter2"]);
    desktop.ok(&["type", "hunter2 你"]);
    desktop.ok(&["key", "ctrl+a", "h", "shift+u", "Enter"]);
    desktop.ok(&["clipboard", "set", "hunter2"]);
    let mut failing = desktop.command(&["click", "e9999"]);
    Reply::of(failing.env("A11Y_CLI_CLIENT", "second\nline")).fails("unknown_ref");
    desktop.ok(&["display", "down"]);

    let log = desktop.json(&["log"]);
    let entries = log["entries"].as_array().unwrap();
    let column = |key: &str| entries.iter().map(|entry| entry[key].as_str().unwrap_or("-")).collect::<Vec<_>>();
    let fill = format!("fill {editor} (7 characters)");
    let typing = ["type (9 characters)", "key ctrl+a * * Enter", "clipboard set (7 characters)"];
    assert_eq!(column("command"), [&["launch \"env\"", &fill][..], &typing, &["click e9999"]].concat());
    assert_eq!(column("via")[..3], ["-", "accessibility", "keyboard"]);
    assert_eq!(column("outcome"), ["ok", "ok", "ok", "ok", "ok", "unknown_ref"]);
    assert!(entries.iter().all(|entry| entry["ms"].is_u64()) && column("time").is_sorted());
    assert!(desktop.ok(&["log", "-n", "1"]).ends_with(" ms  unknown_ref click e9999 by \"second\\nline\""));
    assert!(!fs::read_to_string(&journals[0]).unwrap().contains("hunter2"));
}
