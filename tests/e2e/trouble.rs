//! Apps that hang, buses that are missing, and a daemon that dies.

use rustix::process::Signal;

use crate::harness::*;

#[test]
fn a_stopped_app_is_named_and_skipped_and_read_again_once_it_goes_on() {
    let app = Controls::open(Toolkit::Gtk3);
    let (button, pid) = (app.named("Press me"), app.pid());
    let editor = ref_in(&app.ok(&["launch", "mousepad"]), "textbox");
    signal(pid, Signal::STOP);

    // Less time than it takes to find out by waiting.
    let snapshot = app.ok(&["snapshot", "--timeout", "1900"]);
    assert!(
        snapshot.contains("window \"Controls\" (not responding)")
            && snapshot.contains(&format!("(pid {pid}) is not responding")),
        "{snapshot}"
    );
    assert!(snapshot.contains("menu \"Document\""), "{snapshot}");
    app.run(&["click", &button]).fails("app_unresponsive");
    app.ok(&["type", "--ref", &editor, "still typing"]);

    signal(pid, Signal::CONT);
    await_eq(|| app.run(&["click", &button]).status, 0);
    app.expect("presses", 1);
}

#[test]
fn a_busy_app_is_given_up_on_before_the_callers_deadline() {
    let desktop = Desktop::start();
    let program = "import gi, signal, time; gi.require_version('Gtk', '3.0'); from gi.repository import GLib, Gtk\n\
        window = Gtk.Window(title='Busy'); window.add(Gtk.Button(label='Hang')); window.show_all()\n\
        GLib.unix_signal_add(0, signal.SIGUSR1, lambda: (open('hung', 'w').close(), time.sleep(600))); Gtk.main()";
    let window = ref_in(&desktop.ok(&["launch", "/usr/bin/python3", "-c", program]), "\"Busy\"");
    signal(desktop.json(&["inspect", &window])["pid"].as_str().unwrap().parse().unwrap(), Signal::USR1);
    await_eq(|| desktop.path("hung").exists(), true);

    // The app is given up on, however long the caller would wait.
    let mut patient = Process::spawn(&mut desktop.command(&["snapshot", "--timeout", "600000"]));
    assert!(await_some(|| patient.0.try_wait().unwrap()).success());
    let again = desktop.json(&["snapshot"]);
    assert!(again["lines"].as_str().is_some_and(|lines| lines.contains("(not responding)")), "{again}");
}

#[test]
fn killing_the_daemon_under_a_modal_dialog_leaves_the_app_usable() {
    let app = Controls::open(Toolkit::Gtk3);
    // An action would run the dialog inside one of the daemon's connections.
    assert_has(&app.ok(&["click", &app.named("Ask")]), &["via pointer", "dialog \"Question\""]);
    signal(app.daemon_pid(), Signal::KILL);

    app.ok(&["click", &app.reference("button \"No\"")]);
    app.expect("answer", "no");
    app.ok(&["type", "--ref", &app.named("Name"), "alive"]);
    app.expect("name", "alive");
}

#[test]
fn a_forced_action_that_runs_a_modal_dialog_blocks_nothing_else() {
    let app = Controls::open(Toolkit::Gtk3);
    for answer in ["Yes", "No"] {
        app.ok(&["click", &app.named("Ask"), "--via", "accessibility"]);
        app.ok(&["key", "Tab"]);
        app.ok(&["click", &app.reference(&format!("button \"{answer}\"")), "--via", "accessibility"]);
        app.expect("answer", answer.to_lowercase());
    }
}

#[test]
fn with_no_bus_the_probe_says_why_and_points_keys_and_screenshots_work() {
    let desktop = Desktop::reserved();
    let _server = Process::spawn(desktop.program("/usr/bin/Xvfb").args([
        &desktop.number.name.to_string(),
        "-screen",
        "0",
        "1024x700x24",
        "-noreset",
    ]));
    await_eq(|| desktop.json(&["probe"])["display_available"].clone(), true);
    let probe = desktop.run(&["probe"]);
    assert_eq!(probe.status, 3);
    let probe = probe.json();
    assert!(probe["ok"] == false && probe["problems"].to_string().contains("no accessibility bus"), "{probe}");

    let _terminal = Process::spawn(desktop.program("/usr/bin/xterm").args([
        "-geometry",
        "80x24+0+0",
        "-e",
        "/bin/sh",
        "-c",
        "cat >typed",
    ]));
    await_eq(|| desktop.path("typed").exists(), true);
    let window = desktop.reference("window");
    assert!(desktop.ok(&["snapshot"]).contains("no accessibility bus"));
    desktop.ok(&["click", "100,100"]);
    desktop.ok(&["type", "by point"]);
    desktop.ok(&["key", "--ref", &window, "Return"]);
    await_eq(|| std::fs::read_to_string(desktop.path("typed")).unwrap(), "by point\n");
    assert_eq!(desktop.json(&["screenshot"])["width"], 1024);
}

#[test]
fn the_point_is_used_and_said_to_be_when_the_bus_has_gone() {
    let app = Controls::open(Toolkit::Gtk3);
    let button = app.named("Press me");
    let center = app.json(&["inspect", &button])["center"].clone();
    let socket = a11y_display::Session::find(&connect(&app.number.name)).accessibility_buses[0].clone();
    let path = socket.trim_start_matches("unix:path=").split(',').next().unwrap();
    let bus =
        rustix::net::sockopt::socket_peercred(std::os::unix::net::UnixStream::connect(path).unwrap()).unwrap().pid;
    rustix::process::kill_process(bus, Signal::STOP).unwrap();

    app.run(&["click", &button]).fails("unavailable");
    let reply = app.ok(&["click", &button, "--at", &format!("{},{}", center["x"], center["y"])]);
    assert!(reply.contains("used the point"), "{reply}");
    rustix::process::kill_process(bus, Signal::CONT).unwrap();
    app.expect("presses", 1);
}

#[test]
fn a_browser_started_without_accessibility_is_read_or_says_what_to_do() {
    let desktop = Desktop::start();
    let mut server = None;
    let url = serve(&mut server, desktop.path("state.json").to_str().unwrap());
    let launch =
        ["launch", &fixture("browsers.py"), "chromium", &url, "--profile", "profile", "--no-accessibility-flag"];
    desktop.ok(&launch);
    await_eq(
        || {
            ["--force-renderer-accessibility", "\"Press me\""]
                .iter()
                .any(|sign| desktop.ok(&["snapshot"]).contains(sign))
        },
        true,
    );
}

#[test]
fn display_down_ends_a_launched_chromium() {
    let app = Controls::open(Toolkit::Chromium);
    let pid = app.pid();
    // Stopped, it cannot leave by itself when its display goes.
    signal(pid, Signal::STOP);
    app.ok(&["display", "down"]);
    await_eq(|| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok(), false);
}

#[test]
fn a_client_that_is_killed_in_the_middle_of_a_drag_leaves_no_button_down() {
    let app = Controls::open(Toolkit::Gtk3);
    let (from, to) = (app.named("Drag me"), app.named("Drop here"));
    let held = || held_input(&app.number.name);
    let mut client = app.command(&["drag", &from, &to]).spawn().unwrap();
    await_eq(|| !held().is_empty() || client.try_wait().unwrap().is_some(), true);
    let _ = (client.kill(), client.wait());
    await_eq(held, [""; 0]);
    app.ok(&["click", &app.named("Press me")]);
    app.expect("presses", 1);
}

#[test]
fn apps_are_used_at_depth_16_with_no_window_manager_and_after_a_resize() {
    let desktop = Desktop::reserved();
    let options = "-depth 16 -geometry 1280x800 -rfbport -1 -rfbunixpath vnc -SecurityTypes None -noreset".split(' ');
    let _server = Process::spawn(desktop.program("/usr/bin/Xvnc").arg(desktop.number.name.to_string()).args(options));
    await_eq(|| desktop.json(&["probe"])["display_available"].clone(), true);
    let mut session = desktop.program("/usr/bin/dbus-run-session");
    let _app = Process::spawn(
        session
            .args(["/usr/bin/python3", &fixture("controls_gtk3.py"), "--state", "state.json"])
            .env("PATH", "/usr/bin"),
    );
    let app = Controls::already_on(desktop, Toolkit::Gtk3);
    assert_eq!(app.json(&["probe"])["desktop_available"], false);

    for (presses, width, height) in [(1, 1280, 800), (2, 1400, 1000)] {
        let size = format!("{width}x{height}");
        app.run(&["hover", "1300,900"]).fails("invalid");
        resize_screen(&app.number.name, width, height);
        app.ok(&["click", &app.named("Press me"), "--via", "pointer"]);
        app.expect("presses", presses);
        app.ok(&["fill", &app.named("Name"), &format!("é {size}"), "--via", "pointer"]);
        app.expect("name", format!("é {size}"));
        let shot = app.json(&["screenshot"]);
        assert_eq!(format!("{}x{}", shot["width"], shot["height"]), size);
        app.ok(&["handoff", "start"]);
        app.ok(&["handoff", "cancel"]);
    }
    app.ok(&["hover", "1300,900"]);
}
