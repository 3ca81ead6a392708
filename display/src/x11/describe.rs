//! Reading one window's geometry and its ICCCM and EWMH properties.

use x11rb::cookie::Cookie;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, GetGeometryReply, TranslateCoordinatesReply};

use super::server::{PidQuery, Property};
use super::stack::TopLevel;
use super::{Atoms, Conn, Server, latin1, optional, words};
use crate::{Margins, Rect, Result, Window, WindowId, WindowKind};

/// The value of `WM_STATE` for a window that is minimised.
pub const ICONIC: u32 = 3;

/// The requests in flight about one window.
pub struct Question<'c> {
    top: TopLevel,
    geometry: Cookie<'c, Conn, GetGeometryReply>,
    origin: Cookie<'c, Conn, TranslateCoordinatesReply>,
    pid: PidQuery<'c>,
    title: Property<'c>,
    legacy_title: Property<'c>,
    class: Property<'c>,
    types: Property<'c>,
    states: Property<'c>,
    legacy_state: Property<'c>,
    decorations: Property<'c>,
    shadow: Property<'c>,
    transient_for: Property<'c>,
}

impl<'c> Question<'c> {
    pub fn ask(server: &'c Server, top: TopLevel) -> Result<Self> {
        let (window, atoms) = (top.client, &server.atoms);
        Ok(Self {
            top,
            geometry: server.conn.get_geometry(window)?,
            origin: server.conn.translate_coordinates(window, server.root, 0, 0)?,
            pid: server.ask_pid(window)?,
            title: server.property(window, atoms._NET_WM_NAME)?,
            legacy_title: server.property(window, AtomEnum::WM_NAME)?,
            class: server.property(window, AtomEnum::WM_CLASS)?,
            types: server.property(window, atoms._NET_WM_WINDOW_TYPE)?,
            states: server.property(window, atoms._NET_WM_STATE)?,
            legacy_state: server.property(window, atoms.WM_STATE)?,
            decorations: server.property(window, atoms._NET_FRAME_EXTENTS)?,
            shadow: server.property(window, atoms._GTK_FRAME_EXTENTS)?,
            transient_for: server.property(window, AtomEnum::WM_TRANSIENT_FOR)?,
        })
    }

    /// `None` if the window has gone, or is neither shown nor minimised.
    pub fn answer(self, server: &Server, active: Option<u32>) -> Result<Option<Window>> {
        let (top, atoms) = (self.top, &server.atoms);
        let (Some(size), Some(origin)) = (optional(self.geometry.reply())?, optional(self.origin.reply())?) else {
            return Ok(None);
        };
        let states = words(self.states)?;
        let iconic = words(self.legacy_state)?.first() == Some(&ICONIC);
        let minimized = top.managed && (iconic || states.contains(&atoms._NET_WM_STATE_HIDDEN));
        if !top.mapped && !minimized {
            return Ok(None);
        }

        let client = Rect::new(origin.dst_x.into(), origin.dst_y.into(), size.width.into(), size.height.into());
        // The property outlives a window manager that was killed; the frame does not.
        let decorations = margins(self.decorations)?.filter(|_| top.outer != top.client);
        let shadow = margins(self.shadow)?;
        let transient_for = words(self.transient_for)?.first().copied();
        let transient_for = transient_for.filter(|&id| id != x11rb::NONE && id != server.root);
        let title = Some(text(self.title)?).filter(|title| !title.is_empty());
        let maximized = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
        Ok(Some(Window {
            id: WindowId(top.client),
            pid: Server::pid(self.pid)?,
            title: title.map_or_else(|| text(self.legacy_title), Ok)?,
            // The property holds the instance name and then the class.
            class: text(self.class)?.rsplit('\0').next().unwrap_or_default().to_owned(),
            kind: kind(atoms, top, &words(self.types)?, transient_for.is_some()),
            client,
            frame: client.grow(decorations.unwrap_or_default()).shrink(shadow.unwrap_or_default()),
            shadow,
            isolated: false,
            active: active == Some(top.client) && !minimized,
            minimized,
            maximized: maximized.iter().all(|state| states.contains(state)),
            modal: states.contains(&atoms._NET_WM_STATE_MODAL),
            transient_for: transient_for.map(WindowId),
        }))
    }
}

fn kind(atoms: &Atoms, top: TopLevel, types: &[u32], transient: bool) -> WindowKind {
    let known = [
        (atoms._NET_WM_WINDOW_TYPE_NORMAL, WindowKind::Normal),
        (atoms._NET_WM_WINDOW_TYPE_UTILITY, WindowKind::Normal),
        (atoms._NET_WM_WINDOW_TYPE_DIALOG, WindowKind::Dialog),
        (atoms._NET_WM_WINDOW_TYPE_TOOLTIP, WindowKind::Tooltip),
        (atoms._NET_WM_WINDOW_TYPE_DND, WindowKind::Tooltip),
        (atoms._NET_WM_WINDOW_TYPE_DOCK, WindowKind::Dock),
        (atoms._NET_WM_WINDOW_TYPE_DESKTOP, WindowKind::Desktop),
        (atoms._NET_WM_WINDOW_TYPE_SPLASH, WindowKind::Splash),
    ];
    // The types come in the app's order of preference.
    match types.iter().find_map(|wanted| known.iter().find(|(atom, _)| atom == wanted)).map(|&(_, kind)| kind) {
        None | Some(WindowKind::Normal | WindowKind::Dialog) if top.override_redirect => WindowKind::Popup,
        Some(kind) => kind,
        None if transient && types.is_empty() => WindowKind::Dialog,
        None => WindowKind::Normal,
    }
}

fn margins(property: Property<'_>) -> Result<Option<Margins>> {
    let sides = <[u32; 4]>::try_from(words(property)?).ok();
    let sides = sides.map(|sides| sides.map(u32::cast_signed));
    Ok(sides.map(|[left, right, top, bottom]| Margins { left, right, top, bottom }))
}

/// Apps put UTF-8 into properties of any type, so the bytes decide the encoding.
fn text(property: Property<'_>) -> Result<String> {
    let Some(reply) = optional(property.reply())? else { return Ok(String::new()) };
    let text = match str::from_utf8(&reply.value) {
        Ok(text) => text.to_owned(),
        // We read only the start of a long one, which may end within a character.
        Err(cut) if reply.bytes_after > 0 && cut.error_len().is_none() => {
            String::from_utf8_lossy(&reply.value[..cut.valid_up_to()]).into_owned()
        }
        Err(_) => latin1(&reply.value),
    };
    Ok(text.trim_end_matches('\0').to_owned())
}
