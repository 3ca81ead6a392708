//! JSON as JavaScript writes it, where a string may hold half of a surrogate pair.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json)))
}

fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(found) = json.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += found;
        at += match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_utf16_reads_as_a_lossy_decoder_would_read_it() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let pieces = ["\\ud83d", "\\ude00", "\\\\", "ud83d", "\\u00e9", "x"];
            let chosen: Vec<&str> = (0..random.usize(..8)).map(|_| random.choice(pieces).unwrap()).collect();
            let units = chosen.iter().flat_map(|piece| match piece.strip_prefix("\\u") {
                Some(hex) => vec![u16::from_str_radix(hex, 16).unwrap()],
                None => piece.replace("\\\\", "\\").encode_utf16().collect(),
            });
            let expected = String::from_utf16_lossy(&units.collect::<Vec<_>>());
            assert_eq!(parse::<String>(&format!("\"{}\"", chosen.concat())).unwrap(), expected);
        }
    }
}
