//! What a run of the binary gave back.

use std::process::{Command, Output};

#[derive(Debug)]
pub struct Reply {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Reply {
    pub fn of(command: &mut Command) -> Self {
        Self::new(format!("{:?}", command.get_args().collect::<Vec<_>>()), command.output().unwrap())
    }

    pub fn new(command: String, output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            command,
        }
    }

    /// Standard output, without its final line break.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{} failed:\n{}{}", self.command, self.stdout, self.stderr);
        self.stdout.strip_suffix('\n').unwrap_or(&self.stdout).to_owned()
    }

    /// The error's text, which must have this code.
    #[track_caller]
    pub fn fails(self, code: &str) -> String {
        assert!(self.status > 0 && self.stderr.starts_with(&format!("error {code}: ")), "expected {code}: {self:#?}");
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
