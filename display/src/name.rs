//! The name of a display, and finding the one to use.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Instant;

use crate::{Error, Result, paths, process, runtime};

/// A `DISPLAY` value in canonical form: `:99`, `:99.0` and `unix:99` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DisplayName {
    /// Set for a display reached over TCP, as with SSH forwarding.
    pub(crate) host: Option<String>,
    pub(crate) number: u16,
    pub(crate) screen: u8,
}

impl DisplayName {
    /// The display with this number on this machine.
    pub fn local(number: u16) -> Self {
        Self { host: None, number, screen: 0 }
    }

    pub fn number(&self) -> u16 {
        self.number
    }

    /// `DISPLAY` if it is set, else the one desktop that [`runtime::up`] started for this user.
    pub fn discover() -> Result<Option<Self>> {
        if let Some(value) = std::env::var_os("DISPLAY").filter(|value| !value.is_empty()) {
            return value.to_string_lossy().parse().map(Some);
        }
        let mut started = runtime::started_displays()?;
        match started.len() {
            0 | 1 => Ok(started.pop()),
            _ => Err(Error::SeveralDisplays(started)),
        }
    }

    /// This user's private directory for the display, created if it is missing.
    ///
    /// It depends on nothing in the environment, so every process finds the same one.
    pub fn state_dir(&self) -> Result<PathBuf> {
        let user = paths::user_dir();
        paths::ensure_private(&user)?;
        let dir = user.join(self.dir_name());
        paths::ensure_private(&dir)?;
        Ok(dir)
    }

    /// The same directory if it is there, for callers that must leave no trace.
    pub fn existing_state_dir(&self) -> Option<PathBuf> {
        let user = paths::user_dir();
        paths::exists_private(&user).ok()?.then(|| user.join(self.dir_name()))
    }

    /// Locks a file in the state directory. The kernel releases the lock if its holder dies.
    pub fn take_turn(&self, lock: &str, deadline: Instant) -> Result<File> {
        let path = self.state_dir()?.join(lock);
        let file = File::create(&path).map_err(Error::file(&path))?;
        let locked = process::poll_until(deadline, || Ok(file.try_lock().ok()))?;
        locked.map(|()| file).ok_or(Error::Timeout("another start or stop on this display"))
    }

    fn dir_name(&self) -> String {
        self.to_string().trim_start_matches(':').to_owned()
    }
}

impl FromStr for DisplayName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (host, rest) = text.trim().rsplit_once(':')?;
            let (number, screen) = rest.split_once('.').unwrap_or((rest, "0"));
            let host = match host {
                "" | "unix" | "unix/" => None,
                // The host becomes part of a path.
                _ if host.contains(['/', '\0']) => return None,
                _ => Some(host.to_owned()),
            };
            Some(Self { host, number: number.parse().ok()?, screen: screen.parse().ok()? })
        };
        parse().ok_or_else(|| Error::parse(text, "a display name such as :99"))
    }
}

impl fmt::Display for DisplayName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host.as_deref().unwrap_or_default(), self.number)?;
        match self.screen {
            0 => Ok(()),
            screen => write!(f, ".{screen}"),
        }
    }
}

crate::serde_as_string!(DisplayName);
