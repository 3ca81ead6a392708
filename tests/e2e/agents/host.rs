//! The official SDK's client, connected to a server of ours.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdout, Command, Stdio};

use super::*;

pub struct Host {
    node: Process,
    outcomes: Lines<BufReader<ChildStdout>>,
    unclaimed: Vec<Value>,
    last_id: u64,
    pub greeting: Value,
}

impl Host {
    pub fn on(desktop: &Desktop) -> Self {
        Self::of(&desktop.command(&["mcp"]))
    }

    /// The server gets the variables that its command sets, and none of those that the SDK would add.
    pub fn of(server: &Command) -> Self {
        let variables =
            server.get_envs().map(|(name, value)| format!("{}={}", name.display(), value.unwrap().display()));
        let mut node = Command::new("node");
        node.args([&fixture("mcp/host.js"), "/usr/bin/env", "-i"]).args(variables);
        node.arg(server.get_program()).args(server.get_args());
        node.current_dir(server.get_current_dir().unwrap_or("/".as_ref())).process_group(0);
        let mut node = Process(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let outcomes = BufReader::new(node.0.stdout.take().unwrap()).lines();
        let mut host = Self { node, outcomes, unclaimed: Vec::new(), last_id: 0, greeting: Value::Null };
        host.greeting = host.next(0, "result");
        host
    }

    fn order(&mut self, order: Value) {
        writeln!(self.node.0.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    /// Starts a call, and gives its id.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.last_id += 1;
        self.order(json!({"id": self.last_id, "name": tool, "arguments": arguments}));
        self.last_id
    }

    pub fn cancel(&mut self, id: u64) {
        self.order(json!({"id": id, "cancel": true}));
    }

    /// A call's next `progress`, or its `result` or `error`.
    #[track_caller]
    pub fn next(&mut self, id: u64, kind: &str) -> Value {
        loop {
            let is_wanted = |it: &Value| it["id"] == id && (kind == "progress" || it["progress"].is_null());
            if let Some(at) = self.unclaimed.iter().position(is_wanted) {
                let outcome = self.unclaimed.remove(at);
                return outcome.get(kind).unwrap_or_else(|| panic!("no {kind} in {outcome}")).clone();
            }
            let outcome: Value = serde_json::from_str(&self.outcomes.next().expect("the host ended").unwrap()).unwrap();
            assert_eq!(outcome["fault"], Value::Null);
            self.unclaimed.push(outcome);
        }
    }

    pub fn list(&mut self) -> Value {
        let id = self.begin("", Value::Null);
        self.next(id, "result")
    }

    #[track_caller]
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.next(id, "result")
    }

    /// The first text of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments.clone());
        assert_ne!(result["isError"], true, "{tool} {arguments}: {result:#}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The last text of a call that must fail with this code and a hint.
    #[track_caller]
    pub fn fails(&mut self, code: &str, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        let text = result["content"].as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
        let is_expected = text.starts_with(&format!("error {code}: ")) && text.contains("\nhint: ");
        assert!(result["isError"] == true && is_expected, "{result:#}");
        text.to_owned()
    }

    #[track_caller]
    pub fn act(&mut self, arguments: Value) -> String {
        self.ok("computer_action", arguments)
    }

    #[track_caller]
    pub fn observe(&mut self, arguments: Value) -> String {
        self.ok("computer_observe", arguments)
    }
}
