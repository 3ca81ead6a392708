//! The layout of our virtual keyboard: US English, with letter keys lent to whatever else is to be typed.
//!
//! Keys keep their real codes, because Chromium drops a key whose code it does not know.

use std::fmt::Write;

use xkeysym::Keysym;

use crate::Key;

/// The first key's code, and the row's characters without Shift and with it.
const ROWS: [(u32, &str, &str); 4] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
];

/// The first key's code, and keys whose codes follow it.
#[rustfmt::skip]
const FIXED: [(u32, &[Keysym]); 11] = {
    use Keysym as K;
    [
        (1, &[K::Escape]),
        (14, &[K::BackSpace, K::Tab]),
        (28, &[K::Return, K::Control_L]),
        (42, &[K::Shift_L]),
        (54, &[K::Shift_R, K::KP_Multiply, K::Alt_L, K::space, K::Caps_Lock]),
        (59, &[K::F1, K::F2, K::F3, K::F4, K::F5, K::F6, K::F7, K::F8, K::F9, K::F10, K::Num_Lock, K::Scroll_Lock]),
        (71, &[K::KP_7, K::KP_8, K::KP_9, K::KP_Subtract, K::KP_4, K::KP_5, K::KP_6, K::KP_Add, K::KP_1, K::KP_2, K::KP_3]),
        (87, &[K::F11, K::F12]),
        (96, &[K::KP_Enter, K::Control_R, K::KP_Divide, K::Print, K::Alt_R]),
        (102, &[K::Home, K::Up, K::Prior, K::Left, K::Right, K::End, K::Down, K::Next, K::Insert, K::Delete]),
        (125, &[K::Super_L, K::Super_R, K::Menu]),
    ]
};

/// Each modifier's key, and its name and bit in XKB.
const MODIFIERS: [(Keysym, &str, u32); 4] = [
    (Keysym::Shift_L, "Shift", 1),
    (Keysym::Control_L, "Control", 4),
    (Keysym::Alt_L, "Mod1", 8),
    (Keysym::Super_L, "Mod4", 64),
];

/// XKB's codes are this much more than the kernel's.
const XKB_OFFSET: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub code: u32,
    pub shifted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keymap {
    lent: Vec<(u32, Key)>,
}

fn printable() -> impl Iterator<Item = (u32, [Key; 2])> {
    let keys = |(plain, shifted)| [Key::Char(plain), Key::Char(shifted)];
    ROWS.into_iter()
        .flat_map(move |(first, plain, shifted)| (first..).zip(plain.chars().zip(shifted.chars()).map(keys)))
}

fn fixed() -> impl Iterator<Item = (u32, Keysym)> {
    FIXED.into_iter().flat_map(|(first, keysyms)| (first..).zip(keysyms.iter().copied()))
}

/// A modifier's key code and bit.
pub fn modifier(keysym: Keysym) -> Option<(u32, u32)> {
    Some((fixed().find(|key| key.1 == keysym)?.0, MODIFIERS.iter().find(|modifier| modifier.0 == keysym)?.2))
}

impl Keymap {
    /// One that has the first of `keys`, and as many of the following as fit.
    pub fn with(keys: &[Key]) -> Self {
        let mut free: Vec<u32> = printable().map(|(code, _)| code).collect();
        let mut foreign = Vec::new();
        for key in keys {
            let home = Self::default().stroke(*key).map(|stroke| stroke.code);
            let needs_room = home.map_or(!foreign.contains(key), |home| free.contains(&home));
            if needs_room && foreign.len() == free.len() {
                break;
            }
            free.retain(|code| Some(*code) != home);
            foreign.extend((needs_room && home.is_none()).then_some(*key));
        }
        Self { lent: free.into_iter().zip(foreign).collect() }
    }

    fn keys(&self) -> impl Iterator<Item = (u32, [Key; 2])> {
        let loan = |code| self.lent.iter().find(|loan| loan.0 == code).map(|loan| [loan.1; 2]);
        let tab = |keysym| if keysym == Keysym::Tab { Keysym::ISO_Left_Tab } else { keysym };
        let fixed = fixed().map(move |(code, keysym)| (code, [keysym, tab(keysym)].map(Key::from_keysym)));
        printable().map(move |(code, own)| (code, loan(code).unwrap_or(own))).chain(fixed)
    }

    pub fn stroke(&self, key: Key) -> Option<Stroke> {
        self.keys()
            .find(|(_, levels)| levels.contains(&key))
            .map(|(code, [plain, _])| Stroke { code, shifted: plain != key })
    }

    /// In XKB's text form. Symbols are numbers, so no text that is typed becomes part of it.
    pub fn text(&self) -> String {
        let (mut codes, mut symbols) = (String::new(), String::new());
        for (code, [plain, shifted]) in self.keys() {
            let [plain, shifted] = [plain, shifted].map(|key| format!("{:#x}", key.keysym().raw()));
            let levels = if plain == shifted { plain } else { format!("{plain}, {shifted}") };
            let _ = writeln!(codes, "<K{code}> = {};", code + XKB_OFFSET);
            let _ = writeln!(symbols, "key <K{code}> {{ [ {levels} ] }};");
        }
        for (keysym, name, _) in MODIFIERS {
            let _ = writeln!(symbols, "modifier_map {name} {{ {:#x} }};", keysym.raw());
        }
        format!(
            "xkb_keymap {{\nxkb_keycodes {{ minimum = 8; maximum = 255;\n{codes}}};\n\
             xkb_types {{ include \"complete\" }};\nxkb_compatibility {{ include \"complete\" }};\n\
             xkb_symbols {{\n{symbols}}};\n}};\n\0"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_typed_in_long_runs_and_no_two_keys_share_a_stroke() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..100 {
            let ascii_share = random.f32();
            let pick = |_| {
                Key::Char(if random.f32() < ascii_share {
                    random.char(' '..='~')
                } else {
                    random.char('¡'..='\u{3ff}')
                })
            };
            let keys: Vec<Key> = (0..100).map(pick).collect();
            let keymap = Keymap::with(&keys);
            let strokes: Vec<Stroke> = keys.iter().map_while(|key| keymap.stroke(*key)).collect();
            assert!(strokes.len() >= printable().count(), "{keys:?}");
            for (key, stroke) in keys.iter().zip(strokes) {
                let levels: Vec<_> = keymap.keys().filter(|(code, _)| *code == stroke.code).collect();
                assert!(matches!(levels[..], [(_, levels)] if levels[usize::from(stroke.shifted)] == *key), "{key}");
            }
        }
    }
}
