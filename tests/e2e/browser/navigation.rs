//! Going to pages, and waiting for them.

use super::*;

#[test]
fn addresses_searches_and_history() {
    let web = Web::start();
    web.run(&["snapshot"]).fails("not_found");
    web.desktop.configure_browser(&format!("search = \"{}?q=%s\"", web.serve("search", "Results")));
    web.serve("one", "<h1>One</h1>");
    let opened = web.json(&["open", &format!("localhost:{}/one.html", web.ports[0])]);
    assert_eq!((&opened["tab_id"], &opened["title"]), (&"t1".into(), &"one".into()));
    web.run(&["back"]).fails("not_found");
    assert_eq!(web.json(&["navigate", "cats", "& dogs"])["url"], web.url("search.html?q=cats+%26+dogs"));
    assert_has(&web.ok(&["back"]), &["heading \"One\""]);
    assert_has(&web.ok(&["forward"]), &["\"Results\""]);
    web.eval("log.push('old')");
    web.ok(&["reload"]);
    assert_eq!(web.log(), "");
    assert_has(&web.visit("hop", "<script>location = 'one.html'</script>"), &["heading \"One\""]);
    assert_has(&web.ok(&["navigate", &web.url("missing")]), &["status 404"]);
    assert_has(&web.run(&["navigate", "127.0.0.1:9"]).fails("not_found"), &["net::ERR_"]);

    web.desktop.configure_browser("max_tab = 1");
    assert_has(&web.run(&["open", "about:blank"]).fails("invalid"), &["config.toml", "max_tab"]);
}

#[test]
fn a_page_that_never_finishes_does_not_hold_a_command_and_a_late_answer_is_waited_for() {
    let (web, page) = Web::showing(
        r#"<img src=/never><script>new EventSource('/endless/text/event-stream')</script><h1>Ready</h1><p id=out>Empty</p>
        <button onclick="fetch('/after/300').then((r) => r.text()).then((text) => out.textContent = text)">Fetch</button>
        <button onclick="setTimeout(() => out.textContent = 'Timed', 1000)">Timer</button> <a href=/after/300>Slow</a>"#,
    );
    assert_has(&page, &["heading \"Ready\""]);
    assert_lacks(&page, &["still loading"]);
    assert_eq!(web.json(&["navigate", &web.url("index.html#part")])["url"], web.url("index.html#part"));
    web.ok(&["click", &ref_in(&page, "button \"Fetch\"")]);
    web.ok(&["wait", "--text", "Late answer"]);
    web.ok(&["click", "--name", "Timer"]);
    assert_has(&web.ok(&["wait", "--text", "timed", "--gone", "Late"]), &["\"Timed\""]);
    web.run(&["wait", "300", "--text", "Never"]).fails("timeout");
    assert_has(&web.ok(&["click", "--name", "Slow"]), &["\"Late answer\"", "/after/300"]);

    let late = web.json(&["navigate", &web.url("index.html"), "--until", "load", "--timeout", "4000"]);
    assert_eq!((&late["code"], &late["tab_id"]), (&"timeout".into(), &"t1".into()));
    web.run(&["navigate", &web.url("never"), "--timeout", "2000"]).fails("timeout");
    web.ok(&["navigate", &web.url("endless/text/html"), "--until", "commit"]);
    web.ok(&["wait", "--text", "First part"]);
}
