//! The Controls window in each toolkit, and the state that the app itself keeps.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Desktop, Process, Reply, await_eq, ref_in};

pub fn fixture(name: &str) -> String {
    format!("{}/../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt5,
    Qt6,
    Chromium,
    Firefox,
}

impl Toolkit {
    pub fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }
}

pub struct Controls {
    pub toolkit: Toolkit,
    pub desktop: Desktop,
    _server: Option<Process>,
}

impl std::ops::Deref for Controls {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

impl Controls {
    pub fn open(toolkit: Toolkit) -> Self {
        Self::at_scale(toolkit, 1)
    }

    pub fn at_scale(toolkit: Toolkit, scale: u32) -> Self {
        Self::on(Desktop::of_size(if scale == 1 { "1280x800" } else { "2000x1400" }), toolkit, scale)
    }

    pub fn on(desktop: Desktop, toolkit: Toolkit, scale: u32) -> Self {
        let state = desktop.path("state.json").display().to_string();
        let scale = scale.to_string();
        let mut server = None;
        let mut launch = desktop.command(&["launch", "/usr/bin/python3"]);
        match toolkit {
            Toolkit::Gtk3 => launch.args([&fixture("controls_gtk3.py"), "--state", &state]).env("GDK_SCALE", &scale),
            Toolkit::Gtk4 => launch.args([&fixture("controls_gtk4.py"), "--state", &state]).env("GDK_SCALE", &scale),
            Toolkit::Qt5 | Toolkit::Qt6 => {
                let version = if toolkit == Toolkit::Qt5 { "5" } else { "6" };
                launch
                    .args([&fixture("controls_qt.py"), "--qt", version, "--state", &state])
                    .env("QT_SCALE_FACTOR", &scale)
            }
            Toolkit::Chromium | Toolkit::Firefox => {
                let url = serve(&mut server, &state);
                let browser = format!("{toolkit:?}").to_lowercase();
                launch.args([&fixture("browsers.py"), &browser, &url, "--profile", "profile", "--scale", &scale])
            }
        };
        Reply::of(launch.env("PYTHONDONTWRITEBYTECODE", "1")).ok();
        Self { _server: server, ..Self::already_on(desktop, toolkit) }
    }

    /// Waits for one that the test has started, with `state.json` for its state.
    pub fn already_on(desktop: Desktop, toolkit: Toolkit) -> Self {
        let controls = Self { toolkit, desktop, _server: None };
        await_eq(|| controls.state("ready"), true);
        controls.reference("\"Press me\"");
        controls
    }

    pub fn state(&self, key: &str) -> Value {
        let text = std::fs::read_to_string(self.path("state.json")).unwrap_or_default();
        serde_json::from_str::<Value>(&text).map_or(Value::Null, |mut state| state[key].take())
    }

    /// Handlers report a moment after they run, over HTTP in a browser's case.
    #[track_caller]
    pub fn expect(&self, key: &str, expected: impl Into<Value>) {
        await_eq(|| (key, self.state(key)), (key, expected.into()));
    }

    /// The ref of the element with exactly this name, in view or not, plain text too.
    #[track_caller]
    pub fn named(&self, name: &str) -> String {
        let quoted = format!(" \"{name}\"");
        let in_view = self.ok(&["snapshot"]);
        let has_ref = |line: &&str| {
            line.contains(&quoted) && line.trim_start().starts_with('e') && !line.contains(&format!("={quoted}"))
        };
        match in_view.lines().find(has_ref) {
            Some(line) => ref_in(line, &quoted),
            None => ref_in(&self.ok(&["find", name]), &quoted),
        }
    }

    pub fn pid(&self) -> u32 {
        let window = ref_in(&self.ok(&["windows"]), "\"Controls");
        self.json(&["inspect", &window])["pid"].as_str().unwrap().parse().unwrap()
    }
}

/// Starts the page's server on loopback, and gives its URL.
pub fn serve(server: &mut Option<Process>, state: &str) -> String {
    let mut command = Command::new("/usr/bin/python3");
    command.args([&fixture("serve.py"), "--state", state]).env("PYTHONDONTWRITEBYTECODE", "1");
    let child = &mut server.insert(Process(command.process_group(0).stdout(Stdio::piped()).spawn().unwrap())).0;
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
}
