//! `display up`, `down`, `status` and `env`, and what happens when a part dies.

use std::os::unix::fs::FileTypeExt;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[test]
fn concurrent_starts_make_one_desktop_and_down_leaves_no_process_or_socket() {
    let desktop = Desktop::reserved();
    let replies = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| desktop.json(&["display", "up"]))).map(|up| up.join().unwrap())
    });
    assert!(replies.iter().all(|reply| reply["ok"] == true), "{replies:?}");
    assert_eq!(replies.iter().filter(|reply| reply["already_running"] == false).count(), 1);

    // The sleeper has no window, so it would not notice the X server going.
    desktop.ok(&["launch", "sh", "-c", "sleep 1000 & exec mousepad"]);
    desktop.ok(&["display", "view"]);
    let before = desktop.processes();
    assert_eq!(desktop.ok(&["display", "down"]), format!("ok display down {}", desktop.number.name));
    assert_eq!(before.into_iter().filter(|&pid| is_running(pid)).collect::<Vec<_>>(), [0; 0]);
    assert_eq!(desktop.processes(), [0; 0]);
    for entry in fs::read_dir(desktop.number.name.state_dir().unwrap()).unwrap().flatten() {
        let kind = entry.file_type().unwrap();
        assert!(!kind.is_socket() && !kind.is_dir(), "{entry:?}");
    }
    assert!(!fs::exists(format!("/tmp/.X11-unix/X{}", desktop.number.name.number())).unwrap());
    assert!(desktop.ok(&["display", "down"]).ends_with("(it was not running)"));
    desktop.run(&["display", "status"]).fails("unavailable");
    desktop.run(&["snapshot"]).fails("unavailable");
}

#[test]
fn each_part_is_restarted_with_no_command_being_run() {
    let desktop = Desktop::of_size("900x700");
    let supervisor = pid_of(&desktop, "supervisor");
    for part in PARTS {
        let old = pid_of(&desktop, part);
        signal(old, Signal::KILL);
        await_eq(|| Some(status(&desktop)).is_some_and(|now| now["ok"] == true && now["parts"][part] != old), true);
        assert_eq!(desktop.json(&["probe"])["a11y_available"], true, "{part}");
    }
    assert_eq!(pid_of(&desktop, "supervisor"), supervisor);
    assert!(desktop.ok(&["display", "status"]).contains(" 900x700 running\n"));
}

#[test]
fn the_next_command_works_after_each_part_is_killed() {
    let desktop = Desktop::start();
    edit_text(&desktop, "first");
    // The supervisor goes first, so that its successor has to watch parts that are not its children.
    for part in ["supervisor"].into_iter().chain(PARTS) {
        signal(pid_of(&desktop, part), Signal::KILL);
        edit_text(&desktop, part);
        assert_eq!(status(&desktop)["ok"], true, "{part}");
    }
}

#[test]
fn an_app_outlives_the_window_manager_the_registry_and_the_supervisor() {
    let desktop = Desktop::start();
    edit_text(&desktop, "kept");
    for part in ["supervisor", "window_manager", "registry"] {
        signal(pid_of(&desktop, part), Signal::KILL);
        desktop.reference("textbox =\"kept\"");
    }
}

#[test]
fn the_next_command_works_after_everything_is_killed_with_its_files_left() {
    let desktop = Desktop::of_size("900x700");
    edit_text(&desktop, "lost");
    let everything = desktop.processes();
    for signal in [Signal::STOP, Signal::KILL] {
        everything.iter().for_each(|&pid| _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal));
    }
    await_eq(|| everything.iter().any(|&pid| is_running(pid)), false);
    // In a restarted container, the pid in the lock file belongs to someone else.
    let lock = format!("/tmp/.X{}-lock", desktop.number.name.number());
    fs::remove_file(&lock).unwrap();
    fs::write(&lock, format!("{:10}\n", std::process::id())).unwrap();

    assert_eq!(desktop.run(&["display", "status"]).status, 3);
    assert_eq!(desktop.json(&["probe"])["ok"], false);
    assert_eq!(desktop.processes(), [0; 0]);
    desktop.ok(&["snapshot"]);
    assert_eq!(status(&desktop)["size"]["width"], 900);
    edit_text(&desktop, "again");
}

#[test]
fn options_that_a_running_desktop_lacks_are_refused_and_not_ignored() {
    let desktop = Desktop::of_size("900x700");
    assert!(desktop.ok(&["display", "up"]).ends_with(" 900x700 (already running)"));
    assert!(desktop.run(&["display", "up", "--size", "800x600"]).fails("invalid").contains("running at 900x700"));
    desktop.run(&["display", "up", "--vnc-listen", &own_port(&desktop).to_string()]).fails("invalid");
    desktop.run(&["display", "up", "--foreground"]).fails("invalid");
    assert_eq!(status(&desktop)["ok"], true);
}

#[test]
fn a_missing_program_is_named_and_leaves_nothing_running() {
    let desktop = Desktop::reserved();
    let error = Reply::of(desktop.command(&["display", "up"]).env("PATH", desktop.path("empty"))).fails("unavailable");
    assert!(error.contains("dbus-daemon is not installed") && error.contains("display prepare"), "{error}");
    await_eq(|| desktop.processes(), [0; 0]);
}

#[test]
fn env_puts_a_shells_apps_on_the_desktop_without_making_the_shell_part_of_it() {
    let desktop = Desktop::start();
    let script = r#"eval "$("$0" display env)"; echo "$A11Y_CLI_DESKTOP$NO_AT_BRIDGE" >marks; exec mousepad"#;
    let _app = Process::spawn(desktop.program("sh").args(["-c", script, BINARY]).env("NO_AT_BRIDGE", "1"));
    desktop.reference("textbox");
    assert_eq!(fs::read_to_string(desktop.path("marks")).unwrap(), "\n");
}

#[test]
fn desktops_side_by_side_share_nothing() {
    let (one, other) = (Desktop::start(), Desktop::start());
    edit_text(&one, "one");
    other.run(&["text", &one.reference("textbox")]).fails("unknown_ref");
    edit_text(&other, "other");
    one.ok(&["display", "down"]);
    let snapshot = other.ok(&["snapshot"]);
    assert!(snapshot.contains("=\"other\"") && !snapshot.contains("=\"one\""), "{snapshot}");
}

/// As a person would.
fn choose_from_menu(desktop: &Desktop, key: &str) {
    let picture = || fs::read(desktop.ok(&["screenshot", "--png", "--region", "610,410,20,10"])).unwrap();
    let bare = picture();
    output(desktop.program("xdotool").args(["mousemove", "600", "400", "click", "3"]));
    await_eq(|| picture() == bare, false);
    output(desktop.program("xdotool").args(["key", key]));
}

#[test]
fn the_desktops_menu_opens_a_terminal() {
    let desktop = Desktop::start();
    choose_from_menu(&desktop, "t");
    await_eq(|| desktop.json(&["windows"])["items"].as_array().unwrap().iter().any(is_active), true);
    desktop.ok(&["type", "echo $DISPLAY >where\n"]);
    await_eq(|| fs::read_to_string(desktop.path("where")).unwrap_or_default(), format!("{}\n", desktop.number.name));
}

fn is_active(window: &Value) -> bool {
    window["states"].as_array().is_some_and(|states| states.contains(&"active".into()))
}
