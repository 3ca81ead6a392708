//! Key events as a US keyboard sends them.

use a11y_display::{Chord, Key, Modifiers};

use super::Page;
use crate::browser::cdp::methods::KeyEvent;
use crate::error::{Code, Result};

const ALT: u8 = 1;
const CTRL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;
const MODIFIER_KEYS: [(u8, &str, u32); 4] =
    [(CTRL, "Control", 17), (ALT, "Alt", 18), (SHIFT, "Shift", 16), (META, "Meta", 91)];

/// The DOM's name for each key, and its Windows virtual key code.
#[rustfmt::skip]
const NAMED_KEYS: [(&str, u32); 21] = [
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("NumpadEnter", 13), ("Pause", 19), ("CapsLock", 20), ("Escape", 27),
    ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38),
    ("ArrowRight", 39), ("ArrowDown", 40), ("PrintScreen", 44), ("Insert", 45), ("Delete", 46), ("ContextMenu", 93),
    ("NumLock", 144), ("ScrollLock", 145),
];

/// Each key's character without and with Shift, its code and its virtual key code.
#[rustfmt::skip]
const PUNCTUATION: [(char, char, &str, u32); 12] = [
    (' ', ' ', "Space", 32), (';', ':', "Semicolon", 186), ('=', '+', "Equal", 187), (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189), ('.', '>', "Period", 190), ('/', '?', "Slash", 191), ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219), ('\\', '|', "Backslash", 220), (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

pub fn modifier_bits(modifiers: Modifiers) -> u8 {
    let Modifiers { alt, ctrl, meta, shift } = modifiers;
    [(alt, ALT), (ctrl, CTRL), (meta, META), (shift, SHIFT)].into_iter().filter(|(on, _)| *on).map(|(_, bit)| bit).sum()
}

/// The key that types a character. One that the layout lacks has no code, as with an input method.
fn character_key(character: char, shift: bool) -> KeyEvent {
    let letters = ('a'..='z').zip('A'..='Z').map(|(plain, upper)| (plain, upper, format!("Key{upper}"), upper.into()));
    let digits = ('0'..='9')
        .zip(SHIFTED_DIGITS.chars())
        .map(|(digit, upper)| (digit, upper, format!("Digit{digit}"), digit.into()));
    let punctuation =
        PUNCTUATION.into_iter().map(|(plain, upper, code, number)| (plain, upper, code.to_owned(), number));
    let found =
        letters.chain(digits).chain(punctuation).find(|(plain, upper, ..)| [*plain, *upper].contains(&character));
    let (plain, upper, code, windows_virtual_key_code) = found.unwrap_or((character, character, String::new(), 0));
    let shift = shift || character != plain;
    let key = if shift { upper } else { plain }.to_string();
    KeyEvent {
        modifiers: if shift { SHIFT } else { 0 },
        text: key.clone(),
        key,
        code,
        windows_virtual_key_code,
        ..KeyEvent::default()
    }
}

fn named_key(name: &str) -> Result<KeyEvent> {
    let function =
        name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok()).filter(|number| (1..=24).contains(number));
    let listed = NAMED_KEYS.iter().find(|(known, _)| *known == name).map(|(_, number)| *number);
    let windows_virtual_key_code = listed.or(function.map(|number| 111 + number)).ok_or_else(|| {
        Code::Unsupported
            .because(format!("the key {name} cannot be sent to a page"))
            .with_hint("send it to the browser's window")
    })?;
    let key = name.trim_start_matches("Numpad").to_owned();
    let text = if key == "Enter" { "\r" } else { "" }.into();
    let is_keypad = name.starts_with("Numpad");
    Ok(KeyEvent { key, code: name.into(), text, is_keypad, windows_virtual_key_code, ..KeyEvent::default() })
}

fn down(key: &KeyEvent) -> KeyEvent {
    let is_raw = key.text.is_empty() && key.unmodified_text.is_empty();
    KeyEvent { r#type: if is_raw { "rawKeyDown" } else { "keyDown" }, ..key.clone() }
}

fn up(key: &KeyEvent) -> KeyEvent {
    KeyEvent { r#type: "keyUp", text: String::new(), unmodified_text: String::new(), ..key.clone() }
}

pub fn chord_events(chord: &Chord) -> Result<Vec<KeyEvent>> {
    let wanted = modifier_bits(chord.modifiers());
    let mut events = Vec::new();
    let mut releases = Vec::new();
    let mut held = 0;
    for (bit, name, windows_virtual_key_code) in MODIFIER_KEYS.into_iter().filter(|(bit, ..)| wanted & bit != 0) {
        let key = KeyEvent {
            key: name.into(),
            code: format!("{name}Left"),
            windows_virtual_key_code,
            location: 1,
            ..KeyEvent::default()
        };
        releases.push(KeyEvent { modifiers: held, ..up(&key) });
        held |= bit;
        events.push(KeyEvent { modifiers: held, ..down(&key) });
    }
    if let Some(key) = chord.key() {
        let mut key = match key {
            Key::Char(character) => character_key(character, held & SHIFT != 0),
            Key::Named(named) => named_key(&named.name())?,
        };
        key.modifiers |= held;
        if held & !SHIFT == ALT {
            // An access key is known by this.
            key.unmodified_text = key.text.clone();
        }
        if held & !SHIFT != 0 {
            key.text.clear();
        }
        events.extend([down(&key), up(&key)]);
    }
    Ok(events.into_iter().chain(releases.into_iter().rev()).collect())
}

/// A stroke for each character.
pub fn text_events(text: &str) -> Result<Vec<Vec<KeyEvent>>> {
    let key = |character: char| match character {
        '\n' | '\r' => named_key("Enter"),
        '\t' => named_key("Tab"),
        _ if character.is_control() => Err(Code::Invalid.because(format!("no key types {character:?}"))),
        _ => Ok(character_key(character, false)),
    };
    text.chars().map(|character| key(character).map(|key| vec![down(&key), up(&key)])).collect()
}

impl Page {
    /// Each stroke is handled before the next is sent, since a page may move the focus in between.
    pub(super) async fn strike(&self, strokes: Vec<Vec<KeyEvent>>) -> Result<()> {
        let total = strokes.len();
        for (sent, stroke) in strokes.into_iter().enumerate() {
            self.tab.send_input(stroke).await.map_err(|mut error| {
                error.message = format!("{sent} of {total} keys were sent; {}", error.message);
                error
            })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_printable_ascii_character_has_a_key_that_types_it() {
        for character in ' '..='~' {
            let key = character_key(character, false);
            assert!(
                key.text == character.to_string() && !key.code.is_empty() && key.windows_virtual_key_code > 0,
                "{key:?}"
            );
        }
    }

    #[test]
    fn a_chord_releases_what_it_pressed_and_types_nothing() {
        let events = chord_events(&"ctrl+shift+a".parse().unwrap()).unwrap();
        let summary: Vec<_> = events.iter().map(|event| (event.r#type, event.key.as_str(), event.modifiers)).collect();
        let pressed = [("rawKeyDown", "Control", 2), ("rawKeyDown", "Shift", 10), ("rawKeyDown", "A", 10)];
        assert_eq!(summary, [pressed, [("keyUp", "A", 10), ("keyUp", "Shift", 2), ("keyUp", "Control", 0)]].concat());
    }
}
