//! Calls that harm real apps, looked for in what crosses the accessibility bus.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;

use crate::harness::*;

/// Each crashes or hangs some toolkit.
pub const HARMFUL: [&str; 7] =
    ["GetAll", "GetMatches", "InsertText", "IsSelected", "GetRowExtent", "GetColumnExtent", "GetRowColumnExtents"];

struct Monitor<'d> {
    desktop: &'d Desktop,
    address: String,
    _process: Process,
}

#[derive(Debug)]
struct Call {
    path: String,
    member: String,
    arguments: String,
    answer: String,
}

impl<'d> Monitor<'d> {
    fn start(desktop: &'d Desktop) -> Self {
        let address = a11y_display::Session::find(&connect(&desktop.number.name)).accessibility_buses.remove(0);
        let mut command = desktop.program("/usr/bin/dbus-monitor");
        command.args(["--address", &address, "type=method_call", "type=method_return"]);
        let log = File::create(desktop.path("bus.log")).unwrap();
        let monitor =
            Self { desktop, address, _process: Process(command.process_group(0).stdout(log).spawn().unwrap()) };
        monitor.log_up_to("NameLost");
        monitor
    }

    fn log_up_to(&self, member: &str) -> String {
        let read = || String::from_utf8_lossy(&fs::read(self.desktop.path("bus.log")).unwrap()).into_owned();
        await_some(|| Some(read()).filter(|log| log.contains(&format!("member={member}"))))
    }

    /// Every call to an accessible object. None of them may be one that is harmful everywhere.
    #[track_caller]
    fn harmless_calls(self) -> Vec<Call> {
        let last = ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListActivatableNames"];
        output(self.desktop.program("/usr/bin/dbus-send").arg(format!("--bus={}", self.address)).args(last));
        let mut calls: HashMap<[String; 2], Call> = HashMap::new();
        for message in self.log_up_to("ListActivatableNames").split("\nmethod ") {
            let (header, body) = message.split_once('\n').unwrap_or((message, ""));
            let field = |name: &str| {
                let value = header.split([' ', ';']).find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
                value.unwrap_or_default().to_owned()
            };
            if field("path").starts_with("/org/") && !field("path").starts_with("/org/freedesktop") {
                let call =
                    Call { path: field("path"), member: field("member"), arguments: body.into(), answer: "".into() };
                calls.insert(["sender", "serial"].map(field), call);
            } else if let Some(call) = calls.get_mut(&["destination", "reply_serial"].map(field)) {
                call.answer = body.into();
            }
        }
        for call in calls.values() {
            assert!(!HARMFUL.iter().any(|member| call.member.starts_with(member)), "{call:?}");
            if ["GetExtents", "GetAccessibleAtPoint", "Contains", "GetOffsetAtPoint"].contains(&&*call.member) {
                assert!(call.arguments.ends_with(" 0") || call.arguments.ends_with(" 1"), "{call:?}");
            }
        }
        calls.into_values().collect()
    }
}

#[test]
fn calc_is_never_asked_for_a_sheets_children_or_a_cells_relations() {
    let desktop = Desktop::start();
    let monitor = Monitor::start(&desktop);
    output(desktop.program("/usr/bin/python3").args(["-B", &fixture("sheet.py"), "3", "people.fods"]));
    // With nowhere to put a socket of its own it is read over the bus. Asked for all its cells, it would take all memory.
    let confined = ["launch", "env", "XDG_RUNTIME_DIR=/dev/null", "prlimit", "--data=3000000000"];
    desktop.ok(&[&confined[..], &[&fixture("office.py"), "calc", "people.fods", "--profile", "profile"]].concat());
    desktop.ok(&["wait", "--text", "Person 2"]);
    let sheet = desktop.reference("table \"Sheet");
    let cell = format!("{sheet}:B3");
    assert_eq!(desktop.ok(&["text", &cell]), "Person 2");
    for command in [&["inspect", &sheet][..], &["inspect", &cell], &["snapshot", &sheet], &["click", &cell]] {
        desktop.ok(command);
    }

    let calls = monitor.harmless_calls();
    let for_cells = || calls.iter().filter(|call| call.member == "GetAccessibleAt");
    let sheets: BTreeSet<&str> = for_cells().map(|call| &*call.path).collect();
    let cells: BTreeSet<&str> = for_cells().filter_map(|call| call.answer.split('"').nth(3)).collect();
    assert!(calls.iter().any(|call| cells.contains(&*call.path)), "no cell was read over the bus");
    for call in &calls {
        assert!(call.member != "GetChildren" || !sheets.contains(&*call.path), "{call:?}");
        assert!(call.member != "GetRelationSet" || !cells.contains(&*call.path), "{call:?}");
    }
}

#[test]
fn gtk4_and_qt_get_no_harmful_call_and_a_password_is_never_fetched() {
    for toolkit in [Toolkit::Gtk4, Toolkit::Qt5] {
        let app = Controls::open(toolkit);
        let monitor = Monitor::start(&app);
        for (label, key, text) in [("Secret", "secret", "Zq7-marker"), ("Notes", "notes", "你好")] {
            let field = app.named(label);
            app.ok(&["fill", &field, text]);
            app.expect(key, text);
            app.ok(&["text", &field]);
            app.ok(&["inspect", &field]);
        }
        app.ok(&["click", &format!("{}:B2", app.named("People"))]);
        app.expect("person", "Person 2");

        let calls = monitor.harmless_calls();
        assert!(calls.iter().any(|call| call.member == "GetText" && call.answer.contains("你好")));
        let leak = calls.iter().find(|call| call.answer.contains("marker"));
        assert!(leak.is_none(), "{toolkit:?}: {leak:?}");
    }
}

#[test]
fn commands_open_no_further_connection_to_an_app() {
    let app = Controls::open(Toolkit::Gtk3);
    let (name, pid) = (app.named("Name"), app.pid());
    let sockets_after_filling = |text| {
        app.ok(&["fill", &name, text]);
        app.expect("name", text);
        let open = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten().flat_map(|fd| fd.path().read_link());
        open.filter(|target| target.to_string_lossy().starts_with("socket:")).collect::<BTreeSet<_>>()
    };
    let first = sockets_after_filling("one");
    assert_eq!(sockets_after_filling("two"), first);
}

#[test]
fn accessibility_is_on_and_the_screen_reader_stays_off() {
    let desktop = Desktop::start();
    desktop.ok(&["snapshot"]);
    let ask = r#"eval "$("$0" display env)"; dbus-send --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus \
        org.freedesktop.DBus.Properties.Get string:org.a11y.Status "string:$1""#;
    let is_on = |property| output(desktop.program("sh").args(["-c", ask, BINARY, property])).ends_with("true\n");
    assert_eq!(["IsEnabled", "ScreenReaderEnabled"].map(is_on), [true, false]);
}
