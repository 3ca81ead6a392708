//! Snapshots, search and text.

use super::*;

#[test]
fn clickable_things_with_no_role_and_shadow_dom_get_refs_that_work() {
    let (web, page) = Web::showing(
        r#"<div id=card>Listening card</div> <p>Price: <b>12</b> kr <span style="cursor:pointer">hand</span></p>
        <i id=icon class="icon-trash" style="display:inline-block;width:16px;height:16px"></i>
        <label><input type=radio hidden onchange="log.push('radio')"> Hidden radio</label>
        <div role=alert>Card declined</div> <div id=open></div> <x-closed></x-closed>
        <div hidden><button>Unseen</button></div> <div id=late>Late listener</div>
        <script>
          for (const it of [card, icon]) it.addEventListener('click', (e) => log.push(it.id, e.isTrusted));
          document.getElementById('open').attachShadow({mode: 'open'}).innerHTML = '<input aria-label="Open field">';
          customElements.define('x-closed', class extends HTMLElement { connectedCallback() {
            this.attachShadow({mode: 'closed'}).innerHTML = '<input aria-label="Closed field">';
            this.oninput = () => log.push('closed');
          }});
        </script>"#,
    );
    assert_has(&page, &["\"Price: 12 kr\"", "generic \"hand\"", "\"Card declined\"", "textbox \"Open field\""]);
    assert_lacks(&page, &["Unseen", "generic \"Late listener\""]);
    for name in ["generic \"Listening card\"", "generic \"icon-trash\"", "radio \"Hidden radio\""] {
        web.ok(&["click", &ref_in(&page, name)]);
    }
    web.ok(&["fill", &ref_in(&page, "textbox \"Closed field\""), "x"]);
    assert_eq!(web.log(), "card true icon true radio closed");

    web.eval("late.onmousedown = () => {}");
    assert_has(&web.ok(&["snapshot", "--interactive"]), &["generic \"Late listener\"", "lines of text are left out"]);
    let unseen = web.ok(&["find", "unseen"]);
    assert_has(&unseen, &["button \"Unseen\" [hidden]"]);
    assert_has(&web.run(&["click", &ref_in(&unseen, "button")]).fails("covered"), &["not shown"]);
}

#[test]
fn a_page_can_neither_see_nor_mislead_the_reader_and_half_an_emoji_does_no_harm() {
    let (web, page) = Web::showing(
        r#"<button id=real onclick="log.push('clicked')">Real</button><p id=half></p><img name=body><img name=title>
        <form><input name=firstChild aria-label=A><input name=getAttribute aria-label=B><input name=localName aria-label=C>
        <input name=getBoundingClientRect aria-label=D></form>
        <script>
          half.textContent = 'Flag 🇳🇴 half \ud83d end'; document.querySelector('title').text = 'T \udc00';
          console.log('lone \ud83d');
          globals = Object.keys(window).length + 1;
          new MutationObserver(() => log.push('mutated')).observe(real.parentNode, {subtree: true, attributes: true});
          Element.prototype.getBoundingClientRect = window.getComputedStyle = JSON.stringify =
            Document.prototype.elementFromPoint = () => { log.push('called'); throw 1 };
        </script>"#,
    );
    assert_has(&page, &["\"Flag 🇳🇴 half \u{fffd} end\"", "textbox \"A\"", "textbox \"D\""]);
    web.ok(&["click", &ref_in(&page, "button \"Real\"")]);
    web.ok(&["screenshot", "--annotate"]);
    assert_has(&web.ok(&["content"]), &["half \u{fffd} end"]);
    assert_has(&web.ok(&["html"]), &["half \u{fffd} end"]);
    assert_has(&web.ok(&["console"]), &["log \"lone \u{fffd}\""]);
    assert_eq!(web.log(), "clicked");
    assert_eq!(web.eval("Object.keys(window).length - globals"), "0");
}

#[test]
fn a_long_page_keeps_to_the_budget_and_all_of_it_can_be_reached() {
    let row = |n| format!("<tr><td>Item {n}<td><button onclick='log.push({n})'>Edit</button><span hidden>x</span>");
    let rows: String = (1..=5000).map(row).collect();
    let (web, page) = Web::showing(&format!(
        "<h1>Stock</h1><table><tr><th>Name<th>Action{rows}</table>
         <footer>The end<div style='position:fixed;bottom:0;left:40%;width:30%'><button>Accept</button></div></footer>"
    ));
    assert!(page.len() < 16 * 1024);
    assert_has(&page, &["heading \"Stock\"", "row 2: Item 1 | ", "button \"Accept\"", "more below"]);
    assert_eq!(web.json(&["snapshot"])["truncated"], true);

    let far = web.ok(&["find", "Item 4321"]);
    let clicked = web.ok(&["click", &ref_in(&far, "button")]);
    assert!(clicked.len() < 16 * 1024);
    assert_eq!(web.ok(&["click", &ref_in(&far, "button"), "--no-wait"]).lines().count(), 1);
    assert_eq!(web.log(), "4321 4321");
    let scrolled = web.ok(&["snapshot"]);
    assert_has(&scrolled, &["row 4322: Item 4321", "more above and below"]);
    assert_lacks(&scrolled, &["Item 1 |"]);
    assert_eq!(web.ok(&["text", &format!("{}:A3:B4", ref_in(&page, "table"))]), "Item 2\tEdit\nItem 3\tEdit");
    let full = web.ok(&["snapshot", "--full", "--max-bytes", "2000000"]);
    assert_eq!(full.matches("button \"Edit\"").count(), 5000);

    // One that fits is whole, however tall it is.
    let tall = web.visit("tall", "<p>Top<p style='margin-top:5000px'>Bottom");
    assert_has(&tall, &["\"Top\"", "\"Bottom\""]);
    assert_lacks(&tall, &["more below"]);
}

#[test]
fn a_password_is_in_no_reply() {
    let (web, page) = Web::showing(
        r#"<label>Password <input id=p type=password oninput="this.setAttribute('value', value); echo.textContent = value;
        console.log(value)"></label> <p id=echo></p> <button onclick="p.type = 'text'">Show</button>
        <button aria-labelledby=p>x</button> <input type=password value=abc aria-label=Short>"#,
    );
    let field = ref_in(&page, "textbox \"Password\"");
    let mut replies = vec![web.ok(&["fill", &field, "marker-123"]), web.ok(&["click", "--name", "Show"])];
    assert_eq!(web.eval("p.value + p.type"), "marker-123text");
    for command in
        [&["snapshot", "--full"][..], &["text", &field], &["inspect", &field], &["content"], &["html"], &["console"]]
    {
        replies.extend([web.ok(command), web.json(command).to_string()]);
    }
    replies.extend([web.run(&["check", &field]).fails("unsupported"), web.desktop.ok(&["log"])]);
    assert_lacks(&replies.concat(), &["marker", "abc"]);
    assert_has(&replies[0], &["textbox \"Password\" =\"••••\" [password]"]);

    web.visit("plain", "<input oninput='document.title = value'>");
    let typed = web.json(&["fill", "--selector", "input", "token-456", "--secret"]);
    assert_eq!(typed["ok"], true);
    assert_lacks(&typed.to_string(), &["token"]);
}

#[test]
fn content_is_markdown_in_pages_and_eval_and_console_tell_what_happened() {
    let (web, _) = Web::showing(
        r#"<h1>Title</h1><p>Some <b>bold</b> and <a href="/a b">a link</a>.<p hidden>Unseen</p>
        <ol><li>One<ul><li>Inner</ul><li>Two</ol><pre>if x:
  y</pre><table><tr><th>A<th>B<tr><td>1|2<td>3</table><iframe srcdoc="<h2>Framed</h2>"></iframe>
        <img src=/missing.png><script>console.warn('careful', {a: 1}); null.boom</script>"#,
    );
    let expected = format!(
        "# Title\n\nSome **bold** and [a link]({}).\n\n1. One\n   - Inner\n2. Two\n\n```\nif x:\n  y\n```\n\n\
         | A | B |\n| --- | --- |\n| 1\\|2 | 3 |\n\n## Framed",
        web.url("a%20b")
    );
    assert_eq!(web.ok(&["content"]), expected);
    assert_eq!(web.ok(&["html", "--selector", "h1"]), "<h1>Title</h1>");
    await_eq(|| web.ok(&["console"]).contains("missing.png"), true);
    assert_has(&web.ok(&["console", "--clear"]), &["warning \"careful {a: 1}\"", "exception \"TypeError", "404"]);
    assert_eq!(web.ok(&["console"]), "# the console is empty");

    for (script, value) in [
        ("({a: [1, null]})", "{\"a\":[1,null]}"),
        ("await Promise.resolve(2)", "2"),
        ("Promise.resolve('é')", "\"é\""),
        ("const n = 3; return n", "3"),
        ("() => document.body", "\"<body>\""),
        ("undefined", "null"),
    ] {
        assert_eq!(web.json(&["eval", script])["value"].to_string(), value, "{script}");
    }
    assert_has(&web.run(&["eval", "missing()"]).fails("no_effect"), &["ReferenceError"]);
    web.run(&["eval", "for (;;);", "--timeout", "2000"]).fails("timeout");

    web.visit("long", &"<p>A paragraph of some length.".repeat(100));
    let pages = web.json(&["content", "--max-bytes", "1000"])["pages"].as_u64().unwrap();
    let page = |number: u64| web.ok(&["content", "--max-bytes", "1000", "--page", &number.to_string()]);
    assert_eq!((1..=pages).map(page).collect::<String>().matches("some length.").count(), 100);
    web.run(&["content", "--page", "9"]).fails("not_found");
}

#[test]
fn frames_of_every_origin_are_read_and_used_where_they_are() {
    let web = Web::start();
    let form = |name: &str| {
        format!(
            "<input aria-label='{name} field'><button style='display:block;margin-top:400px'
             onclick=\"top.postMessage('{name}:' + document.querySelector('input').value, '*')\">{name} button</button>"
        )
    };
    let frame = |url: &str| {
        format!("<iframe src='{url}' style='margin:40px 90px;padding:7px;width:500px;height:300px'></iframe>")
    };
    let innermost = web.serve("nested", &form("Nested"));
    let cross_site = web.serve("cross", &(form("Cross") + &frame(&innermost))).replace("127.0.0.1", "localhost");
    let same_site = web.serve("site", &form("Site")).replace(&web.ports[0], &web.ports[1]);
    let frames = [web.serve("same", &form("Same")), same_site, cross_site].map(|url| frame(&url)).join("<br>");
    let top = web.serve("index", &format!("{frames}<script>onmessage = (event) => log.push(event.data)</script>"));
    let page = web.ok(&["open", &top, "--until", "load"]);
    for name in ["Same", "Site", "Cross", "Nested"] {
        web.ok(&["fill", &ref_in(&page, &format!("textbox \"{name} field\"")), "x"]);
        web.ok(&["click", &ref_in(&page, &format!("button \"{name} button\""))]);
        await_eq(|| web.eval("log.at(-1) ?? ''"), format!("{name}:x"));
    }
    let center = &web.json(&["find", "Nested button"])["items"][0]["center"];
    web.ok(&["click", &format!("{},{}", center["x"], center["y"])]);
    await_eq(|| web.eval("log.length"), "5");

    web.eval("document.body.innerHTML = '<iframe src=/never title=Stuck></iframe><p>Rest'");
    assert_has(&web.ok(&["snapshot"]), &["document \"Stuck\"", "\"Rest\""]);
    web.run(&["click", &ref_in(&page, "button \"Cross button\"")]).fails("stale_ref");
}

#[test]
fn a_long_table_is_read_where_it_is_scrolled_and_a_row_reads_the_same_from_afar() {
    let row = |n| {
        let cells = format!("<td colspan=2>Row\n {n}<td hidden>gone<td style=cursor:pointer>hand<td class=x>plain");
        format!("<tr>{cells}<td><button onclick='log.push({n})'>Open {n}</button>")
    };
    let rows: String = (1..=1000).map(row).collect();
    let (web, _) = Web::showing(&format!("<table><tr style='position:sticky;top:0'><th>Head</th>{rows}</table>"));
    let far = ref_in(&web.ok(&["find", "Open 650"]), "button \"Open 650\"");
    web.ok(&["click", &far]);
    assert_eq!(web.log(), "650");
    let shown = web.ok(&["snapshot"]);
    assert_has(&shown, &["more above and below", "row 1: Head", "row 651: Row 650 |", "plain", "Open 640\""]);
    assert_lacks(&shown, &["gone", "Open 600\""]);
    let numbers = shown.lines().filter_map(|line| line.split_once("Open ")?.1.split('"').next()?.parse::<u32>().ok());
    assert!(numbers.collect::<Vec<_>>().windows(2).all(|pair| pair[1] == pair[0] + 1), "{shown}");
    web.eval("scrollTo(0, 0)");
    web.ok(&["click", &far]);
    assert_eq!(web.log(), "650");
}

#[test]
fn a_search_finds_a_row_by_anything_that_its_line_says() {
    let rows = [
        "<td>Plain",
        "<td>Ze<span hidden>noise</span>bra one",
        "<td><a href=#>Two</a><td>zebra",
        "<td><button aria-label='Zebra three'>x</button>",
        "<td><input value='zebra four'>",
        "<td><button class=striped>five</button>",
        "<td><span id=host>six</span>",
        "<td><button class=zebra-seven></button>",
        "<td>Plain",
    ];
    let (web, _) = Web::showing(&format!(
        "<style>.striped::before {{content: 'Zebra '}}</style><table><tr><th>A<th>B<tr>{}</table>
        <ul><li>Horse<li><b>Zeb</b>ra eight <a href=#>more</a></ul>
        <script>host.attachShadow({{mode: 'open'}}).innerHTML = 'zebra <slot></slot>'</script>",
        rows.join("<tr>")
    ));
    let found = web.ok(&["find", "ZEBRA"]);
    assert_has(
        &found,
        &["row 4: ", "Zebra three", "zebra four", "Zebra five", "zebra six", "zebra-seven", "Zebra eight"],
    );
    let whole = web.ok(&["snapshot", "--full"]);
    for line in whole.lines().filter(|line| line.contains(" row ")) {
        assert_eq!(found.contains(line.trim()), line.to_lowercase().contains("zebra"), "{line} in:\n{found}");
    }
}

#[test]
fn an_action_lists_a_status_that_changed_far_out_of_view() {
    let (web, _) = Web::showing(&format!(
        "<p role=status id=said>Nothing</p>{}<button onclick=\"said.textContent = 'Picked'\">Pick</button>",
        "<p>Some words to fill the page".repeat(600)
    ));
    assert_has(&web.ok(&["click", "--name", "Pick"]), &["Picked"]);
}
