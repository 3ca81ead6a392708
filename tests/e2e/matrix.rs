//! Control by verb by toolkit. Each cell is judged by the state that the app's own handlers wrote.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;

use crate::harness::*;

struct Column {
    app: Controls,
    via: &'static [&'static str],
    /// The route of the cell's last action.
    route: RefCell<String>,
}

impl Column {
    #[track_caller]
    fn act(&self, arguments: &[&str]) -> String {
        let reply = self.app.ok(&[arguments, self.via].concat());
        let route = reply.lines().next().and_then(|line| line.split(" via ").nth(1)).unwrap_or("keyboard");
        assert!(self.via.is_empty() || route != "accessibility", "{reply}");
        self.route.replace(route.to_owned());
        reply
    }

    /// `verb NAME operands...` with the name turned into a ref.
    #[track_caller]
    fn on(&self, verb: &str, name: &str, operands: &[&str]) -> String {
        self.act(&[&[verb, &self.app.named(name)], operands].concat())
    }

    #[track_caller]
    fn check(&self, verb: &str, name: &str, operands: &[&str], key: &str, expected: impl Into<serde_json::Value>) {
        self.on(verb, name, operands);
        self.app.expect(key, expected);
    }
}

type Cell = (&'static str, fn(&Column));

const CELLS: &[Cell] = &[
    ("button: click", |c| {
        c.check("click", "Press me", &[], "presses", 1);
        c.on("click", "Press me", &["--no-wait"]);
        c.check("click", "Press me", &["--no-wait"], "presses", 3);
    }),
    ("button: focus, key", |c| {
        c.check("focus", "Press me", &[], "presses", 3);
        c.check("focus", "On first", &[], "first_presses", 0);
        c.act(&["key", "space"]);
        c.app.expect("first_presses", 1);
    }),
    ("disabled button: click", |c| {
        c.app.run(&[&["click", &c.app.named("Unavailable")], c.via].concat()).fails("disabled");
        c.on("click", "Enable", &[]);
        c.check("click", "Unavailable", &[], "unavailable_presses", 1);
    }),
    ("modal dialog: click", |c| {
        let behind = c.app.named("Press me");
        c.on("click", "Ask", &[]);
        let yes = c.app.reference("button \"Yes\"");
        assert_ne!(c.app.run(&[&["click", &behind], c.via].concat()).status, 0);
        c.act(&["click", &yes]);
        c.app.expect("answer", "yes");
        c.app.expect("presses", 3);
    }),
    ("popover: click", |c| {
        c.on("click", "More", &[]);
        c.act(&["click", &c.app.reference("\"Inside\"")]);
        c.app.expect("inside_presses", 1);
    }),
    ("check box: check, uncheck", |c| {
        c.check("check", "Agree", &[], "agree", true);
        assert!(c.on("check", "Agree", &[]).contains("nothing was sent"));
        c.check("uncheck", "Agree", &[], "agree", false);
    }),
    ("check box: click", |c| c.check("click", "Agree", &[], "agree", true)),
    ("radio button: check", |c| c.check("check", "Large", &[], "size", "Large")),
    ("switch: check, uncheck", |c| {
        c.check("check", "Power", &[], "power", true);
        c.check("uncheck", "Power", &[], "power", false);
    }),
    ("entry: fill", |c| {
        c.check("fill", "Name", &["first"], "name", "first");
        c.check("fill", "Name", &[""], "name", "");
        c.check("fill", "Name", &["Grüße 你好 É 👩‍👩‍👧"], "name", "Grüße 你好 É 👩‍👩‍👧");
    }),
    ("password: fill", |c| c.check("fill", "Secret", &["hunter2"], "secret", "hunter2")),
    ("entry: type", |c| {
        c.act(&["type", "--ref", &c.app.named("Name"), "--text", "-x"]);
        c.app.expect("name", "Grüße 你好 É 👩‍👩‍👧-x");
    }),
    ("entry: click, key", |c| {
        c.check("click", "Name", &[], "name_activations", 0);
        c.act(&["key", "enter"]);
        c.app.expect("name_activations", 1);
    }),
    ("text view: fill, text", |c| {
        c.check("fill", "Notes", &["one\n  两 two"], "notes", "one\n  两 two");
        assert_eq!(c.app.ok(&["text", &c.app.named("Notes")]), "one\n  两 two");
    }),
    ("text view: click", |c| c.check("click", "Notes", &[], "notes", "one\n  两 two")),
    ("combo box: select", |c| {
        let refusal = c.app.run(&[&["select", &c.app.named("Fruit"), "Durian"], c.via].concat()).fails("not_found");
        assert!(refusal.contains("\"Cherry\""), "{refusal}");
        c.check("select", "Fruit", &["cherry"], "fruit", "Cherry");
    }),
    ("slider: set-value", |c| {
        c.app.run(&["set-value", &c.app.named("Volume"), "101"]).fails("invalid");
        c.check("set-value", "Volume", &["73"], "volume", 73);
    }),
    ("spin button: set-value, fill", |c| {
        c.check("fill", "Count", &["7"], "count", 7);
        c.check("set-value", "Count", &["42"], "count", 42);
    }),
    ("tab: click", |c| {
        c.check("click", "Second", &[], "tab", "Second");
        assert!(!c.app.ok(&["snapshot"]).contains("On first"));
        c.act(&["click", &c.app.reference("\"On second\"")]);
        c.app.expect("second_presses", 1);
        c.check("click", "First", &[], "tab", "First");
    }),
    ("list: click, double click", |c| {
        c.check("click", "Item 3", &[], "item", "Item 3");
        c.check("click", "Item 3", &[], "item_activated", json!(null));
        c.check("click", "Item 4", &["--count", "2"], "item_activated", "Item 4");
    }),
    ("list: scroll", |c| {
        c.on("scroll", "Items", &["--direction", "down", "--amount", "400"]);
        await_eq(|| c.app.state("items_scroll").as_f64() > Some(0.0), true);
    }),
    ("list: select", |c| c.check("select", "Items", &["Item 90"], "item", "Item 90")),
    ("list: find, click", |c| c.check("click", "Item 170", &[], "item", "Item 170")),
    ("tree: expand, click", |c| {
        c.check("action", "Animals", &["expand"], "expanded", json!(["Animals"]));
        c.check("click", "Dog", &[], "folder", "Dog");
        c.check("action", "Animals", &["collapse"], "expanded", json!([]));
    }),
    ("table: text of a range", |c| {
        // A page's header is a row of its table.
        let range = if c.app.toolkit.is_browser() { "B151:C152" } else { "B150:C151" };
        assert_eq!(c.app.ok(&["text", &format!("{}:{range}", c.app.named("People"))]), "20\tCity 150\n21\tCity 151");
        c.route.replace("accessibility".into());
    }),
    ("table: click a cell", |c| {
        let cell = if c.app.toolkit.is_browser() { "B181" } else { "B180" };
        c.act(&["click", &format!("{}:{cell}", c.app.named("People"))]);
        c.app.expect("person", "Person 180");
    }),
    ("table: find, click", |c| {
        c.act(&["click", &ref_in(&c.app.ok(&["find", "Person 77"]), "Person 77")]);
        c.app.expect("person", "Person 77");
    }),
    ("scrolled-out button: click", |c| {
        c.check("click", "Far 27", &[], "far", "Far 27");
        c.check("click", "Far 9", &[], "far", "Far 9");
    }),
    ("scrolled-out button: scroll-into-view", |c| {
        c.app.ok(&["scroll-into-view", &c.app.named("Far 20")]);
        c.route.replace("".into());
        assert!(c.app.ok(&["snapshot"]).contains("\"Far 20\""));
    }),
    ("menu: menu", |c| {
        c.act(&["menu", "File", "save as"]);
        c.app.expect("menu", "Save As");
        c.app.run(&[&["menu", "File", "Print"], c.via].concat()).fails("not_found");
        c.act(&["menu", "File", "Recent", "Report"]);
        c.app.expect("menu", "Report");
        c.act(&["menu", "View", "Ruler"]);
        c.app.expect("ruler", true);
    }),
    ("context menu: right click, click", |c| {
        c.on("click", "Target area", &["--button", "right"]);
        c.act(&["click", &c.app.reference("\"Copy path\"")]);
        c.app.expect("menu", "Copy path");
    }),
    ("label: hover, click with keys held", |c| {
        c.check("hover", "Target area", &[], "hovered", true);
        let click = json!({"button": 1, "count": 1, "ctrl": true, "shift": true});
        c.check("click", "Target area", &["--hold", "ctrl+shift"], "last_click", click);
    }),
    ("label: drag", |c| c.check("drag", "Drag me", &[&c.app.named("Drop here")], "dropped", true)),
    ("file chooser: fill, click", |c| {
        let file = c.app.path("chosen.txt");
        std::fs::write(&file, "").unwrap();
        c.on("click", "Choose file", &[]);
        // Chromium keeps its file chooser off the bus, so that one is worked by keys alone.
        let is_readable = c.app.toolkit != Toolkit::Chromium;
        c.app.reference(if is_readable { "button \"Cancel\"" } else { "dialog \"Open File\" [active]" });
        if !matches!(c.app.toolkit, Toolkit::Qt5 | Toolkit::Qt6) {
            c.act(&["key", "ctrl+l"]);
        }
        c.act(&["type", file.to_str().unwrap()]);
        c.act(match c.app.toolkit {
            Toolkit::Chromium => &["key", "alt+o"],
            // GTK 4.8 forgets a typed location once a real click has moved the focus to the button.
            Toolkit::Gtk4 => &["key", "Enter"],
            _ => &["click", "--name", "Open", "--role", "button"],
        });
        c.app.expect("file", if c.app.toolkit.is_browser() { "chosen.txt" } else { file.to_str().unwrap() });
    }),
];

/// Runs every cell, whatever the earlier ones did, and prints the route that each took.
pub fn run(app: Controls, via: &'static [&'static str]) {
    let (toolkit, column) = (app.toolkit, Column { app, via, route: RefCell::default() });
    let passes = |(name, cell): &&Cell| {
        let passed = catch_unwind(AssertUnwindSafe(|| cell(&column))).is_ok();
        eprintln!("{toolkit:?} | {name} | {}", if passed { column.route.take() } else { "FAILED".into() });
        passed
    };
    let failed: Vec<&str> = CELLS.iter().filter(|cell| !passes(cell)).map(|(name, _)| *name).collect();
    assert_eq!(failed, [""; 0]);
}

macro_rules! columns {
    ($($name:ident: $toolkit:ident),*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn by_the_usual_routes() {
                run(Controls::at_scale(Toolkit::$toolkit, 1), &[]);
            }

            #[test]
            fn by_real_input() {
                run(Controls::at_scale(Toolkit::$toolkit, 1), &["--via", "pointer"]);
            }

            #[test]
            fn by_real_input_at_scale_2() {
                run(Controls::at_scale(Toolkit::$toolkit, 2), &["--via", "pointer"]);
            }
        }
    )*};
}

columns!(gtk3: Gtk3, gtk4: Gtk4, qt5: Qt5, qt6: Qt6, chromium: Chromium, firefox: Firefox);
