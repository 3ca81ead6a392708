//! The command line: parse, hand over, print.

mod manual;

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use a11y_display::DisplayName;
use clap::{CommandFactory, Parser, Subcommand};

use crate::command::{Caller, Command, Rendered, Reply, RuntimeCommand};
use crate::daemon::{self, Request};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::{resident, runtime, viewer};

/// Of text on standard input.
const LONGEST_INPUT: u64 = 8 << 20;

/// Use a Linux desktop from a program: read it as text, act by ref, take screenshots.
#[derive(Debug, Parser)]
#[command(name = "a11y-cli", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Invocation,
    /// Answer with one JSON object, failures too [env: A11Y_CLI_JSON=1]
    #[arg(long, global = true)]
    json: bool,
    /// End by then [default: 10000, more for launch]
    #[arg(long, global = true, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=86_400_000))]
    timeout: Option<u64>,
}

#[derive(Debug, Subcommand)]
enum Invocation {
    #[command(flatten)]
    Served(Command),
    #[command(flatten)]
    Runtime(RuntimeCommand),
    #[command(hide = true)]
    Daemon { display: DisplayName },
    #[command(hide = true)]
    Supervisor { options: String },
    #[command(hide = true)]
    Viewer { options: String },
    /// Write the man pages and shell completions
    #[command(hide = true)]
    Manual { directory: PathBuf },
}

pub fn main() -> ExitCode {
    let caller = Caller::this_process();
    let json_by_default = caller.switch("A11Y_CLI_JSON").unwrap_or(false);
    let rendered = match Cli::try_parse() {
        Ok(cli) => {
            let json = cli.json || json_by_default || matches!(cli.command, Invocation::Runtime(RuntimeCommand::Probe));
            run(cli, caller, json).unwrap_or_else(|error| Reply::Failure(error.into()).render(json))
        }
        Err(usage) if usage.use_stderr() && (json_by_default || std::env::args_os().any(|word| word == "--json")) => {
            let message = usage.to_string();
            let sentence = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Reply::Failure(Code::Invalid.because(sentence.split_whitespace().collect::<Vec<_>>().join(" ")).into())
                .render(true)
        }
        Err(usage) => usage.exit(),
    };
    rendered.print();
    ExitCode::from(rendered.exit_status)
}

fn run(cli: Cli, caller: Caller, json: bool) -> Result<Rendered> {
    let timeout = cli.timeout.map(Duration::from_millis);
    match cli.command {
        Invocation::Served(mut command) => {
            if let Some(slot) = command.stdin_slot() {
                *slot = Some(read_stdin()?);
            }
            command.check()?;
            let deadline = Deadline::after(timeout.unwrap_or(command.default_timeout()));
            let display = runtime::display_for(command.starts_display(), deadline)?;
            daemon::send(
                &display,
                &Request {
                    command,
                    caller,
                    timeout: timeout.map_or(deadline.remaining(), |given| {
                        given.min(deadline.remaining() + Duration::from_millis(1))
                    }),
                    json,
                },
            )
        }
        Invocation::Runtime(command) => {
            let announce = |reply: Reply| reply.render(json).print();
            Ok(runtime::run(&command, &caller, timeout, announce)?.map(|reply| reply.render(json)).unwrap_or_default())
        }
        Invocation::Daemon { display } => Ok(resident::live(|| daemon::serve(&display))),
        Invocation::Supervisor { options } => Ok(resident::live(|| runtime::supervise(&resident::parse(&options)?))),
        Invocation::Viewer { options } => Ok(resident::live(|| viewer::serve(resident::parse(&options)?))),
        Invocation::Manual { directory } => manual::write(Cli::command(), &directory).map(|()| Rendered::default()),
    }
}

fn read_stdin() -> Result<String> {
    let mut text = String::new();
    let read = std::io::stdin().take(LONGEST_INPUT + 1).read_to_string(&mut text);
    if read
        .map_err(|error| Code::Invalid.because(format!("standard input could not be read as UTF-8 text: {error}")))?
        as u64
        > LONGEST_INPUT
    {
        return Err(Code::Limit.because(format!("the text is over {} MB", LONGEST_INPUT >> 20)));
    }
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
