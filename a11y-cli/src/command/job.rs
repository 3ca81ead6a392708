//! A command given as words, in a batch or by a tool, and read by the command line's own parser.

use std::time::Duration;

use clap::{Args, Parser};

use super::{Action, Command, HandoffCommand, Verb};
use crate::error::{Code, Error, Result};

/// In milliseconds.
pub const LONGEST_TIMEOUT: u64 = 86_400_000;

/// What every command takes.
#[derive(Debug, Args)]
pub struct Common {
    /// Answer with one JSON object, failures too [env: A11Y_CLI_JSON=1]
    #[arg(long, global = true)]
    pub json: bool,
    /// End by then [default: 10000, more for launch, navigation, download and hand-off]
    #[arg(long, global = true, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=LONGEST_TIMEOUT))]
    timeout: Option<u64>,
}

impl Common {
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout.map(Duration::from_millis)
    }
}

#[derive(Debug, Parser)]
#[command(name = "a11y-cli", no_binary_name = true, disable_help_subcommand = true)]
pub struct Job {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

impl Job {
    /// Parses and checks it.
    pub fn from_words(words: &[String]) -> Result<Self> {
        let mut job = Self::try_parse_from(words).map_err(|usage| misuse(&usage))?;
        if matches!(job.command, Command::Handoff(HandoffCommand::Done)) {
            let refusal = Code::Invalid.because("only the person can say Done");
            return Err(refusal.with_hint("`handoff wait` waits for that, and `handoff cancel` withdraws the request"));
        }
        if job.command.stdin_slot().is_some() {
            return Err(Code::Invalid.because("--stdin has nothing to read here").with_hint("give the text itself"));
        }
        job.command.check().map(|()| job)
    }

    pub fn action(&self) -> Option<Action> {
        match &self.command {
            Command::Act(command) => command.action().ok(),
            Command::Browser(browse) => browse.action(),
            _ => None,
        }
    }

    /// The text that `--secret` keeps out of replies.
    pub fn secret(&self) -> Option<String> {
        match self.action().filter(|action| action.secret)?.verb {
            Verb::Fill(text) | Verb::Type(text) => Some(text),
            _ => None,
        }
    }
}

/// The parser's complaint as one sentence, or the help that was asked for.
pub fn misuse(usage: &clap::Error) -> Error {
    let message = usage.to_string();
    let Some(complaint) = message.strip_prefix("error: ") else { return Code::Invalid.because(message.trim_end()) };
    let mut paragraphs = complaint.split("\n\n").map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    let error = Code::Invalid.because(paragraphs.next().unwrap_or_default());
    match paragraphs.next().as_deref().and_then(|tip| tip.strip_prefix("tip: ")) {
        Some(tip) => error.with_hint(tip),
        None => error,
    }
}
