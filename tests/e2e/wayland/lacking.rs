//! Compositors that do not tell where windows are, or have no protocols for input and screenshots.

use super::*;

#[test]
fn without_positions_keys_work_and_no_point_is_guessed() {
    let sway = Compositor::sway(FLOATING);
    std::fs::remove_file(sway.ipc_socket()).unwrap();
    let app = Controls::on(Desktop::under(sway), Toolkit::Gtk3, 1);
    let probe = app.json(&["probe"]);
    assert!(probe["input_available"] == true && probe["problems"].to_string().contains("sway IPC"), "{probe}");
    app.reference("window \"Controls\" [active]");
    assert!(!app.ok(&["snapshot", "--bounds"]).contains('@'));

    assert!(app.ok(&["click", &app.named("Press me")]).contains("via keyboard"));
    app.expect("presses", 1);
    app.ok(&["type", "--ref", &app.named("Name"), "--text", "Grüße 你好"]);
    app.expect("name", "Grüße 你好");
    app.ok(&["click", &app.named("Ask")]);
    app.ok(&["click", &app.reference("button \"Yes\"")]);
    app.expect("answer", "yes");

    for verb in ["click", "hover"] {
        assert!(app.run(&[verb, &app.named("Target area")]).fails("unsupported").contains("does not tell where"));
    }
    assert_eq!((app.state("hovered"), app.state("last_click")), (false.into(), ().into()));
}

#[test]
fn a_missing_protocol_is_named_and_accessibility_still_works() {
    let app = Controls::on(Desktop::under(Compositor::weston()), Toolkit::Gtk4, 1);
    let (probe, doctor) = (app.json(&["probe"]), app.run(&["doctor"]));
    assert!(probe["ok"] == true && probe["input_available"] == false && probe["screenshot_available"] == false);
    assert_eq!(doctor.status, 3);
    let attempts: [(&str, &[&str]); 2] =
        [("zwp_virtual_keyboard_manager_v1", &["click", "20,20"]), ("zwlr_screencopy_manager_v1", &["screenshot"])];
    for (protocol, command) in attempts {
        for said in [&probe["problems"].to_string(), &doctor.stdout, &app.run(command).fails("unsupported")] {
            assert!(said.contains(protocol), "{said}");
        }
    }

    app.ok(&["click", &app.named("Press me")]);
    app.expect("presses", 1);
    app.ok(&["fill", &app.named("Name"), "Grüße 你好"]);
    app.expect("name", "Grüße 你好");
    app.ok(&["set-value", &app.named("Volume"), "73"]);
    app.expect("volume", 73);
}
