//! Several commands in one call: all are checked first, then run in order until one fails.

mod lines;
mod report;
mod step;
#[cfg(test)]
mod tests;
mod unreported;

use std::time::Duration;

use serde::Deserialize;

pub use self::lines::Side;
use self::report::Report;
pub use self::step::{Prelude, Step};
pub use self::unreported::{Unreported, changes};
use crate::command::{Command, Rendered};
use crate::deadline::Deadline;
use crate::link::Link;
use crate::secret;

pub struct Batch(Vec<Step>);

impl Batch {
    /// `timeout` is for all of it. Without one, each step has its usual time.
    pub fn run(self, link: &Link, timeout: Option<Duration>) -> Rendered {
        let link = link.for_batch();
        let deadline = timeout.map(Deadline::after);
        // The rest is for reading the changes.
        let last_moment = deadline.map(|deadline| deadline.share(0.9));
        let secrets: Vec<String> = self.0.iter().filter_map(|step| step.job.command.secret()).collect();
        let mut report = Report { total: self.0.len(), replies: Vec::new(), changes: String::new() };
        for step in self.0 {
            let reply = step.run(&link, last_moment);
            let has_failed = !reply.is_ok();
            report.replies.push(reply);
            if has_failed {
                break;
            }
        }
        let changes = link.in_json().run(Command::Changes, deadline.map(Deadline::remaining));
        report.changes = match serde_json::from_str(&changes.stdout) {
            Ok(Changes::Read { lines }) => lines,
            Ok(Changes::Failed { error }) if report.ran() > 0 => format!("# the changes could not be read: {error}"),
            _ => String::new(),
        };
        secrets.iter().for_each(|secret| secret::mask(secret, &mut report.changes));
        if link.json { report.in_json() } else { report.in_text() }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Changes {
    Read { lines: String },
    Failed { error: String },
}
