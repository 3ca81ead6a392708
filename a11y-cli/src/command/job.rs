//! A command given as words, in a batch or by a tool, and read by the command line's own parser.

use std::ffi::OsStr;
use std::time::Duration;

use clap::{Args, Parser};

use super::{Command, HandoffCommand};
use crate::error::{Code, Error, Result};

const PROGRAM: &str = env!("CARGO_PKG_NAME");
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
#[command(name = "a11y-cli", disable_help_subcommand = true)]
pub struct Job {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

impl Job {
    /// Parses and checks it.
    pub fn from_words(words: &[String]) -> Result<Self> {
        let mut job = parse::<Self>(words).map_err(|usage| misuse(&usage))?;
        if matches!(job.command, Command::Handoff(HandoffCommand::Done)) {
            let refusal = Code::Invalid.because("only the person can say Done");
            return Err(refusal.with_hint("`handoff wait` waits for that, and `handoff cancel` withdraws the request"));
        }
        if job.command.stdin_slot().is_some() {
            return Err(Code::Invalid.because("--stdin has nothing to read here").with_hint("give the text itself"));
        }
        job.command.check().map(|()| job)
    }
}

/// Parses the words that follow the program's name.
///
/// clap prepares every subcommand before it reads a word. So the one that is named is tried alone, and only
/// help and complaints need them all.
pub fn parse<P: Parser>(words: &[impl AsRef<OsStr>]) -> Result<P, clap::Error> {
    let (all, words) = (P::command().no_binary_name(true).bin_name(PROGRAM), words.iter().map(AsRef::as_ref));
    let named = words.clone().find_map(|word| all.find_subcommand(word));
    let alone = clap::Command::new(PROGRAM).no_binary_name(true).disable_help_subcommand(true);
    let alone = alone.args(all.get_arguments().cloned()).subcommands(named.cloned()).subcommand_required(true);
    let mut matches = alone.try_get_matches_from(words.clone()).or_else(|_| all.try_get_matches_from(words))?;
    P::from_arg_matches_mut(&mut matches)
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
