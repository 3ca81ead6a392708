//! Accessibility servers that break the protocol, or hold more than can be read.

use crate::harm::HARMFUL;
use crate::harness::*;

const NOT_WHOLE: &str = "was not read whole";
const SKIPPED: &str = "is not responding";
const SPOILT: &str = "gave no usable answer";

fn misbehave(desktop: &Desktop, mode: &str) -> Process {
    let environment = a11y_display::Session::find(&connect(&desktop.number.name));
    let mut server = desktop.program(&fixture("misbehaving.py"));
    let server = Process::spawn(server.arg(mode).env("DBUS_SESSION_BUS_ADDRESS", environment.session_bus.unwrap()));
    await_eq(|| desktop.ok(&["windows"]).contains(&format!("\"{mode}\"")), true);
    server
}

fn calls_to(desktop: &Desktop, mode: &str) -> String {
    std::fs::read_to_string(desktop.path(&format!("{mode}.calls"))).unwrap()
}

#[test]
fn a_misbehaving_server_gets_a_bounded_and_truthful_answer_and_spoils_no_other_app() {
    let desktop = Desktop::start();
    let editor = ref_in(&desktop.ok(&["launch", "mousepad"]), "textbox");
    let daemon = desktop.daemon_pid();
    let cases = [
        ("cycle", "group \"odd2\""),
        ("deep", NOT_WHOLE),
        ("endless", NOT_WHOLE),
        ("managed", "of 2147483647 children"),
        ("table", "of 2147483647)"),
        ("long", SPOILT),
        ("malformed", SPOILT),
        ("unknown", "generic \"leaf2\""),
        ("silent", SPOILT),
    ];
    for (mode, truth) in cases {
        let _server = misbehave(&desktop, mode);
        let look = || desktop.ok(&["snapshot", "--timeout", if mode == "endless" { "8000" } else { "30000" }]);
        // On a loaded machine these two can really be too slow to read, and saying so is right.
        let is_heavy = ["endless", "long"].contains(&mode);
        let snapshot = await_some(|| Some(look()).filter(|it| is_heavy || !it.contains(SKIPPED)));
        if !snapshot.contains(SKIPPED) {
            assert_has(&snapshot, &["button \"Sound\"", truth]);
        }
        if mode == "cycle" {
            assert!(snapshot.matches("\"odd2\"").count() == 1 && !snapshot.contains(NOT_WHOLE), "{snapshot}");
            desktop.ok(&["inspect", &ref_in(&snapshot, "button \"Sound\"")]);
        }
        assert!(snapshot.len() <= 17_000, "{mode}: {} bytes", snapshot.len());
        let calls = calls_to(&desktop, mode);
        let is_harmful = |call: &&str| match call.split(' ').collect::<Vec<_>>()[..] {
            ["GetChildren", path] => ["managed", "table"].contains(&mode) && path.ends_with("/odd0"),
            ["GetExtents" | "GetAccessibleAtPoint", .., coordinates] => !["0", "1"].contains(&coordinates),
            _ => HARMFUL.iter().any(|member| call.starts_with(member)),
        };
        assert_eq!(calls.lines().find(is_harmful), None, "{mode}");
        // An app is met once, since each meeting can leave it with a connection that it never frees.
        assert!(mode != "cycle" || calls.matches("ToolkitName").count() == 1);
        desktop.ok(&["fill", &editor, mode]);
        assert_eq!(desktop.ok(&["text", &editor]), mode);
    }
    assert_eq!(desktop.daemon_pid(), daemon);
    assert!(memory_of(daemon, "VmHWM") < 400 << 20);
}

#[test]
fn a_click_runs_the_action_of_that_name_or_none() {
    let desktop = Desktop::start();
    let _server = misbehave(&desktop, "actions");
    let done = || -> Vec<String> {
        let calls = calls_to(&desktop, "actions");
        calls.lines().filter_map(|call| Some(call.strip_prefix("DoAction ")?.rsplit('/').next()?.into())).collect()
    };
    desktop.ok(&["click", &desktop.reference("button \"leaf0\"")]);
    assert_eq!(done(), ["leaf0 1"]);
    assert_has(&desktop.ok(&["click", &desktop.reference("button \"leaf1\"")]), &["via pointer"]);
    assert_eq!(done(), ["leaf0 1"]);
}

#[test]
fn an_app_is_read_though_it_registers_twice_or_through_another_process() {
    let desktop = Desktop::start();
    for mode in ["twice", "proxied"] {
        let _server = misbehave(&desktop, mode);
        await_eq(|| desktop.ok(&["windows"]).lines().count(), 1);
        desktop.reference("button \"Sound\"");
    }
}
