//! The browser companion, on pages that each test writes and serves on loopback.

mod acting;
mod capture;
mod downloads;
mod forms;
mod handoff;
mod hostile;
mod lifecycle;
mod logins;
mod names;
mod navigation;
mod proxy;
mod reading;
mod remote;
mod shared;
mod tabs;
mod uploads;
mod walls;
mod whole_job;

use std::process::Command;

use serde_json::Value;

pub use crate::harness::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Of the user `ann` on the site.
const PASSWORD: &str = "correct-horse-9";

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// A desktop whose browser reaches only loopback, and a site there.
struct Web {
    desktop: Desktop,
    ports: Vec<String>,
    _host: Helper,
}

/// An HTTP and SOCKS5 proxy that reaches only loopback, where it finds every name under `.test`.
struct Proxy {
    /// `HOST:PORT`
    address: String,
    log: std::path::PathBuf,
    _process: Helper,
}

impl Proxy {
    /// What it has passed on since this was last asked.
    fn requests(&self) -> String {
        let requests = std::fs::read_to_string(&self.log).unwrap_or_default();
        std::fs::write(&self.log, "").unwrap();
        requests
    }
}

impl Web {
    /// It demands the credentials, which are `USER:PASSWORD` or empty.
    fn proxy(&self, credentials: &str) -> Proxy {
        let log = tempfile::NamedTempFile::new_in(self.desktop.path("")).unwrap().keep().unwrap().1;
        let mut python = Command::new("/usr/bin/python3");
        let mut process =
            Helper::spawn(python.arg(format!("{ROOT}/tests/fixtures/web/proxy.py")).arg(&log).arg(credentials));
        Proxy { address: format!("127.0.0.1:{}", process.line()), log, _process: process }
    }

    /// A file in the test's home, which the site serves too.
    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.desktop.path(name), contents).unwrap();
    }

    #[track_caller]
    fn contents(&self, path: &str) -> String {
        std::fs::read_to_string(self.desktop.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Gets the session cookie for what is under `private/`, in the current tab.
    #[track_caller]
    fn log_in(&self) {
        self.ok(&["navigate", &self.url("login")]);
        self.ok(&["fill", "--name", "Password", PASSWORD]);
        self.ok(&["click", "--name", "Sign in", "--role", "button"]);
    }

    fn start() -> Self {
        let desktop = Desktop::start();
        let mut host = Command::new("/usr/bin/python3");
        let mut host = Helper::spawn(host.arg(format!("{ROOT}/tests/fixtures/web/host.py")).arg(desktop.path("")));
        let web = Self { desktop, ports: host.line().split(' ').map(String::from).collect(), _host: host };
        web.desktop.configure_browser("");
        web
    }

    /// With one tab, at this page.
    fn showing(html: &str) -> (Self, String) {
        let web = Self::start();
        let snapshot = web.ok(&["open", &web.serve("index", html)]);
        (web, snapshot)
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.ports[0])
    }

    /// Publishes a page whose scripts can push to `log`, and gives its URL.
    fn serve(&self, name: &str, html: &str) -> String {
        let head = format!("<!doctype html><title>{name}</title><link rel=icon href=data:,><script>log = []</script>");
        std::fs::write(self.desktop.path(&format!("{name}.html")), head + html).unwrap();
        self.url(&format!("{name}.html"))
    }

    /// Shows another page in the current tab.
    #[track_caller]
    fn visit(&self, name: &str, html: &str) -> String {
        self.ok(&["navigate", &self.serve(name, html)])
    }

    fn run(&self, arguments: &[&str]) -> Reply {
        self.desktop.run(&[&["browser"], arguments].concat())
    }

    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        self.desktop.json(&[&["browser"], arguments].concat())
    }

    #[track_caller]
    fn eval(&self, script: &str) -> String {
        self.ok(&["eval", script])
    }

    /// What the page has logged since this was last asked.
    #[track_caller]
    fn log(&self) -> String {
        self.eval("log.splice(0).join(' ')")
    }

    fn playwright(&self, job: &str, endpoint: &str, url: &str) -> Helper {
        Helper::spawn(Command::new("node").args([&format!("{ROOT}/tests/fixtures/web/remote.js"), job, endpoint, url]))
    }
}

fn is_alive(pid: u32) -> bool {
    std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}
