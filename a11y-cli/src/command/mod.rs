//! Every request and reply, defined once. The command line, the tools and the daemon's wire all derive from these.
//!
//! `defer` builds only the command that is run, which each start would otherwise pay for. Under it, a doc comment on
//! a struct of arguments would replace its command's own, so those have plain comments.

mod act;
mod action;
mod browser;
mod browser_reply;
mod browser_transfer;
mod caller;
mod desktop;
mod handoff;
mod job;
mod observe;
mod operands;
mod reply;
mod report;
mod runtime;
mod target;

use std::time::Duration;

use clap::Subcommand;
use serde::{Deserialize, Serialize};

pub use act::ActCommand;
pub use action::{Action, Route, Verb};
pub use browser::{Answer, Browse, BrowserCommand, Extract, Load, Milestone, RemoteCommand, TabCommand, TabId};
pub use browser_reply::*;
pub use browser_transfer::*;
pub use caller::Caller;
pub use desktop::{ClipboardCommand, DesktopCommand, Launch, WindowCommand};
pub use handoff::{HandToUser, HandoffCommand, HandoffReply, HandoffStatus, Reason, ReturnedPage};
pub use job::{Common, Job, LONGEST_TIMEOUT, misuse, parse};
pub use observe::{Find, ObserveCommand, Screenshot, Snapshot, Wait};
pub use reply::{Acted, Failure, Image, Inspection, Rendered, Reply};
pub use report::{Check, DisplayStatus, DisplayUp, LogEntry, Probe, Report, Subject};
pub use runtime::{DisplayCommand, RuntimeCommand, Up, View, Which};
pub use target::{Handle, Target};

use crate::error::{Code, Result};

pub const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
pub const STARTUP_TIMEOUT: Duration = Duration::from_secs(60);

/// What the daemon serves.
#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum Command {
    #[command(flatten)]
    Observe(ObserveCommand),
    #[command(flatten)]
    Act(ActCommand),
    #[command(flatten)]
    Desktop(DesktopCommand),
    /// Open, read and use web pages
    Browser(Browse),
    /// Hand the desktop to a person, and get it back
    #[command(subcommand)]
    Handoff(HandoffCommand),
    /// What the steps of the caller's batch have changed.
    #[command(skip)]
    Changes,
}

impl Command {
    pub fn default_timeout(&self) -> Duration {
        match self {
            Self::Desktop(DesktopCommand::Launch(_)) => STARTUP_TIMEOUT,
            Self::Observe(ObserveCommand::Wait(wait)) => USUAL_TIMEOUT + wait.pause(),
            Self::Browser(browse) => browse.command.default_timeout(),
            Self::Handoff(command) => command.default_timeout(),
            _ => USUAL_TIMEOUT,
        }
    }

    /// Whether it can run while a person has control. Their clipboard may hold a password.
    pub fn leaves_person_alone(&self) -> bool {
        match self {
            Self::Observe(_) | Self::Handoff(_) | Self::Changes => true,
            Self::Act(_) | Self::Desktop(_) => false,
            Self::Browser(browse) => browse.leaves_person_alone(),
        }
    }

    /// Whether it starts a desktop when there is none.
    pub fn starts_display(&self) -> bool {
        matches!(self, Self::Desktop(DesktopCommand::Launch(_)))
            || matches!(self, Self::Browser(browse) if browse.command.starts_display() || browse.cdp.is_some())
    }

    /// What it does, if it is an Act command, on the desktop or in a tab.
    pub fn action(&self) -> Option<Action> {
        match self {
            Self::Act(command) => command.action().ok(),
            Self::Browser(browse) => browse.action(),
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

    /// Where the text of standard input goes, if the command asks for it.
    pub fn stdin_slot(&mut self) -> Option<&mut Option<String>> {
        let input = match self {
            Self::Act(command) | Self::Browser(Browse { command: BrowserCommand::Act(command), .. }) => {
                command.text_input()
            }
            Self::Desktop(DesktopCommand::Clipboard(ClipboardCommand::Set { input, .. })) => Some(input),
            Self::Browser(Browse {
                command: BrowserCommand::Proxy { change: Some(ProxyCommand::Set(set)) }, ..
            }) => {
                return set.stdin.then_some(&mut set.input);
            }
            _ => None,
        };
        input.filter(|input| input.stdin).map(|input| &mut input.text)
    }

    /// Finds wrong usage before a display or a daemon is needed.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Act(command) => command.action().map(drop),
            Self::Browser(browse) => browse.check(),
            Self::Desktop(command) => command.check(),
            Self::Observe(ObserveCommand::Text(of) | ObserveCommand::Inspect(of)) => of.required().map(drop),
            Self::Observe(ObserveCommand::Screenshot(screenshot)) if screenshot.full_page => {
                Err(Code::Invalid.because("only a web page has a --full-page").with_hint("use `browser screenshot`"))
            }
            _ => Ok(()),
        }
    }
}
