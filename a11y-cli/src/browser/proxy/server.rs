//! A proxy's address and credentials, as people write them. No error quotes them, since any part may be a password.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::command::ProxyKind;

/// SOCKS5 gives each one byte for its length.
const LONGEST_SOCKS_CREDENTIAL: usize = 255;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub r#type: ProxyKind,
    pub host: String,
    pub port: u16,
    #[serde(default)]
    pub user: String,
    #[serde(default)]
    pub password: String,
}

impl Server {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let is_scheme = |(scheme, _): &(&str, &str)| scheme.chars().all(|c| c.is_ascii_alphanumeric());
        let (scheme, rest) = text.split_once("://").filter(is_scheme).unwrap_or(("http", text));
        let (r#type, usual_port) = match scheme.to_ascii_lowercase().as_str() {
            "http" => (ProxyKind::Http, 80),
            "socks5" | "socks5h" | "socks" => (ProxyKind::Socks5, 1080),
            "https" => return Err("TLS to the proxy is not supported; an http:// proxy carries HTTPS too".into()),
            _ => return Err("its scheme must be http or socks5".into()),
        };
        // A password often has `@`, `/` or `#` in it, unescaped.
        let (credentials, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        let place = place.trim_end_matches('/');
        if place.contains(['/', '\\', '?', '#']) || place.contains(char::is_whitespace) {
            return Err("it must end with its host and port, and have no spaces there".into());
        }
        let url = Url::parse(&format!("http://{place}")).map_err(|fault| fault.to_string())?;
        // The parser drops a port of 80.
        let port = url.port().unwrap_or(if place.ends_with(":80") { 80 } else { usual_port });
        let host = url.host_str().unwrap_or_default().to_owned();
        if port == 0 || place.ends_with(':') {
            return Err("invalid port number".into());
        }
        if place.parse::<u32>().is_ok() {
            return Err("it has a port and no host".into());
        }
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let [user, password] = [user, password].map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        Self { r#type, host, port, user, password }.checked()
    }

    /// Takes `USER:PASSWORD`, those on two lines, or the password alone if the address names its user. Nothing is escaped.
    pub fn with_credentials(self, input: &str) -> Result<Self, String> {
        let lines: Vec<&str> = input.lines().filter(|line| !line.trim().is_empty()).collect();
        let (user, password) = match lines[..] {
            [user, password] => (user, password),
            [line] if !self.user.is_empty() => {
                (self.user.as_str(), line.strip_prefix(&format!("{}:", self.user)).unwrap_or(line))
            }
            [line] => line.split_once(':').unwrap_or_default(),
            _ => ("", ""),
        };
        if user.trim().is_empty() {
            return Err("standard input must hold USER:PASSWORD".into());
        }
        Self { user: user.trim().into(), password: password.into(), ..self.clone() }.checked()
    }

    fn checked(self) -> Result<Self, String> {
        let lengths = [self.user.len(), self.password.len()];
        match self.r#type {
            _ if self.user.is_empty() && !self.password.is_empty() => Err("it has a password and no user name".into()),
            ProxyKind::Socks5 if lengths.iter().any(|&length| length > LONGEST_SOCKS_CREDENTIAL) => {
                Err(format!("a SOCKS5 user name or password has at most {LONGEST_SOCKS_CREDENTIAL} bytes"))
            }
            _ => Ok(self),
        }
    }

    pub fn address(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(server: Result<Server, String>) -> String {
        server.map_or_else(|fault| fault, |it| format!("{} {} {}|{}", it.r#type, it.address(), it.user, it.password))
    }

    #[test]
    fn addresses_are_read_as_people_write_them() {
        for (text, expected) in [
            (" Proxy.Example:3128\r\n", "http proxy.example:3128 |"),
            ("HTTP://a:b@proxy/", "http proxy:80 a|b"),
            ("socks5h://[::1]", "socks5 [::1]:1080 |"),
            ("socks5://p:80", "socks5 p:80 |"),
            ("a%40x:p%3Aq@p:1", "http p:1 a@x|p:q"),
            ("", "empty host"),
            ("8080", "it has a port and no host"),
            ("http://p:99999", "invalid port number"),
            ("http://p:0", "invalid port number"),
            ("http://:b@p:1", "it has a password and no user name"),
            ("ftp://p:21", "its scheme must be http or socks5"),
        ] {
            assert_eq!(parts(Server::parse(text)), expected, "{text}");
        }
    }

    #[test]
    fn any_password_is_kept_whole_and_is_in_no_error() {
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..1000 {
            let odd = ["@", ":", "/", "://", "#", "?", " ", "\\", "é", "x"];
            let middle: String = (0..random.usize(..6)).map(|_| random.choice(odd).unwrap()).collect();
            let password = format!("pw{middle}wp");
            let expected = format!("http p:1 ann|{password}");
            assert_eq!(parts(Server::parse(&format!("ann:{password}@p:1"))), expected);
            let inputs = [("p:1", "ann:"), ("p:1", "\r\nann\r\n"), ("ann@p:1", ""), ("ann@p:1", "ann:")];
            let (address, start) = random.choice(inputs).unwrap();
            assert_eq!(
                parts(Server::parse(address).unwrap().with_credentials(&format!("{start}{password}\r\n"))),
                expected
            );
            let fault = Server::parse(&format!("http://ann:{password}@p:port")).err().unwrap();
            assert!(!fault.contains("pw") && !fault.contains("wp"), "{fault}");
        }
    }
}
