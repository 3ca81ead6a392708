//! Text, choices and values.

use super::*;

#[test]
fn react_sees_every_kind_of_input() {
    let web = Web::start();
    let library = read("node_modules/react/umd/react.production.min.js")
        + &read("node_modules/react-dom/umd/react-dom.production.min.js");
    std::fs::write(web.desktop.path("react.js"), library).unwrap();
    let app = r#"<div id=root></div><script src=react.js></script><script>
        const h = React.createElement;
        function App() {
          const [state, set] = React.useState({Name: 'old', Day: '', Level: '1', Size: 'S', Agree: false, Code: ''});
          window.state = state;
          const bind = (key, more) => ({'aria-label': key, value: state[key],
            onChange: (event) => set({...state, [key]: event.target.value}), ...more});
          return h('div', null, h('input', bind('Name')), h('input', bind('Day', {type: 'date'})),
            h('input', bind('Level', {type: 'range', max: 10})), h('input', bind('Code', {onChange() {}})),
            h('select', bind('Size'), ['S', 'M', 'L'].map((size) => h('option', {key: size, disabled: size == 'L'}, size))),
            h('input', {type: 'checkbox', 'aria-label': 'Agree', checked: state.Agree, onChange: () => set({...state, Agree: true})}),
            h('span', {onClick: () => log.push('span')}, 'Bare text'));
        }
        ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(h(App)));
        </script>"#;
    let page = web.ok(&["open", &web.serve("index", app)]);
    let field = |name: &str| ref_in(&page, &format!("\"{name}\""));
    for text in ["Grüße 你好 😀", ""] {
        web.ok(&["fill", &field("Name"), text]);
        assert_eq!(web.eval("state.Name"), text);
    }
    web.ok(&["fill", &field("Day"), "2025-02-28"]);
    web.run(&["fill", &field("Day"), "2025-02-30"]).fails("invalid");
    web.ok(&["set-value", &field("Level"), "7"]);
    web.run(&["set-value", &field("Level"), "70"]).fails("invalid");
    web.ok(&["select", &field("Size"), "m"]);
    assert_has(&web.run(&["select", &field("Size"), "XL"]).fails("not_found"), &["\"S\", \"M\", \"L\""]);
    web.run(&["select", &field("Size"), "L"]).fails("disabled");
    web.ok(&["check", &field("Agree")]);
    assert_has(&web.ok(&["check", &field("Agree")]), &["nothing was sent", "no visible change"]);
    // The app refuses these two.
    web.run(&["uncheck", &field("Agree")]).fails("no_effect");
    web.run(&["fill", &field("Code"), "1"]).fails("no_effect");
    assert_eq!(web.eval("Object.values(state).join()"), ",2025-02-28,7,M,true,");
    web.ok(&["click", &ref_in(&page, "generic \"Bare text\"")]);
    assert_eq!(web.log(), "span");
}

#[test]
fn keys_editors_and_widgets_that_the_page_has_built() {
    let (web, page) = Web::showing(
        r#"<form onsubmit="log.push('sent', mail.value); return false"><input id=mail type=email aria-label=Mail value=ann></form>
        <input aria-label=Keys onkeydown="log.push([event.key, event.code, event.keyCode, event.isTrusted].join(':'))">
        <div id=editor contenteditable aria-label=Editor><p>Old <b>text</b></p></div> <textarea id=area aria-label=Area></textarea>
        <div id=combo role=combobox tabindex=0 aria-label=Fruit aria-controls=list aria-expanded=false
          onclick="list.hidden = false; ariaExpanded = true">None</div>
        <label><input id=box type=checkbox style="display:none"> Styled</label>
        <select id=many multiple aria-label=Many><option>A<option>B<option>C</select>
        <div id=dial role=slider tabindex=0 aria-label=Dial aria-valuenow=2
          onkeydown="ariaValueNow = +ariaValueNow + (event.key == 'ArrowUp' ? 2 : -2)">Dial</div>
        <details id=more><summary>More</summary>Inside</details>
        <ul id=list role=listbox hidden onclick="combo.textContent = event.target.textContent; hidden = true; combo.ariaExpanded = false">
          <li role=option>Apple</li><li role=option>Pear</li></ul>"#,
    );
    let field = |name: &str| ref_in(&page, &format!("\"{name}\""));
    web.ok(&["type", "--ref", &field("Mail"), ".B+é@example.com"]);
    // With no target and no `browser`, keys follow the last action.
    assert_has(&web.desktop.ok(&["key", "ctrl+a"]), &[&format!("to {} textbox", field("Mail"))]);
    web.desktop.ok(&["type", "bo@example.com\n"]);
    assert_eq!(web.log(), "sent bo@example.com");
    web.ok(&["focus", &field("Keys")]);
    web.ok(&["key", "@", "Escape", "F2"]);
    assert_eq!(web.log(), "@:Digit2:50:true Escape:Escape:27:true F2:F2:113:true");

    for text in ["One  two\n\nthree", "", "four"] {
        web.ok(&["fill", &field("Editor"), text]);
        assert_eq!(web.eval("editor.textContent.replace(/\\s/g, '')"), text.replace([' ', '\n'], ""));
    }
    let long = "A line.\n".repeat(600);
    web.ok(&["fill", &field("Area"), &long]);
    web.ok(&["type", "--ref", &field("Editor"), "teen"]);
    assert_eq!(web.json(&["text", &field("Area")])["text"], long);

    web.ok(&["select", &field("Fruit"), "Pear"]);
    web.ok(&["check", &field("Styled")]);
    web.ok(&["select", &field("Many"), "A", "C"]);
    web.ok(&["set-value", &field("Dial"), "8"]);
    web.run(&["set-value", &field("Dial"), "5"]).fails("no_effect");
    assert_has(&web.ok(&["action", &field("More"), "expand"]), &["+ \"Inside\""]);
    let state = "[editor.textContent, combo.textContent, box.checked, [...many.selectedOptions].map((it) => it.text), more.open]";
    assert_eq!(web.eval(&format!("{state}.join()")), "fourteen,Pear,true,A,C,true");
}
