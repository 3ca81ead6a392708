//! Real input finds its element wherever the window is.

use crate::harness::*;

fn reaches_a_moved_covered_minimized_or_off_screen_window(toolkit: Toolkit) {
    let app = Controls::open(toolkit);
    let (window, button) = (app.reference("window \"Controls\""), app.named("Press me"));
    let press = |count: u32| {
        app.ok(&["click", &button, "--via", "pointer"]);
        app.expect("presses", count);
    };
    assert!(app.ok(&["window", "move", &window, "300,250"]).contains("now at 300,250,"));
    press(1);

    app.ok(&["window", "maximize", &ref_in(&app.ok(&["launch", "mousepad"]), "window")]);
    let covered = app.ok(&["snapshot"]);
    assert!(covered.contains("window \"Controls\" [covered]") && !covered.contains("Press me"), "{covered}");
    press(2);

    app.ok(&["window", "minimize", &window]);
    let minimized = app.ok(&["snapshot"]);
    assert!(minimized.contains("window \"Controls\" [minimized]") && !minimized.contains("Press me"), "{minimized}");
    press(3);

    app.ok(&["window", "move", &window, "--", "-500,100"]);
    press(4);
}

#[test]
fn in_gtk3() {
    reaches_a_moved_covered_minimized_or_off_screen_window(Toolkit::Gtk3);
}

#[test]
fn in_gtk4() {
    reaches_a_moved_covered_minimized_or_off_screen_window(Toolkit::Gtk4);
}

#[test]
fn in_qt() {
    reaches_a_moved_covered_minimized_or_off_screen_window(Toolkit::Qt5);
}

#[test]
fn two_like_windows_of_one_process_are_told_apart() {
    let desktop = Desktop::start();
    let program = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk\n\
        for side in 'LR':\n\
        \x20window = Gtk.Window(title='Twin'); box = Gtk.FlowBox(); window.add(box); window.resize(500, 700); window.move(600 * (side == 'R'), 0)\n\
        \x20for n in range(60): button = Gtk.Button(label=f'{side}{n}'); button.connect('clicked', lambda b: open('pressed', 'w').write(b.get_label())); box.add(button)\n\
        \x20window.show_all()\n\
        Gtk.main()";
    desktop.ok(&["launch", "/usr/bin/python3", "-c", program]);
    desktop.reference("\"L0\"");
    desktop.reference("\"R0\"");
    let right = ref_in(&desktop.ok(&["windows"]), "@600,0");
    let capped = desktop.json(&["snapshot", &right, "--limit", "10"]);
    let lines = capped["lines"].as_str().unwrap();
    assert!(
        capped["truncated"] == true
            && lines.contains("\"R0\"")
            && !lines.contains("\"L0\"")
            && lines.contains("lines are missing"),
        "{lines}"
    );
    desktop.ok(&["click", "--name", "R7", "--role", "button"]);
    await_eq(|| std::fs::read_to_string(desktop.path("pressed")).unwrap_or_default(), "R7");
}

#[test]
fn an_overlay_is_named_and_what_is_under_it_is_not_pressed() {
    let desktop = Desktop::start();
    let program = "import gi; gi.require_version('Gtk', '4.0'); from gi.repository import GLib, Gtk\n\
        under = Gtk.Button(label='Under'); under.connect('clicked', lambda _: open('pressed', 'w'))\n\
        overlay = Gtk.Overlay(child=under); overlay.add_overlay(Gtk.Button(label='Banner'))\n\
        Gtk.Window(title='Overlay', child=overlay).present(); GLib.MainLoop().run()";
    let under = ref_in(&desktop.ok(&["launch", "/usr/bin/python3", "-c", program]), "\"Under\"");
    assert!(desktop.run(&["click", &under]).fails("covered").contains("button \"Banner\""));
    assert!(!desktop.path("pressed").exists());
}

#[test]
fn a_click_elsewhere_first_closes_the_open_menu_that_would_swallow_it() {
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt6] {
        let app = Controls::open(toolkit);
        let button = app.named("On first");
        app.ok(&["menu", "File"]);
        app.ok(&["click", &button, "--via", "pointer"]);
        app.expect("first_presses", 1);
    }
}
