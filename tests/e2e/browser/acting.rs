//! Refs, the pointer and dialogs.

use super::*;

#[test]
fn a_ref_stays_with_its_element_and_dies_with_its_page() {
    let (web, page) = Web::showing(
        "<p id=p onclick='log.push(event.target.textContent)'><button>A</button><button>B</button><button>C</button></p>
         <table><tr><th>Who<tr><td id=who>Ann<td><button onclick='log.push(who.textContent)'>Edit</button></table>
         <a href='?again'>Again</a> <p><span id=beside></span> <input id=bare onclick='log.push(0)'>",
    );
    let [a, b, c, edit] = ["A", "B", "C", "Edit"].map(|name| ref_in(&page, &format!("button \"{name}\"")));
    let change = "p.children[0].remove(); p.children[1].textContent = 'D'; who.textContent = 'Bob';
        p.insertAdjacentHTML('afterbegin', '<button>A</button>'); beside.textContent = 'Sum:'";
    web.eval(change);
    // With no `browser` in front, too.
    assert_has(&web.desktop.ok(&["click", &b]), &[&format!("ok click {b} via cdp")]);
    web.run(&["click", &a]).fails("stale_ref");
    assert_has(&web.run(&["click", &c]).fails("stale_ref"), &["it is now", "button \"D\""]);
    web.run(&["click", &edit]).fails("stale_ref");
    assert_eq!(web.log(), "B");
    // An action that lists no changes reads less, and refuses the same.
    let again = web.ok(&["navigate", &web.url("index.html")]);
    let [a, b, c, edit, bare] = ["\"A\"", "\"B\"", "\"C\"", "\"Edit\"", "textbox"].map(|text| ref_in(&again, text));
    web.eval(change);
    for changed in [&a, &c, &edit, &bare] {
        web.run(&["click", changed, "--no-wait"]).fails("stale_ref");
    }
    web.ok(&["click", &b, "--no-wait"]);
    assert_eq!(web.log(), "B");

    // A ref goes to its own tab, not to the current one.
    web.ok(&["open", &web.url("index.html")]);
    assert_eq!(web.json(&["click", &b])["tab_id"], "t1");
    assert_eq!(web.log(), "");
    web.run(&["click", &b, "--tab", "t2"]).fails("invalid");
    web.ok(&["tab", "select", "t1"]);

    assert_has(&web.ok(&["click", &ref_in(&again, "link \"Again\"")]), &["+   ", "button \"B\"", "?again"]);
    web.run(&["click", &b]).fails("stale_ref");
    web.ok(&["back"]);
    web.desktop.run(&["click", &b]).fails("stale_ref");
    assert_has(&web.run(&["click", "--selector", "button"]).fails("ambiguous"), &["button \"B\""]);
    web.run(&["click", "--selector", "#none"]).fails("not_found");
    web.run(&["click", "--selector", "a["]).fails("invalid");
    web.eval("document.body.insertAdjacentHTML('beforeend', '<i hidden>1</i><i hidden>2</i>')");
    web.run(&["wait", "300", "--selector", "i"]).fails("timeout");
    web.eval("setTimeout(() => document.querySelector('i').hidden = false, 100)");
    web.ok(&["wait", "60000", "--selector", "i"]);
}

#[test]
fn a_click_scrolls_to_its_element_or_names_what_is_in_the_way() {
    let (web, page) = Web::showing(
        r#"<body onclick="log.push(event.target.id)">
        <button id=under style="position:fixed;bottom:9px">Under</button>
        <p style="width:14em;font:16px monospace;line-height:3">Some words first <a id=wrap href=#>and wrap</a> then</p>
        <button id=shy onmouseover="veil.hidden = false">Shy</button> <button disabled>Off</button>
        <div id=pane style="height:100px;overflow:auto"><button>Top</button><p style="height:900px"></p><button id=deep>Deep</button></div>
        <p style="height:3000px"></p><button id=far>Far</button><p style="height:3000px"></p>
        <div role=dialog aria-label=Cookies style="position:fixed;inset:auto 0 0;height:60px;background:#ccc"></div>
        <div id=veil hidden style="position:fixed;inset:0">Veil</div>"#,
    );
    assert_has(&web.run(&["click", "--name", "Under"]).fails("covered"), &["dialog \"Cookies\""]);
    web.run(&["click", "--name", "Off"]).fails("disabled");
    web.run(&["click", "5000,5"]).fails("invalid");
    assert_has(&web.ok(&["scroll", "--name", "Top", "--direction", "down", "--amount", "250"]), &["scrolled 250 px"]);
    assert_eq!(web.eval("[pane.scrollTop, scrollY]"), "[250,0]");
    web.run(&["scroll", "--direction", "up"]).fails("no_effect");
    web.ok(&["scroll", "--direction", "down"]);
    assert_eq!(web.eval("[pane.scrollTop, scrollY]"), "[250,300]");
    for name in ["link \"and wrap\"", "button \"Deep\"", "button \"Far\""] {
        web.ok(&["click", &ref_in(&page, name)]);
    }
    assert_eq!(web.log(), "wrap deep far");
    web.ok(&["scroll-into-view", &ref_in(&page, "button \"Shy\"")]);
    assert_eq!(web.eval("shy.getBoundingClientRect().top >= 0"), "true");
    // What appears only as the pointer arrives does not get the click either.
    assert_has(&web.run(&["click", "--name", "Shy"]).fails("covered"), &["Veil"]);
    assert_eq!(web.log(), "");
}

#[test]
fn buttons_counts_hover_menus_and_both_kinds_of_drag_arrive_as_a_persons_would() {
    let (web, _) = Web::showing(
        r#"<style>* { user-select: none } div { padding: 20px } #tip { display: none } #b:hover + #tip { display: block }</style>
        <button id=b ondblclick="log.push('double')" onclick="event.shiftKey && log.push('shift')"
          oncontextmenu="log.push('context'); return false">Button</button><p id=tip>Tip text</p>
        <button onclick="m.hidden = false">File</button>
        <ul id=m role=menu hidden><li role=menuitem onclick="log.push('save'); m.hidden = true">Save</ul>
        <div draggable=true ondragstart="event.dataTransfer.setData('text', 'parcel')">Native</div>
        <div onpointerdown="held = true">Plain</div> <p style="height:1500px"></p>
        <div id=zone ondragover="event.preventDefault()" ondrop="event.preventDefault(); log.push(event.dataTransfer.getData('text'))"
          onpointermove="moved = event.buttons" onpointerup="log.push('up', held, moved)">Zone</div>"#,
    );
    assert_has(&web.ok(&["hover", "--name", "Button"]), &["+ \"Tip text\""]);
    web.ok(&["click", "--name", "Button", "--count", "2"]);
    web.ok(&["click", "--name", "Button", "--button", "right"]);
    web.ok(&["click", "--name", "Button", "--hold", "shift"]);
    web.ok(&["menu", "File", "Save"]);
    assert_eq!(web.log(), "double context shift save");
    let zone = ref_in(&web.ok(&["find", "Zone"]), "generic");
    web.ok(&["drag", "--name", "Native", &zone]);
    assert_eq!(web.log(), "parcel");
    web.ok(&["drag", "--name", "Plain", &zone]);
    assert_eq!(web.log(), "up true 1");
    web.ok(&["mouse", "down", "--name", "Plain"]);
    web.ok(&["mouse", "move", &zone]);
    web.ok(&["mouse", "up"]);
    assert_eq!(web.log(), "up true 1");

    web.visit(
        "details",
        "<input id=field onpointerdown='log.push(event.pressure)' onkeydown='log.push(event.code, event.location)'>
         <button accesskey=s onclick='log.push(`saved`)'>Save</button>",
    );
    web.ok(&["click", "--selector", "#field"]);
    web.ok(&["key", "alt+q", "NumpadEnter", "alt+s"]);
    assert_eq!(web.log(), "0.5 AltLeft 1 KeyQ 0 NumpadEnter 3 AltLeft 1 saved KeyS 0");
    assert_eq!(web.eval("field.value.length"), "0");
}

#[test]
fn a_dialog_never_hangs_a_command() {
    let (web, _) = Web::showing(
        r#"<button onclick="alert('Hello'); log.push('seen')">Alert</button>
        <button onclick="out.textContent = 'Answer ' + confirm('Sure?')">Confirm</button>
        <button onclick="log.push(prompt('Name?', 'Ann'))">Prompt</button> <p id=out></p>
        <script>onbeforeunload = (event) => event.preventDefault()</script>"#,
    );
    assert_has(&web.ok(&["click", "--name", "Confirm"]), &["ok click", "confirm \"Sure?\"", "browser dialog accept"]);
    for command in [&["snapshot"][..], &["eval", "1"], &["key", "a"], &["screenshot"], &["reload"], &["content"]] {
        assert_has(&web.run(command).fails("dialog_open"), &["Sure?", "browser dialog"]);
    }
    assert_has(&web.ok(&["tabs"]), &["[dialog]"]);
    assert_has(&web.ok(&["dialog", "dismiss"]), &["+ \"Answer false\""]);
    web.run(&["dialog", "accept"]).fails("not_found");
    for answer in [&["dialog", "accept", "Bo"][..], &["dialog", "accept"]] {
        assert_has(&web.ok(&["click", "--name", "Prompt", "--no-wait"]), &["prompt \"Name?\""]);
        web.ok(answer);
    }
    assert_eq!(web.log(), "Bo Ann");

    // The browser's own prompt, answered on the desktop as a person would.
    web.ok(&["click", "--name", "Alert"]);
    await_some(|| {
        web.desktop.run(&["click", "--name", "OK", "--role", "button"]);
        (web.run(&["eval", "1"]).status == 0).then_some(())
    });
    assert_eq!(web.log(), "seen");

    let next = web.serve("next", "<script>alert('Early')</script><p>Arrived");
    assert_has(&web.run(&["navigate", &next]).fails("dialog_open"), &["beforeunload"]);
    web.ok(&["dialog", "dismiss"]);
    assert_eq!(web.eval("document.title"), "index");
    web.run(&["navigate", &next]).fails("dialog_open");
    web.ok(&["dialog", "accept"]);
    await_eq(|| web.run(&["snapshot"]).stderr.contains("Early"), true);
    web.ok(&["dialog", "accept"]);
    web.ok(&["wait", "--text", "Arrived"]);
}
