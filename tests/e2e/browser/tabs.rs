//! Which tab a command goes to.

use super::*;

#[test]
fn a_new_tab_is_used_in_the_background_and_the_front_one_stays() {
    let (web, _) = Web::showing("<p>Front");
    web.desktop.configure_browser("max_tabs = 3");
    let behind = web.serve("behind", "<input aria-label=Name><button onclick='log.push(1)'>Go</button>");
    let page = web.ok(&["open", &behind]);
    web.ok(&["fill", &ref_in(&page, "textbox"), "kept"]);
    web.ok(&["click", &ref_in(&page, "button")]);
    web.ok(&["screenshot"]);
    assert_eq!(web.log(), "1");
    assert_has(&web.desktop.ok(&["windows"]), &["\"index - "]);

    // A person selects it in the tab strip, which the desktop's snapshot reaches.
    web.desktop.ok(&["click", &web.desktop.reference("tab \"behind")]);
    web.desktop.ok(&["wait", "--window", "behind - "]);
    assert_eq!(web.eval("document.querySelector('input').value"), "kept");
    web.desktop.reference("button \"Go\"");

    web.ok(&["open", &web.serve("shown", ""), "--show"]);
    web.desktop.ok(&["wait", "--window", "shown - "]);
    assert_has(&web.run(&["open", &behind]).fails("limit"), &["3 tabs"]);
    web.ok(&["tab", "select", "t2"]);
    assert_has(&web.ok(&["tab", "close"]), &["t2 closed", "the current tab is now t3"]);
    web.run(&["snapshot", "--tab", "t2"]).fails("not_found");
    assert_eq!(web.json(&["open", &behind])["tab_id"], "t4");
}

#[test]
fn popups_and_other_peoples_tabs_are_announced_and_never_take_over() {
    let web = Web::start();
    web.serve("popup", "<button onclick='window.close()'>Done</button>");
    web.ok(&["open", &web.serve("index", "<button onclick=\"popup = window.open('popup.html')\">Open</button>")]);
    let mut told = web.ok(&["click", "--name", "Open"]);
    told += &web.ok(&["tabs"]);
    assert_has(&told, &["new tab t2", "opened by t1", "[popup]"]);
    assert_eq!(web.eval("document.title"), "index");
    web.ok(&["tab", "select", "t2"]);
    web.ok(&["wait", "--text", "Done"]);
    let mut told = web.ok(&["click", "--name", "Done"]);
    await_some(|| {
        let reply = web.run(&["eval", "document.title"]);
        told += &reply.stderr;
        (reply.stdout == "index\n").then_some(())
    });
    assert_has(&told, &["t2 closed", "the current tab is now t1"]);

    // A person opens a tab, and another client opens its own.
    web.ok(&["open", "--show"]);
    web.desktop.ok(&["click", &web.desktop.reference("button \"New Tab\"")]);
    await_eq(|| web.ok(&["tabs"]).contains("[outside]"), true);
    let mut other = web.desktop.command(&["browser", "open", &web.serve("other", "")]);
    Reply::of(other.env("A11Y_CLI_CLIENT", "other")).ok();
    assert_eq!(web.eval("document.title"), "index");

    // The current tab is closed behind the agent's back.
    let mut other = web.desktop.command(&["browser", "tab", "close", "t1"]);
    Reply::of(other.env("A11Y_CLI_CLIENT", "other")).ok();
    assert_has(&web.run(&["key", "Enter"]).fails("not_found"), &["t1 has closed", "the current tab is now t4"]);
}
