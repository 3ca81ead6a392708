//! Screenshots, judged by their decoded pixels.

use a11y_display::{ErrorKind, Format, Label, Point, Rect, Shot, ShotOptions};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, WindowClass};

use crate::harness::Desktop;

const RED: [u8; 3] = [255, 0, 0];
const BLACK: [u8; 3] = [0, 0, 0];

/// Shows a red popup at 100,50,200,100 for as long as the connection lives.
fn paint(desktop: &Desktop) -> impl Connection + use<> {
    let (conn, _) = x11rb::connect(Some(&desktop.number.name.to_string())).unwrap();
    let (screen, id) = (&conn.setup().roots[0], conn.generate_id().unwrap());
    let red = conn.alloc_color(screen.default_colormap, 0xffff, 0, 0).unwrap().reply().unwrap();
    let look = CreateWindowAux::new().background_pixel(red.pixel).override_redirect(1);
    conn.create_window(0, id, screen.root, 100, 50, 200, 100, 0, WindowClass::INPUT_OUTPUT, 0, &look).unwrap();
    conn.map_window(id).unwrap().check().unwrap();
    conn
}

fn pixel(shot: &Shot, x: usize, y: usize) -> [u8; 3] {
    let rgb: Vec<u8> = if shot.bytes.starts_with(b"\x89PNG") {
        let mut reader = png::Decoder::new(std::io::Cursor::new(&shot.bytes)).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut rgb).unwrap();
        rgb
    } else {
        mozjpeg::Decompress::new_mem(&shot.bytes).unwrap().rgb().unwrap().read_scanlines().unwrap()
    };
    assert_eq!(rgb.len() as u32, shot.width * shot.height * 3);
    rgb.as_chunks().0[y * shot.width as usize + x]
}

fn png(region: Option<Rect>) -> ShotOptions {
    ShotOptions { region, format: Format::Png, ..ShotOptions::default() }
}

#[test]
fn pixels_are_right_at_each_depth_with_or_without_shared_memory() {
    let no_shm = ["-extension", "MIT-SHM"];
    for (screen, arguments) in [("641x480x24", &[][..]), ("641x480x16", &[]), ("641x480x24", &no_shm)] {
        let desktop = Desktop::xvfb(screen, arguments);
        let _red = paint(&desktop);
        desktop.display.read_pixel().unwrap();
        let whole = desktop.display.screenshot(&png(None)).unwrap();
        assert_eq!((whole.width, whole.height, whole.scale, whole.clipped), (641, 480, 1.0, false));
        let corners = [(99, 50), (100, 50), (299, 149), (299, 150)];
        assert_eq!(corners.map(|(x, y)| pixel(&whole, x, y)), [BLACK, RED, RED, BLACK], "{screen}");
        let jpeg = desktop.display.screenshot(&ShotOptions::default()).unwrap();
        assert!(jpeg.bytes.starts_with(b"\xff\xd8"));
        assert!(matches!(pixel(&jpeg, 200, 100), [250..=255, 0..5, 0..5]));
    }
}

#[test]
fn regions_are_clipped_scaled_and_labelled() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let (_red, display) = (paint(&desktop), &desktop.display);
    let edge = display.screenshot(&png(Some(Rect::new(299, -10, 1000, 70)))).unwrap();
    assert_eq!((edge.width, edge.height, edge.origin, edge.clipped), (341, 60, Point::new(299, 0), true));
    assert_eq!([pixel(&edge, 0, 50), pixel(&edge, 1, 50)], [RED, BLACK]);
    for empty in [Rect::new(640, 0, 10, 10), Rect::new(5, 5, 0, 10), Rect::new(i32::MIN, i32::MIN, 9, 9)] {
        assert_eq!(display.screenshot(&png(Some(empty))).unwrap_err().kind(), ErrorKind::Invalid);
    }

    let bounds = [Rect::new(400, 300, 100, 100), Rect::new(i32::MIN, i32::MIN, 9, 9), Rect::new(639, 479, 9, 9)];
    let labels = bounds.map(|bounds| Label { text: "e40:B7".into(), bounds }).to_vec();
    let half = display.screenshot(&ShotOptions { max_size: Some(320), labels, ..png(None) }).unwrap();
    assert_eq!((half.width, half.height, half.scale), (320, 240, 0.5));
    assert_eq!([pixel(&half, 100, 50), pixel(&half, 225, 175)], [RED, BLACK]);
    assert_ne!(pixel(&half, 200, 175), BLACK, "the outline");
    assert!((200..250).any(|x| pixel(&half, x, 143) == [255; 3]), "the tag's text");
}

#[test]
fn a_resized_screen_is_followed() {
    let desktop = Desktop::start();
    for (width, height) in [(1280, 800), (1920, 1080)] {
        a11y_test_support::resize_screen(&desktop.number.name, width as u16, height as u16);
        let shot = desktop.display.screenshot(&ShotOptions::default()).unwrap();
        assert_eq!((shot.width, shot.height), (width, height));
    }
}
