//! What the clients use, and the harm that is done to it.

use std::collections::HashMap;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use a11y_display::Process as Pid;
use rustix::process::Signal;

use super::Shared;
use crate::harness::*;

const APPS: [&str; 3] = ["gtk", "qt", "mousepad"];

pub struct Stage<'s> {
    desktop: &'s Desktop,
    random: fastrand::Rng,
    apps: HashMap<&'static str, Pid>,
    url: String,
    _site: Helper,
}

impl<'s> Stage<'s> {
    pub fn set(desktop: &'s Desktop, random: fastrand::Rng) -> Self {
        desktop.configure_browser("");
        let mut site = Helper::spawn(desktop.program(&fixture("ledger.py")).arg("web"));
        let mut stage = Self { desktop, random, apps: HashMap::new(), url: site.line(), _site: site };
        stage.mend();
        stage
    }

    /// The clients compete for every turn, and some harm is still healing.
    fn insist(&self, arguments: &[&str]) -> String {
        await_some(|| Some(self.desktop.run(arguments)).filter(|reply| reply.status == 0)).stdout
    }

    /// Brings back whatever is missing, each window in a place of its own.
    fn mend(&mut self) {
        if !self.insist(&["browser", "tabs"]).contains(&self.url) {
            self.insist(&["browser", "navigate", &self.url]);
        }
        let browser =
            ref_in(&await_some(|| Some(self.insist(&["windows"])).filter(|it| it.contains("Chromium"))), "Chromium");
        self.insist(&["window", "resize", &browser, "1500x300"]);
        self.insist(&["window", "move", &browser, "0,0"]);
        for app in APPS {
            if !self.apps.contains_key(app) {
                let ledger = fixture("ledger.py");
                let program = if app == "mousepad" { [app, "--disable-server"] } else { [&ledger, app] };
                let window = ref_in(&self.desktop.ok(&["launch", program[0], program[1]]), " window");
                if app == "mousepad" {
                    self.insist(&["window", "move", &window, "900,380"]);
                }
                let facts: serde_json::Value = self.insist(&["inspect", &window, "--json"]).parse().unwrap();
                self.apps.insert(app, Pid::of(facts["pid"].as_str().unwrap().parse().unwrap()).unwrap());
            }
        }
    }

    pub fn assert_alive(&self) {
        for (app, process) in &self.apps {
            assert!(process.runs(), "{app} has crashed");
        }
    }

    fn part(&self, name: &str) -> u32 {
        await_some(|| self.desktop.json(&["display", "status"])["parts"][name].as_u64()) as u32
    }

    fn kill(pid: u32) {
        let process = Pid::of(pid).unwrap();
        signal(pid, Signal::KILL);
        await_eq(|| process.runs(), false);
    }

    pub fn harm(&mut self, shared: &Shared, spares_daemon: bool) {
        self.assert_alive();
        shared.upheavals.fetch_add(1, SeqCst);
        let (app, daemon) = (self.random.choice(APPS).unwrap(), self.desktop.daemon_pid());
        match self.random.u8(..if spares_daemon { 8 } else { 10 }) {
            0..3 => {
                let all = [self.apps[app].pid, self.desktop.browser_pid(), self.part("accessibility_bus"), daemon];
                let pid = self.random.choice(all).unwrap();
                signal(pid, Signal::STOP);
                std::thread::sleep(Duration::from_millis(self.random.u64(100..2500)));
                signal(pid, Signal::CONT);
            }
            3 | 4 => Self::kill(self.apps.remove(app).unwrap().pid),
            5 => Self::kill(self.desktop.browser_pid()),
            6 => {
                let tabs = self.insist(&["browser", "tabs"]);
                self.desktop.ok(&["browser", "open", &self.url, "--show"]);
                for tab in tabs.lines().filter(|line| line.starts_with('t')) {
                    self.desktop.ok(&["browser", "tab", "close", tab.split(' ').next().unwrap()]);
                }
            }
            // An app never joins a second bus.
            7 => {
                Self::kill(self.part("accessibility_bus"));
                self.apps.drain().filter(|(_, app)| app.runs()).for_each(|(_, app)| Self::kill(app.pid));
            }
            _ => Self::kill(daemon),
        }
        self.mend();
        shared.upheavals.fetch_add(1, SeqCst);
    }
}
