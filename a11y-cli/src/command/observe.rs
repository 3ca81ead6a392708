//! The Observe commands.

use std::path::PathBuf;
use std::time::Duration;

use a11y_display::{Format, Rect};
use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::target::Handle;
use crate::error::{Code, Result};
use crate::tree::{Budget, Role};

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[command(defer = true)]
pub enum ObserveCommand {
    /// Show what a person would see, one line per element
    Snapshot(Snapshot),
    /// Search names and values, in view or not
    Find(Find),
    /// Print the whole text of an element, or a range of cells such as e40:A1:C20
    Text(Of),
    /// Show an element's bounds, states, actions and toolkit
    Inspect(Of),
    /// List the windows, front to back
    Windows,
    /// Save a picture of the screen and print its path
    Screenshot(Screenshot),
    /// Wait for text, a window, quiet, or a length of time
    Wait(Wait),
}

impl ObserveCommand {
    pub fn of_mut(&mut self) -> Option<&mut Of> {
        match self {
            Self::Snapshot(Snapshot { of, .. })
            | Self::Screenshot(Screenshot { of, .. })
            | Self::Text(of)
            | Self::Inspect(of) => Some(of),
            _ => None,
        }
    }
}

// A ref, given either way.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct Of {
    /// An element's ref
    #[arg(value_name = "REF")]
    positional: Option<Handle>,
    /// The same as REF
    #[arg(long = "ref", value_name = "REF", conflicts_with = "positional")]
    reference: Option<Handle>,
}

impl Of {
    pub fn handle(&self) -> Option<Handle> {
        self.positional.or(self.reference)
    }

    /// Where to put a ref, unless one was given.
    pub fn vacancy(&mut self) -> Option<&mut Option<Handle>> {
        self.handle().is_none().then_some(&mut self.reference)
    }

    pub fn required(&self) -> Result<Handle> {
        self.handle().ok_or_else(|| Code::Invalid.because("no ref was given"))
    }
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct Output {
    /// Add each element's x,y,width,height
    #[arg(long)]
    pub bounds: bool,
    /// At most this many lines
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// At most this many bytes [default: 16384]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(256..=16 << 20))]
    max_bytes: Option<u32>,
}

impl Output {
    pub fn budget(&self) -> Budget {
        let usual = Budget::default();
        Budget {
            bytes: self.max_bytes.map_or(usual.bytes, |bytes| bytes as usize),
            lines: self.limit.map_or(usual.lines, |lines| lines as usize),
        }
    }
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct Snapshot {
    #[command(flatten)]
    pub of: Of,
    /// Only the windows of this app, covered ones too
    #[arg(long, value_name = "NAME", conflicts_with_all = ["positional", "reference"])]
    pub app: Option<String>,
    /// Include hidden pages, closed menus and scrolled-out rows
    #[arg(long)]
    pub full: bool,
    /// Only controls and what holds them
    #[arg(long)]
    pub interactive: bool,
    /// Only what changed since this client's last snapshot
    #[arg(long)]
    pub diff: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Find {
    /// Part of a name or value, in any letter case
    #[arg(value_name = "TEXT", required_unless_present_any = ["text", "role"])]
    positional: Option<String>,
    /// The same as TEXT
    #[arg(long, conflicts_with = "positional", allow_hyphen_values = true)]
    text: Option<String>,
    /// Only elements of this role
    #[arg(long)]
    pub role: Option<Role>,
    /// Only the windows of this app
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

impl Find {
    pub fn text(&self) -> &str {
        self.positional.as_deref().or(self.text.as_deref()).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Screenshot {
    #[command(flatten)]
    pub of: Of,
    /// Only this part of the screen
    #[arg(long, value_name = "X,Y,W,H", conflicts_with_all = ["positional", "reference"], allow_hyphen_values = true)]
    pub region: Option<Rect>,
    /// Under `browser`: the whole page, not only the viewport
    #[arg(long, conflicts_with_all = ["positional", "reference", "region"])]
    pub full_page: bool,
    /// Draw each control's ref on the picture
    #[arg(long)]
    pub annotate: bool,
    /// Shrink the picture until neither side is longer than this
    #[arg(long, value_name = "PX", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(16..))]
    pub max_size: u32,
    /// PNG instead of JPEG
    #[arg(long)]
    pub png: bool,
    /// Save to this file, which must not exist yet
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Screenshot {
    /// A file's name must not promise one format and hold the other.
    pub fn format(&self) -> Result<Format> {
        let extension = self
            .out
            .as_ref()
            .and_then(|path| path.extension())
            .map(|extension| extension.to_string_lossy().to_lowercase());
        match (extension.as_deref(), self.png) {
            (Some("jpg" | "jpeg"), true) => Err(Code::Invalid.because("--png was given with a JPEG file name")),
            (Some("png"), _) | (_, true) => Ok(Format::Png),
            _ => Ok(Format::Jpeg),
        }
    }
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
#[group(required = true, multiple = true)]
pub struct Wait {
    /// Milliseconds to wait; with a condition, the longest to wait for it
    #[arg(value_name = "MS", value_parser = clap::value_parser!(u64).range(..=3_600_000))]
    milliseconds: Option<u64>,
    /// Until this text can be seen
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Until this text can no longer be seen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub gone: Option<String>,
    /// Until a window has this in its title
    #[arg(long, value_name = "TITLE", allow_hyphen_values = true)]
    pub window: Option<String>,
    /// Until the active window stops changing
    #[arg(long)]
    pub idle: bool,
}

impl Wait {
    pub fn pause(&self) -> Duration {
        self.limit().unwrap_or_default()
    }

    pub fn limit(&self) -> Option<Duration> {
        self.milliseconds.map(Duration::from_millis)
    }

    pub fn has_condition(&self) -> bool {
        self.idle || self.text.is_some() || self.gone.is_some() || self.window.is_some()
    }
}
