//! What a batch answers.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::command::{Failure, Rendered};

pub struct Report {
    pub total: usize,
    /// Only the last can be a failure.
    pub replies: Vec<Rendered>,
    pub changes: String,
}

impl Report {
    fn failed(&self) -> Option<&Rendered> {
        self.replies.last().filter(|reply| !reply.is_ok())
    }

    pub fn ran(&self) -> usize {
        self.replies.len() - usize::from(self.failed().is_some())
    }

    fn rendered(&self, stdout: String, stderr: String) -> Rendered {
        Rendered { stdout, stderr, exit_status: self.failed().map_or(0, |reply| reply.exit_status) }
    }

    pub fn in_json(&self) -> Rendered {
        #[derive(Serialize)]
        struct Json<'a> {
            ok: bool,
            #[serde(flatten)]
            failure: Option<Failure>,
            ran: usize,
            total: usize,
            steps: Vec<&'a RawValue>,
            changes: &'a str,
        }
        let json = Json {
            ok: self.failed().is_none(),
            failure: self.failed().and_then(|reply| serde_json::from_str(&reply.stdout).ok()),
            ran: self.ran(),
            total: self.total,
            steps: self.replies.iter().filter_map(|reply| serde_json::from_str(&reply.stdout).ok()).collect(),
            changes: &self.changes,
        };
        self.rendered(serde_json::to_string(&json).expect("it holds only JSON"), String::new())
    }

    pub fn in_text(&self) -> Rendered {
        let joined =
            |parts: Vec<&str>| parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        let whole = |reply: &Rendered| joined(vec![&reply.stdout, &reply.stderr]);
        // Indented, so that what a page or an app wrote cannot pass for another step.
        let numbered = |(at, reply)| format!("{}. {}", at + 1, whole(reply).replace('\n', "\n   "));
        let steps: Vec<String> = self.replies[..self.ran()].iter().enumerate().map(numbered).collect();
        let failure = self.failed().map(|reply| {
            let (ran, total) = (self.ran(), self.total);
            let rest = total - ran - 1;
            format!(
                "{}\n# step {} of {total} failed: the {ran} before it ran, the {rest} after it did not",
                whole(reply),
                ran + 1
            )
        });
        self.rendered(joined(vec![&steps.join("\n"), &self.changes]), failure.unwrap_or_default())
    }
}
