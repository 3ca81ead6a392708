//! Accessibility servers that break the protocol, or hold more than can be read.

use crate::harness::*;

const NOT_WHOLE: &str = "was not read whole";
/// Each crashes or hangs some toolkit.
const HARMFUL: [&str; 7] =
    ["GetAll", "GetMatches", "InsertText", "IsSelected", "GetRowExtent", "GetColumnExtent", "GetRowColumnExtents"];
const SKIPPED: &str = "is not responding";
const SPOILT: &str = "gave no usable answer";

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
        let environment = a11y_display::Session::find(&connect(&desktop.number.name));
        let mut server = desktop.program(&fixture("misbehaving.py"));
        let _server =
            Process::spawn(server.arg(mode).env("DBUS_SESSION_BUS_ADDRESS", environment.session_bus.unwrap()));
        await_eq(|| desktop.ok(&["windows"]).contains(&format!("\"{mode}\"")), true);
        let look = || desktop.ok(&["snapshot", "--timeout", if mode == "endless" { "8000" } else { "30000" }]);
        // On a loaded machine these two can really be too slow to read, and saying so is right.
        let is_heavy = ["endless", "long"].contains(&mode);
        let snapshot = await_some(|| Some(look()).filter(|it| is_heavy || !it.contains(SKIPPED)));
        if !snapshot.contains(SKIPPED) {
            assert_has(&snapshot, &["button \"Sound\"", truth]);
        }
        if mode == "cycle" {
            desktop.ok(&["inspect", &ref_in(&snapshot, "button \"Sound\"")]);
        }
        assert!(snapshot.len() <= 17_000, "{mode}: {} bytes", snapshot.len());
        let calls = std::fs::read_to_string(desktop.path(&format!("{mode}.calls"))).unwrap();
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
