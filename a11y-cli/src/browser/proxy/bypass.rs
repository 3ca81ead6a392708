//! The hosts that are reached directly: from a list as `no_proxy` has it to the browser's rules.

use std::net::IpAddr;

use url::Host;

use crate::tree::quote;

pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|entry| !entry.is_empty())
}

/// A domain stands for its subdomains too.
pub fn rules_for(entry: &str) -> Result<Vec<String>, String> {
    let rules = || {
        if let Some((address, bits)) = entry.split_once('/') {
            let most = if address.parse::<IpAddr>().ok()?.is_ipv4() { 32 } else { 128 };
            return (bits.parse::<u8>().ok()? <= most).then(|| vec![entry.to_owned()]);
        }
        if let Ok(IpAddr::V6(address)) = entry.parse() {
            return Some(vec![format!("[{address}]")]);
        }
        if entry == "<local>" {
            return Some(vec![entry.to_owned()]);
        }
        let has_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
        let name = entry.rsplit_once(':').filter(has_port).map_or(entry, |(name, _)| name);
        let port = &entry[name.len()..];
        Some(match Host::parse(name.trim_start_matches('.')).ok()? {
            Host::Domain(domain) if !domain.contains('*') => {
                vec![format!("{domain}{port}"), format!("*.{domain}{port}")]
            }
            host => vec![format!("{host}{port}")],
        })
    };
    rules().ok_or_else(|| format!("{} is not a host, a domain or a network", quote(entry)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_becomes_the_browsers_rules() {
        let list = " .Bücher.de, *.lan;web:8080\n10.0.0.0/8,,::1 [::2]:80 192.168.* 1.2.3.4 * <local>";
        let rules: Vec<_> = entries(list).flat_map(|entry| rules_for(entry).unwrap()).collect();
        let expected = "xn--bcher-kva.de *.xn--bcher-kva.de *.lan web:8080 *.web:8080 10.0.0.0/8 [::1] [::2]:80 \
                        192.168.* 1.2.3.4 * <local>";
        assert_eq!(rules.join(" "), expected);
        for wrong in ["10.0.0.0/33", "http://a.b", "a:b", "."] {
            assert!(rules_for(wrong).is_err(), "{wrong}");
        }
    }
}
