//! The Browser commands for files and the proxy, and what they answer.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::Handle;
use crate::tree::quote;

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Upload {
    /// A file input, or what opens a file chooser [default: the chooser that is waiting, else the only file input]
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<Handle>,
    /// Paths or file:// URIs
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<String>,
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
pub enum ProxyCommand {
    /// Store a proxy, and switch it on
    Set(SetProxy),
    /// Use the stored proxy
    On,
    /// Connect directly, and keep the stored proxy
    Off,
}

#[derive(Clone, Default, Args, Serialize, Deserialize)]
pub struct SetProxy {
    /// http://[USER:PASSWORD@]HOST:PORT, or the same with socks5://; with none, the stored address stays
    #[arg(value_name = "URL", required_unless_present_any = ["bypass", "stdin"])]
    pub url: Option<String>,
    /// Hosts, domains and networks to reach directly, separated by commas
    #[arg(long, value_name = "LIST")]
    pub bypass: Option<String>,
    /// Take USER:PASSWORD from standard input, or with no URL the whole of it
    #[arg(long)]
    pub stdin: bool,
    /// What standard input held.
    #[arg(skip)]
    pub input: Option<String>,
    /// Store it without switching it on
    #[arg(long = "off")]
    pub stays_off: bool,
}

/// Its text may hold a password.
impl fmt::Debug for SetProxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SetProxy").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ProxyKind {
    Http,
    Socks5,
}

#[derive(Clone, Debug, Serialize)]
pub struct ProxyStatus {
    pub enabled: bool,
    #[serde(flatten)]
    pub server: Option<ProxyFacts>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ProxyFacts {
    pub r#type: ProxyKind,
    pub host: String,
    pub port: u16,
    pub bypass: String,
    pub has_credentials: bool,
    /// The variable that names it, where none is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

impl fmt::Display for ProxyStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.enabled { "on" } else { "off" })?;
        let Some(server) = &self.server else { return Ok(()) };
        write!(f, " {}://{}:{}", server.r#type, server.host, server.port)?;
        if !server.bypass.is_empty() {
            write!(f, " bypass={}", quote(&server.bypass))?;
        }
        if server.has_credentials {
            f.write_str(" [credentials]")?;
        }
        server.from.iter().try_for_each(|variable| write!(f, " (from {variable})"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DownloadState {
    Running,
    Done,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct DownloadFacts {
    pub name: String,
    pub state: DownloadState,
    /// The bytes that have come.
    pub size: u64,
    /// The bytes that are expected, while it runs and if its server has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// The same as a `file:` URI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl DownloadFacts {
    pub fn begun(name: String) -> Self {
        Self { name, state: DownloadState::Running, size: 0, total: None, path: None, uri: None, reason: None }
    }

    /// As a line in the reply to some other command.
    pub fn news(&self) -> String {
        format!("download {self}")
    }
}

impl fmt::Display for DownloadFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.path.as_ref().map_or(self.name.as_str().into(), |path| path.to_string_lossy());
        write!(f, "{} {}", self.state, quote(&name))?;
        match (&self.reason, self.total) {
            (Some(reason), _) => write!(f, ": {reason}"),
            (None, Some(total)) => write!(f, " {} of {total} bytes", self.size),
            (None, None) => write!(f, " {} bytes", self.size),
        }
    }
}
