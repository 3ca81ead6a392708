//! The one table of key names.

use xkeysym::Keysym;

use super::{Key, Modifiers};

/// Names besides the X keysym's own. The first of each row is the one that is printed.
const ALIASES: &[(Keysym, &[&str])] = &[
    (Keysym::Return, &["Enter", "return", "ret"]),
    (Keysym::Tab, &["Tab"]),
    (Keysym::Escape, &["Escape", "esc"]),
    (Keysym::BackSpace, &["Backspace", "bksp"]),
    (Keysym::Delete, &["Delete", "del"]),
    (Keysym::Insert, &["Insert", "ins"]),
    (Keysym::Home, &["Home"]),
    (Keysym::End, &["End"]),
    (Keysym::Prior, &["PageUp", "pgup"]),
    (Keysym::Next, &["PageDown", "pgdn", "pgdown"]),
    (Keysym::Left, &["ArrowLeft", "left", "leftarrow"]),
    (Keysym::Right, &["ArrowRight", "right", "rightarrow"]),
    (Keysym::Up, &["ArrowUp", "up", "uparrow"]),
    (Keysym::Down, &["ArrowDown", "down", "downarrow"]),
    (Keysym::Menu, &["ContextMenu", "apps"]),
    (Keysym::Print, &["PrintScreen", "prtsc", "prtscr"]),
    (Keysym::Caps_Lock, &["CapsLock", "caps"]),
    (Keysym::Num_Lock, &["NumLock"]),
    (Keysym::Scroll_Lock, &["ScrollLock"]),
    (Keysym::ISO_Level3_Shift, &["AltGraph", "altgr"]),
    (Keysym::Control_R, &["ControlRight"]),
    (Keysym::Alt_R, &["AltRight"]),
    (Keysym::Shift_R, &["ShiftRight"]),
    (Keysym::Super_R, &["MetaRight"]),
    (Keysym::KP_Enter, &["NumpadEnter"]),
    (Keysym::KP_Add, &["NumpadAdd"]),
    (Keysym::KP_Subtract, &["NumpadSubtract"]),
    (Keysym::KP_Multiply, &["NumpadMultiply"]),
    (Keysym::KP_Divide, &["NumpadDivide"]),
    (Keysym::KP_Decimal, &["NumpadDecimal"]),
    (Keysym::XF86_Back, &["BrowserBack"]),
    (Keysym::XF86_Forward, &["BrowserForward"]),
    (Keysym::XF86_AudioMute, &["AudioVolumeMute"]),
    (Keysym::XF86_AudioLowerVolume, &["AudioVolumeDown"]),
    (Keysym::XF86_AudioRaiseVolume, &["AudioVolumeUp"]),
    (Keysym::space, &["Space", "spacebar"]),
    (Keysym::grave, &["Backquote", "backtick"]),
    (Keysym::apostrophe, &["Quote"]),
    (Keysym::minus, &["Minus", "dash"]),
    (Keysym::equal, &["Equal", "equals"]),
    (Keysym::period, &["Period", "dot"]),
];

/// A name without its case and word separators, so that `Page_Down` equals `pagedown`.
fn fold(name: &str) -> String {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

/// Turns on the modifier with this name. False if there is none.
pub fn add_modifier(modifiers: &mut Modifiers, name: &str) -> bool {
    let name = fold(name);
    let sides = ["", "l", "r", "left", "right"];
    sides.iter().filter_map(|side| name.strip_suffix(side)).any(|name| {
        match name {
            "ctrl" | "control" | "ctl" | "controlormeta" | "cmdorctrl" => modifiers.ctrl = true,
            "alt" | "option" | "opt" => modifiers.alt = true,
            "shift" => modifiers.shift = true,
            "super" | "meta" | "cmd" | "command" | "win" | "windows" => modifiers.meta = true,
            _ => return false,
        }
        true
    })
}

/// The key with this name. The left-hand modifiers are not keys.
pub fn key(name: &str) -> Option<Key> {
    if let Ok(character) = name.parse() {
        return Key::typing(character);
    }
    let folded = fold(name);
    let is_alias = |alias: &&str| alias.eq_ignore_ascii_case(&folded);
    if let Some((keysym, _)) = ALIASES.iter().find(|(_, aliases)| aliases.iter().any(is_alias)) {
        return Some(Key::from_keysym(*keysym));
    }
    if add_modifier(&mut Modifiers::default(), name) {
        return None;
    }
    numbered(&folded).or_else(|| by_keysym_name(name, &folded).map(Key::from_keysym))
}

/// `KeyA`, `Digit1`, `Numpad1`, `F5` and `U20AC`.
fn numbered(folded: &str) -> Option<Key> {
    let character = |prefix| folded.strip_prefix(prefix)?.parse::<char>().ok();
    let nth = |prefix, first: u32, last: u32, base: Keysym| {
        let number: u32 = folded.strip_prefix(prefix)?.parse().ok()?;
        (first..=last).contains(&number).then(|| Key::named(Keysym::new(base.raw() + number - first)))
    };
    let code_point = || {
        let hex = folded.strip_prefix('u').filter(|hex| hex.len() >= 4)?;
        Key::typing(char::from_u32(u32::from_str_radix(hex, 16).ok()?)?)
    };
    let letter = character("key").filter(char::is_ascii_lowercase);
    let digit = character("digit").filter(char::is_ascii_digit);
    (letter.or(digit).map(Key::Char))
        .or_else(|| nth("numpad", 0, 9, Keysym::KP_0))
        .or_else(|| nth("f", 1, 35, Keysym::F1))
        .or_else(code_point)
}

/// Case tells `Eacute` from `eacute`, so an exact match wins.
fn by_keysym_name(name: &str, folded: &str) -> Option<Keysym> {
    let ranges = [0x20..=0x20ff, 0xfd00..=0xffff, 0x0100_0100..=0x0100_28ff, 0x1008_fe00..=0x1008_ffff];
    // The table has no index by name. Checking the last letter first spares nearly every allocation.
    let last = folded.bytes().last();
    let ends_alike = |known: &str| known.bytes().last().map(|byte| byte.to_ascii_lowercase()) == last;
    let all = ranges.into_iter().flatten().map(Keysym::new).filter(|keysym| keysym.name().is_some_and(ends_alike));
    let named = all.filter_map(|keysym| Some((keysym, keysym_name(keysym)?)));
    let close: Vec<_> = named.filter(|(_, known)| fold(known) == folded).collect();
    let exact = close.iter().find(|(_, known)| known == name);
    exact.or(close.last()).map(|&(keysym, _)| keysym)
}

fn keysym_name(keysym: Keysym) -> Option<String> {
    Some(keysym.name()?.replacen("XK_", "", 1))
}

pub fn name(keysym: Keysym) -> String {
    match ALIASES.iter().find(|(known, _)| *known == keysym) {
        Some((_, aliases)) => aliases[0].to_owned(),
        None => keysym_name(keysym).unwrap_or_else(|| format!("{:#x}", keysym.raw())),
    }
}
