//! Accessibility servers that break the protocol, or hold more than can be read.

use crate::harness::*;

const NOT_WHOLE: &str = "was not read whole";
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
        // A server this slow can be taken for hung on a loaded machine, which is then said.
        let snapshot = await_some(|| {
            let snapshot = desktop.ok(&["snapshot", "--timeout", if mode == "endless" { "5000" } else { "30000" }]);
            (!snapshot.contains("is not responding")).then_some(snapshot)
        });
        assert_has(&snapshot, &["button \"Sound\"", truth]);
        assert!(snapshot.len() <= 17_000, "{mode}: {} bytes", snapshot.len());
        desktop.ok(&["fill", &editor, mode]);
        assert_eq!(desktop.ok(&["text", &editor]), mode);
    }
    assert_eq!(desktop.daemon_pid(), daemon);
    assert!(memory_of(daemon, "VmHWM") < 400 << 20);
}
