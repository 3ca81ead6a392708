//! A look at one element, or an action that lists no changes, reads less and must come to the same result.

use crate::harness::*;

fn one_element_is_read_as_it_is_among_the_rest(toolkit: Toolkit) {
    let app = Controls::open(toolkit);
    let [button, renamed, name] = ["Press me", "Rename me", "Name"].map(|name| app.named(name));
    let snapshot = app.json(&["snapshot"]);
    let items = snapshot["items"].as_array().unwrap();
    assert!(items.len() > 20, "{snapshot}");
    for item in items.iter().take(60) {
        let alone = app.json(&["inspect", item["ref"].as_str().unwrap()]);
        for key in ["ref", "role", "name", "value", "x", "y", "width", "height"] {
            assert_eq!(alone[key], item[key], "{key} of {item}");
        }
    }

    // Keys are said to go where the focus is, not where the client last acted.
    let as_other_client = |words: &[&str]| Reply::of(app.command(words).env("A11Y_CLI_CLIENT", "other")).ok();
    app.ok(&["fill", &name, "a", "--no-wait"]);
    assert_has(&app.ok(&["type", "b", "--no-wait"]), &[&format!("to {name} textbox")]);
    app.expect("name", "ab");
    as_other_client(&["focus", &button]);
    assert_has(&app.ok(&["key", "space", "--no-wait"]), &[&format!("to {button} button")]);
    app.expect("presses", 1);

    as_other_client(&["click", "--name", "Rename"]);
    as_other_client(&["wait", "--text", "Renamed"]);
    assert_has(&app.run(&["click", &renamed, "--no-wait"]).fails("stale_ref"), &["button \"Renamed\""]);
    app.expect("renamed_presses", 0);

    // An open popover would take the click to close itself.
    app.ok(&["click", &app.named("More")]);
    app.reference("\"Inside\"");
    app.ok(&["click", &button, "--no-wait"]);
    app.expect("presses", 2);

    app.ok(&["click", &app.named("Ask")]);
    app.reference("button \"Yes\"");
    assert_ne!(app.run(&["click", &button, "--no-wait"]).status, 0);
    app.expect("presses", 2);
}

#[test]
fn one_element_in_gtk3() {
    one_element_is_read_as_it_is_among_the_rest(Toolkit::Gtk3);
}

#[test]
fn one_element_in_gtk4() {
    one_element_is_read_as_it_is_among_the_rest(Toolkit::Gtk4);
}

#[test]
fn one_element_in_qt() {
    one_element_is_read_as_it_is_among_the_rest(Toolkit::Qt6);
}

#[test]
fn one_element_in_chromium() {
    one_element_is_read_as_it_is_among_the_rest(Toolkit::Chromium);
}
