//! The clipboard, against GTK and xclip.

use a11y_display::{CLIPBOARD_LIMIT, ErrorKind};

use crate::harness::{Desktop, Process, await_eq, soon};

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
