//! Any text reaches any toolkit intact, whatever the layout and the locks.

use x11rb::protocol::xkb::{ConnectionExt as _, ID};
use x11rb::protocol::xproto::{ConnectionExt as _, ModMask};

use crate::harness::{Desktop, Process, await_eq, soon};

pub fn ideographs(count: usize) -> String {
    ('\u{4e00}'..).take(count).collect()
}

fn hard_text() -> String {
    let ascii: String = (' '..='~').collect();
    let scripts = "ÉÀÜẞ éàüßñ Привет Ёж Ωμέγα €“”… e\u{301} 👩‍👩‍👧 🇩🇪 ❤️ 한글 aaAA 好好";
    format!("{ascii}\n{scripts}\n{}.", ideographs(100))
}

/// The whole keymap, the locks, the group and the keys that are down.
pub fn keyboard_state(desktop: &Desktop) -> impl PartialEq + std::fmt::Debug + use<> {
    let (conn, _) = x11rb::connect(Some(&desktop.number.name.to_string())).unwrap();
    conn.xkb_use_extension(1, 0).unwrap();
    let state = conn.xkb_get_state(ID::USE_CORE_KBD.into()).unwrap().reply().unwrap();
    let down = conn.query_keymap().unwrap().reply().unwrap().keys;
    let keymap = conn.get_keyboard_mapping(8, 248).unwrap().reply().unwrap().keysyms;
    (state.mods, state.group, down, keymap)
}

pub fn set_layout(desktop: &Desktop, layout: &str, group: u8, locks: ModMask) {
    desktop.run(&format!("setxkbmap {layout}"));
    let (conn, _) = x11rb::connect(Some(&desktop.number.name.to_string())).unwrap();
    conn.xkb_use_extension(1, 0).unwrap();
    let (device, all, none) = (ID::USE_CORE_KBD.into(), 0xffu8.into(), ModMask::default());
    let request = conn.xkb_latch_lock_state(device, all, locks, true, group.into(), none, false, 0);
    request.unwrap().check().unwrap();
}

/// Calls `check` with all the text so far, after typing it under each layout.
fn under_each_layout(desktop: &Desktop, text: &str, check: impl Fn(&str)) {
    let (none, caps, num) = (ModMask::default(), ModMask::LOCK, ModMask::M2);
    let layouts = [("us", 0, none), ("de", 0, caps), ("fr", 0, num), ("us,ru", 0, none), ("us,ru", 1, caps | num)];
    for (done, (layout, group, locks)) in layouts.into_iter().enumerate() {
        set_layout(desktop, layout, group, locks);
        let before = keyboard_state(desktop);
        desktop.type_text(text);
        assert!(keyboard_state(desktop) == before, "{layout} was changed");
        check(&text.repeat(done + 1));
    }
}

fn types_into(desktop: Desktop, toolkit: &str) {
    let app = desktop.launch(toolkit);
    under_each_layout(&desktop, &hard_text(), |typed| app.await_text(typed));
}

macro_rules! on_xvnc {
    ($($toolkit:ident)*) => {$(
        #[test]
        fn $toolkit() {
            types_into(Desktop::start(), stringify!($toolkit));
        }
    )*};
}

on_xvnc!(gtk3 gtk4 qt5 qt6 chromium firefox xterm);

#[test]
fn gtk3_on_bare_xvfb() {
    types_into(Desktop::xvfb("800x600x24", &[]), "gtk3");
}

#[test]
fn xterm_on_bare_xvfb() {
    types_into(Desktop::xvfb("800x600x24", &[]), "xterm");
}

#[test]
fn libreoffice_writer() {
    let desktop = Desktop::start();
    let config = "$HOME/.config/libreoffice/4/user";
    let settings = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/registrymodifications.xcu");
    desktop.run(&format!("mkdir -p {config} && cp '{settings}' {config}"));
    let _writer = Process::spawn(desktop.command("soffice").args(["--writer", "--nologo"]));
    let window = desktop.await_window(|window| window.title.ends_with("Writer"));
    desktop.display.activate(window.id, soon()).unwrap();
    let copy_all = || {
        desktop.press("ctrl+a ctrl+c ctrl+End");
        desktop.display.clipboard_text(soon()).unwrap().unwrap_or_default()
    };
    // The window appears before the document takes keys.
    await_eq(
        || {
            desktop.press("ctrl+a x");
            copy_all()
        },
        "x",
    );
    desktop.press("ctrl+a Delete");
    under_each_layout(&desktop, &hard_text(), |typed| await_eq(copy_all, typed));

    // Each Return is a chance for the next line to overtake it while the page is being painted.
    let lines: String =
        ideographs(900).chars().zip(["", "", "\n"].iter().cycle()).map(|(c, end)| format!("{c}{end}")).collect();
    desktop.press("ctrl+a Delete");
    desktop.type_text(&format!("{lines}."));
    await_eq(copy_all, format!("{lines}."));
}
