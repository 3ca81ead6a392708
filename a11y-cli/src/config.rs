//! config.toml, and the directories that hold it and the browser's profiles.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;

use crate::command::Caller;
use crate::error::{Code, Result};

/// Where the words go in a search engine's URL.
pub const QUERY_MARK: &str = "%s";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub browser: BrowserConfig,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserConfig {
    /// A name on `PATH` or a path. Empty for the first browser that is installed.
    pub executable: String,
    pub args: Vec<String>,
    pub search: String,
    pub max_tabs: NonZeroUsize,
}

impl Default for BrowserConfig {
    fn default() -> Self {
        Self {
            executable: String::new(),
            args: Vec::new(),
            search: format!("https://www.bing.com/search?q={QUERY_MARK}"),
            max_tabs: NonZeroUsize::new(10).expect("it is not zero"),
        }
    }
}

fn own_home(caller: &Caller) -> Option<PathBuf> {
    caller.variable("A11Y_CLI_HOME").map(|home| caller.directory.join(home))
}

pub fn profiles_directory(caller: &Caller) -> PathBuf {
    own_home(caller).unwrap_or_else(|| caller.data_home().join("a11y-cli")).join("profiles")
}

impl Config {
    pub fn path(caller: &Caller) -> PathBuf {
        own_home(caller).unwrap_or_else(|| caller.config_home().join("a11y-cli")).join("config.toml")
    }

    /// Read for each command that needs it, so that an edit needs no restart.
    pub fn load(caller: &Caller) -> Result<Self> {
        let path = Self::path(caller);
        let parsed = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
            Ok(bytes) => Self::parse(&bytes),
        };
        parsed.map_err(|fault| {
            Code::Invalid.because(format!("{}: {fault}", path.display())).with_hint("correct that file")
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("save it as UTF-8")?;
        let config: Self = toml::from_str(text).map_err(|error| {
            // The parser's own form quotes the line, which may hold a password.
            let before = &bytes[..error.span().map_or(0, |span| span.start)];
            // A no-break space or a curly quote looks like the plain one.
            let lookalike = text.get(before.len()..).and_then(|rest| rest.chars().next()).filter(|c| !c.is_ascii());
            let code = lookalike.map(|c| format!(", at the character U+{:04X}", u32::from(c))).unwrap_or_default();
            format!("line {}{code}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
        })?;
        let search = &config.browser.search;
        if !search.contains(QUERY_MARK) || !url::Url::parse(search).is_ok_and(|url| url.has_host()) {
            return Err(format!("browser.search must be a URL with {QUERY_MARK} where the words go"));
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let config = Config::parse("\u{feff}[browser]\r\nmax_tabs = 3\r\n".as_bytes()).unwrap();
        assert_eq!(config.browser.max_tabs.get(), 3);
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, fault) in [
            ("[browser]\nmax_tab = 3", "line 2: unknown field `max_tab`"),
            ("[browser]\n\nmax_tabs = 0", "line 3: "),
            ("[browser]\nsearch = \"https://example.com/\"", "browser.search must be a URL with %s"),
            ("[browser]\nexecutable = “chrome”", "line 2, at the character U+201C: "),
            ("[\0b\0", "save it as UTF-8"),
        ] {
            let said = Config::parse(text.as_bytes()).unwrap_err();
            assert!(said.starts_with(fault), "{said}");
        }
    }
}
