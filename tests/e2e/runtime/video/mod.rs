//! The viewer's picture over WebRTC, in a real browser on a second desktop.

mod link;

use std::net::UdpSocket;

use self::link::{FAR, Link, Udp};
use super::viewer::open_recorder;
use super::*;

/// Small text on a screen at rest is at least this like the original, in dB. In motion it is not.
const SHARP: f64 = 39.0;

struct Person(Desktop);

impl Person {
    fn new() -> Self {
        let desktop = Desktop::start();
        fs::create_dir_all(desktop.path(".config/a11y-cli")).unwrap();
        fs::copy(fixture("web/config.toml"), desktop.path(".config/a11y-cli/config.toml")).unwrap();
        Self(desktop)
    }

    fn open(&self, url: &str) {
        self.0.ok(&["browser", "open", url]);
        self.eval(&fs::read_to_string(fixture("web/viewer-probe.js")).unwrap());
    }

    fn eval(&self, script: &str) -> String {
        self.0.ok(&["browser", "eval", "--", script])
    }

    #[track_caller]
    fn sees(&self, transport: &str, colour: &str) {
        await_eq(|| self.eval("seen()"), format!("Picture: {transport} {colour}"));
    }

    #[track_caller]
    fn reads_small_text_on(&self, remote: &Desktop) {
        let likeness = || {
            let png = fs::read(remote.ok(&["screenshot", "--png", "--region", "0,0,160,160"])).unwrap();
            self.eval(&format!("likenessTo('{}')", data_encoding::BASE64.encode(&png))).parse::<f64>().unwrap()
        };
        await_eq(|| likeness().min(SHARP), SHARP);
    }
}

fn open_text(desktop: &Desktop) {
    let print = "seq -s ' quick brown foxes ' 3000; touch printed; exec cat";
    desktop.ok(&["launch", "xterm", "-maximized", "-fa", "DejaVu Sans Mono", "-fs", "7", "-e", "sh", "-c", print]);
    await_eq(|| desktop.path("printed").exists(), true);
}

fn is_free(host: &str, port: u16) -> bool {
    let address = u32::from_ne_bytes(host.parse::<std::net::Ipv4Addr>().unwrap().octets());
    !fs::read_to_string("/proc/net/udp").unwrap().contains(&format!(": {address:08X}:{port:04X} "))
}

#[test]
fn video_follows_the_screen_for_several_pages_and_ends_with_the_last() {
    let (remote, person) = (Desktop::start(), Person::new());
    open_recorder(&remote, "#ff00ff");
    let port = own_port(&remote);
    let url = remote.ok(&["display", "view", "--udp-port", &port.to_string()]);
    assert!(is_free("127.0.0.1", port));
    person.open(&url);
    person.sees("WebRTC", "202");
    assert!(!is_free("127.0.0.1", port));

    // A starved machine may fall back for a moment, so RFB need only miss one change of many.
    let mut colours = [("#0080ff", "012"), ("#ff8000", "210")].into_iter().cycle();
    let rfb_misses_a_change = || {
        let (colour, seen) = colours.next().unwrap();
        open_recorder(&remote, colour);
        person.sees("WebRTC", seen);
        person.eval("colourOf('canvas')") != seen
    };
    await_eq(rfb_misses_a_change, true);
    open_text(&remote);
    person.reads_small_text_on(&remote);

    remote.ok(&["mouse", "move", "300,200"]);
    let pointer = "document.getElementById('pointer').style.translate";
    await_eq(|| person.eval(pointer), "calc(300 * var(--pixel)) calc(200 * var(--pixel))");

    remote.ok(&["handoff", "start"]);
    person.0.ok(&["browser", "wait", "--text", "You have control"]);
    person.0.ok(&["browser", "click", "--name", "Done", "--role", "button"]);
    remote.ok(&["handoff", "wait"]);

    // A page that joins a still screen needs a key frame.
    open_recorder(&remote, "#00ff00");
    person.sees("WebRTC", "020");
    person.open(&url);
    person.sees("WebRTC", "020");

    person.eval("resizeDesktop(901, 601)");
    let sizes = "[document.querySelector('video').videoWidth, document.querySelector('canvas').width].join()";
    await_eq(|| person.eval(sizes), "902,901");
    open_recorder(&remote, "#ffff00");
    person.0.ok(&["browser", "tab", "close"]);
    person.sees("WebRTC", "220");

    person.0.ok(&["browser", "close"]);
    await_eq(|| is_free("127.0.0.1", port), true);
    let _taken = UdpSocket::bind(("127.0.0.1", port)).unwrap();
    person.open(&url);
    let log = remote.number.name.state_dir().unwrap().join("viewer.log");
    await_eq(|| fs::read_to_string(&log).unwrap().contains(&format!("UDP 127.0.0.1:{port} cannot be used")), true);
    person.sees("RFB", "220");
}

#[test]
fn rfb_carries_the_picture_whenever_udp_does_not_get_through() {
    let (remote, person) = (Desktop::start(), Person::new());
    open_recorder(&remote, "#ff00ff");
    let port = own_port(&remote);
    let link = Link::forward(port, Udp::Blocked);
    let url = remote.ok(&["display", "view", "--listen", &format!("{FAR}:{port}"), "--udp-port", &port.to_string()]);
    person.open(&url.replace(FAR, "localhost"));
    person.sees("RFB", "202");
    await_eq(|| is_free(FAR, port), false);
    open_recorder(&remote, "#00ff00");
    person.sees("RFB", "020");

    link.set(Udp::Poor);
    person.sees("WebRTC", "020");
    open_text(&remote);
    person.reads_small_text_on(&remote);

    link.set(Udp::Blocked);
    open_recorder(&remote, "#0000ff");
    person.sees("RFB", "002");
    open_recorder(&remote, "#ffff00");
    person.sees("RFB", "220");
}
