//! A private desktop for each test, and fixture apps on it.

use std::fs;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use a11y_display::{Display, Point, Session, Window, runtime};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateWindowAux, EventMask, WindowClass};
use x11rb::rust_connection::RustConnection;

pub use a11y_test_support::*;

pub struct Desktop {
    pub display: Display,
    pub xvfb: Option<Process>,
    pub number: Reservation,
    home: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let number = Reservation::new();
        runtime::up(&number.options()).unwrap();
        Self { display: connect(&number.name), xvfb: None, number, home: TempDir::new().unwrap() }
    }

    /// A bare X server that the library did not start: no window manager and no bus.
    pub fn xvfb(screen: &str, arguments: &[&str]) -> Self {
        let number = Reservation::new();
        let mut command = Command::new("Xvfb");
        command.args([&number.name.to_string(), "-noreset", "-screen", "0", screen]).args(arguments);
        let xvfb = Some(Process::spawn(&mut command));
        let display = await_some(|| Display::connect_with_timeout(&number.name, PATIENCE).ok());
        Self { display, xvfb, number, home: TempDir::new().unwrap() }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("LANG", "C.UTF-8");
        command.env("HOME", self.home.path()).env("TMPDIR", self.home.path());
        command.env("PYTHONDONTWRITEBYTECODE", "1").env("GSK_RENDERER", "cairo");
        // With no address at all, apps would start a bus that outlives the test.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        let session = Session::find(&self.display).app_environment();
        command.envs(session.into_iter().filter_map(|(name, value)| Some((name, value?))));
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        output(self.command("sh").args(["-c", line]))
    }

    /// For a test that plays an app itself: a connection, and a window of its own that is not yet mapped.
    pub fn bare_connection(&self) -> (RustConnection, u32) {
        let (conn, _) = x11rb::connect(Some(&self.number.name.to_string())).unwrap();
        let (window, root) = (conn.generate_id().unwrap(), conn.setup().roots[0].root);
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        conn.create_window(0, window, root, 0, 0, 50, 50, 0, WindowClass::INPUT_OUTPUT, 0, &events).unwrap();
        (conn, window)
    }

    /// Starts a fixture and waits until it has the keyboard.
    pub fn launch(&self, toolkit: &str) -> App {
        let dir = TempDir::new_in(self.home.path()).unwrap();
        let (script, argument) = match toolkit {
            "qt5" | "qt6" => ("qt", &toolkit[2..]),
            "chromium" | "firefox" => ("browser", toolkit),
            "xterm" => ("terminal", ""),
            _ => (toolkit, ""),
        };
        let mut command = self.command(if toolkit == "xterm" { "xterm" } else { "python3" });
        if toolkit == "xterm" {
            command.args(["-e", "python3"]);
        }
        command.arg(format!("{}/tests/fixtures/{script}.py", env!("CARGO_MANIFEST_DIR")));
        let before: Vec<_> = self.display.windows().unwrap().iter().map(|window| window.id).collect();
        let process = Process::spawn(command.arg(dir.path().join("state")).arg(argument));
        let window = self.await_window(|window| {
            !before.contains(&window.id) && (window.title.starts_with("Fixture") || window.class == "XTerm")
        });
        self.display.activate(window.id, soon()).unwrap();
        let app = App { process, window, dir };
        await_eq(|| app.state("ready"), true);
        app
    }

    #[track_caller]
    pub fn await_window(&self, wanted: impl Fn(&Window) -> bool) -> Window {
        await_some(|| self.display.windows().unwrap().into_iter().find(&wanted))
    }

    #[track_caller]
    pub fn type_text(&self, text: &str) {
        self.display.type_text(text, soon(), &AtomicBool::new(false)).unwrap();
    }

    #[track_caller]
    pub fn press(&self, chords: &str) {
        let chords: Vec<_> = chords.split(' ').map(|chord| chord.parse().unwrap()).collect();
        self.display.press(&chords, soon()).unwrap();
    }
}

pub fn atom(conn: &RustConnection, name: &str) -> u32 {
    conn.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
}

impl Drop for Desktop {
    /// Lets a bare server remove its own lock and socket.
    fn drop(&mut self) {
        if let Some(Process(xvfb)) = &mut self.xvfb {
            for signal in [Signal::TERM, Signal::CONT] {
                let _ = kill_process(Pid::from_child(xvfb), signal);
            }
            let _ = xvfb.wait();
        }
    }
}

pub struct App {
    pub process: Process,
    pub window: Window,
    dir: TempDir,
}

impl App {
    pub fn state(&self, key: &str) -> Value {
        let state = fs::read(self.dir.path().join("state")).unwrap_or(b"{}".to_vec());
        serde_json::from_slice::<Value>(&state).unwrap()[key].take()
    }

    #[track_caller]
    pub fn await_text(&self, expected: &str) {
        await_eq(|| self.state("text"), expected);
    }

    /// A point in the fixture's bottom row, `percent` of the way across.
    pub fn spot(&self, percent: i32) -> Point {
        let client = self.window.client;
        Point::new(client.x + client.width * percent / 100, client.y + client.height * 85 / 100)
    }
}
