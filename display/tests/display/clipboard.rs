//! The clipboard, against GTK and xclip.

use a11y_display::{CLIPBOARD_LIMIT, ErrorKind};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::harness::{Desktop, Process, atom, await_eq, await_some, soon};

#[test]
fn text_is_pasted_into_and_copied_from_an_app() {
    let desktop = Desktop::start();
    let (app, display) = (desktop.launch("gtk3"), &desktop.display);
    assert_eq!(display.clipboard_text(soon()).unwrap(), None);
    display.set_clipboard_text("replaced".into()).unwrap();
    display.set_clipboard_text("Grüße 你好".into()).unwrap();
    desktop.press("ctrl+v");
    app.await_text("Grüße 你好");
    desktop.press("! ctrl+a ctrl+c");
    await_eq(|| display.clipboard_text(soon()).unwrap(), Some("Grüße 你好!".to_owned()));
}

#[test]
fn long_text_goes_in_pieces_up_to_the_limit() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let (display, long) = (&desktop.display, "é\n".repeat(1_000_000));
    display.set_clipboard_text(long.clone()).unwrap();
    assert!(desktop.run("xclip -o -selection clipboard") == long);

    let read = || display.clipboard_text(soon()).map_err(|error| error.kind());
    let offer = |bytes: usize, target: &str| {
        let line = format!("yes ü | head -c {bytes} | xclip -quiet -selection clipboard -t {target} 2>&1");
        Process::spawn(desktop.command("sh").args(["-c", &line]))
    };
    let _long = offer(3_000_000, "UTF8_STRING");
    await_eq(|| read() == Ok(Some("ü\n".repeat(1_000_000))), true);
    let _image = offer(10, "image/png");
    await_eq(|| read() == Ok(None), true);
    let _huge = offer(CLIPBOARD_LIMIT + 1, "UTF8_STRING");
    await_eq(|| read().err(), Some(ErrorKind::Limit));
    let refused = display.set_clipboard_text("x".repeat(CLIPBOARD_LIMIT + 1));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn several_targets_come_at_once_and_a_transfer_outlasts_its_text() {
    let desktop = Desktop::xvfb("640x480x24", &[]);
    let ((conn, window), long) = (desktop.bare_connection(), "long ".repeat(100_000));
    let [clipboard, multiple, pair, list, utf8, png, first, second] =
        ["CLIPBOARD", "MULTIPLE", "ATOM_PAIR", "list", "UTF8_STRING", "image/png", "first", "second"]
            .map(|name| atom(&conn, name));
    let take = |name| conn.get_property(true, window, name, AtomEnum::ANY, 0, 1 << 20).unwrap().reply().unwrap();

    desktop.display.set_clipboard_text(long.clone()).unwrap();
    conn.change_property32(PropMode::REPLACE, window, list, pair, &[png, first, utf8, second]).unwrap();
    conn.convert_selection(window, clipboard, multiple, list, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    await_eq(
        || matches!(conn.poll_for_event().unwrap(), Some(Event::SelectionNotify(it)) if it.property == list),
        true,
    );
    assert_eq!(Vec::from_iter(take(list).value32().unwrap()), [x11rb::NONE, first, utf8, second]);
    assert_eq!(take(second).type_, atom(&conn, "INCR"));

    desktop.display.set_clipboard_text("next".into()).unwrap();
    let pieces = std::iter::repeat_with(|| await_some(|| Some(take(second)).filter(|piece| piece.type_ == utf8)).value);
    assert!(pieces.take_while(|piece| !piece.is_empty()).flatten().eq(long.bytes()));
}
