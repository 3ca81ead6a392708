//! Clicks, the wheel and drags.

use a11y_display::{Button, Direction, ErrorKind, Point};
use serde_json::json;
use x11rb::protocol::xproto::{ConnectionExt, MappingStatus};

use crate::harness::{Desktop, await_eq, soon};
use crate::typing::keyboard_state;

#[test]
fn clicks_and_notches_arrive_as_sent() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    let before = keyboard_state(&desktop);
    display.click(app.spot(40), Button::Left, 2, None).unwrap();
    display.click(app.spot(60), Button::Middle, 1, Some(&"ctrl+shift".parse().unwrap())).unwrap();
    display.click(app.spot(50), Button::Back, 1, None).unwrap();
    display.wheel(app.spot(50), Direction::Down, 2).unwrap();
    display.wheel(app.spot(50), Direction::Left, 1).unwrap();
    let clicks = ["press 1", "press 1", "2button-press", "press <Primary><Shift>2", "press 8"];
    let expected = [&clicks[..], &["wheel down", "wheel down", "wheel left"]].concat();
    await_eq(|| app.state("log"), json!(expected));
    assert!(keyboard_state(&desktop) == before);
}

#[test]
fn a_left_handed_mouse_with_reversed_scrolling_changes_nothing() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    display.click(app.spot(40), Button::Left, 1, None).unwrap();
    let conn = desktop.bare_connection().0;
    let mut map = conn.get_pointer_mapping().unwrap().reply().unwrap().map;
    map[..5].copy_from_slice(&[3, 0, 1, 5, 4]);
    assert_eq!(conn.set_pointer_mapping(&map).unwrap().reply().unwrap().status, MappingStatus::SUCCESS);
    let switched_off = display.click(app.spot(50), Button::Middle, 1, None);
    assert_eq!(switched_off.unwrap_err().kind(), ErrorKind::Unsupported);
    display.click(app.spot(60), Button::Left, 1, None).unwrap();
    display.wheel(app.spot(50), Direction::Down, 1).unwrap();
    await_eq(|| app.state("log"), json!(["press 1", "press 1", "wheel down"]));
}

#[test]
fn a_click_moves_the_focus_before_the_keys_that_follow() {
    let desktop = Desktop::start();
    let apps = [desktop.launch("gtk3"), desktop.launch("gtk3")];
    for (app, x) in apps.iter().zip([0, 600]) {
        desktop.display.move_window(app.window.id, Point::new(x, 0), soon()).unwrap();
    }
    // Quick clicks on one spot would count as a double click.
    for y in [50, 70, 90, 110, 130] {
        for (x, text) in [(200, "a"), (800, "b")] {
            desktop.display.click(Point::new(x, y), Button::Left, 1, None).unwrap();
            desktop.type_text(text);
        }
    }
    apps[0].await_text("aaaaa");
    apps[1].await_text("bbbbb");
}

#[test]
fn an_off_screen_point_sends_nothing() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let (display, start) = (&desktop.display, Point::new(639, 479));
    display.move_pointer(start).unwrap();
    for outside in [Point::new(640, 0), Point::new(0, -1), Point::new(i32::MIN, 65_536)] {
        let outcomes = [
            display.move_pointer(outside),
            display.click(outside, Button::Left, 1, None),
            display.wheel(outside, Direction::Up, 1),
            display.drag(Point::new(5, 5), outside, Button::Left, soon()),
        ];
        assert_eq!(outcomes.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::Invalid; 4]);
    }
    assert_eq!(display.pointer().unwrap(), start);
}

#[test]
fn a_button_stays_down_until_it_is_released() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    display.drag(app.spot(40), app.spot(60), Button::Left, soon()).unwrap();
    await_eq(|| app.state("released"), app.spot(60).to_string());
    display.button(Button::Left, true).unwrap();
    display.move_pointer(app.spot(45)).unwrap();
    display.release_all();
    await_eq(|| app.state("released"), app.spot(45).to_string());
}

/// Drops within the app, and then from it into another.
fn drags_from(toolkit: &str) {
    let desktop = Desktop::start();
    let (mut other, mut app) = (desktop.launch("gtk3"), desktop.launch(toolkit));
    for (app, x) in [(&mut other, 700), (&mut app, 0)] {
        desktop.display.move_window(app.window.id, Point::new(x, 0), soon()).unwrap();
        app.window = desktop.await_window(|window| window.id == app.window.id);
    }
    for target in [&app, &other] {
        desktop.display.drag(app.spot(15), target.spot(85), Button::Left, soon()).unwrap();
        await_eq(|| target.state("log"), json!(["drop cargo"]));
    }
}

macro_rules! drag_and_drop {
    ($($toolkit:ident)*) => {
        mod drag_and_drop {$(
            #[test]
            fn $toolkit() {
                super::drags_from(stringify!($toolkit));
            }
        )*}
    };
}

drag_and_drop!(gtk3 gtk4 qt5 qt6 chromium);
