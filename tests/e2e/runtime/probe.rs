//! `probe` and `doctor`.

use rustix::process::Signal;
use serde_json::json;

use super::*;

#[test]
fn a_healthy_desktop_passes_every_check_and_no_daemon_is_started() {
    let desktop = Desktop::start();
    let expected = json!({
        "ok": true, "a11y_available": true, "display_available": true, "desktop_available": true,
        "vnc_available": true, "browser_available": true, "screenshot_available": true, "input_available": true,
        "apps": 0, "display": desktop.number.name, "problems": [],
    });
    assert_eq!(desktop.run(&["probe"]).json(), expected);
    let report = desktop.ok(&["doctor"]);
    assert!(report.lines().count() == 8 && report.lines().all(|line| line.starts_with("ok ")), "{report}");
    assert_eq!(status(&desktop)["daemon"], Value::Null);
}

#[test]
fn a_hung_part_fails_the_probe_which_still_ends_by_itself() {
    let desktop = Desktop::start();
    for part in ["registry", "accessibility_bus", "x_server"] {
        let pid = pid_of(&desktop, part);
        signal(pid, Signal::STOP);
        let reply = Reply::of(desktop.program(BINARY).arg("probe"));
        signal(pid, Signal::CONT);
        assert!(reply.status == 3 && !reply.stdout.contains("\"ok\":true"), "{part}: {reply:?}");
        assert_ne!(reply.json()["problems"], json!([]), "{part}");
    }
    assert_eq!(desktop.json(&["probe"])["ok"], true);
}

#[test]
fn a_hung_bus_spoils_no_other_answer() {
    let desktop = Desktop::start();
    signal(pid_of(&desktop, "accessibility_bus"), Signal::STOP);
    let report = desktop.run(&["doctor"]);
    let failures: Vec<_> = report.stdout.lines().filter(|line| !line.starts_with("ok ")).collect();
    assert_eq!(report.status, 3);
    assert!(matches!(failures[..], [what, fix] if what.starts_with("FAIL  accessibility") && fix.contains("fix: ")));
}

#[test]
fn a_missing_browser_is_a_warning_with_its_fix() {
    let desktop = Desktop::start();
    let without = |command| Reply::of(desktop.command(&["--json", command]).env("PATH", desktop.path("empty"))).json();
    let (probe, doctor) = (without("probe"), without("doctor"));
    assert_eq!((&probe["ok"], &probe["browser_available"], &doctor["ok"]), (&json!(true), &json!(false), &json!(true)));
    let browser = doctor["checks"].as_array().unwrap().iter().find(|check| check["name"] == "browser").unwrap();
    assert_eq!(browser["fix"], "run `a11y-cli display prepare`");
}

#[test]
fn wayland_is_named_as_the_reason() {
    let container = container::Container::start(&["sleep", "infinity"]);
    let alone = container.run("WAYLAND_DISPLAY=wayland-0 a11y probe").json();
    let reason = if cfg!(feature = "wayland") { "no Wayland compositor" } else { "without the `wayland` feature" };
    assert!(alone["ok"] == false && alone["problems"].to_string().contains(reason), "{alone}");

    // Xwayland is known by its name, so Xvfb can stand in for it.
    container.run("ln -s /usr/bin/Xvfb Xwayland; ./Xwayland :0 -noreset >/dev/null 2>&1 &").ok();
    let probe =
        await_some(|| Some(container.run("DISPLAY=:0 a11y probe").json()).filter(|x| x["display_available"] == true));
    assert!(probe["input_available"] == false && probe["problems"].to_string().contains("Xwayland"), "{probe}");
    assert_eq!(container.run("DISPLAY=:0 a11y doctor").status, 3);
}
