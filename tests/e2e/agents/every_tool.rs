//! The SDK's client drives all ten tools, from an empty environment and no display.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::runtime::container::Container;

/// With no variables, files go to the user's real home and to /data, so both are replaced. The network has only loopback.
const SETUP: &str = r#"
mount -t tmpfs tmpfs /root
if mkdir -p /data; then mount -t tmpfs tmpfs /data; fi
python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'
python3 /tmp/host.py /tmp >ports 2>&1 &
"#;

struct Machine {
    host: Host,
    site: String,
    container: Container,
}

impl Machine {
    fn start() -> Self {
        let container = Container::start(&["sleep", "infinity"]);
        let root = PathBuf::from(format!("/proc/{}/root", container.init));
        for (from, to) in [("web/host.py", "tmp/host.py"), ("mcp/order.html", "tmp/order.html")] {
            fs::copy(fixture(from), root.join(to)).unwrap();
        }
        container.run(SETUP).ok();
        confine_browser(&root.join("root/.config"));
        let port = await_some(|| Some(fs::read_to_string(root.join("tmp/ports")).ok()?.split_once(' ')?.0.to_owned()));
        let host = Host::of(container.enter().args(["/tmp/a11y-cli", "--timeout", "60000", "mcp"]));
        Self { host, site: format!("http://127.0.0.1:{port}"), container }
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(format!("/proc/{}/root{path}", self.container.init)).unwrap_or_default()
    }

    #[track_caller]
    fn act(&mut self, arguments: Value) -> String {
        self.host.ok("browser_action", arguments)
    }

    #[track_caller]
    fn observe(&mut self, what: &str) -> String {
        self.host.ok("browser_observe", json!({"observe": what}))
    }

    #[track_caller]
    fn eval(&mut self, script: &str) -> String {
        self.host.ok("browser_observe", json!({"observe": "evaluate", "script": script}))
    }

    /// Acts, and expects the page's own handlers to have logged this.
    #[track_caller]
    fn logs(&mut self, arguments: Value, entry: &str) {
        self.eval("log.length = 0");
        self.act(arguments);
        await_eq(|| self.eval(&format!("log.map(String).includes({})", json!(entry))), "true");
    }
}

#[test]
fn every_tool_works_from_an_empty_environment() {
    let mut machine = Machine::start();
    desktop(&mut machine);
    reading(&mut machine);
    acting(&mut machine);
    tabs(&mut machine);
    handing_over(&mut machine);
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
