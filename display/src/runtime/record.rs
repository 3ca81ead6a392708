//! The file that says which desktop was started on a display.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::process::Environ;
use crate::{DisplayName, Error, Result, paths};

const FILE: &str = "desktop.json";

/// Every part of a desktop, and whatever those start, inherits its token in this variable.
/// Unlike a pid, the token cannot come to mean another process.
pub const TOKEN_VARIABLE: &str = "A11Y_CLI_DESKTOP";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub token: String,
    /// The desktop's `XDG_RUNTIME_DIR`, with its sockets and logs.
    pub run_dir: PathBuf,
    /// Set once the X server admits this user.
    pub server_pid: Option<u32>,
    pub accessibility_bus: Option<String>,
}

impl Record {
    /// Saved before anything is started, so that a start that is killed midway can be undone.
    pub fn create(state_dir: &Path) -> Result<Self> {
        let record = Self {
            token: format!("{:032x}", u128::from_ne_bytes(super::random_bytes()?)),
            run_dir: state_dir.join("run"),
            server_pid: None,
            accessibility_bus: None,
        };
        paths::ensure_private(&record.run_dir)?;
        record.save().map(|()| record)
    }

    pub fn load(display: &DisplayName) -> Option<Self> {
        let user = paths::user_dir();
        paths::exists_private(&user).ok()?;
        serde_json::from_slice(&fs::read(user.join(display.dir_name()).join(FILE)).ok()?).ok()
    }

    /// The record of a desktop whose X server is still running.
    pub fn live(display: &DisplayName) -> Option<Self> {
        Self::load(display).filter(|record| record.server_pid.is_some_and(|pid| record.owns(pid)))
    }

    pub fn owns(&self, pid: u32) -> bool {
        Environ::of(pid).get(TOKEN_VARIABLE) == Some(&self.token)
    }

    pub fn vnc_socket(&self) -> PathBuf {
        self.run_dir.join("vnc")
    }

    pub fn path(&self) -> PathBuf {
        self.run_dir.with_file_name(FILE)
    }

    /// Replaces the file in one step, since readers take no lock.
    pub fn save(&self) -> Result<()> {
        let (draft, path) = (self.run_dir.join(FILE), self.path());
        let json = serde_json::to_vec(self).map_err(|error| Error::file(&path)(error.into()))?;
        super::write(&draft, json)?;
        fs::rename(draft, &path).map_err(Error::file(&path))
    }
}
