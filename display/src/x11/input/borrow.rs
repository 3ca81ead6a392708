//! Lending unused keycodes to characters that the layout lacks.
//!
//! Loans are noted on the root window before they are made, so that the next process can reclaim
//! them if this one is killed.

use std::borrow::Cow;

use x11rb::connection::RequestConnection;
use x11rb::protocol::xkb::{self, KeySymMap, SetMapAux, SetMapRequest};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use super::layout::Layout;
use crate::x11::{Server, words};
use crate::{Key, Result};

/// The index of a key type that XKB always has. Shift alone picks the level, and no case is implied.
const TWO_LEVEL: u8 = 1;

/// The device behind XTEST. The server creates it right after the core pointer and keyboard.
const XTEST_KEYBOARD: u8 = 5;

/// The keycodes that are free or already lent.
pub struct Spares {
    keycodes: Vec<u8>,
    /// Each lent keycode with its first symbol.
    lent: Vec<[u32; 2]>,
}

impl Spares {
    pub fn find(server: &Server, layout: &Layout) -> Result<Self> {
        let noted = words(server.property(server.root, server.atoms._A11Y_CLI_BORROWED_KEYS)?)?;
        let mut spares = Self { keycodes: Vec::new(), lent: Vec::new() };
        // Keycode 8 is "no key" to toolkits that think in kernel scan codes.
        for (keycode, key) in layout.entries().filter(|&(code, _)| code > 8 && !layout.is_modifier(code)) {
            // A note is void once a new layout has given the key another meaning.
            let loan = key.syms.first().map(|&first| [keycode.into(), first]);
            let loan = loan.filter(|loan| noted.chunks(2).any(|note| note == loan));
            if loan.is_some() || key.syms.is_empty() {
                spares.keycodes.push(keycode);
                spares.lent.extend(loan);
            }
        }
        Ok(spares)
    }

    /// How many keys can be lent at once.
    pub fn capacity(&self) -> usize {
        self.keycodes.len() * 2
    }

    pub fn includes(&self, keycode: u8) -> bool {
        self.keycodes.contains(&keycode)
    }

    pub fn any_lent(&self) -> bool {
        !self.lent.is_empty()
    }

    /// Replaces all loans with `keys`; with none, the keymap is as it was.
    pub fn lend(&self, server: &Server, layout: &Layout, keys: &[Key]) -> Result<()> {
        let (Some(&first), Some(&last)) = (self.keycodes.first(), self.keycodes.last()) else {
            return Ok(());
        };
        let index = |keycode: u8| usize::from(keycode - layout.min_keycode);
        let (mut map, mut notes) = (layout.keys.clone(), self.lent.clone());
        for (slot, &keycode) in self.keycodes.iter().enumerate() {
            // Shifted levels fill last, so that a short loan needs no modifier.
            let plain = keys.get(slot).map(|key| key.keysym().raw());
            let shifted = keys.get(slot + self.keycodes.len()).map(|key| key.keysym().raw());
            notes.extend(plain.map(|plain| [keycode.into(), plain]));
            map[index(keycode)] = plain.map_or_else(KeySymMap::default, |plain| KeySymMap {
                kt_index: [TWO_LEVEL, 0, 0, 0],
                group_info: 1,
                width: 2,
                syms: vec![plain, shifted.unwrap_or(plain)],
            });
        }

        let (conn, ledger) = (&server.conn, server.atoms._A11Y_CLI_BORROWED_KEYS);
        conn.change_property32(PropMode::REPLACE, server.root, ledger, AtomEnum::CARDINAL, notes.as_flattened())?;
        // One request spans all the keys, because every app reloads the keymap after each. Naming
        // the devices leaves physical keyboards, which can have other layouts, untouched.
        for device in [XTEST_KEYBOARD, layout.device] {
            let request = set_symbols(layout, device, first, &map[index(first)..=index(last)]);
            conn.send_trait_request_without_reply(request)?.check()?;
        }
        if keys.is_empty() {
            conn.delete_property(server.root, ledger)?;
        }
        server.sync()
    }
}

fn set_symbols(layout: &Layout, device: u8, first: u8, keys: &[KeySymMap]) -> SetMapRequest<'static> {
    SetMapRequest {
        device_spec: xkb::DeviceSpec::from(device),
        flags: Default::default(),
        min_key_code: layout.min_keycode,
        max_key_code: layout.max_keycode,
        first_key_sym: first,
        n_key_syms: keys.len() as u8,
        total_syms: keys.iter().map(|key| key.syms.len() as u16).sum(),
        values: Cow::Owned(SetMapAux::new().syms(keys.to_vec())),
        first_type: 0,
        n_types: 0,
        first_key_action: 0,
        n_key_actions: 0,
        total_actions: 0,
        first_key_behavior: 0,
        n_key_behaviors: 0,
        total_key_behaviors: 0,
        first_key_explicit: 0,
        n_key_explicit: 0,
        total_key_explicit: 0,
        first_mod_map_key: 0,
        n_mod_map_keys: 0,
        total_mod_map_keys: 0,
        first_v_mod_map_key: 0,
        n_v_mod_map_keys: 0,
        total_v_mod_map_keys: 0,
        virtual_mods: Default::default(),
    }
}
