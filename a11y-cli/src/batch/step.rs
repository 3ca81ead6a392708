//! One checked command, and what must be found out or done just before it.

use serde_json::Value;

use crate::command::{Failure, Job, Rendered};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::link::Link;

#[derive(Debug)]
pub struct Step {
    pub job: Job,
    pub words: Vec<String>,
    prelude: Option<Prelude>,
}

#[derive(Debug)]
pub struct Prelude {
    pub words: Vec<String>,
    /// Where in its JSON reply the step's last word is, and the complaint if it is not there.
    pub gives: Option<(String, String)>,
}

impl Step {
    pub fn new(words: Vec<String>, prelude: Option<Prelude>) -> Result<Self> {
        prelude.as_ref().map(|prelude| Job::from_words(&prelude.words)).transpose()?;
        Ok(Self { job: Job::from_words(&words)?, words, prelude })
    }

    /// A step with no `--timeout` of its own may take until `limit`, or without that its usual time.
    pub fn run(self, link: &Link, limit: Option<Deadline>) -> Rendered {
        let deadline = self.job.common.timeout().map(Deadline::after).into_iter().chain(limit).min();
        link.render(self.prepared(link, deadline).map(|job| link.run(job.command, deadline.map(Deadline::remaining))))
    }

    fn prepared(mut self, link: &Link, deadline: Option<Deadline>) -> Result<Job> {
        if deadline.is_some_and(Deadline::passed) {
            let late = Code::Timeout.because("the time ran out before this step, so it did nothing");
            return Err(late.with_hint("--timeout allows longer"));
        }
        let Some(Prelude { words, gives }) = self.prelude else { return Ok(self.job) };
        let reply = link.in_json().run(Job::from_words(&words)?.command, deadline.map(Deadline::remaining)).stdout;
        if let Ok(Failure { code, error, hint }) = serde_json::from_str(&reply) {
            return Err(code.because(error).with_hint(hint));
        }
        let Some((pointer, complaint)) = gives else { return Ok(self.job) };
        let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        let word = reply.pointer(&pointer).and_then(Value::as_str).ok_or_else(|| Code::NotFound.because(complaint))?;
        self.words.pop();
        self.words.push(word.to_owned());
        Job::from_words(&self.words)
    }
}
