//! What passes over the daemon's socket: one line each way per connection.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use a11y_display::DisplayName;
use serde::{Deserialize, Deserializer, Serialize};

use crate::command::{Caller, Command, LONGEST_TIMEOUT, Rendered};
use crate::error::Result;
use crate::progress::Progress;

/// Of a request: the text to type, and the caller's environment.
pub const LONGEST_REQUEST: u64 = 64 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub command: Command,
    pub caller: Caller,
    #[serde(deserialize_with = "within_reason")]
    pub timeout: Duration,
    pub json: bool,
}

/// A clock overflows on a time that no command line allows.
fn within_reason<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    Ok(Duration::deserialize(from)?.min(Duration::from_millis(LONGEST_TIMEOUT)))
}

/// The part that every build can read, whatever its commands look like.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope<T> {
    pub build: Build,
    pub request: T,
}

/// All that is read of a request that is not understood.
#[derive(Deserialize)]
pub struct Form {
    #[serde(default)]
    pub json: bool,
}

/// In place of a request, and never answered: when this connection ends, the client is forgotten.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hold {
    pub client: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    Reply(Rendered),
    /// Any number of these come before the reply.
    Progress(Progress),
    /// Nothing was done. The daemon is leaving, so that the client can start its own.
    Leaving,
}

/// Which binary a process runs: its version, then when the file was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build([u32; 3], i64, i64);

impl Build {
    pub fn current() -> Self {
        let version =
            [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
        let (seconds, nanoseconds) =
            std::fs::metadata("/proc/self/exe").map(|file| (file.mtime(), file.mtime_nsec())).unwrap_or_default();
        Self(version.map(|part| part.parse().unwrap_or_default()), seconds, nanoseconds)
    }
}

/// The daemon's files, in a directory that only their owner can enter.
pub struct Files(PathBuf);

impl Files {
    pub fn of(display: &DisplayName) -> Result<Self> {
        Ok(Self(display.state_dir()?))
    }

    pub fn existing(display: &DisplayName) -> Option<Self> {
        display.existing_state_dir().map(Self)
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("daemon.sock")
    }

    /// Locked for as long as a daemon runs.
    pub fn pid(&self) -> PathBuf {
        self.0.join("daemon.pid")
    }

    /// The record of commands, and the one that it has replaced.
    pub fn journals(&self) -> [PathBuf; 2] {
        ["commands.log", "commands.log.1"].map(|name| self.0.join(name))
    }

    pub fn refs(&self) -> PathBuf {
        self.0.join("refs")
    }
}
