//! Pixels, bounds and points agree, however the monitors and windows are arranged.

use std::fs::{self, File};
use std::io::BufReader;

use a11y_display::{Point, Rect};

use super::*;

const COLOURS: [(&str, [u8; 3]); 4] =
    [("Red", [255, 0, 0]), ("Green", [0, 255, 0]), ("Blue", [0, 0, 255]), ("Yellow", [255, 255, 0])];

/// A screenshot, as the colour at each point.
fn picture(desktop: &Desktop) -> impl Fn(i32, i32) -> [u8; 3] + use<> {
    let file = File::open(desktop.ok(&["screenshot", "--png", "--max-size", "9999"])).unwrap();
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    move |x, y| {
        let start = y as usize * frame.line_size + x as usize * frame.color_type.samples();
        samples.get(start..start + 3).map_or([0; 3], |colour| colour.try_into().unwrap())
    }
}

fn bounds(desktop: &Desktop, name: &str) -> Option<Rect> {
    let snapshot = desktop.ok(&["snapshot", "--bounds"]);
    snapshot.lines().find(|line| line.contains(&format!("\"{name}\"")))?.rsplit_once('@')?.1.parse().ok()
}

/// Each button's colour ends within `blur` pixels of its bounds, and a click inside them reaches it.
#[track_caller]
fn check(desktop: &Desktop, blur: i32) {
    // With software rendering the pointer is part of the picture.
    desktop.ok(&["hover", "0,0"]);
    let misplaced = || {
        let shown = picture(desktop);
        let is_in_place = |(name, colour): &(&str, [u8; 3])| {
            let Some(area) = bounds(desktop, name).filter(|area| area.x.min(area.y) > blur) else { return false };
            let Point { x, y } = area.center();
            let edges = |inset: i32| {
                let (right, bottom) = (area.right() - 1 - inset, area.bottom() - 1 - inset);
                [shown(area.x + inset, y), shown(right, y), shown(x, area.y + inset), shown(x, bottom)]
            };
            edges(blur) == [*colour; 4] && !edges(-1 - blur).contains(colour)
        };
        COLOURS.iter().filter(|button| !is_in_place(button)).map(|(name, _)| *name).collect::<Vec<_>>()
    };
    await_eq(misplaced, [""; 0]);
    let clicked = || fs::read_to_string(desktop.path("clicked")).unwrap_or_default();
    let yellow = bounds(desktop, "Yellow").unwrap();
    desktop.ok(&["click", &Point::new(yellow.right() - 1 - blur, yellow.bottom() - 1 - blur).to_string()]);
    await_eq(clicked, "Yellow");
    desktop.ok(&["click", "--name", "Red"]);
    await_eq(clicked, "Red");
}

#[test]
fn pixels_bounds_and_points_agree() {
    let desktop = Desktop::under(Compositor::sway("output HEADLESS-1 resolution 800x600"));
    let sway = compositor(&desktop);
    desktop.ok(&["launch", "/usr/bin/python3", &fixture("colours.py"), "clicked"]);
    assert_native(&desktop);
    check(&desktop, 0);
    let window = desktop.reference("window \"Colours\"");
    desktop.run(&["window", "move", &window, "10,10"]).fails("unsupported");

    sway.swaymsg("floating enable");
    desktop.ok(&["window", "move", &window, "40,30"]);
    desktop.ok(&["window", "resize", &window, "260x220"]);
    await_eq(|| bounds(&desktop, "Colours"), Some(Rect::new(40, 30, 260, 220)));
    check(&desktop, 0);

    desktop.ok(&["window", "minimize", &window]);
    await_eq(|| picture(&desktop)(80, 120) == COLOURS[0].1, false);
    desktop.ok(&["window", "maximize", &window]);
    await_eq(|| bounds(&desktop, "Colours"), Some(Rect::new(0, 0, 800, 600)));
    sway.swaymsg("fullscreen disable, floating disable");

    for monitor in ["scale 2 transform 90", "scale 1.5 transform flipped-270"] {
        sway.swaymsg(&format!("output HEADLESS-1 {monitor}"));
        check(&desktop, 3);
    }

    // The second monitor is above and to the left, where the compositor's coordinates are negative.
    sway.swaymsg("output HEADLESS-1 scale 1 transform normal position 0 0; create_output");
    sway.swaymsg("output HEADLESS-2 resolution 640x480 position -640 -100");
    check(&desktop, 0);
    assert!(bounds(&desktop, "Red").unwrap().x > 640);
    sway.swaymsg("[title=Colours] move output HEADLESS-2");
    await_eq(|| bounds(&desktop, "Red").is_some_and(|red| red.x < 640), true);
    check(&desktop, 0);

    desktop.ok(&["window", "close", &window]);
    assert!(!sway.tree().contains("Colours"));
}
