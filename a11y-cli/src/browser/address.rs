//! What an address bar does with its text: go there, or search for it.

use url::{Host, Url, form_urlencoded};

use crate::config::QUERY_MARK;
use crate::error::{Code, Result};
use crate::tree::quote;

const SCHEMES: [&str; 8] = ["http", "https", "file", "about", "data", "blob", "chrome", "view-source"];
/// Names that are never on the public internet, and so have no certificate.
const PRIVATE_DOMAINS: [&str; 6] = ["localhost", "local", "test", "internal", "lan", "home"];

pub fn url_for(text: &str, search: &str) -> Result<String> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Code::Invalid.because("the address is empty"));
    }
    let (scheme, rest) = text.split_once(':').unwrap_or_default();
    let scheme = scheme.to_ascii_lowercase();
    if scheme == "javascript" && !rest.starts_with(' ') {
        return Err(Code::Invalid.because("a javascript: URL is not a page").with_hint("use `browser eval`"));
    }
    if SCHEMES.contains(&scheme.as_str()) && !rest.starts_with(' ')
        || rest.starts_with("//") && !scheme.contains([' ', '/'])
    {
        let malformed = |fault| Code::Invalid.because(format!("{} is not a URL: {fault}", quote(text)));
        return Url::parse(text).map(String::from).map_err(malformed);
    }
    let file = Url::from_file_path(text).ok().filter(|_| std::fs::exists(text).unwrap_or(false));
    Ok(file.or_else(|| site(text)).map_or_else(
        || search.replace(QUERY_MARK, &form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()),
        String::from,
    ))
}

/// The URL of text such as `example.com/a` or `localhost:3000`.
fn site(text: &str) -> Option<Url> {
    let authority = text.split(['/', '?', '#']).next()?;
    if authority.is_empty() || authority.contains('@') || text.contains(char::is_whitespace) {
        return None;
    }
    let plain = Url::parse(&format!("http://{text}")).ok()?;
    let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_public = match plain.host()? {
        // The parser takes any number, such as 3.14, for an address.
        Host::Ipv4(address) => authority.starts_with(&address.to_string()).then_some(false)?,
        Host::Ipv6(_) => false,
        Host::Domain(domain) => match domain.trim_end_matches('.').rsplit_once('.') {
            _ if has_port || domain == "localhost" => plain.port() == Some(443),
            Some((_, top)) if PRIVATE_DOMAINS.contains(&top) => false,
            Some((_, top)) if tld::exist(top) || top.starts_with("xn--") => true,
            _ => return None,
        },
    };
    if is_public { Url::parse(&format!("https://{text}")).ok() } else { Some(plain) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::BrowserConfig;

    fn url(text: &str) -> String {
        url_for(text, &BrowserConfig::default().search).unwrap()
    }

    #[test]
    fn hosts_are_gone_to() {
        for (text, expected) in [
            ("example.com", "https://example.com/"),
            (" Example.COM/a?b=c#d\n", "https://example.com/a?b=c#d"),
            ("localhost:3000", "http://localhost:3000/"),
            ("localhost", "http://localhost/"),
            ("app.localhost/x", "http://app.localhost/x"),
            ("web:8080", "http://web:8080/"),
            ("example.com:443", "https://example.com/"),
            ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
            ("[::1]:8000", "http://[::1]:8000/"),
            ("bücher.de", "https://xn--bcher-kva.de/"),
            ("example.com/?next=http://a.b", "https://example.com/?next=http://a.b"),
            ("HTTP://example.com/a b", "http://example.com/a%20b"),
            ("about:blank", "about:blank"),
            ("/proc/version", "file:///proc/version"),
        ] {
            assert_eq!(url(text), expected);
        }
    }

    #[test]
    fn everything_else_is_searched_for() {
        assert_eq!(url("rust & c++"), "https://www.bing.com/search?q=rust+%26+c%2B%2B");
        for text in
            ["weather", "node.js", "3.14", "10:30", "ann@example.com", "site:example.com x", "about: us", "天气"]
        {
            assert!(url(text).starts_with("https://www.bing.com/search?q="), "{text}");
        }
    }

    #[test]
    fn a_search_carries_exactly_the_words_given() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..500 {
            let odd = ["&", "#", "%s", "%", "=", "?", "+", " ", "é", "你", "\"", "/", "\n"];
            let middle: String = (0..random.usize(..8)).map(|_| random.choice(odd).unwrap()).collect();
            let words = format!("a {middle}z");
            let searched = Url::parse(&url(&words)).unwrap();
            assert_eq!(searched.query_pairs().collect::<Vec<_>>(), [("q".into(), words.into())]);
        }
    }

    #[test]
    fn scripts_and_broken_urls_are_refused() {
        for text in ["", " ", "javascript:alert(1)", "http://", "http://localhost:99999"] {
            assert_eq!(url_for(text, "").unwrap_err().code, Code::Invalid, "{text}");
        }
    }
}
