//! Servers and clients that a test talks to by lines.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

/// A helper process and the lines that it prints.
pub struct Helper(Child, std::io::Lines<BufReader<std::process::ChildStdout>>);

impl Helper {
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    pub fn ask(&mut self, line: &str) -> String {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.line()
    }

    pub fn line(&mut self) -> String {
        self.1.next().expect("the helper ended").unwrap()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}
