//! What the Runtime commands answer, and its text form.

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use a11y_display::runtime::Part;
use a11y_display::{DisplayName, Size};
use serde::{Deserialize, Serialize};

use crate::tree::quote;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Report {
    Up(DisplayUp),
    Status(DisplayStatus),
    Environment { environment: BTreeMap<String, Option<String>> },
    Viewer { url: String },
    Prepared { missing: Vec<&'static str>, commands: Vec<String>, installed: bool },
    Probe(Probe),
    Doctor { checks: Vec<Check> },
    Log { entries: Vec<LogEntry> },
}

#[derive(Debug, Serialize)]
pub struct DisplayUp {
    pub display: DisplayName,
    pub size: Size,
    pub already_running: bool,
    pub vnc_listen: Option<SocketAddr>,
    pub vnc_password: Option<String>,
    /// Set when later commands would not find this desktop by themselves.
    pub note: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct DisplayStatus {
    pub display: DisplayName,
    /// Whether `display up` started it.
    pub managed: bool,
    /// None if the X server did not answer.
    pub size: Option<Size>,
    /// Each part's pid, or none if it has died.
    pub parts: BTreeMap<Part, Option<u32>>,
    pub daemon: Option<u32>,
    pub vnc: Option<String>,
    pub vnc_listen: Option<SocketAddr>,
    /// Where the viewer listens. Only `display view` prints its secret.
    pub viewer: Option<SocketAddr>,
    pub logs: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct Probe {
    pub a11y_available: bool,
    pub display_available: bool,
    pub desktop_available: bool,
    pub vnc_available: bool,
    pub browser_available: bool,
    pub screenshot_available: bool,
    pub input_available: bool,
    pub apps: usize,
    pub display: Option<DisplayName>,
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Subject {
    Display,
    Desktop,
    Accessibility,
    Screenshot,
    Input,
    Vnc,
    Browser,
    Packages,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: Subject,
    pub passed: bool,
    /// Whether `doctor` fails without it.
    pub required: bool,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LogEntry {
    /// When it began, in UTC.
    pub time: String,
    pub client: String,
    pub command: String,
    pub via: Option<String>,
    pub ms: u64,
    /// `ok`, an error code, or `cancelled`.
    pub outcome: String,
}

impl Report {
    pub fn is_ok(&self) -> bool {
        match self {
            Self::Status(status) => status.is_running(),
            Self::Probe(probe) => probe.a11y_available,
            Self::Doctor { checks } => checks.iter().all(|check| check.passed || !check.required),
            _ => true,
        }
    }
}

impl DisplayStatus {
    fn is_running(&self) -> bool {
        self.size.is_some() && self.parts.values().all(Option::is_some) && self.managed != self.parts.is_empty()
    }
}

fn lines(f: &mut fmt::Formatter<'_>, lines: impl IntoIterator<Item = impl ToString>) -> fmt::Result {
    f.write_str(&lines.into_iter().map(|line| line.to_string()).collect::<Vec<_>>().join("\n"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Up(up) => up.fmt(f),
            Self::Status(status) => status.fmt(f),
            Self::Environment { environment } => {
                let line = |(name, value): (&String, &Option<String>)| {
                    let value = value.as_deref().and_then(|value| shlex::try_quote(value).ok());
                    value.map_or_else(|| format!("unset {name}"), |value| format!("export {name}={value}"))
                };
                lines(f, environment.iter().map(line))
            }
            Self::Viewer { url } => f.write_str(url),
            Self::Prepared { missing, installed: true, .. } => write!(f, "ok installed {}", missing.join(", ")),
            Self::Prepared { missing, .. } if missing.is_empty() => f.write_str("# nothing is missing"),
            Self::Prepared { missing, commands, .. } => {
                write!(f, "# missing: {}\n{}", missing.join(", "), commands.join("\n"))
            }
            Self::Probe(probe) => lines(f, &probe.problems),
            Self::Doctor { checks } => lines(f, checks),
            Self::Log { entries } if entries.is_empty() => f.write_str("no commands have been run on this display"),
            Self::Log { entries } => lines(f, entries),
        }
    }
}

impl fmt::Display for DisplayUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.already_running { " (already running)" } else { "" };
        write!(f, "ok display {} {}{state}", self.display, self.size)?;
        match (self.vnc_listen, &self.vnc_password) {
            (Some(address), Some(password)) => write!(f, "\nvnc {address} password {password}")?,
            (Some(address), None) => write!(f, "\nvnc {address} with no password")?,
            (None, _) => {}
        }
        self.note.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl fmt::Display for DisplayStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.size {
            Some(size) if !self.managed => write!(f, "display {} {size}, not started by `display up`", self.display)?,
            Some(size) if self.is_running() => write!(f, "display {} {size} running", self.display)?,
            Some(size) => write!(f, "display {} {size} incomplete; `display up` mends it", self.display)?,
            None => write!(f, "display {} does not answer", self.display)?,
        }
        let pid = |pid: u32| format!("pid {pid}");
        let parts = self.parts.iter().map(|(part, found)| (part.to_string(), Some(found.map_or("dead".into(), pid))));
        let others = [
            ("daemon", self.daemon.map(pid)),
            ("vnc", self.vnc.clone()),
            ("vnc_listen", self.vnc_listen.map(|address| address.to_string())),
            ("viewer", self.viewer.map(|address| address.to_string())),
            ("logs", self.logs.as_ref().map(|path| path.display().to_string())),
        ];
        parts
            .chain(others.map(|(name, value)| (name.to_owned(), value)))
            .try_for_each(|(name, value)| value.map_or(Ok(()), |value| write!(f, "\n  {name:18} {value}")))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (self.passed, self.required) {
            (true, _) => "ok",
            (false, true) => "FAIL",
            (false, false) => "warn",
        };
        write!(f, "{verdict:4}  {:13}  {}", <&str>::from(self.name), self.detail)?;
        self.fix.iter().try_for_each(|fix| write!(f, "\n{:21}fix: {fix}", ""))
    }
}

impl fmt::Display for LogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:5} ms  {:11} {}", self.time, self.ms, self.outcome, self.command)?;
        self.via.iter().try_for_each(|via| write!(f, " via {via}"))?;
        if self.client.is_empty() { Ok(()) } else { write!(f, " by {}", quote(&self.client)) }
    }
}
