//! Listing, watching and arranging windows.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use a11y_display::{Button, Display, ErrorKind, Event, Point, Pong, Rect, Size, WindowId, WindowKind};
use rustix::process::Signal;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::harness::{Desktop, PATIENCE, atom, await_eq, await_some, signal, soon};

fn ids(display: &Display) -> Vec<WindowId> {
    display.windows().unwrap().iter().map(|window| window.id).collect()
}

fn stacks_and_places(desktop: &Desktop) {
    let display = &desktop.display;
    let (back, front) = (desktop.launch("gtk3"), desktop.launch("qt6"));
    let (a, b) = (back.window.id, front.window.id);
    assert_eq!(ids(display), [b, a]);
    assert_eq!((back.window.title.as_str(), back.window.class.as_str()), ("Fixture é", "Gtk3.py"));
    assert_eq!((back.window.pid, back.window.kind), (Some(back.process.0.id()), WindowKind::Normal));

    for id in [a, b] {
        display.move_window(id, Point::new(40, 30), soon()).unwrap();
        display.resize_window(id, Size::new(400, 350), soon()).unwrap();
    }
    assert!(display.windows().unwrap().iter().all(|window| window.frame == Rect::new(40, 30, 400, 350)));
    assert_eq!(display.window_at(Point::new(40, 30)).unwrap(), Some(b));
    assert_eq!(display.window_at(Point::new(39, 30)).unwrap(), None);

    display.activate(a, soon()).unwrap();
    assert_eq!(ids(display), [a, b]);
    assert_eq!(display.focused_window().unwrap(), Some(a));
    assert!(display.windows().unwrap().iter().all(|window| window.active == (window.id == a)));

    display.close(a).unwrap();
    await_eq(|| ids(display), [b]);
    assert_eq!(display.activate(a, soon()).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn windows_stack_and_move() {
    stacks_and_places(&Desktop::start());
}

#[test]
fn windows_stack_and_move_without_a_manager() {
    let desktop = Desktop::xvfb("800x600x24", &[]);
    assert!(!desktop.display.has_window_manager().unwrap());
    stacks_and_places(&desktop);
}

#[test]
fn windows_maximise_minimise_and_return() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    let (id, now) = (app.window.id, || display.windows().unwrap().remove(0));
    display.maximize(id, soon()).unwrap();
    assert_eq!((now().maximized, now().frame), (true, display.screen().unwrap()));
    display.minimize(id, soon()).unwrap();
    assert!(now().minimized && !now().active);
    assert_eq!(display.window_at(Point::new(100, 100)).unwrap(), None);
    display.activate(id, soon()).unwrap();
    assert!(!now().minimized && now().active);
    display.move_window(id, Point::new(-20, 10), soon()).unwrap();
    assert_eq!((now().maximized, now().frame), (false, Rect { x: -20, y: 10, ..app.window.frame }));
}

#[test]
fn popups_dialogs_and_shadows_are_described() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    let id = app.window.id;
    display.click(app.spot(50), Button::Right, 1, None).unwrap();
    let menu = desktop.await_window(|window| window.kind == WindowKind::Popup);
    assert_eq!(ids(display), [menu.id, id]);
    assert_eq!(display.window_at(menu.frame.center()).unwrap(), Some(menu.id));

    desktop.press("Escape F2");
    let dialog = desktop.await_window(|window| window.kind == WindowKind::Dialog && window.active);
    assert_eq!((dialog.modal, dialog.transient_for), (true, Some(id)));
    display.activate(id, soon()).unwrap();
    assert_eq!(display.focused_window().unwrap(), Some(dialog.id));

    desktop.run(&format!("xprop -id {id} -f _GTK_FRAME_EXTENTS 32c -set _GTK_FRAME_EXTENTS 1,2,3,4"));
    let (plain, shadowed) = (app.window.frame, desktop.await_window(|window| window.shadow.is_some()));
    assert_eq!(shadowed.frame, Rect::new(plain.x + 1, plain.y + 3, plain.width - 3, plain.height - 7));
}

#[test]
fn ping_tells_apps_apart() {
    let desktop = Desktop::start();
    let (app, xterm, display) = (desktop.launch("gtk3"), desktop.launch("xterm"), &desktop.display);
    assert_eq!(display.ping(app.window.id, soon()).unwrap(), Pong::Answered);
    assert_eq!(display.ping(xterm.window.id, soon()).unwrap(), Pong::Unsupported);
    signal(app.process.0.id(), Signal::STOP);
    let briefly = Instant::now() + Duration::from_millis(50);
    assert_eq!(display.ping(app.window.id, briefly).unwrap(), Pong::Silent);
}

#[test]
fn events_announce_a_new_title_and_the_end_of_the_display() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let app = desktop.launch("xterm");
    let (sender, events) = mpsc::channel();
    let watcher = crate::harness::connect(&desktop.number.name);
    watcher.on_event(Box::new(move |event| sender.send(event).unwrap()));
    desktop.run(&format!("xprop -id {} -set WM_NAME renamed", app.window.id));
    assert_eq!(events.recv_timeout(PATIENCE), Ok(Event::Windows));
    assert_eq!(watcher.windows().unwrap()[0].title, "renamed");
    drop(desktop);
    await_eq(|| events.try_recv().ok(), Some(Event::Disconnected));
    assert_eq!(watcher.windows().unwrap_err().kind(), ErrorKind::Unavailable);
}

#[test]
fn a_stopped_server_blocks_no_call() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let impatient = || Display::connect_with_timeout(&desktop.number.name, Duration::from_millis(100));
    let (display, server) = (await_some(|| impatient().ok()), desktop.xvfb.as_ref().unwrap().0.id());
    signal(server, Signal::STOP);
    await_eq(|| display.screen().is_err(), true);
    let outcomes = [
        impatient().map(drop),
        display.windows().map(drop),
        display.screenshot(&Default::default()).map(drop),
        display.move_pointer(Point::new(1, 1)),
        display.press(&["a".parse().unwrap()], soon()),
        display.clipboard_text(soon()).map(drop),
    ];
    assert_eq!(outcomes.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::Unavailable; 6]);
    signal(server, Signal::CONT);
    await_eq(|| display.screen().ok(), Some(Rect::new(0, 0, 640, 480)));
}

#[test]
fn the_first_known_type_counts_and_a_long_title_is_cut_between_characters() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let (conn, window) = desktop.bare_connection();
    let (name, utf8) = (atom(&conn, "_NET_WM_NAME"), atom(&conn, "UTF8_STRING"));
    conn.change_property8(PropMode::REPLACE, window, name, utf8, "好".repeat(10_000).as_bytes()).unwrap();
    conn.map_window(window).unwrap();
    for (types, kind) in [
        (["OWN", "NORMAL", "TOOLTIP"], WindowKind::Normal),
        (["DIALOG", "DOCK", "NORMAL"], WindowKind::Dialog),
        (["OWN", "SPLASH", "DIALOG"], WindowKind::Splash),
    ] {
        let types = types.map(|name| atom(&conn, &format!("_NET_WM_WINDOW_TYPE_{name}")));
        let property = atom(&conn, "_NET_WM_WINDOW_TYPE");
        conn.change_property32(PropMode::REPLACE, window, property, AtomEnum::ATOM, &types).unwrap().check().unwrap();
        assert_eq!(desktop.display.windows().unwrap()[0].kind, kind);
    }
    assert!(desktop.display.windows().unwrap()[0].title == "好".repeat(5461));
}
