//! From a login wall, by way of a person at the viewer, to a file that goes down and up through a proxy.

use super::*;

#[test]
fn a_person_logs_in_through_the_viewer_and_the_agent_fetches_and_returns_a_file() {
    let (web, _) = Web::showing("<h1>In front</h1>");
    let mut replies = String::new();
    let mut agent = |arguments: &[&str]| {
        let reply = web.desktop.run(&[&["--json"], arguments].concat());
        replies += &format!("{}{}", reply.stdout, reply.stderr);
        reply.json()
    };
    let proxy = web.proxy("gate:keeper-4");
    web.write("report.csv", "name,sum\nAnn,3\n");
    let form =
        "<form method=post action=/upload enctype=multipart/form-data><input type=file name=f><button>Send</button>";
    web.serve("files", &format!("<a href=report.csv download>Report</a>{form}"));
    let url = web.url("private/files.html").replace("127.0.0.1", "site.test");

    assert_eq!(agent(&["browser", "proxy", "set", &format!("http://gate:keeper-4@{}", proxy.address)])["ok"], true);
    let wall = agent(&["browser", "open", &url]);
    assert_eq!((&wall["needs_user"], &wall["challenge"]), (&true.into(), &"login".into()), "{wall}");
    let viewer = web.desktop.ok(&["display", "view"]);
    let asked = agent(&["browser", "hand-to-user", "--reason", "请登录 <b>now</b>", "--no-wait"]);
    assert_eq!([&asked["status"], &asked["viewer_url"]], ["pending", &viewer]);

    let person = Desktop::start();
    person.ok(&["launch", "/usr/bin/python3", &fixture("browsers.py"), "chromium", &viewer, "--profile", "profile"]);
    let (done, _) = (person.reference("button \"Done\""), person.reference("button \"Release control\""));
    await_eq(|| person.ok(&["snapshot"]).contains("You have control"), true);
    assert_has(&person.ok(&["snapshot"]), &["请登录 <b>now</b>"]);
    person.ok(&["click", "640,500"]);
    let field = ref_in(wall["lines"].as_str().unwrap(), "textbox \"Password\"");
    // The click went to the page's margin, from where Tab leads on to the fields.
    await_eq(
        || {
            let is_there = agent(&["inspect", &field])["states"].to_string().contains("focused");
            if !is_there {
                person.ok(&["key", "Tab"]);
                agent(&["wait", "300"]);
            }
            is_there
        },
        true,
    );
    person.ok(&["type", PASSWORD]);
    await_eq(|| agent(&["browser", "snapshot"])["lines"].to_string().contains('•'), true);
    agent(&["snapshot"]);
    agent(&["browser", "html"]);
    person.ok(&["key", "Enter"]);
    await_eq(|| agent(&["browser", "title"])["title"].clone(), "files");
    person.ok(&["click", &done]);

    let result = agent(&["handoff", "wait"]);
    assert_eq!([&result["status"], &result["url"]], ["done", &url], "{result}");
    assert_eq!((&result["still_blocked"], &result["needs_user"]), (&false.into(), &Value::Null));
    assert_has(result["text"].as_str().unwrap(), &["Report"]);
    person.reference("button \"Take control\"");

    agent(&["browser", "click", "--name", "Report"]);
    let file = agent(&["browser", "download"]);
    assert_eq!(agent(&["browser", "upload", "--selector", "input", file["path"].as_str().unwrap()])["ok"], true);
    agent(&["browser", "click", "--name", "Send"]);
    await_eq(
        || std::fs::read_to_string(web.desktop.path("uploads/report.csv")).ok(),
        Some("name,sum\nAnn,3\n".to_owned()),
    );
    assert_has(&proxy.requests(), &["/private/report.csv", "/upload"]);

    agent(&["log"]);
    agent(&["browser", "console"]);
    let logs = std::fs::read_dir(web.desktop.number.name.state_dir().unwrap()).unwrap().flatten();
    for log in logs.filter(|file| file.file_name().to_string_lossy().contains(".log")) {
        replies += &String::from_utf8_lossy(&std::fs::read(log.path()).unwrap());
    }
    assert_lacks(&replies, &[PASSWORD, "keeper-4"]);
}
