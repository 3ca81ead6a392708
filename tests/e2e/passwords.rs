//! No output holds a password, whatever the toolkit gives away.

use crate::harness::*;

const SECRET: &str = "Zq7-marker";

fn never_shows(toolkit: Toolkit, fields: &[(&str, &str)]) {
    let app = Controls::open(toolkit);
    let window = app.reference("window \"Controls");
    let mut replies = vec![app.run(&["snapshot"])];
    for (label, key) in fields {
        let field = app.named(label);
        replies.push(app.run(&["fill", &field, SECRET]));
        app.expect(key, SECRET);
        for command in [
            &["type", "--ref", &field, SECRET][..],
            &["text", &field],
            &["inspect", &field],
            &["check", &field],
            &["snapshot", &field],
        ] {
            replies.push(app.run(command));
            replies.push(app.run(&[&["--json"], command].concat()));
        }
    }
    for command in [
        &["snapshot", "--diff"][..],
        &["--json", "snapshot", "--full"],
        &["text", &window],
        &["find", "--role", "textbox"],
    ] {
        replies.push(app.run(command));
    }
    for reply in replies {
        assert!(!reply.stdout.contains("marker") && !reply.stderr.contains("marker"), "{reply:#?}");
    }
    assert_eq!(app.json(&["find", "Zq7"])["items"], serde_json::json!([]));
}

#[test]
fn in_gtk3() {
    never_shows(Toolkit::Gtk3, &[("Secret", "secret")]);
}

#[test]
fn in_gtk4_even_from_a_plain_entry_that_is_masked() {
    never_shows(Toolkit::Gtk4, &[("Secret", "secret"), ("Pin", "pin")]);
}

#[test]
fn in_qt() {
    never_shows(Toolkit::Qt5, &[("Secret", "secret")]);
    never_shows(Toolkit::Qt6, &[("Secret", "secret")]);
}

#[test]
fn in_chromium() {
    never_shows(Toolkit::Chromium, &[("Secret", "secret")]);
}

#[test]
fn in_firefox() {
    never_shows(Toolkit::Firefox, &[("Secret", "secret")]);
}

#[test]
fn secret_text_stays_out_of_the_reply_for_a_plain_field() {
    let app = Controls::open(Toolkit::Gtk3);
    let reply = app.run_with_input(&["fill", &app.named("Name"), "--stdin", "--secret"], "to\"ken-marker\r\n").ok();
    assert!(!reply.contains("marker"), "{reply}");
    app.expect("name", "to\"ken-marker");
}
