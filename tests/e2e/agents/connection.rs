//! One MCP connection: its listing, its own memory, and calls that take long.

use rustix::process::Signal;

use super::*;

#[test]
fn the_listing_is_small_and_holds_nothing_that_strict_hosts_refuse() {
    let desktop = Desktop::reserved();
    let mut host = Host::on(&desktop);
    assert_eq!(host.greeting["instructions"], desktop.ok(&["guide"]));
    let listing = host.list();
    assert!(listing.to_string().len() < 9_900, "{} bytes", listing.to_string().len());
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let only = |object: &Value, allowed: &[&str]| keys(object).iter().all(|key| allowed.contains(&key.as_str()));
    let mut names = Vec::new();
    for tool in listing["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(only(tool, &["name", "description", "inputSchema", "annotations"]), "{tool}");
        assert!(schema["type"] == "object" && only(schema, &["type", "properties", "required"]), "{tool}");
        for property in schema["properties"].as_object().unwrap().values() {
            let kind = property["type"].as_str().unwrap();
            assert!(["string", "integer", "boolean", "array"].contains(&kind), "{property}");
            assert!(only(property, &["type", "description", "enum", "items"]), "{property}");
            assert_eq!(property["items"] == json!({"type": "string"}), kind == "array");
        }
        assert_eq!(tool["annotations"]["readOnlyHint"], name == "computer_observe");
        names.push(name);
    }
    assert_eq!(
        names.join(" "),
        "computer_observe computer_action browser_observe browser_action browser_remote_session browser_open \
         browser_hand_to_user browser_download browser_upload browser_proxy"
    );
    let unknown = host.begin("computer", json!({}));
    assert!(host.next(unknown, "error").as_str().unwrap().contains("-32602"));
    assert!(host.fails("invalid", "computer_observe", json!({"observ": "snapshot"})).contains("`observe`?"));
}

#[test]
fn the_desktop_tools_act_on_the_app_and_share_the_command_lines_refs() {
    let app = Controls::open(Toolkit::Gtk3);
    let mut host = Host::on(&app);
    let centre = |name| app.json(&["inspect", &app.named(name)])["center"].clone();
    let at = |name, mut arguments: Value| {
        arguments.as_object_mut().unwrap().extend(centre(name).as_object().unwrap().clone());
        arguments
    };

    host.act(at("On first", json!({"action": "click", "ref": app.named("Press me")})));
    app.expect("presses", 1);
    host.act(at("Press me", json!({"action": "pointer", "button_mask": 1})));
    host.act(at("Press me", json!({"action": "pointer", "button_mask": "1"})));
    assert_eq!(app.state("presses"), 1);
    let released = app.run(&["call", "computer_action", r#"{"action": "pointer", "button_mask": 0}"#]).json();
    assert_eq!((&released["ok"], &released["via"]), (&json!(true), &json!("pointer")));
    app.expect("presses", 2);
    app.expect("first_presses", 0);
    host.act(at("Items", json!({"action": "pointer", "button_mask": 16})));
    await_eq(|| app.state("items_scroll").as_f64() > Some(0.0), true);

    host.act(at("Target area", json!({"action": "mouse_move"})));
    app.expect("hovered", true);
    host.act(json!({"action": "double_click", "ref": app.named("Target area"), "button": null, "text": ""}));
    await_eq(|| app.state("last_click")["count"].clone(), 2);
    host.act(json!({"action": "menu", "args": ["File", "Save As"]}));
    app.expect("menu", "Save As");
    let fill = json!({"action": "fill", "ref": app.named("Name"), "text": "--stdin", "secret": true}).to_string();
    assert!(!app.run_with_input(&["call", "computer_action", "-"], &fill).ok().contains("stdin"));
    app.expect("name", "--stdin");

    let plain = host.result("computer_observe", json!({"observe": "screenshot"}));
    assert!(plain.to_string().len() < 300 && plain["content"].as_array().unwrap().len() == 1, "{plain}");
    let picture = json!({"observe": "screenshot", "image": true, "png": true});
    let result = host.result("computer_observe", picture.clone());
    let in_base64 = |path: &Value| data_encoding::BASE64.encode(&std::fs::read(path.as_str().unwrap()).unwrap());
    let image = json!({"type": "image", "mimeType": "image/png", "data": in_base64(&result["content"][0]["text"])});
    assert!(result["content"][1] == image && result.get("structuredContent").is_none());
    let called = app.run(&["call", "computer_observe", &picture.to_string()]).json();
    assert!(called["image"]["data"] == in_base64(&called["path"]));
}

#[test]
fn a_connection_is_a_client_of_its_own_and_its_calls_stop_when_it_says_so_or_ends() {
    let app = Controls::open(Toolkit::Gtk3);
    let (mut first, mut second) = (Host::on(&app), Host::on(&app));
    let logged = || app.json(&["log", "-n", "100"])["entries"].as_array().unwrap().clone();
    let renamed = ref_in(&first.observe(json!({"observe": "snapshot"})), "\"Rename me\"");
    let client = logged().last().unwrap()["client"].as_str().unwrap().to_owned();
    let was_cancelled = |command: &str| {
        let is_it = |it: &&Value| it["command"].as_str().unwrap().starts_with(command) && it["outcome"] == "cancelled";
        logged().iter().filter(|entry| entry["client"] == client).filter(is_it).count()
    };

    second.act(json!({"action": "click", "name": "Rename"}));
    app.reference("\"Renamed\"");
    first.fails("stale_ref", "computer_action", json!({"action": "click", "ref": renamed}));
    app.expect("renamed_presses", 0);

    let steps = ["wait --text Never", "click --name 'Press me'"];
    let waiting = first.begin("computer_action", json!({"action": "batch", "steps": steps, "timeout": 600_000}));
    assert!(first.next(waiting, "progress").as_f64() < first.next(waiting, "progress").as_f64());
    first.act(json!({"action": "check", "name": "Agree"}));
    app.expect("agree", true);
    first.cancel(waiting);
    await_eq(|| was_cancelled("wait"), 1);

    let text = "é".repeat(100_000);
    let typing = first.begin("computer_action", json!({"action": "type", "ref": app.named("Notes"), "text": text}));
    await_eq(|| app.state("notes") != "", true);
    first.cancel(typing);
    await_eq(|| was_cancelled("type"), 1);
    first.act(json!({"action": "fill", "name": "Name", "text": "after", "via": "pointer"}));
    app.expect("name", "after");
    assert!(app.state("notes").as_str().unwrap().len() < text.len());
    app.expect("presses", 0);

    first.observe(json!({"observe": "snapshot"}));
    let is_remembered =
        || !Reply::of(app.command(&["snapshot", "--diff"]).env("A11Y_CLI_CLIENT", &client)).ok().contains("is whole");
    assert!(is_remembered());
    let waiting = first.begin("computer_action", json!({"action": "wait", "text": "Never", "timeout": 600_000}));
    (0..2).for_each(|_| drop(first.next(waiting, "progress")));
    signal(first.greeting["pid"].as_u64().unwrap() as u32, Signal::KILL);
    await_eq(|| was_cancelled("wait"), 2);
    await_eq(is_remembered, false);

    let calls = [(); 129]
        .map(|()| second.begin("computer_action", json!({"action": "wait", "amount": 600_000, "timeout": 700_000})));
    assert!(second.next(calls[128], "result").to_string().contains("128 calls are running"));
    calls.into_iter().for_each(|call| second.cancel(call));
    await_eq(|| second.result("computer_observe", json!({"observe": "windows"}))["isError"] == true, false);

    signal(app.daemon_pid(), Signal::KILL);
    await_eq(|| app.json(&["display", "status"])["daemon"].clone(), Value::Null);
    second.act(json!({"action": "click", "name": "Press me"}));
    app.expect("presses", 1);
}
