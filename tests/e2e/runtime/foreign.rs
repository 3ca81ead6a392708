//! Desktops that someone else started, Memoh's among them.

use serde_json::json;

use super::*;

fn x_server(desktop: &Desktop, program: &str, options: &str) -> Process {
    let mut command = desktop.program(program);
    let server = Process::spawn(command.arg(desktop.number.name.to_string()).arg("-noreset").args(options.split(' ')));
    await_eq(|| desktop.run(&["display", "status"]).status, 0);
    server
}

/// Ends a server in the way that lets it remove its files.
fn shut_down(mut server: Process) {
    signal(server.0.id(), rustix::process::Signal::TERM);
    server.0.wait().unwrap();
}

#[test]
fn each_key_of_the_probe_is_false_when_its_part_is_missing() {
    let desktop = Desktop::reserved();
    let server = x_server(&desktop, "Xvfb", "-extension XTEST");
    let probe = desktop.json(&["probe"]);
    let keys = ["a11y", "display", "desktop", "vnc", "screenshot", "input"];
    let found = keys.map(|key| probe[format!("{key}_available")].as_bool().unwrap());
    assert_eq!(found, [false, true, false, false, true, false], "{probe}");
    assert_eq!(probe["problems"].as_array().unwrap().len(), 4);
    assert_eq!(desktop.run(&["doctor"]).stdout.matches("fix: ").count(), 4);
    desktop.run(&["display", "view"]).fails("unavailable");
    signal(server.0.id(), rustix::process::Signal::STOP);
    desktop.run(&["display", "down"]).fails("unsupported");
    signal(server.0.id(), rustix::process::Signal::CONT);
    shut_down(server);
}

#[test]
fn memoh_drives_its_own_desktop_through_the_installed_path() {
    let desktop = Desktop::reserved();
    let vnc = format!("-SecurityTypes None -interface 127.0.0.1 -rfbport {}", own_port(&desktop));
    let server = x_server(&desktop, "Xvnc", &vnc);
    let _session = Process::spawn(desktop.program("dbus-run-session").args(["sh", "-c", "openbox & exec mousepad"]));

    let unpacked = desktop.path("unpacked");
    fs::create_dir_all(unpacked.join("bin")).unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../packaging/install.sh"), unpacked.join("install.sh")).unwrap();
    std::os::unix::fs::symlink(BINARY, unpacked.join("bin/a11y-cli")).unwrap();
    output(desktop.program("sh").args(["unpacked/install.sh", "--memoh"]).env("DESTDIR", desktop.path("it's root")));
    let installed = desktop.path("it's root/opt/memoh/toolkit/display/bin/a11y-cli");
    let memoh = |arguments: &[&str]| {
        let mut command = std::process::Command::new(&installed);
        Reply::of(command.env_clear().env("DISPLAY", desktop.number.name.to_string()).args(arguments))
    };

    await_eq(|| memoh(&["probe"]).stdout.contains("\"ok\":true"), true);
    let editor = await_some(|| {
        let snapshot = memoh(&["snapshot"]).json();
        let editor = snapshot["items"].as_array()?.iter().find(|item| item["role"] == "textbox")?.clone();
        assert!(snapshot["lines"].is_string() && editor["name"].is_string() && editor["center"]["x"].is_i64());
        Some(editor["ref"].as_str()?.to_owned())
    });
    for action in [&["fill", "--text", "-a 你"][..], &["click"], &["type", "--text", "好"]] {
        assert_eq!(memoh(&[action, &["--ref", &editor, "--timeout", "60000"]].concat()).json()["ok"], true);
    }
    assert_eq!(desktop.ok(&["text", &editor]), "-a 你好");
    assert_eq!(memoh(&["click", "--ref", "e9999"]).json()["ok"], false);
    assert_eq!(desktop.json(&["probe"])["problems"], json!([]));

    let ask = r#"eval "$("$0" display env)"; dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus \
        org.freedesktop.DBus.Properties.Get string:org.a11y.Status string:ScreenReaderEnabled"#;
    assert!(output(desktop.program("sh").args(["-c", ask, BINARY])).ends_with("boolean false\n"));

    let before = desktop.processes();
    viewer::assert_offers_no_video(&desktop);
    let is_viewer = |pid: &u32| fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe.ends_with("a11y-cli"));
    let viewer = desktop.processes().into_iter().filter(is_viewer).find(|pid| !before.contains(pid)).unwrap();
    let residents = [desktop.daemon_pid(), viewer];
    shut_down(server);
    await_eq(|| residents.map(is_running), [false; 2]);
}
