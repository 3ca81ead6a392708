//! Noticing that a page needs a person.

use super::*;

/// The pages of a corpus that get another verdict than their label.
fn misjudged(web: &Web, corpus: &str) -> Vec<String> {
    let prose = "<p>The harbour town grew up round its bridge, and traded in salt and timber.</p>".repeat(30);
    let other = format!("http://localhost:{}", web.ports[1]);
    let corpus = read(&format!("tests/fixtures/web/{corpus}")).replace("PROSE", &prose).replace("OTHER", &other);
    let pages: Vec<&str> = corpus.split("\n== ").skip(1).collect();
    assert!(pages.len() >= 20);
    let judge = |page: &str| {
        let (heading, html) = page.split_once('\n').unwrap();
        let words: Vec<&str> = heading.split(' ').collect();
        // A page's address counts as evidence, and only one of them is meant to have it.
        let name = if words[1] == "sso" { "sso".into() } else { format!("page{}", words[1].replace('-', "")) };
        let url = web.serve(&name, html) + words.get(2).unwrap_or(&"");
        let reply = web.json(&["navigate", &url, "--until", "load"]);
        assert_eq!(reply["ok"], true, "{heading}: {reply}");
        assert_eq!(reply["needs_user"] == true, reply["user_reason"].is_string(), "{reply}");
        let verdict = reply["challenge"].as_str().unwrap_or("none");
        (verdict != words[0]).then(|| format!("{heading}: {verdict}"))
    };
    pages.into_iter().filter_map(judge).collect()
}

#[test]
fn every_wall_is_noticed_and_no_look_alike_is() {
    let web = Web::start();
    let wrong = [misjudged(&web, "walls-blocked.txt"), misjudged(&web, "walls-clear.txt")].concat();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_wall_is_in_every_reply_for_as_long_as_it_stands() {
    let (web, _) = Web::showing("<p>Members");
    assert_has(&web.ok(&["open", &web.url("private/index.html")]), &["# needs_user login: "]);
    assert_has(&web.ok(&["tabs"]), &["[current] [needs_user]"]);
    for command in [&["eval", "1"][..], &["content"], &["screenshot"], &["find", "User"]] {
        assert_eq!(web.json(command)["challenge"], "login", "{command:?}");
    }
    assert_lacks(
        &Reply::of(web.desktop.command(&["browser", "snapshot"]).env("A11Y_CLI_WALLS", "off")).ok(),
        &["needs"],
    );
    assert_eq!(web.json(&["fill", "--name", "Password", PASSWORD])["challenge"], "login");
    let inside = web.json(&["click", "--name", "Sign in", "--role", "button"]);
    assert_eq!((&inside["title"], &inside["needs_user"]), (&"index".into(), &Value::Null));

    let raise = "document.body.innerHTML = '<form><input autocomplete=one-time-code><button>Go</button></form>'";
    assert_eq!(web.json(&["eval", raise])["challenge"], "otp");
    let later = "new Promise((done) => setTimeout(done, 50))";
    assert_eq!(web.json(&["eval", &format!("await {later}; document.forms[0].remove()")])["challenge"], Value::Null);
    assert_eq!(web.json(&["eval", &format!("{later}.then(() => {raise})")])["challenge"], "otp");

    // The browser's own prompt is on the desktop.
    assert_has(&web.ok(&["open", &web.url("basic")]), &["# needs_user http_auth: "]);
    assert_eq!(web.json(&["tab", "select", "t3", "--show"])["challenge"], "http_auth");
    let sign_in = || {
        web.desktop.ok(&["fill", &web.desktop.reference("textbox \"Username\""), "ann"]);
        web.desktop.ok(&["fill", &web.desktop.reference("textbox \"Password\""), PASSWORD]);
        web.desktop.ok(&["click", &web.desktop.reference("button \"Sign in\"")]);
        assert_lacks(&web.ok(&["wait", "--text", "Welcome, ann"]), &["needs_user"]);
    };
    sign_in();

    // A frame raises it too, on an origin that has not been given the password.
    let framed =
        web.serve("framed", "<p>Outer<iframe id=inner src=basic></iframe>").replace(&web.ports[0], &web.ports[1]);
    let is_prompting = || web.json(&["title"])["challenge"] == "http_auth";
    web.ok(&["navigate", &framed]);
    await_eq(is_prompting, true);
    web.eval("inner.remove()");
    await_eq(is_prompting, false);
    web.ok(&["reload"]);
    await_eq(is_prompting, true);
    sign_in();
}
