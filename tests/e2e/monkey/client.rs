//! One caller. It keeps refs for longer than is wise, and counts what it was told had happened.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Shared;
use crate::harness::*;

const TIMEOUT: Duration = Duration::from_secs(8);
/// For a process to start and end on a machine that is this busy.
const SLACK: Duration = Duration::from_secs(20);
const NOTHING_WAS_DONE: [&str; 6] = ["stale_ref", "unknown_ref", "not_found", "ambiguous", "covered", "invalid"];

pub struct Client<'c> {
    desktop: &'c Desktop,
    shared: &'c Shared,
    name: char,
    random: fastrand::Rng,
    /// By name.
    refs: HashMap<String, String>,
    stale_apps: HashSet<String>,
}

impl<'c> Client<'c> {
    pub fn new(desktop: &'c Desktop, shared: &'c Shared, name: char, seed: u64) -> Self {
        Self {
            desktop,
            shared,
            name,
            random: fastrand::Rng::with_seed(seed << 8 | name as u64),
            refs: HashMap::new(),
            stale_apps: HashSet::new(),
        }
    }

    pub fn run(&mut self, until: usize) {
        while self.shared.started.fetch_add(1, SeqCst) < until {
            self.step();
        }
    }

    fn step(&mut self) {
        let (app, me) = (self.random.choice(["gtk", "qt", "web"]).unwrap(), self.name);
        let known = |name: String| self.refs.get(&name).cloned();
        let (Some(button), Some(field)) = (known(format!("{app} {me}")), known(format!("{app} text"))) else {
            return self.look(app);
        };
        let press = format!("press {app} {me}");
        // A caller that was told its ref is stale looks again.
        if self.stale_apps.remove(app) {
            return self.look(app);
        }
        let run = format!("({})", me.to_string().repeat(100));
        match self.random.u8(..20) {
            0..3 => self.look(app),
            3..9 => self.act(press, &["click", &button]),
            9 => self.act(press, &["click", &button, "--via", "pointer"]),
            10..12 => self.act(format!("typed {app} {me}"), &["type", "--ref", &field, &run]),
            other => {
                let harmless: [&[&str]; 8] = [
                    &["hover", &button],
                    &["key", "--ref", &field, "ctrl+shift+F9"],
                    &["text", &field],
                    &["inspect", &button],
                    &["find", "Save"],
                    &["screenshot", "--max-size", "200"],
                    &["browser", "tabs"],
                    &["wait", "--text", "Ledger"],
                ];
                self.call(harmless[usize::from(other) - 12]);
            }
        }
    }

    fn look(&mut self, app: &str) {
        let reply = if app == "web" {
            let tabs = self.call(&["browser", "tabs"]);
            let Some(tab) = tabs["tabs"].as_array().and_then(|tabs| tabs.last()?["tab_id"].as_str()) else { return };
            self.call(&["browser", "snapshot", "--tab", tab])
        } else {
            self.call(&["snapshot"])
        };
        for item in reply["items"].as_array().into_iter().flatten() {
            if let (Some(name), Some(reference)) = (item["name"].as_str(), item["ref"].as_str()) {
                self.refs.insert(name.into(), reference.into());
            }
        }
    }

    fn act(&mut self, line: String, arguments: &[&str]) {
        let upheavals = self.shared.upheavals.load(SeqCst);
        let reply = self.call(arguments);
        let was_calm = upheavals.is_multiple_of(2) && upheavals == self.shared.upheavals.load(SeqCst);
        let has_doubt = reply.to_string().contains("input was sent");
        self.stale_apps.extend(line.split(' ').nth(1).filter(|_| reply["code"] == "stale_ref").map(String::from));
        let mut tallies = self.shared.tallies.lock().unwrap();
        let tally = tallies.entry(line).or_default();
        match reply["code"].as_str() {
            None if was_calm && !has_doubt => tally.surely += 1,
            Some(code) if NOTHING_WAS_DONE.contains(&code) && !has_doubt => {}
            _ => tally.perhaps += 1,
        }
    }

    fn call(&self, arguments: &[&str]) -> Value {
        let timeout = TIMEOUT.as_millis().to_string();
        let mut command = self.desktop.command(&[&["--json", "--timeout", &timeout], arguments].concat());
        let start = Instant::now();
        let reply = Reply::of(command.env("A11Y_CLI_CLIENT", self.name.to_string()));
        assert!(start.elapsed() < TIMEOUT + SLACK, "{reply:?} outlasted its deadline");
        let reply = reply.json();
        let outcome = format!("{} {}", arguments[0], reply["code"].as_str().unwrap_or("ok"));
        *self.shared.outcomes.lock().unwrap().entry(outcome).or_default() += 1;
        if std::env::var_os("MONKEY_TRACE").is_some() && !reply["items"].is_array() {
            eprintln!("{} {arguments:?} {reply}", self.name);
        }
        reply
    }
}
