//! A browser that people and other programs use too.

use super::*;

/// Puts a tab to sleep, as the browser does when memory is short, and then opens one to say so.
const DISCARDER: &str = "chrome.runtime.onInstalled.addListener(async () => {
    const pause = () => new Promise((done) => setTimeout(done, 20));
    while (!(await chrome.tabs.query({title: 'front'})).length) await pause();
    const {id} = await chrome.tabs.create({url: 'SITE/sleeper.html', active: false});
    while (!(await chrome.tabs.query({title: 'sleeper', status: 'complete'})).length) await pause();
    if ((await chrome.tabs.discard(id)).discarded) chrome.tabs.create({url: 'SITE/discarded.html'});
})";

/// Starts Chromium as its user would, kept to loopback.
fn launch_theirs(web: &Web, arguments: &[&str]) {
    let config = read("tests/fixtures/web/config.toml");
    let mut launch = vec!["launch", "--", "chromium", "--no-first-run"];
    launch.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    launch.extend(config.split('"').skip(1).step_by(2));
    web.desktop.ok(&[&launch, arguments].concat());
}

#[test]
fn a_discarded_tab_holds_up_no_other_and_wakes_when_it_is_used() {
    let web = Web::start();
    web.serve("sleeper", "<button onclick='log.push(document.wasDiscarded)'>Awake</button>");
    web.serve("discarded", "<p>In front");
    std::fs::create_dir(web.desktop.path("discarder")).unwrap();
    web.write("discarder/worker.js", &DISCARDER.replace("SITE/", &web.url("")));
    web.write(
        "discarder/manifest.json",
        r#"{"manifest_version": 3, "name": "Discarder", "version": "1", "permissions": ["tabs"],
            "background": {"service_worker": "worker.js"}}"#,
    );
    let extension = format!("--disable-extensions-except={}", web.desktop.path("discarder").display());
    launch_theirs(&web, &["--remote-debugging-port=0", "--user-data-dir=theirs", &extension, &web.serve("front", "")]);
    // The browser discards no tab that a debugger is attached to, so nothing connects before this.
    web.desktop.ok(&["wait", "--window", "discarded - "]);
    let port = web.contents("theirs/DevToolsActivePort").lines().next().unwrap().to_owned();
    let theirs = |arguments: &[&str]| web.ok(&[&["--cdp", &port], arguments].concat());

    let tabs = theirs(&["tabs"]);
    let tab_at = |page| tabs.lines().find(|line| line.contains(page)).expect(&tabs).split(' ').next().unwrap();
    let sleeper = tab_at("sleeper.html");
    theirs(&["wait", "--tab", tab_at("discarded.html"), "--text", "In front"]);
    theirs(&["wait", "--tab", sleeper, "--text", "Awake"]);
    theirs(&["click", "--tab", sleeper, "--name", "Awake"]);
    assert_eq!(theirs(&["eval", "--tab", sleeper, "log"]), "[true]");
}

#[test]
fn a_profile_that_another_browser_holds_is_named_and_taken_once_that_has_died() {
    let web = Web::start();
    let page = web.serve("index", "<p>Site");
    launch_theirs(&web, &[&format!("--user-data-dir={}", web.desktop.browser_profile().display()), &page]);
    let holder = web.desktop.browser_pid();
    let refusal = web.run(&["open", &page, "--timeout", "10000"]).fails("unavailable");
    assert_has(&refusal, &[&format!("is in use by process {holder}")]);

    signal(holder, rustix::process::Signal::KILL);
    // As a container leaves it, whose host name is another after a restart.
    let lock = web.desktop.browser_profile().join("SingletonLock");
    await_eq(|| is_alive(holder), false);
    std::fs::remove_file(&lock).unwrap();
    std::os::unix::fs::symlink(format!("elsewhere-{holder}"), lock).unwrap();
    let opened = web.ok(&["open", &page]);
    assert_has(&opened, &["\"Site\""]);
    assert_eq!(opened.contains("sandbox is off"), rustix::process::geteuid().is_root(), "{opened}");
}

#[test]
fn the_page_follows_its_window_and_the_browsers_own_controls_work_from_the_desktop() {
    let (web, _) = Web::showing("<p>First");
    let desktop = &web.desktop;
    let window = desktop.reference("window \"index");
    for width in [900, 700] {
        desktop.ok(&["window", "resize", &window, &format!("{width}x600")]);
        await_eq(|| web.eval(&format!("innerWidth <= {width} && innerWidth > {width} - 100")), "true");
    }

    // It offers no way to set its text.
    let address = desktop.reference("textbox \"Address and search bar\"");
    desktop.ok(&["fill", &address, &web.serve("second", "").replace(".html", ".html#你好")]);
    desktop.ok(&["key", "Enter"]);
    await_eq(|| web.run(&["eval", "decodeURI(location.hash)"]).stdout, "#你好\n");
    await_eq(|| desktop.run(&["click", "--name", "Back", "--role", "button"]).status, 0);
    await_eq(|| web.run(&["eval", "document.title"]).stdout, "index\n");
}
