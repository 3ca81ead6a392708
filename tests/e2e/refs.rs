//! A ref reaches the element that was shown, or nothing.

use crate::harness::*;

fn a_stale_ref_does_nothing_and_a_live_one_keeps_its_element(toolkit: Toolkit) {
    let app = Controls::open(toolkit);
    let [doomed, renamed, later] = ["Doomed", "Rename me", "On first"].map(|name| app.named(name));
    let as_other_client =
        |name| Reply::of(app.command(&["click", "--name", name]).env("A11Y_CLI_CLIENT", "other")).ok();
    for name in ["Enable", "Remove", "Rename"] {
        as_other_client(name);
    }
    await_eq(
        || Reply::of(app.command(&["snapshot"]).env("A11Y_CLI_CLIENT", "other")).ok().contains("\"Renamed\""),
        true,
    );

    assert!(app.run(&["click", &doomed]).fails("stale_ref").contains("nothing was done"));
    // A point is a fallback for a missing route, never for a stale ref.
    app.run(&["click", &doomed, "--at", "10,10"]).fails("stale_ref");
    assert!(app.run(&["click", &renamed]).fails("stale_ref").contains("button \"Renamed\""));
    app.ok(&["click", &later]);
    app.expect("first_presses", 1);
    for untouched in ["doomed_presses", "renamed_presses", "presses", "unavailable_presses"] {
        app.expect(untouched, 0);
    }
}

#[test]
fn stale_refs_in_gtk3() {
    a_stale_ref_does_nothing_and_a_live_one_keeps_its_element(Toolkit::Gtk3);
}

#[test]
fn stale_refs_in_gtk4() {
    a_stale_ref_does_nothing_and_a_live_one_keeps_its_element(Toolkit::Gtk4);
}

#[test]
fn stale_refs_in_qt() {
    a_stale_ref_does_nothing_and_a_live_one_keeps_its_element(Toolkit::Qt6);
}

#[test]
fn a_recycled_row_is_never_taken_for_the_one_that_was_shown() {
    let app = Controls::open(Toolkit::Gtk4);
    let (list, row) = (app.named("Items"), app.named("Item 60"));
    app.ok(&["scroll", &list, "--direction", "down", "--amount", "6000"]);
    app.reference("\"Item 300\"");
    app.run(&["click", &row]).fails("stale_ref");
    app.expect("item", serde_json::Value::Null);
}

#[test]
fn refs_are_taken_as_agents_spell_them_and_names_must_be_unambiguous() {
    let app = Controls::open(Toolkit::Gtk3);
    let button = app.named("Press me");
    let number = &button[1..];
    for spelling in [format!("E0{number}"), format!("@{button}"), format!("ref={button}"), number.to_owned()] {
        app.ok(&["click", &spelling]);
    }
    app.ok(&["click", "--ref", &button]);
    app.ok(&["click", "--name", " press ME ", "--role", "Button"]);
    app.expect("presses", 6);

    assert!(app.run(&["click", "--name", "Press"]).fails("not_found").contains("button \"Press me\""));
    app.ok(&["launch", "mousepad"]);
    let candidates = app.run(&["click", "--name", "File"]).fails("ambiguous");
    assert_eq!(candidates.matches("menu \"File\"").count(), 2, "{candidates}");
}

#[test]
fn bad_input_is_refused_before_any_is_sent() {
    let app = Controls::open(Toolkit::Gtk3);
    let name = app.named("Name");
    app.ok(&["click", &name]);
    app.run(&["type", "--ref", "e99999", "x"]).fails("unknown_ref");
    assert!(app.run(&["key", "a", "ctrl+nosuchkey"]).fails("invalid").contains("nosuchkey"));
    assert!(app.run(&["click", "1280,5"]).fails("invalid").contains("1280x800"));
    app.run(&["drag", &name, "5000,5"]).fails("invalid");
    app.run(&["fill", &name, "two\nlines"]).fails("invalid");
    app.run(&["fill", &app.named("Press me"), "x"]).fails("unsupported");
    let usage = app.run(&["--json", "click", "--count", "many"]);
    assert_eq!((usage.status, usage.json()["code"].as_str()), (2, Some("invalid")));

    app.ok(&["type", "--", "-first"]);
    app.expect("name", "-first");
    let center = app.json(&["inspect", &name])["center"].clone();
    app.ok(&["fill", "--at", &format!("{}, {}", center["x"], center["y"]), "by point"]);
    app.expect("name", "by point");
    app.expect("presses", 0);
}
