//! The command line: parse, hand over, print.

mod manual;
mod reference;

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use a11y_display::DisplayName;
use clap::{CommandFactory, Parser, Subcommand};

use crate::command::{Caller, Command, Common, Rendered, Reply, RuntimeCommand, misuse, parse};
use crate::error::{Code, Result};
use crate::link::Link;
use crate::{batch, daemon, guide, mcp, resident, runtime, tool, viewer};

/// Of text on standard input.
const LONGEST_INPUT: u64 = 8 << 20;

/// Use a Linux desktop from a program: read it as text, act by ref, take screenshots.
#[derive(Debug, Parser)]
#[command(name = "a11y-cli", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Invocation,
    #[command(flatten)]
    common: Common,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Invocation {
    #[command(flatten)]
    Served(Command),
    #[command(flatten)]
    Runtime(RuntimeCommand),
    /// Print the one page that a model needs
    Guide {
        /// As an Agent Skill's SKILL.md
        #[arg(long)]
        skill: bool,
    },
    /// Run the commands on standard input, one a line, until one fails; list the changes at the end
    Batch,
    /// Serve the tools to an MCP host, on standard input and output
    Mcp,
    /// Run one of the MCP tools and print its reply as JSON
    Call {
        /// Such as computer_observe
        tool: String,
        /// Its arguments as a JSON object, or - to read that from standard input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
    #[command(hide = true)]
    Daemon { display: DisplayName },
    #[command(hide = true)]
    Supervisor { options: String },
    #[command(hide = true)]
    Viewer { options: String },
    /// Write the man pages and shell completions
    #[command(hide = true)]
    Manual { directory: PathBuf },
    /// Print docs/reference.md
    #[command(hide = true)]
    Reference,
}

pub fn main() -> ExitCode {
    let caller = Caller::this_process();
    let json_by_default = caller.switch("A11Y_CLI_JSON").unwrap_or(false);
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let rendered = match parse::<Cli>(&words) {
        Ok(cli) => {
            let json = match cli.command {
                Invocation::Runtime(RuntimeCommand::Probe) | Invocation::Call { .. } => true,
                // Its standard output is the protocol's alone.
                Invocation::Mcp => false,
                _ => cli.common.json || json_by_default,
            };
            run(cli, caller, json).unwrap_or_else(|error| Reply::Failure(error.into()).render(json))
        }
        Err(usage) if usage.use_stderr() && (json_by_default || asks_for_json(&words)) => {
            Reply::Failure(misuse(&usage).into()).render(true)
        }
        Err(usage) => usage.exit(),
    };
    ExitCode::from(rendered.print())
}

/// For a command line that could not be parsed.
fn asks_for_json(words: &[OsString]) -> bool {
    words.iter().enumerate().any(|(at, word)| word == "--json" || at == 0 && word == "call")
}

fn run(cli: Cli, caller: Caller, json: bool) -> Result<Rendered> {
    let timeout = cli.common.timeout();
    match cli.command {
        Invocation::Served(mut command) => {
            if let Some(slot) = command.stdin_slot() {
                *slot = Some(read_stdin()?);
            }
            command.check()?;
            Ok(Link::new(caller, json).run(command, timeout))
        }
        Invocation::Runtime(command) => {
            let announce = |reply: Reply| _ = reply.render(json).print();
            Ok(runtime::run(&command, &caller, timeout, announce)?.map(|reply| reply.render(json)).unwrap_or_default())
        }
        Invocation::Guide { skill } => {
            Ok(Reply::Text { text: if skill { guide::skill() } else { guide::page() }.into() }.render(json))
        }
        Invocation::Batch => Ok(batch::Batch::from_text(&read_stdin()?)?.run(&Link::new(caller, json), timeout)),
        Invocation::Mcp => mcp::serve(Link::new(caller, json), timeout).map(|()| Rendered::default()),
        Invocation::Call { tool, arguments } => {
            let arguments = if arguments == "-" { read_stdin()? } else { arguments };
            tool::call_in_json(&Link::new(caller, json), &tool, &arguments, timeout)
        }
        Invocation::Daemon { display } => Ok(resident::live(|| daemon::serve(&display))),
        Invocation::Supervisor { options } => Ok(resident::live(|| runtime::supervise(&resident::parse(&options)?))),
        Invocation::Viewer { options } => Ok(resident::live(|| viewer::serve(resident::parse(&options)?))),
        Invocation::Manual { directory } => manual::write(Cli::command(), &directory).map(|()| Rendered::default()),
        Invocation::Reference => Ok(Rendered::text(reference::page(Cli::command()))),
    }
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(LONGEST_INPUT + 1).read_to_end(&mut bytes);
    read.map_err(|error| Code::Invalid.because(format!("standard input could not be read: {error}")))?;
    if bytes.len() as u64 > LONGEST_INPUT {
        return Err(Code::Limit.because(format!("standard input is over {} MB", LONGEST_INPUT >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        Code::Invalid.because(format!("standard input is not UTF-8 text: {error}")).with_hint("save it as UTF-8")
    })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
