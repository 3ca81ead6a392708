//! Handing a tab or the desktop to a person, who is played by real input on the display.

use a11y_display::{Button, Point, Rect, WindowKind};

use super::*;

const FORM: &str = "<input id=note aria-label=Note autofocus style='position:fixed;inset:0;width:100%;height:50%'
    oninput='log.push(value)'><button style='position:fixed;inset:50% 0 0;width:100%'
    onclick='document.documentElement.requestFullscreen().then(() => document.title = `full`)'>Grow</button>";

fn bar(desktop: &Desktop) -> Option<Rect> {
    let windows = connect(&desktop.number.name).windows().unwrap();
    windows.iter().find(|window| window.kind == WindowKind::Dock).map(|window| window.frame)
}

fn click_as_person(desktop: &Desktop, x: i32, y: i32) {
    connect(&desktop.number.name).click(Point::new(x, y), Button::Left, 1, None).unwrap();
}

fn press_done(desktop: &Desktop) {
    let bar = await_some(|| bar(desktop));
    click_as_person(desktop, bar.right() - 60, bar.center().y);
}

fn status(desktop: &Desktop) -> Value {
    desktop.json(&["handoff", "status"])["status"].clone()
}

fn picture_of_bar(desktop: &Desktop, reason: &str) -> Vec<u8> {
    desktop.ok(&["handoff", "start", "--reason", reason]);
    let Rect { x, y, width, height } = bar(desktop).unwrap();
    std::fs::read(desktop.ok(&["screenshot", "--png", "--region", &format!("{x},{y},{width},{height}")])).unwrap()
}

#[test]
fn a_person_gets_the_tab_and_no_interface_can_interfere_until_they_press_done() {
    let (web, _) = Web::showing("<h1>In front</h1>");
    let (desktop, url) = (&web.desktop, web.serve("form", FORM));
    let field = ref_in(&web.ok(&["open", &url]), "textbox");
    web.ok(&["fill", &field, "agent"]);
    let session = web.json(&["remote", "create"]);
    let mut playwright = web.playwright("obey", session["ws_endpoint"].as_str().unwrap(), &url);
    assert_eq!([playwright.line(), playwright.ask("note.value")], ["ready", "agent"]);

    let pending = web.json(&["hand-to-user", "--reason", "Add\r\nyour name", "--timeout", "5000"]);
    assert_eq!([&pending["status"], &pending["reason"]], ["pending", "Add your name"], "{pending}");
    desktop.reference("window \"form - Chromium\" [active]");
    let refused: [&[&str]; 12] = [
        &["fill", &field, "x"],
        &["key", "x"],
        &["click", "640,300"],
        &["launch", "xterm"],
        &["clipboard", "get"],
        &["browser", "eval", "log.push(1)"],
        &["browser", "type", "x"],
        &["browser", "reload"],
        &["browser", "open", &url, "--show"],
        &["browser", "tab", "close"],
        &["browser", "hand-to-user", "--tab", "t1"],
        &["browser", "close"],
    ];
    for command in refused {
        desktop.run(command).fails("user_has_control");
    }
    assert_has(&playwright.ask("press"), &["user_has_control"]);
    assert_ne!(playwright.ask("log.push(1), 'ran'"), "ran");
    let person = connect(&desktop.number.name);
    person.type_text("!", soon(), &Default::default()).unwrap();
    await_eq(|| web.ok(&["snapshot"]).contains("=\"agent!\""), true);

    // A page that fills the screen does not hide the bar, and only the button ends the hand-off.
    click_as_person(desktop, 640, 600);
    await_eq(|| web.json(&["tabs"])["tabs"][1]["title"].clone(), "full");
    let bar_id = || person.windows().unwrap().iter().find(|it| it.kind == WindowKind::Dock).map(|it| it.id);
    await_eq(|| person.window_at(Point::new(640, 790)).unwrap() == bar_id(), true);
    click_as_person(desktop, 640, 790);
    assert_eq!(status(desktop), "pending");
    press_done(desktop);
    await_eq(|| status(desktop), "done");
    await_eq(|| bar(desktop), None);

    // Asking again gets the result that was missed, and `handoff wait` gives it too.
    for done in [web.json(&["hand-to-user", "--reason", "Add your name"]), desktop.json(&["handoff", "wait"])] {
        assert_eq!([&done["status"], &done["url"], &done["title"]], ["done", &url, "full"], "{done}");
        assert_eq!(done["still_blocked"], false);
        assert_has(done["text"].as_str().unwrap(), &["Grow"]);
    }
    assert_eq!(web.log(), "agent agent!");
    assert_eq!(playwright.ask("note.value"), "agent!");

    assert_eq!(web.json(&["hand-to-user", "--no-wait"])["status"], "pending");
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| desktop.json(&["handoff", "wait"]));
        assert_eq!(desktop.json(&["handoff", "cancel"])["status"], "cancelled");
        assert_eq!(waiting.join().unwrap()["status"], "cancelled");
    });
    web.ok(&["fill", &field, "again"]);
}

#[test]
fn the_desktop_stays_with_the_person_through_a_dead_daemon_and_not_through_a_new_desktop() {
    let desktop = Desktop::start();
    assert_eq!(status(&desktop), "none");
    desktop.run(&["handoff", "wait"]).fails("not_found");
    desktop.run(&["handoff", "start", "--reason", &"x".repeat(501)]).fails("limit");

    // Typing that is under way stops.
    desktop.ok(&["launch", "xterm", "-e", "sh", "-c", "stty -icanon -echo; exec cat >input"]);
    let typed = || std::fs::metadata(desktop.path("input")).map_or(0, |file| file.len());
    await_eq(|| desktop.path("input").exists(), true);
    std::thread::scope(|scope| {
        let typing = scope.spawn(|| desktop.run_with_input(&["type", "--stdin"], &"a\n".repeat(100_000)));
        await_eq(|| typed() > 0, true);
        desktop.ok(&["handoff", "start"]);
        assert_has(&typing.join().unwrap().fails("user_has_control"), &["part way"]);
    });
    assert!(typed() < 200_000);

    // A font that lacked them would draw the same box for each.
    for [one, other] in [["请登录", "验证码"], ["ログイン", "パスワー"], ["로그인", "비밀번"]] {
        assert_ne!(picture_of_bar(&desktop, one), picture_of_bar(&desktop, other), "{one}");
    }

    signal(desktop.daemon_pid(), rustix::process::Signal::KILL);
    await_eq(|| bar(&desktop), None);
    desktop.run(&["key", "x"]).fails("user_has_control");
    press_done(&desktop);
    assert_eq!(desktop.json(&["handoff", "wait"])["status"], "done");
    desktop.ok(&["key", "x"]);

    desktop.ok(&["handoff", "start"]);
    assert_eq!(desktop.json(&["handoff", "done"])["status"], "done");
    desktop.ok(&["handoff", "start"]);
    desktop.ok(&["display", "down"]);
    desktop.ok(&["display", "up"]);
    assert_eq!(status(&desktop), "none");
}
