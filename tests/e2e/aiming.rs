//! Keys and pictures are of the window that was meant.

use crate::harness::*;

#[test]
fn keys_for_a_field_in_a_window_behind_reach_that_field_alone() {
    let app = Controls::open(Toolkit::Gtk3);
    let name = app.named("Name");
    let editor = ref_in(&app.ok(&["launch", "mousepad"]), "textbox");
    app.ok(&["type", "--ref", &name, "behind"]);
    app.expect("name", "behind");
    assert_has(&app.ok(&["type", "--", "-x"]), &[&format!("to {name} textbox")]);
    app.expect("name", "behind-x");
    app.ok(&["key", "enter", "return", "Return"]);
    app.expect("name_activations", 3);
    assert_eq!(app.json(&["text", &editor])["text"], "");
}

#[test]
fn a_windows_picture_has_its_open_menu_and_ends_at_the_screens_edge() {
    let app = Controls::open(Toolkit::Gtk3);
    let window = app.reference("window \"Controls\"");
    let picture = |of: &[&str]| std::fs::read(app.ok(&[&["screenshot", "--png"], of].concat())).unwrap();
    app.ok(&["menu", "File"]);
    app.reference("menuitem \"Save As");
    let whole = app.json(&["screenshot", &window]);
    let region = format!("{},{},{},{}", whole["origin"]["x"], whole["origin"]["y"], whole["width"], whole["height"]);
    await_eq(|| picture(&[&window]) == picture(&["--region", &region]), true);
    app.ok(&["key", "Escape"]);

    app.ok(&["window", "move", &window, "--", "-100,0"]);
    let cut = app.json(&["screenshot", &window]);
    assert_eq!(cut["origin"]["x"], 0, "{cut}");
    assert_eq!(cut["width"], whole["width"].as_i64().unwrap() - 100, "{cut}");
    assert_eq!([&whole["clipped"], &cut["clipped"]], [false, true]);
}
