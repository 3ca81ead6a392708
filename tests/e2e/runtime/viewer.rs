//! `display view`: its gate, and its page in a real browser on a second desktop.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use super::*;

const BROWSER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/browsers.py");
const UPGRADE: &str = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// A URL's address and its path.
fn split(url: &str) -> (&str, &str) {
    let rest = url.strip_prefix("http://").unwrap();
    rest.split_at(rest.find('/').unwrap())
}

fn get(address: &str, path: &str, host: &str, headers: &str) -> u16 {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    write!(socket, "GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").unwrap();
    BufReader::new(socket).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}

/// Starts the viewer of someone else's VNC server, whose password video must not go round.
pub fn assert_offers_no_video(desktop: &Desktop) {
    desktop.run(&["display", "view", "--udp-port", "6080"]).fails("unavailable");
    let url = desktop.ok(&["display", "view"]);
    let (address, page) = split(&url);
    assert_eq!(get(address, &format!("{page}video"), address, UPGRADE), 404);
}

#[test]
fn nothing_is_served_without_the_secret_or_to_another_site() {
    let desktop = Desktop::start();
    let url = desktop.ok(&["display", "view"]);
    assert_eq!(desktop.json(&["display", "view"])["url"], url);
    let (address, page) = split(&url);
    let wrong = format!("/{}/", "0".repeat(32));
    let video = ("video", UPGRADE, if cfg!(feature = "webrtc") { 101 } else { 404 });
    for (file, headers, served) in
        [("", "", 200), ("session", "", 200), ("novnc/core/rfb.js", "", 200), ("rfb", UPGRADE, 101), video]
    {
        let (path, from) = (format!("{page}{file}"), |origin: &str| format!("{headers}Origin: {origin}\r\n"));
        assert_eq!(get(address, &path, address, &from(&format!("http://{address}"))), served, "{file}");
        assert_eq!(get(address, &path, "localhost:1234", headers), served, "{file} through a tunnel");
        let refused = [
            get(address, &format!("/{file}"), address, headers),
            get(address, &format!("{wrong}{file}"), address, headers),
            get(address, &path, "other.example", &from("http://other.example")),
            get(address, &path, address, &from("http://127.0.0.1:1")),
            get(address, &path, address, &from("null")),
        ];
        assert_eq!(refused, [403; 5], "{file}");
    }
    for outside in ["../novnc/core/rfb.js", "%2e%2e/novnc/core/rfb.js", "%2fusr/local/share/a11y-cli/novnc/core/rfb.js"]
    {
        assert_eq!(get(address, &format!("{page}novnc/{outside}"), address, ""), 404, "{outside}");
    }
}

#[test]
fn the_viewer_moves_to_the_address_asked_for_and_stops() {
    let desktop = Desktop::start();
    let first = desktop.ok(&["display", "view"]);
    let listen = format!("127.0.0.1:{}", own_port(&desktop));
    let second = desktop.ok(&["display", "view", "--listen", &listen, "--allow-host", "desk.example"]);
    assert_eq!(split(&second).0, listen);
    assert_eq!(get(&listen, split(&second).1, "desk.example", "Origin: https://desk.example\r\n"), 200);
    assert_eq!(get(&listen, split(&first).1, &listen, ""), 403);
    desktop.ok(&["display", "view", "--stop"]);
    assert!(TcpStream::connect(&listen).is_err());
    let mut without_novnc = desktop.command(&["display", "view"]);
    assert!(Reply::of(without_novnc.env("XDG_DATA_DIRS", "/nowhere")).fails("unavailable").contains("display prepare"));
}

/// Fills the screen with a colour, and writes the clicks and keys that it gets to a file.
pub fn open_recorder(desktop: &Desktop, colour: &str) {
    let record = r"stty -icanon -echo; printf '\033[?9h'; exec cat >input";
    desktop.ok(&["launch", "xterm", "-maximized", "-bg", colour, "-e", "sh", "-c", record]);
}

fn colour_at(desktop: &Desktop, point: &str) -> Vec<u8> {
    let path = desktop.ok(&["screenshot", "--png", "--region", &format!("{point},1,1")]);
    let mut image = png::Decoder::new(BufReader::new(fs::File::open(path).unwrap())).read_info().unwrap();
    // The picture may have been through JPEG.
    image.next_row().unwrap().unwrap().data()[..3].iter().map(|value| value / 128).collect()
}

#[test]
fn a_person_watches_takes_control_clicks_types_and_is_reconnected() {
    let (remote, person) = (Desktop::reserved(), Desktop::start());
    remote.ok(&["display", "up", "--size", "1600x1000", "--vnc-listen", &own_port(&remote).to_string()]);
    open_recorder(&remote, "#ff00ff");
    let url = remote.ok(&["display", "view"]);
    person.ok(&["launch", "/usr/bin/python3", BROWSER, "chromium", &url, "--profile", "profile"]);
    let (middle, margin) = ("640,450", "20,450");
    await_eq(|| colour_at(&person, middle), [1, 0, 1]);

    let picture = if cfg!(feature = "webrtc") { "Picture: WebRTC" } else { "Picture: RFB" };
    person.ok(&["wait", "--text", picture]);
    person.reference("button \"Take control\"");
    person.ok(&["click", middle]);
    person.ok(&["key", "n", "o"]);
    person.ok(&["click", &person.reference("button \"Take control\"")]);
    person.reference("button \"Release control\"");
    person.ok(&["click", middle]);
    person.ok(&["key", "Y", "e", "s"]);
    let input = || fs::read(remote.path("input")).unwrap_or_default();
    await_eq(|| input().ends_with(b"Yes"), true);
    assert!(matches!(input()[..], [0x1b, b'[', b'M', b' ', _, _, b'Y', b'e', b's']), "{:?}", input());

    remote.ok(&["clipboard", "set", "from there 你好"]);
    person.ok(&["click", &person.reference("button \"Clipboard\"")]);
    let clipboard = person.reference("textbox \"The desktop's clipboard\" =\"from there 你好\"");
    person.ok(&["fill", &clipboard, "from here é"]);
    await_eq(|| remote.run(&["clipboard", "get"]).stdout, "from here é\n");

    assert_eq!(colour_at(&person, margin), [0, 0, 0]);
    person.ok(&["click", &person.reference("\"Fit to window\"")]);
    await_eq(|| colour_at(&person, margin), [1, 0, 1]);

    signal(pid_of(&remote, "x_server"), rustix::process::Signal::KILL);
    open_recorder(&remote, "#00ff00");
    await_eq(|| colour_at(&person, middle), [0, 1, 0]);
    person.ok(&["wait", "--text", picture]);
}
