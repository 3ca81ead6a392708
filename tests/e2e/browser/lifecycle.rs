//! Starting, crashing, recovering and closing.

use rustix::process::Signal;

use super::*;

#[test]
fn a_crashed_tab_browser_or_daemon_is_reported_and_the_next_command_recovers() {
    let (web, page) = Web::showing("<button>Here</button>");
    web.run(&["navigate", "chrome://kill"]);
    await_eq(|| web.ok(&["tabs"]).contains("[crashed]"), true);
    let recovered = await_some(|| Some(web.run(&["snapshot"])).filter(|reply| reply.status == 0)).stdout;
    assert_has(&recovered, &["button \"Here\"", "t1 had crashed"]);
    web.run(&["click", &ref_in(&page, "button")]).fails("stale_ref");

    let browser = web.desktop.browser_pid();
    signal(browser, Signal::KILL);
    await_eq(|| std::fs::exists(format!("/proc/{browser}")).unwrap(), false);
    assert_has(&web.run(&["snapshot"]).fails("unavailable"), &["the browser has crashed"]);
    assert_has(&web.ok(&["snapshot"]), &["button \"Here\"", "t1 was lost with the browser, and is open again as t2"]);
    web.run(&["snapshot", "--tab", "t1"]).fails("not_found");

    let browser = web.desktop.browser_pid();
    signal(web.desktop.daemon_pid(), Signal::KILL);
    await_eq(|| is_alive(browser), false);
    assert_has(&web.ok(&["snapshot"]), &["button \"Here\"", "open again as t3"]);
}

#[test]
fn the_profile_lasts_and_the_browser_leaves_with_its_display() {
    let (web, _) = Web::showing("<p>Site");
    web.eval("document.cookie = 'who=ann; max-age=999'");
    let browser = web.desktop.browser_pid();
    assert_lacks(&std::fs::read_to_string(format!("/proc/{browser}/cmdline")).unwrap(), &["debugging-port"]);
    web.ok(&["close"]);
    assert!(!is_alive(browser));
    assert_has(&web.ok(&["tabs"]), &["no tab is open"]);

    web.desktop.configure_browser("executable = \"/bin/ls\"");
    assert_has(&web.run(&["open"]).fails("unavailable"), &["ended as it started", "unrecognized option"]);
    web.desktop.configure_browser("");
    web.ok(&["open", &web.url("index.html")]);
    assert_eq!(web.eval("document.cookie"), "who=ann");
    let browser = web.desktop.browser_pid();
    web.desktop.ok(&["display", "down"]);
    await_eq(|| is_alive(browser), false);
}

#[test]
fn a_pages_workers_run() {
    let (web, _) = Web::showing("<p>Site");
    web.write("inner.js", "postMessage('ran')");
    web.write("outer.js", "new Worker('inner.js').onmessage = (it) => postMessage(it.data)");
    web.write("empty.js", "");
    assert_eq!(web.eval("new Promise((done) => new Worker('outer.js').onmessage = (it) => done(it.data))"), "ran");
    let service =
        "navigator.serviceWorker.register('empty.js'); (await navigator.serviceWorker.ready).active.scriptURL";
    assert_eq!(web.eval(service), web.url("empty.js"));
    assert_eq!(web.eval("await new OfflineAudioContext(1, 1, 8000).audioWorklet.addModule('empty.js'); 'ran'"), "ran");
}

#[test]
fn a_running_browser_is_attached_to_past_a_hung_tab_and_never_closed() {
    let web = Web::start();
    let framed = web.serve("framed", "<button>Framed</button>").replace("127.0.0.1", "localhost");
    let front = web.serve("front", &format!("<button onclick='log.push(1)'>Go</button><iframe src={framed}></iframe>"));
    let config: Vec<String> =
        read("tests/fixtures/web/config.toml").split('"').skip(1).step_by(2).map(String::from).collect();
    let mut launch =
        vec!["launch", "--", "chromium", "--remote-debugging-port=0", "--user-data-dir=theirs", "--no-first-run"];
    launch.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let hung = "data:text/html,<title>hung</title><script>setTimeout(() => { for (;;); })</script>";
    web.desktop.ok(&[&launch[..], &config.iter().map(String::as_str).collect::<Vec<_>>(), &[&front, hung]].concat());
    let port = await_some(|| {
        Some(std::fs::read_to_string(web.desktop.path("theirs/DevToolsActivePort")).ok()?.lines().next()?.to_owned())
    });
    let theirs = |arguments: &[&str]| web.run(&[&["--cdp", &port], arguments].concat());

    theirs(&["wait", "--text", "Framed"]).ok();
    web.desktop.ok(&["click", &ref_in(&theirs(&["snapshot"]).ok(), "button \"Go\"")]);
    let tabs = await_some(|| Some(theirs(&["tabs"]).ok()).filter(|tabs| tabs.contains("\"hung\"")));
    let hung = tabs.lines().find(|line| line.contains("\"hung\"")).unwrap().split(' ').next().unwrap();
    await_eq(|| theirs(&["snapshot", "--tab", hung, "--timeout", "2000"]).stderr.contains("is not responding"), true);
    theirs(&["tab", "close", hung]).ok();
    theirs(&["tab", "close"]).fails("unsupported");
    theirs(&["close"]).ok();
    assert_eq!(web.ok(&["--cdp", &format!("http://localhost:{port}"), "eval", "log"]), "[1]");
    web.run(&["--cdp", &web.ports[0], "tabs"]).fails("unavailable");
}
