//! The file that says which desktop was started on a display.

use std::collections::BTreeMap;
use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::process::{Environ, Process};
use crate::{DisplayName, Error, Result, Size, paths};

const FILE: &str = "desktop.json";

/// Every part of a desktop, and whatever those start, inherits its token in this variable.
/// Unlike a pid, the token cannot come to mean another process.
pub const TOKEN_VARIABLE: &str = "A11Y_CLI_DESKTOP";

/// A program that a desktop cannot do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    XServer,
    SessionBus,
    BusLauncher,
    AccessibilityBus,
    Registry,
    WindowManager,
    Supervisor,
}

/// What a restart must keep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub size: Size,
    pub vnc_listen: Option<SocketAddr>,
    pub vnc_password: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub token: String,
    /// The desktop's `XDG_RUNTIME_DIR`, with its sockets and logs.
    pub run_dir: PathBuf,
    /// Set once the X server admits this user.
    pub server_pid: Option<u32>,
    pub accessibility_bus: Option<String>,
    pub settings: Settings,
    /// Empty until all of them have answered.
    pub parts: BTreeMap<Part, Process>,
    pub supervisor: Option<Process>,
}

impl Record {
    /// Saved before anything is started, so that a start that is killed midway can be undone.
    pub fn create(state_dir: &Path, settings: Settings, supervisor: Option<Process>) -> Result<Self> {
        let record = Self {
            token: super::new_secret()?,
            run_dir: state_dir.join("run"),
            server_pid: None,
            accessibility_bus: None,
            settings,
            parts: BTreeMap::new(),
            supervisor,
        };
        paths::ensure_private(&record.run_dir)?;
        record.save().map(|()| record)
    }

    pub fn load(display: &DisplayName) -> Option<Self> {
        serde_json::from_slice(&fs::read(display.existing_state_dir()?.join(FILE)).ok()?).ok()
    }

    /// The record of a desktop whose X server is still running.
    pub fn live(display: &DisplayName) -> Option<Self> {
        Self::load(display).filter(Self::has_server)
    }

    pub fn has_server(&self) -> bool {
        self.server_pid.is_some_and(|pid| self.owns(pid)) && !self.has_lost(Part::XServer)
    }

    /// True also between two X servers.
    pub fn is_alive(&self) -> bool {
        self.has_server() || self.live_supervisor().is_some()
    }

    pub fn has_lost(&self, part: Part) -> bool {
        self.parts.get(&part).is_some_and(|process| !process.runs())
    }

    pub fn is_whole(&self) -> bool {
        !self.parts.is_empty() && self.parts.values().all(Process::runs)
    }

    pub fn live_supervisor(&self) -> Option<Process> {
        self.supervisor.filter(Process::runs)
    }

    pub fn owns(&self, pid: u32) -> bool {
        Environ::of(pid).get(TOKEN_VARIABLE) == Some(&self.token)
    }

    pub fn vnc_socket(&self) -> PathBuf {
        self.run_dir.join("vnc")
    }

    fn path(&self) -> PathBuf {
        self.run_dir.with_file_name(FILE)
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_file(self.path()).map_err(Error::file(&self.path()))
    }

    /// Replaces the file in one step, since readers take no lock.
    pub fn save(&self) -> Result<()> {
        let (draft, path) = (self.path().with_extension("new"), self.path());
        let json = serde_json::to_vec(self).map_err(|error| Error::file(&path)(error.into()))?;
        super::write(&draft, json)?;
        fs::rename(draft, &path).map_err(Error::file(&path))
    }
}
