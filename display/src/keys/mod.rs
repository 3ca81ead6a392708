//! Key chords, parsed without a display.

mod names;

use std::fmt;
use std::str::FromStr;

use xkeysym::Keysym;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    /// Super, the Windows or Command key.
    pub meta: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The key that produces this character, with Shift or AltGr if the layout needs them.
    Char(char),
    Named(NamedKey),
}

/// A key that is known by its function, such as Enter or F5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedKey(pub(crate) Keysym);

/// Modifiers and at most one other key, such as `ctrl+shift+t`.
///
/// Names are accepted as xdotool, Playwright and people spell them, in any case. A letter that
/// follows a modifier names its key, so `Control+S` has no Shift; `S` alone is a capital.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chord {
    modifiers: Modifiers,
    key: Option<Key>,
}

impl Chord {
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }

    /// `None` for modifiers alone.
    pub fn key(&self) -> Option<Key> {
        self.key
    }
}

impl Modifiers {
    /// The name and key of each modifier that is on.
    pub(crate) fn keys(self) -> impl Iterator<Item = (&'static str, Keysym)> {
        let all = [
            (self.ctrl, "ctrl", Keysym::Control_L),
            (self.alt, "alt", Keysym::Alt_L),
            (self.shift, "shift", Keysym::Shift_L),
            (self.meta, "super", Keysym::Super_L),
        ];
        all.into_iter().filter_map(|(on, name, keysym)| on.then_some((name, keysym)))
    }
}

impl Key {
    pub(crate) fn named(keysym: Keysym) -> Self {
        Self::Named(NamedKey(keysym))
    }

    /// The key that types `character`. Most control characters have none.
    pub fn typing(character: char) -> Option<Self> {
        match character {
            '\n' | '\r' => Some(Self::named(Keysym::Return)),
            '\t' => Some(Self::named(Keysym::Tab)),
            _ => (!character.is_control()).then_some(Self::Char(character)),
        }
    }

    /// Several keysyms can stand for one character; they all give the same key.
    pub(crate) fn from_keysym(keysym: Keysym) -> Self {
        let character = keysym.key_char().filter(|c| !c.is_control() && !keysym.is_keypad_key());
        character.map_or(Self::named(keysym), Self::Char)
    }

    /// Past Latin-1 this is the Unicode keysym, which no toolkit needs a table to read.
    pub(crate) fn keysym(self) -> Keysym {
        match self {
            Self::Char(latin1 @ ..='\u{ff}') => Keysym::new(latin1.into()),
            Self::Char(other) => Keysym::new(0x0100_0000 | u32::from(other)),
            Self::Named(NamedKey(keysym)) => keysym,
        }
    }
}

impl NamedKey {
    /// The DOM's name (`Enter`, `ArrowLeft`, `F5`) for common keys, else the X keysym's.
    pub fn name(self) -> String {
        names::name(self.0)
    }
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::parse(text, "a chord of modifiers and one key, such as ctrl+s");
        let trimmed = if text.chars().count() == 1 { text } else { text.trim() };
        let (mut modifiers, mut rest) = (Modifiers::default(), trimmed);
        // The first character is never a separator, which is what lets `+` be a key.
        while let Some((at, _)) = rest.char_indices().skip(1).find(|&(_, c)| c == '+') {
            let name = rest[..at].trim();
            if !names::add_modifier(&mut modifiers, name) {
                return Err(names::key(name).map_or_else(|| Error::UnknownKey(name.into()), |_| malformed()));
            }
            rest = rest[at + 1..].trim_start();
        }
        if rest.is_empty() {
            return Err(malformed());
        }
        let key = match names::key(rest) {
            Some(Key::Char(letter)) if modifiers != Modifiers::default() => Some(Key::Char(lowercase(letter))),
            Some(key) => Some(key),
            None if names::add_modifier(&mut modifiers, rest) => None,
            None => return Err(Error::UnknownKey(rest.into())),
        };
        Ok(Self { modifiers, key })
    }
}

fn lowercase(letter: char) -> char {
    let mut lower = letter.to_lowercase();
    lower.next().filter(|_| lower.next().is_none()).unwrap_or(letter)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Char(' ') => f.write_str("Space"),
            Self::Char(blank) if blank.is_whitespace() => write!(f, "U{:04X}", u32::from(blank)),
            Self::Char(character) => write!(f, "{character}"),
            Self::Named(key) => f.write_str(&key.name()),
        }
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modifiers = self.modifiers.keys().map(|(name, _)| name.to_owned());
        let parts: Vec<_> = modifiers.chain(self.key.map(|key| key.to_string())).collect();
        f.write_str(&parts.join("+"))
    }
}

crate::serde_as_string!(Chord);
