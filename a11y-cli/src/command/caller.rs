//! The process that a command comes from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Who is asking, and from where. The daemon's own directory and environment never count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Caller {
    pub client: String,
    /// The batch that the command is a step of.
    pub batch: Option<String>,
    pub directory: PathBuf,
    pub environment: BTreeMap<String, String>,
}

impl Caller {
    pub fn this_process() -> Self {
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        let environment: BTreeMap<_, _> = std::env::vars_os().filter_map(as_text).collect();
        Self {
            client: environment.get("A11Y_CLI_CLIENT").map(|name| name.trim().to_owned()).unwrap_or_default(),
            batch: None,
            directory: std::env::current_dir()
                .ok()
                .filter(|path| path.to_str().is_some())
                .unwrap_or_else(|| "/".into()),
            environment,
        }
    }

    /// A variable's value, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether a variable says yes or no, if it is set.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.variable(name).map(|value| !["0", "false", "no", "off"].contains(&value.trim().to_lowercase().as_str()))
    }

    pub fn home(&self) -> PathBuf {
        self.variable("HOME").map(PathBuf::from).or_else(std::env::home_dir).unwrap_or_else(|| "/".into())
    }

    pub fn config_home(&self) -> PathBuf {
        self.variable("XDG_CONFIG_HOME").map_or_else(|| self.home().join(".config"), PathBuf::from)
    }

    pub fn data_home(&self) -> PathBuf {
        self.variable("XDG_DATA_HOME").map_or_else(|| self.home().join(".local/share"), PathBuf::from)
    }

    /// The user's own, then the system's.
    pub fn data_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let shared = self.variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share");
        std::iter::once(self.data_home()).chain(std::env::split_paths(shared))
    }
}
