//! A login that only a session cookie holds.

use rustix::process::Signal;

use super::*;

#[test]
fn a_login_outlasts_the_browser_its_daemon_and_its_display_until_it_is_cleared() {
    let (web, _) = Web::showing("<p>Members");
    let is_logged_in = || web.ok(&["navigate", &web.url("private/index.html")]).contains("Members");
    assert!(!is_logged_in());
    web.log_in();
    web.eval("localStorage.who = 'ann'");
    web.ok(&["close"]);
    assert!(is_logged_in());
    assert_eq!(web.json(&["tabs"])["tabs"].as_array().unwrap().len(), 1, "the last session's tabs came back");

    // Each cookie is new, so none can have been saved before.
    let mut cookies = Vec::new();
    let mut survives = |name: &str, end: &dyn Fn()| {
        web.eval(&format!("document.cookie = '{name}=1; path=/'"));
        cookies.push(format!("{name}=1"));
        let browser = web.desktop.browser_pid();
        end();
        await_eq(|| is_alive(browser), false);
        await_some(|| web.run(&["open"]).stdout.contains("ok open").then_some(()));
        assert!(is_logged_in(), "{name}");
        assert_eq!(web.eval("document.cookie"), cookies.join("; "));
    };
    survives("killed_daemon", &|| signal(web.desktop.daemon_pid(), Signal::KILL));
    survives("display_down", &|| {
        web.desktop.ok(&["display", "down"]);
        web.desktop.ok(&["display", "up", "--display", &web.desktop.number.name.to_string()]);
    });
    survives("killed_browser", &|| {
        // A write to the database is complete once its journal is empty.
        let is_saved = |name: &str| {
            let read = |suffix| {
                std::fs::read(web.desktop.browser_profile().join(format!("{name}{suffix}"))).unwrap_or_default()
            };
            String::from_utf8_lossy(&read("")).contains("killed_browser") && read("-journal").is_empty()
        };
        await_eq(|| ["Default/Cookies", "Default/Network/Cookies"].into_iter().any(is_saved), true);
        signal(web.desktop.browser_pid(), Signal::KILL);
    });

    assert_eq!(web.eval("localStorage.who"), "ann");
    web.run(&["--cdp", "9", "clear-data"]).fails("unsupported");
    web.ok(&["clear-data"]);
    assert!(!is_logged_in());
    assert_eq!(web.eval("localStorage.length + document.cookie"), "0");
}
