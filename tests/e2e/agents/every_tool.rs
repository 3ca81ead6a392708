//! The SDK's client drives all ten tools, from an empty environment and no display.

use super::machine::Machine;
use super::*;

#[test]
fn every_tool_works_from_an_empty_environment() {
    let mut machine = Machine::start();
    desktop(&mut machine);
    reading(&mut machine);
    acting(&mut machine);
    tabs(&mut machine);
    handing_over(&mut machine);
    files(&mut machine);
    proxy(&mut machine);
}

fn desktop(machine: &mut Machine) {
    machine.host.fails("unavailable", "computer_observe", json!({"observe": "snapshot"}));
    // What a child prints must not reach the protocol's stream, nor may it take from it.
    let noisy = "echo noise; cat; : >/tmp/note.txt; exec mousepad /tmp/note.txt";
    let window = machine.host.act(json!({"action": "launch", "program": "sh", "args": ["-c", noisy]}));
    machine.host.act(json!({"action": "fill", "ref": ref_in(&window, "textbox"), "text": "--help"}));
    machine.host.act(json!({"action": "key", "key": "ctrl+s"}));
    await_eq(|| machine.read("/tmp/note.txt"), b"--help");
    let path = machine.host.observe(json!({"observe": "screenshot"}));
    assert!(machine.read(&path).starts_with(b"\xff\xd8"), "{path}");
}

fn reading(machine: &mut Machine) {
    let url = format!("{}/order.html", machine.site);
    let page = machine.host.ok("browser_open", json!({"url": url}));
    assert!(page.contains("textbox \"Who\"") && machine.observe("snapshot").contains("button \"Add\""), "{page}");
    assert_eq!([machine.observe("get_url"), machine.observe("get_title")], [url, "Order".into()]);
    assert!(machine.observe("get_content").starts_with("# Order form"));
    let heading = machine.host.ok("browser_observe", json!({"observe": "get_html", "selector": "h1"}));
    assert_eq!(heading, "<h1>Order form</h1>");
    for (what, magic) in [("screenshot", &b"\xff\xd8"[..]), ("screenshot_annotate", b"\xff\xd8"), ("pdf", b"%PDF")] {
        let path = machine.observe(what);
        assert!(machine.read(&path).starts_with(magic), "{path}");
    }
}

fn acting(machine: &mut Machine) {
    let page = machine.observe("snapshot");
    let [who, size] = ["\"Who\"", "\"Size\""].map(|name| ref_in(&page, name));
    machine.logs(json!({"action": "focus", "ref": who}), "focus");
    machine.act(json!({"action": "fill", "selector": "#who", "text": "Ann"}));
    machine.act(json!({"action": "type", "text": 12}));
    machine.logs(json!({"action": "press", "key": "Enter"}), "sent Ann12");
    machine.logs(json!({"action": "select", "ref": size, "value": "Large"}), "Large");
    machine.logs(json!({"action": "check", "selector": "#gift"}), "true");
    machine.logs(json!({"action": "uncheck", "name": "Gift"}), "false");
    machine.logs(json!({"action": "hover", "selector": "#add"}), "over");
    machine.logs(json!({"action": "click", "selector": "#add"}), "click1");
    machine.logs(json!({"action": "double_click", "selector": "#add"}), "click2");
    machine.logs(json!({"action": "drag", "selector": "#card", "target_selector": "#tray"}), "drop");

    machine.act(json!({"action": "click", "name": "Ask"}));
    machine.act(json!({"action": "dialog_accept", "text": "--because"}));
    assert_eq!(machine.eval("log.pop()"), "--because");

    machine.host.fails("timeout", "browser_action", json!({"action": "wait", "selector": "#late", "timeout": 50}));
    machine.act(json!({"action": "click", "name": "Later", "no_wait": true}));
    machine.act(json!({"action": "wait", "selector": "#late", "timeout": 60000}));
    assert_eq!(machine.eval("late.hidden"), "false");

    machine.act(json!({"action": "scroll", "direction": "down", "amount": "250"}));
    assert_eq!(machine.eval("scrollY"), "250");
    machine.act(json!({"action": "scroll_into_view", "selector": "#end"}));
    assert_eq!(machine.eval("end.getBoundingClientRect().top < innerHeight"), "true");

    machine.logs(json!({"action": "batch", "steps": ["fill --name Who 'Bo B'", "key Enter"]}), "sent Bo B");
}

fn tabs(machine: &mut Machine) {
    let [first, second] = ["order.html", "order.html?2"].map(|path| format!("{}/{path}", machine.site));
    machine.act(json!({"action": "navigate", "url": second}));
    for (action, url) in [("go_back", &first), ("go_forward", &second)] {
        machine.act(json!({"action": action}));
        assert_eq!(&machine.eval("location.href"), url);
    }
    machine.eval("window.mark = 1");
    machine.act(json!({"action": "reload"}));
    assert_eq!(machine.eval("typeof mark"), "undefined");

    machine.act(json!({"action": "tab_new"}));
    assert_eq!(machine.eval("location.href"), "about:blank");
    machine.act(json!({"action": "tab_select", "tab_index": 0}));
    assert_eq!(machine.eval("location.href"), second);
    machine.host.fails("not_found", "browser_action", json!({"action": "tab_close", "tab_index": 2}));
    machine.act(json!({"action": "tab_close", "tab_index": "1"}));
    assert_eq!(machine.observe("tab_list").lines().filter(|line| line.starts_with('t')).count(), 1);

    let created = machine.host.ok("browser_remote_session", json!({"action": "create", "url": first}));
    let (id, endpoint) = created.split_once(' ').unwrap();
    assert_eq!(machine.eval("location.href"), first);
    let port: u16 = endpoint.split([':', '/']).nth(4).unwrap().parse().unwrap();
    let listens = |machine: &Machine| {
        machine.container.run("cat /proc/net/tcp").ok().contains(&format!(":{port:04X} 00000000:0000 0A"))
    };
    assert!(listens(machine) && machine.host.ok("browser_remote_session", json!({"action": "status"})).contains(id));
    machine.host.ok("browser_remote_session", json!({"action": "close", "session_id": id}));
    await_eq(|| listens(machine), false);
}

fn handing_over(machine: &mut Machine) {
    let status = |machine: &Machine| machine.container.run("a11y --json handoff status").json()["status"].clone();
    let hand = |machine: &mut Machine, arguments| machine.host.ok("browser_hand_to_user", arguments);
    assert!(hand(machine, json!({"reason": "Please sign in", "no_wait": true})).starts_with("pending"));
    machine.host.fails("user_has_control", "browser_action", json!({"action": "click", "selector": "#add"}));
    for done in [json!({"action": "handoff_done"}), json!({"action": "batch", "steps": ["handoff done"]})] {
        machine.host.fails("invalid", "computer_action", done);
    }
    let resumed = machine.host.begin("browser_hand_to_user", json!({"timeout": 100_000}));
    machine.host.next(resumed, "progress");
    assert_eq!(status(machine), "pending");
    machine.container.run("a11y handoff done").ok();
    let text = machine.host.next(resumed, "result")["content"][0]["text"].to_string();
    assert!(text.contains("done, not blocked") && text.contains("Order form"), "{text}");
    assert_eq!(machine.eval("log.length"), "0");

    hand(machine, json!({"no_wait": true}));
    assert_eq!(status(machine), "pending");
    hand(machine, json!({"cancel": true}));
    machine.logs(json!({"action": "click", "selector": "#add"}), "click1");
}

fn files(machine: &mut Machine) {
    let saved = machine.host.ok("browser_download", json!({"url": format!("{}/note.txt", machine.site)}));
    assert_eq!(machine.read(&saved), b"--help");
    machine.act(json!({"action": "click", "name": "Receipt"}));
    let receipt = machine.host.ok("browser_download", json!({"url": null}));
    assert_eq!(machine.read(&receipt), b"paid");

    machine.host.ok("browser_upload", json!({"files": [saved]}));
    await_eq(|| machine.eval("log.includes('--help')"), "true");
    let attach = ref_in(&machine.observe("snapshot"), "\"Attach\"");
    machine.logs(json!({"action": "upload", "ref": attach, "files": receipt}), "paid");
}

fn proxy(machine: &mut Machine) {
    let port = machine.proxy_port.clone();
    // What the proxy saw of a visit, after this change.
    let mut seen = |change: Value| {
        machine.host.ok("browser_proxy", change);
        machine.container.run(": >/tmp/proxied").ok();
        machine.eval("fetch('note.txt', {cache: 'no-store'}).then((it) => it.text())");
        String::from_utf8(machine.read("/tmp/proxied")).unwrap()
    };
    let http = json!({"enabled": false, "type": "http", "host": "127.0.0.1", "port": port});
    assert!(!seen(http).contains("127.0.0.1"));
    assert!(seen(json!({"enabled": true})).contains("/note.txt"));
    assert!(!seen(json!({"bypass": "127.0.0.1"})).contains("127.0.0.1"));
    let socks = json!({"type": "socks", "host": "127.0.0.1", "port": port, "bypass": "other.test"});
    assert!(seen(socks).contains("SOCKS 127.0.0.1"));
    assert!(!seen(json!({"enabled": "false"})).contains("127.0.0.1"));
    assert!(machine.host.ok("browser_proxy", json!({})).starts_with("off socks5://"));
}
