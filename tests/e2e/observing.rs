//! Snapshots' options, `wait`, windows, the clipboard, `launch` and screenshots.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::*;

#[test]
fn hidden_things_are_left_out_and_can_still_be_found_and_acted_on() {
    let app = Controls::open(Toolkit::Gtk3);
    let snapshot = app.ok(&["snapshot"]);
    assert!(["Second page", "Save As", "Item 40"].iter().all(|hidden| !snapshot.contains(hidden)), "{snapshot}");
    assert!(app.ok(&["snapshot", &app.named("File")]).contains("menuitem \"Report\" [hidden]"));
    assert!(app.ok(&["snapshot", "--full", "--max-bytes", "100000"]).contains("option \"Item 300\" [hidden]"));

    app.ok(&["click", &app.named("Report")]);
    app.expect("menu", "Report");
    app.ok(&["click", &app.named("On second")]);
    app.expect("second_presses", 1);
    assert!(app.ok(&["find", "no such thing"]).starts_with("# no element has"));
}

#[test]
fn a_button_on_a_hidden_page_can_be_pressed_in_gtk4_and_qt() {
    for toolkit in [Toolkit::Gtk4, Toolkit::Qt6] {
        let app = Controls::open(toolkit);
        app.ok(&["click", &app.named("On second")]);
        app.expect("second_presses", 1);
    }
}

#[test]
fn a_button_inside_a_qt_field_is_shown_and_can_be_pressed() {
    let app = Controls::open(Toolkit::Qt6);
    app.ok(&["click", &app.reference("button \"Hint\"")]);
    app.expect("hinted", true);
}

#[test]
fn json_items_carry_the_point_that_a_click_needs() {
    let app = Controls::open(Toolkit::Qt6);
    let snapshot = Reply::of(app.command(&["snapshot", "--interactive"]).env("A11Y_CLI_JSON", "1")).json();
    assert!(!snapshot["lines"].as_str().unwrap().contains("Target area") && snapshot["truncated"] == false);
    let item = snapshot["items"].as_array().unwrap().iter().find(|item| item["name"] == "Press me").unwrap();
    let reply = app.json(&["click", &format!("{},{}", item["center"]["x"], item["center"]["y"])]);
    assert_eq!((&reply["ok"], &reply["action"], &reply["via"]), (&json!(true), &json!("click"), &json!("pointer")));
    app.expect("presses", 1);

    let inspected = app.json(&["inspect", item["ref"].as_str().unwrap()]);
    assert!(
        inspected["toolkit"].as_str().unwrap().starts_with("Qt 6")
            && inspected["actions"][0] == "Press"
            && inspected["x"] == item["x"],
        "{inspected}"
    );
}

#[test]
fn wait_sees_what_comes_later_and_diff_is_per_client() {
    let app = Controls::open(Toolkit::Gtk4);
    let later = app.named("Later");
    assert!(app.run(&["wait", "200", "--text", "Finished"]).fails("timeout").contains("did not appear"));
    assert_eq!(app.ok(&["click", &later, "--no-wait"]), format!("ok click {later} via accessibility"));
    assert!(app.ok(&["wait", "--text", "finished"]).contains("text \"Finished\""));
    app.ok(&["wait", "--idle"]);

    assert!(
        Reply::of(app.command(&["snapshot", "--diff"]).env("A11Y_CLI_CLIENT", "new"))
            .ok()
            .contains("so this one is whole")
    );
    assert!(app.ok(&["snapshot", "--diff"]).contains("+ \"Finished\""));
    assert_eq!(app.ok(&["snapshot", "--diff"]), "no visible change");

    app.ok(&["click", "--name", "Ask", "--no-wait"]);
    app.ok(&["wait", "--window", "question"]);
    app.ok(&["click", &app.reference("button \"No\""), "--no-wait"]);
    app.ok(&["wait", "--gone", "Question"]);
    app.expect("answer", "no");
}

#[test]
fn a_window_with_no_accessibility_is_listed_and_can_be_managed() {
    let desktop = Desktop::start();
    let launched = desktop.ok(&["launch", "xterm", "-T", "Plain", "-e", "sleep", "600"]);
    assert_eq!(launched, "e1 window \"Plain\" [active] (no accessibility; use a screenshot)");
    desktop.ok(&["window", "resize", "e1", "300x200"]);
    desktop.ok(&["window", "move", "e1", "40", "50"]);
    let window = desktop.json(&["windows"])["items"][0].clone();
    assert!(
        window["x"] == 40 && window["y"] == 50 && (280..=300).contains(&window["width"].as_i64().unwrap()),
        "{window}"
    );
    assert!(desktop.ok(&["window", "close", "e1"]).contains("- e1 window \"Plain\""));
    assert!(desktop.ok(&["snapshot"]).starts_with("# no window is open"));
    desktop.run(&["window", "activate", "e1"]).fails("stale_ref");
}

#[test]
fn launch_follows_forks_hand_overs_and_desktop_entries_and_reports_failures() {
    let desktop = Desktop::start();
    assert!(desktop.ok(&["launch", "sh", "-c", "setsid mousepad &"]).contains("Untitled 1 - Mousepad"));
    std::fs::write(desktop.path("handed over.txt"), "second").unwrap();
    assert!(desktop.ok(&["launch", "mousepad", "handed over.txt"]).contains("=\"second\""));

    let entries = desktop.path(".local/share/applications");
    std::fs::create_dir_all(&entries).unwrap();
    std::fs::write(
        entries.join("org.example.Nap.desktop"),
        "[Desktop Entry]\nType=Application\nName=Long Nap\nExec=xterm -T Napping -e sleep %f\n",
    )
    .unwrap();
    assert!(desktop.ok(&["launch", "long nap", "600"]).contains("window \"Napping\""));

    desktop.run(&["launch", "no-such-program"]).fails("not_found");
    assert!(
        desktop
            .run(&["launch", "sh", "-c", "echo out of cheese >&2; exit 4"])
            .fails("no_effect")
            .contains("out of cheese")
    );
}

#[test]
fn the_clipboard_goes_both_ways_and_typing_leaves_it_alone() {
    let app = Controls::open(Toolkit::Qt5);
    let name = app.named("Name");
    app.ok(&["clipboard", "set", "--text", "-貼り付け"]);
    app.ok(&["fill", &name, "Ünï 你好"]);
    app.ok(&["key", "Control+V"]);
    app.expect("name", "Ünï 你好-貼り付け");
    app.ok(&["key", "ctrl+a", "ctrl+c"]);
    assert_eq!(app.json(&["clipboard", "get"])["text"], "Ünï 你好-貼り付け");
}

#[test]
fn a_shrunk_or_cropped_screenshot_says_how_to_get_back_to_the_screen() {
    let app = Controls::on(Desktop::of_size("2400x1200"), Toolkit::Gtk3, 1);
    let whole = app.json(&["screenshot"]);
    assert_eq!((&whole["width"], &whole["height"]), (&json!(2000), &json!(1000)));
    let small = app.json(&["screenshot", "--region", "2200,100,400,100", "--max-size", "100"]);
    assert_eq!(
        (&small["width"], &small["scale"], &small["origin"], &small["clipped"]),
        (&json!(100), &json!(0.5), &json!({"x": 2200, "y": 100}), &json!(true))
    );

    let button = app.named("Press me");
    let (element, shot) = (app.json(&["inspect", &button]), app.json(&["screenshot", &button, "--png"]));
    assert_eq!((&shot["width"], &shot["origin"]["x"]), (&element["width"], &element["x"]));
    let read = |shot: &serde_json::Value| std::fs::read(shot["path"].as_str().unwrap()).unwrap();
    assert!(read(&shot).starts_with(b"\x89PNG"));
    assert_ne!(read(&shot), read(&app.json(&["screenshot", &button, "--png", "--annotate"])));
    app.run(&["screenshot", "--region", "0,0,0,0"]).fails("invalid");
}

#[test]
fn a_screenshot_lands_where_the_caller_says_and_never_over_another_file() {
    let desktop = Desktop::start();
    desktop.ok(&["windows"]);
    std::fs::create_dir(desktop.path("elsewhere")).unwrap();
    let save =
        || Reply::of(desktop.command(&["screenshot", "--out", "new/x.png"]).current_dir(desktop.path("elsewhere")));
    let path = desktop.path("elsewhere/new/x.png");
    assert_eq!(save().ok(), path.to_str().unwrap());
    assert_eq!(std::fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::write(&path, "mine").unwrap();
    save().fails("invalid");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "mine");

    let usual = Reply::of(desktop.command(&["screenshot"]).env_remove("A11Y_CLI_SCREENSHOT_DIR")).ok();
    assert!(
        usual.starts_with("/data/computer-screenshots/")
            || usual.starts_with(desktop.path(".local/share").to_str().unwrap()),
        "{usual}"
    );
    std::fs::remove_file(usual).unwrap();
}

#[test]
fn a_buttons_menu_is_left_out_until_it_is_open() {
    let desktop = Desktop::start();
    let program = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk\n\
        menu = Gtk.Menu(); menu.add(Gtk.MenuItem(label='Inner')); menu.show_all()\n\
        window = Gtk.Window(); window.add(Gtk.MenuButton(label='Outer', popup=menu)); window.show_all(); Gtk.main()";
    let window = desktop.ok(&["launch", "/usr/bin/python3", "-c", program]);
    assert_lacks(&window, &["Inner"]);
    desktop.ok(&["click", &ref_in(&window, "button")]);
    desktop.reference("menuitem \"Inner\"");
}
