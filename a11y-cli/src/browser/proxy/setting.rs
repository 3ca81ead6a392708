//! The proxy setting: stored beside the profile, or else taken from the standard variables.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::bypass;
use super::server::Server;
use crate::command::{Caller, ProxyCommand, ProxyFacts, ProxyStatus, SetProxy};
use crate::error::{Code, Error, Result};
use crate::files;

/// The first that is set counts.
pub const VARIABLES: [&str; 6] = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

/// Its JSON is read by later releases. A key may be added if it has a default, and unknown keys are ignored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setting {
    enabled: bool,
    #[serde(default)]
    server: Option<Server>,
    #[serde(default)]
    bypass: Vec<String>,
    /// The variable that gave the server.
    #[serde(skip)]
    from: Option<&'static str>,
}

/// Not in the profile, so that clearing that does not send the browser direct.
fn path_for(profile: &Path) -> PathBuf {
    profile.with_extension("proxy.json")
}

fn malformed(fault: String) -> Error {
    Code::Invalid
        .because(format!("the proxy is malformed, and the setting stays as it was: {fault}"))
        .with_hint("write it as http://USER:PASSWORD@HOST:PORT or socks5://HOST:PORT")
}

impl Setting {
    /// One that cannot be read is an error, and no reason to go direct.
    pub fn load(profile: &Path, caller: &Caller) -> Result<Self> {
        let path = path_for(profile);
        let stored = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
            // The parser's own sentence may quote the password.
            Ok(bytes) => serde_json::from_slice::<Self>(&bytes).map(Some).map_err(|_| "it is malformed".into()),
        };
        let loaded = match stored.map_err(|fault| format!("{}: {fault}", path.display())) {
            Ok(Some(stored)) if stored.server.is_some() => Ok(stored),
            Ok(Some(off)) if !off.enabled => Ok(Self { enabled: false, ..Self::of(caller).unwrap_or_default() }),
            Ok(_) => Self::of(caller),
            Err(fault) => Err(fault),
        };
        loaded.map_err(|fault| {
            let unusable = Code::Invalid.because(format!("the proxy cannot be used: {fault}"));
            unusable.with_hint("`browser proxy set URL` or `browser proxy off` replaces it")
        })
    }

    fn of(caller: &Caller) -> Result<Self, String> {
        let value = |name| caller.variable(name).filter(|value| !value.trim().is_empty());
        let Some((name, url)) = VARIABLES.iter().find_map(|&name| Some((name, value(name)?))) else {
            return Ok(Self::default());
        };
        let server = Server::parse(url).map_err(|fault| format!("{name}: {fault}"))?;
        let list = value("no_proxy").or(value("NO_PROXY")).unwrap_or_default();
        let bypass = bypass::entries(list).filter(|entry| bypass::rules_for(entry).is_ok()).map(String::from);
        Ok(Self { enabled: true, server: Some(server), bypass: bypass.collect(), from: Some(name) })
    }

    /// What the variables gave is not copied.
    pub fn store(&self, profile: &Path) -> Result<()> {
        let own = if self.from.is_some() { &Self { enabled: self.enabled, ..Self::default() } } else { self };
        let path = path_for(profile);
        serde_json::to_vec_pretty(own).map_err(io::Error::from).and_then(|json| files::replace(&path, &json)).map_err(
            |error| Code::Unavailable.because(format!("the proxy could not be stored at {}: {error}", path.display())),
        )
    }

    pub fn changed(old: Result<Self>, change: &ProxyCommand) -> Result<Self> {
        let with_server = |old: Result<Self>| {
            let none = Code::NotFound.because("no proxy is stored").with_hint("use `browser proxy set URL`");
            old.and_then(|old| if old.server.is_some() { Ok(old) } else { Err(none) })
        };
        match change {
            ProxyCommand::Off => Ok(Self { enabled: false, ..old.unwrap_or_default() }),
            ProxyCommand::On => Ok(Self { enabled: true, ..with_server(old)? }),
            ProxyCommand::Set(SetProxy { url, bypass, input, stays_off, .. }) => {
                let server = match (url, input) {
                    (Some(url), Some(input)) => Some(Server::parse(url).and_then(|it| it.with_credentials(input))),
                    (Some(url), None) | (None, Some(url)) => Some(Server::parse(url)),
                    (None, None) => None,
                };
                let server =
                    server.map_or_else(|| Ok(with_server(old)?.server), |it| it.map(Some).map_err(malformed))?;
                let bypass: Vec<String> = bypass::entries(bypass.as_deref().unwrap_or("")).map(String::from).collect();
                bypass.iter().try_for_each(|entry| bypass::rules_for(entry).map(drop)).map_err(malformed)?;
                Ok(Self { enabled: !stays_off, server, bypass, from: None })
            }
        }
    }

    /// The server, if it is switched on.
    pub fn active(&self) -> Option<&Server> {
        self.server.as_ref().filter(|_| self.enabled)
    }

    /// The browser reaches loopback directly unless a rule says otherwise. The variables are set for a whole machine,
    /// whose own servers their proxy cannot reach.
    pub fn rules(&self) -> Vec<String> {
        let own = self.bypass.iter().flat_map(|entry| bypass::rules_for(entry).unwrap_or_default());
        self.from.is_none().then(|| "<-loopback>".to_owned()).into_iter().chain(own).collect()
    }

    pub fn status(&self) -> ProxyStatus {
        let server = self.server.as_ref().map(|server| ProxyFacts {
            r#type: server.r#type,
            host: server.host.clone(),
            port: server.port,
            bypass: self.bypass.join(","),
            has_credentials: !server.user.is_empty(),
            from: self.from.map(String::from),
        });
        ProxyStatus { enabled: self.active().is_some(), server }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_releases_file_is_read_and_a_damaged_one_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let profile = home.path().join("display-1");
        let caller = Caller { environment: [("http_proxy".into(), "other:1".into())].into(), ..Caller::default() };
        let shown = |stored: &str| {
            fs::write(home.path().join("display-1.proxy.json"), stored).unwrap();
            Setting::load(&profile, &caller).map_or_else(|error| error.message, |it| it.status().to_string())
        };
        let stored = r#"{"enabled": true, "bypass": ["a.b"], "later": 1,
            "server": {"type": "socks5", "host": "p", "port": 2, "user": "ann", "password": "hush"}}"#;
        assert_eq!(shown(stored), "on socks5://p:2 bypass=\"a.b\" [credentials]");
        assert_eq!(shown(r#"{"enabled": false}"#), "off http://other:1 (from http_proxy)");
        for damaged in ["", "{}", r#"{"enabled": "hush"}"#] {
            assert!(shown(damaged).ends_with("display-1.proxy.json: it is malformed"));
        }
    }
}
