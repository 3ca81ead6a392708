//! Typing, the clipboard, the hand-off, the browser and Xwayland, on sway.

use std::fs;

use rustix::process::Signal;

use super::*;

#[test]
fn any_text_is_typed_copied_and_pasted() {
    let app = on_sway(Toolkit::Gtk3, FLOATING);
    let notes = app.named("Notes");
    // More characters than any one keymap holds.
    let foreign = ('а'..='я').chain('一'..='\u{4ec0}').chain("Éßİe\u{301}مرحبا👩‍👩‍👧\n".chars());
    let text: String = (' '..='~').chain(foreign).chain('A'..='Z').collect();
    app.ok(&["type", "--ref", &notes, "--text", &text]);
    app.expect("notes", text.as_str());

    app.ok(&["key", "ctrl+a", "ctrl+c"]);
    await_eq(|| app.run(&["clipboard", "get"]).stdout, format!("{text}\n"));
    app.ok(&["clipboard", "set", "Grüße 你好"]);
    app.ok(&["key", "ctrl+v"]);
    app.expect("notes", "Grüße 你好");

    assert!(app.ok(&["handoff", "start"]).contains("no bar"));
    app.run(&["key", "x"]).fails("user_has_control");
    app.ok(&["handoff", "done"]);
    app.ok(&["key", "shift+Left", "Y"]);
    app.expect("notes", "Grüße 你Y");

    // An open menu has no known place, so nothing may be aimed at it.
    app.ok(&["click", "--name", "File", "--role", "menu"]);
    let entry = app.reference("\"Save As\"");
    assert!(app.run(&["hover", &entry]).fails("unsupported").contains("does not tell where"));
    app.run(&["screenshot", &entry]).fails("unsupported");
    assert!(app.ok(&["snapshot", "--bounds"]).lines().any(|line| line.contains("Save As") && !line.contains('@')));

    let (sway, daemon) = (compositor(&app).process.0.id(), app.daemon_pid());
    signal(sway, Signal::STOP);
    assert_eq!(app.json(&["probe", "--timeout", "1000"])["display_available"], false);
    assert!(app.run(&["screenshot"]).fails("unavailable").contains("does not answer"));
    signal(sway, Signal::CONT);
    app.ok(&["click", &entry]);
    app.expect("menu", "Save As");
    signal(sway, Signal::TERM);
    await_eq(|| a11y_display::Process::of(daemon), None);
}

#[test]
fn the_browser_opens_as_a_native_window() {
    let desktop = Desktop::under(Compositor::sway(""));
    fs::create_dir_all(desktop.path(".config/a11y-cli")).unwrap();
    fs::copy(fixture("web/config.toml"), desktop.path(".config/a11y-cli/config.toml")).unwrap();
    let (mut server, state) = (None, desktop.path("state.json"));
    desktop.ok(&["browser", "open", &serve(&mut server, state.to_str().unwrap()), "--show"]);
    await_eq(|| desktop.ok(&["windows"]).contains("Controls"), true);
    assert_native(&desktop);
    desktop.ok(&["browser", "fill", "--name", "Name", "--role", "textbox", "Grüße"]);
    await_eq(|| fs::read_to_string(&state).unwrap().contains("Gr\\u00fc\\u00dfe"), true);
    assert!(fs::metadata(desktop.ok(&["browser", "screenshot"])).unwrap().len() > 1000);
    desktop.ok(&["browser", "close"]);
}

#[test]
fn xwayland_is_never_taken_for_the_whole_desktop() {
    // Sway would make this directory its own, and so shut out other users' X servers.
    let _ = output(std::process::Command::new("mkdir").args(["-p", "-m", "1777", "/tmp/.X11-unix"]));
    let app = on_sway(Toolkit::Gtk3, "xwayland enable");
    let x_display = compositor(&app).x_display();
    let with_both = |arguments: &[&str]| Reply::of(app.command(arguments).env("DISPLAY", &x_display));
    let with_x_alone =
        |arguments: &[&str]| Reply::of(app.command(arguments).env("DISPLAY", &x_display).env_remove("WAYLAND_DISPLAY"));

    let probe = with_x_alone(&["probe"]).json();
    assert!(probe["display_available"] == true && probe["problems"].to_string().contains("Xwayland"), "{probe}");
    assert!(probe["input_available"] == false && probe["screenshot_available"] == false, "{probe}");
    assert_eq!(with_x_alone(&["doctor"]).status, 3);
    let button = app.json(&["inspect", &app.named("Press me")]);
    let point = format!("{},{}", button["center"]["x"], button["center"]["y"]);
    assert!(with_x_alone(&["click", &point]).fails("unsupported").contains("Xwayland"));

    assert_eq!(with_both(&["probe"]).json()["display"], compositor(&app).name().to_string());
    with_both(&["doctor"]).ok();
    with_both(&["click", &point]).ok();
    app.expect("presses", 1);

    // The compositor's input reaches X apps too.
    let launch = ["launch", "env", "GDK_BACKEND=x11", "/usr/bin/python3", &fixture("colours.py"), "clicked"];
    with_both(&launch).ok();
    assert!(compositor(&app).tree().contains("\"xwayland\""));
    app.ok(&["click", &app.reference("\"Blue\"")]);
    await_eq(|| fs::read_to_string(app.path("clicked")).unwrap_or_default(), "Blue");
}

#[test]
fn real_input_reaches_chromium_past_its_shadow_and_with_emoji_whole() {
    let app = on_sway(Toolkit::Chromium, FLOATING);
    app.ok(&["click", &app.named("Press me"), "--via", "pointer"]);
    app.expect("presses", 1);
    app.ok(&["type", "--ref", &app.named("Name"), "--text", "É你👩👧x"]);
    app.expect("name", "É你👩👧x");
}
