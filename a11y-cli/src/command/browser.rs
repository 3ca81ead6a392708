//! The Browser commands.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

use super::handoff::{HANDOFF_TIMEOUT, HandToUser};
use super::observe::Of;
use super::{ActCommand, Action, Handle, ObserveCommand, ProxyCommand, STARTUP_TIMEOUT, USUAL_TIMEOUT, Upload};
use crate::error::{Code, Error, Result};

const NAVIGATION_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Browse {
    #[command(subcommand)]
    pub command: BrowserCommand,
    /// Use this tab, and not the current one
    #[arg(long, global = true, value_name = "ID")]
    pub tab: Option<TabId>,
    /// Use a browser or Electron app that is already running: a port, or an http or ws URL
    #[arg(long, global = true, value_name = "URL")]
    pub cdp: Option<String>,
    /// A CSS selector in place of a ref; must match exactly one element
    #[arg(long, global = true, value_name = "CSS")]
    pub selector: Option<String>,
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[command(defer = true)]
pub enum BrowserCommand {
    /// Open a URL, or search for words, in a new background tab; with neither, show the browser
    Open {
        #[arg(value_name = "URL_OR_WORDS")]
        words: Vec<String>,
        /// Bring the tab to the front
        #[arg(long)]
        show: bool,
        #[command(flatten)]
        load: Load,
    },
    /// Go to a URL, or search for words, in the current tab
    Navigate {
        #[arg(value_name = "URL_OR_WORDS", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        load: Load,
    },
    /// Go back one page
    Back(Load),
    /// Go forward one page
    Forward(Load),
    /// Load the page again
    Reload(Load),
    /// List the tabs
    Tabs,
    /// Select or close a tab
    #[command(subcommand)]
    Tab(TabCommand),
    /// Print the tab's URL
    Url,
    /// Print the tab's title
    Title,
    /// Print the page, or one element, as Markdown
    Content(Extract),
    /// Print the HTML of the page, or of one element
    Html(Extract),
    /// Run JavaScript in the page and print its value
    Eval {
        #[arg(value_name = "JS", allow_hyphen_values = true)]
        script: String,
    },
    /// Save the page as a PDF and print its path
    Pdf {
        /// Save to this file, which must not exist yet
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Print the tab's console messages, errors and failed requests
    Console {
        /// Forget them afterwards
        #[arg(long)]
        clear: bool,
    },
    /// Answer an alert, confirm, prompt or beforeunload dialog
    Dialog {
        #[arg(value_enum, ignore_case = true)]
        answer: Answer,
        /// What to enter in a prompt
        #[arg(value_name = "TEXT", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Save a URL with the browser's cookies and print the path; with none, wait for the page's download
    Download {
        #[arg(value_name = "URL")]
        url: Option<String>,
    },
    /// List the downloads
    Downloads,
    /// Give files to a file input, or to the chooser that is waiting
    Upload(Upload),
    /// Show or change the proxy of all tabs and downloads
    Proxy {
        #[command(subcommand)]
        change: Option<ProxyCommand>,
    },
    /// Bring the tab to the front, and wait while a person deals with a login or a CAPTCHA
    HandToUser(HandToUser),
    /// A loopback CDP endpoint for Playwright and the like
    #[command(subcommand)]
    Remote(RemoteCommand),
    /// Close the browser, and remove its logins, cookies, site data and history
    ClearData,
    /// Close the browser; with --cdp, only let go of it
    Close,
    #[command(flatten)]
    Observe(ObserveCommand),
    #[command(flatten)]
    Act(ActCommand),
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
pub enum TabCommand {
    /// Make a tab the current one
    Select {
        id: TabId,
        /// Bring it to the front too
        #[arg(long)]
        show: bool,
    },
    /// Close a tab, by default the current one
    Close { id: Option<TabId> },
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
pub enum RemoteCommand {
    /// Open an endpoint and print its URL, which holds its secret
    Create,
    /// List the open endpoints
    Status { session_id: Option<String> },
    /// Close an endpoint, by default all of them
    Close { session_id: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Answer {
    Accept,
    Dismiss,
}

#[derive(Clone, Copy, Debug, Default, Args, Serialize, Deserialize)]
pub struct Load {
    /// Wait for this, or fail [default: dom, and a moment for the rest]
    #[arg(long, value_enum, ignore_case = true)]
    pub until: Option<Milestone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Milestone {
    /// The response has begun
    Commit,
    /// The HTML is parsed
    Dom,
    /// Images and frames have loaded too
    Load,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Extract {
    #[command(flatten)]
    pub of: Of,
    /// Which page of the text
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub page: u32,
    /// The size of a page
    #[arg(long, value_name = "N", default_value_t = 16384, value_parser = clap::value_parser!(u32).range(256..=16 << 20))]
    pub max_bytes: u32,
}

impl Extract {
    pub fn first_page(max_bytes: u32) -> Self {
        Self { of: Of::default(), page: 1, max_bytes }
    }
}

impl BrowserCommand {
    pub fn default_timeout(&self) -> Duration {
        match self {
            Self::Open { .. } | Self::Remote(RemoteCommand::Create) => STARTUP_TIMEOUT,
            Self::Navigate { .. } | Self::Back(_) | Self::Forward(_) | Self::Reload(_) | Self::Pdf { .. } => {
                NAVIGATION_TIMEOUT
            }
            Self::Upload(_) | Self::Proxy { .. } | Self::ClearData => NAVIGATION_TIMEOUT,
            Self::Download { .. } => DOWNLOAD_TIMEOUT,
            Self::HandToUser(_) => HANDOFF_TIMEOUT,
            Self::Observe(ObserveCommand::Wait(wait)) => USUAL_TIMEOUT + wait.pause(),
            _ => USUAL_TIMEOUT,
        }
    }

    /// A display's proxy and profile can be dealt with before its browser first starts.
    pub fn starts_display(&self) -> bool {
        matches!(self, Self::Open { .. } | Self::Navigate { .. } | Self::Remote(RemoteCommand::Create))
            || matches!(self, Self::Download { url: Some(_) } | Self::Proxy { .. } | Self::ClearData)
    }

    /// Whether it can make a page do something, such as log in or begin a download.
    pub fn stirs_page(&self) -> bool {
        use BrowserCommand::*;
        matches!(self, Open { .. } | Navigate { .. } | Back(_) | Forward(_) | Reload(_) | Download { url: Some(_) })
            || matches!(self, Act(_) | Eval { .. } | Dialog { .. } | Upload(_) | HandToUser(_))
    }

    /// The element that it is about, if a ref names it.
    pub fn handle(&self) -> Option<Handle> {
        match self {
            Self::Content(extract) | Self::Html(extract) => extract.of.handle(),
            Self::Observe(command) => command.clone().of_mut()?.handle(),
            Self::Act(command) => command.action().ok()?.handle(),
            Self::Upload(upload) => upload.reference,
            _ => None,
        }
    }

    /// The same command about the element that a selector matched.
    pub fn about(&self, handle: Handle) -> Result<Self> {
        let mut command = self.clone();
        let slot = match &mut command {
            Self::Content(extract) | Self::Html(extract) => extract.of.vacancy(),
            Self::Observe(ObserveCommand::Wait(_)) => return Ok(command),
            Self::Observe(command) => command.of_mut().and_then(Of::vacancy),
            Self::Upload(upload) => upload.reference.is_none().then_some(&mut upload.reference),
            Self::Act(command) => {
                let flags = &mut command.on_mut().flags;
                (flags.name.is_none() && flags.reference.is_none()).then_some(&mut flags.reference)
            }
            _ => None,
        };
        *slot.ok_or_else(|| Code::Invalid.because("--selector stands for a ref, and this command takes no more"))? =
            Some(handle);
        Ok(command)
    }
}

impl Browse {
    /// The command with some ref in place of its selector. Which one makes no difference to its usage.
    fn with_any_match(&self) -> Result<BrowserCommand> {
        if self.selector.is_some() { self.command.about("e1".parse()?) } else { Ok(self.command.clone()) }
    }

    pub fn check(&self) -> Result<()> {
        if let BrowserCommand::Act(command) = self.with_any_match()? { command.action().map(drop) } else { Ok(()) }
    }

    pub fn leaves_person_alone(&self) -> bool {
        use BrowserCommand::*;
        match &self.command {
            // A picture of more than the viewport scrolls or resizes the page.
            Observe(ObserveCommand::Screenshot(shot)) => {
                !shot.full_page && shot.region.is_none() && shot.of.handle().is_none() && self.selector.is_none()
            }
            Observe(_) | Tabs | Url | Title | Content(_) | Html(_) | Console { .. } | Downloads | HandToUser(_) => true,
            Tab(TabCommand::Select { show, .. }) => !show,
            Download { url } => url.is_none(),
            Proxy { change } => change.is_none(),
            Remote(command) => !matches!(command, RemoteCommand::Create),
            _ => false,
        }
    }

    /// What an Act command does, with no target where a selector gives that.
    pub fn action(&self) -> Option<Action> {
        let BrowserCommand::Act(command) = self.with_any_match().ok()? else { return None };
        let mut action = command.action().ok()?;
        action.aim.take_if(|_| self.selector.is_some());
        Some(action)
    }
}

/// A tab's name, such as `t3`. No other tab of its display ever has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TabId(pub u64);

impl fmt::Display for TabId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}

impl FromStr for TabId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().trim_start_matches(['t', 'T']).parse();
        number.map(Self).map_err(|_| Code::Invalid.because(format!("{text:?} is not a tab id such as t3")))
    }
}

a11y_display::serde_as_string!(TabId);
