//! The live keymap, read the other way round: from a key's meaning to how to press it.

use std::collections::HashMap;

use x11rb::protocol::xkb::{self, ConnectionExt, GetMapReply, GroupsWrap, KeySymMap, KeyType, MapPart};
use x11rb::protocol::xproto::ModMask;
use xkeysym::Keysym;

use crate::x11::Server;
use crate::{Error, Key, Result};

pub const CORE_KEYBOARD: xkb::DeviceSpec = 0x100;

/// The last keycode of the letter block. Later ones repeat some of its symbols on rare keys.
const SPACE_BAR: u8 = 65;

/// How to produce one key.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    pub keycode: u8,
    pub group: u8,
    /// The Shift and AltGr keys that select its level.
    pub level_keys: [Option<u8>; 2],
}

pub struct Layout {
    pub device: u8,
    pub min_keycode: u8,
    pub max_keycode: u8,
    pub keys: Vec<KeySymMap>,
    types: Vec<KeyType>,
    modifiers: HashMap<u8, ModMask>,
}

impl Layout {
    pub fn read(server: &Server) -> Result<Self> {
        if !server.extensions.xkb {
            return Err(Error::Unsupported("typing without the XKB extension"));
        }
        let parts = MapPart::KEY_TYPES | MapPart::KEY_SYMS | MapPart::MODIFIER_MAP;
        let (none, no_mods) = (0u16.into(), 0u16.into());
        let request =
            server.conn.xkb_get_map(CORE_KEYBOARD, parts, none, 0, 0, 0, 0, 0, 0, 0, 0, no_mods, 0, 0, 0, 0, 0, 0)?;
        let GetMapReply { device_id, min_key_code, max_key_code, map, .. } = request.reply()?;
        let modifiers = map.modmap_rtrn.unwrap_or_default();
        Ok(Self {
            device: device_id,
            min_keycode: min_key_code,
            max_keycode: max_key_code,
            keys: map.syms_rtrn.unwrap_or_default(),
            types: map.types_rtrn.unwrap_or_default(),
            modifiers: modifiers.iter().map(|entry| (entry.keycode, entry.mods)).collect(),
        })
    }

    pub fn entries(&self) -> impl Iterator<Item = (u8, &KeySymMap)> {
        (self.min_keycode..=self.max_keycode).zip(&self.keys)
    }

    pub fn is_modifier(&self, keycode: u8) -> bool {
        self.modifiers.contains_key(&keycode)
    }

    /// The best stroke for every key on the layout, preferring `active_group`.
    pub fn strokes(&self, active_group: u8) -> HashMap<Key, Stroke> {
        let selectors = [Keysym::Shift_L, Keysym::ISO_Level3_Shift].map(|sym| self.modifier_key(sym));
        let groups = self.keys.iter().map(group_count).max().unwrap_or(1);
        let mut found = Vec::new();
        for (keycode, key) in self.entries() {
            for group in 0..groups {
                for held in [[false, false], [true, false], [false, true], [true, true]] {
                    let used = [0, 1].map(|i| selectors[i].filter(|_| held[i]));
                    let mask = used.iter().flatten().fold(ModMask::default(), |all, &(_, mask)| all | mask);
                    let Some(keysym) = self.keysym(key, group, mask) else {
                        continue;
                    };
                    let level_keys = used.map(|selector| selector.map(|(keycode, _)| keycode));
                    found.push((Key::from_keysym(keysym), Stroke { keycode, group, level_keys }));
                }
            }
        }
        // The best comes last, and so replaces the others.
        found.sort_by_key(|(key, stroke)| {
            let rare = matches!(key, Key::Char(_)) && stroke.keycode > SPACE_BAR;
            let held = stroke.level_keys.iter().flatten().count();
            std::cmp::Reverse((stroke.group != active_group, rare, held, stroke.keycode))
        });
        found.into_iter().collect()
    }

    /// A modifier key that has this symbol in every group, and the modifier that it sets.
    pub fn modifier_key(&self, keysym: Keysym) -> Option<(u8, ModMask)> {
        let matches = |key: &KeySymMap| {
            let mut groups = key.syms.chunks(key.width.max(1).into());
            !key.syms.is_empty() && groups.all(|levels| levels[0] == keysym.raw())
        };
        let mut keys = self.entries().filter(|(_, key)| matches(key));
        keys.find_map(|(keycode, _)| Some((keycode, *self.modifiers.get(&keycode)?)))
    }

    /// What a key gives in a group with exactly these modifiers on.
    fn keysym(&self, key: &KeySymMap, group: u8, held: ModMask) -> Option<Keysym> {
        let group = usize::from(group_of(key, group)?);
        let key_type = self.types.get(usize::from(*key.kt_index.get(group)?))?;
        let relevant = held & key_type.mods_mask;
        let entry = key_type.map.iter().find(|entry| entry.active && entry.mods_mask == relevant);
        let level = usize::from(entry.map_or(0, |entry| entry.level));
        let keysym = *key.syms.get(group * usize::from(key.width) + level)?;
        (keysym != x11rb::NO_SYMBOL).then_some(Keysym::new(keysym))
    }
}

fn group_count(key: &KeySymMap) -> u8 {
    key.group_info & 0x0f
}

/// Which of its own groups a key uses. Each says what it does in a group that it lacks.
fn group_of(key: &KeySymMap, wanted: u8) -> Option<u8> {
    let last = group_count(key).checked_sub(1)?;
    Some(match GroupsWrap::from(key.group_info & 0xc0) {
        _ if wanted <= last => wanted,
        GroupsWrap::CLAMP_INTO_RANGE => last,
        GroupsWrap::REDIRECT_INTO_RANGE => Some(key.group_info >> 4 & 3).filter(|&group| group <= last).unwrap_or(0),
        _ => wanted % (last + 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_wraps_clamps_or_redirects_a_group_that_it_lacks() {
        let groups = |group_info| [0, 1, 2, 3].map(|at| group_of(&KeySymMap { group_info, ..Default::default() }, at));
        assert_eq!(groups(0), [None; 4]);
        assert_eq!(groups(0x02), [0, 1, 0, 1].map(Some));
        assert_eq!(groups(0x42), [0, 1, 1, 1].map(Some));
        assert_eq!(groups(0x93), [0, 1, 2, 1].map(Some));
        assert_eq!(groups(0xb2), [0, 1, 0, 0].map(Some));
    }
}
