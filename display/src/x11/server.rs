//! The main connection, and what was learnt about the server when it was opened.

use std::time::Duration;

use x11rb::connection::{Connection, RequestConnection};
use x11rb::cookie::Cookie;
use x11rb::errors::ReplyError;
use x11rb::protocol::res::{self, ClientIdMask, ClientIdSpec, ConnectionExt as _, QueryClientIdsReply};
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt, EventMask, GetPropertyReply};
use x11rb::protocol::{shm, xkb, xtest};

use super::authority::Authority;
use super::{Conn, connect};
use crate::name::Place;
use crate::{DisplayName, Error, Rect, Result};

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        AT_SPI_BUS, CLIPBOARD, INCR, MULTIPLE, TARGETS, TEXT, TIMESTAMP, UTF8_STRING,
        TEXT_PLAIN_UTF8: b"text/plain;charset=utf-8",
        WM_CHANGE_STATE, WM_DELETE_WINDOW, WM_PROTOCOLS, WM_STATE,
        _A11Y_CLI_BORROWED_KEYS, _A11Y_CLI_TRANSFER, _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW, _NET_SUPPORTING_WM_CHECK, _NET_WM_NAME, _NET_WM_PID, _NET_WM_PING,
        _NET_WM_STATE, _NET_WM_STATE_HIDDEN, _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT, _NET_WM_STATE_MODAL, _NET_WM_STRUT,
        _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DND, _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_WINDOW_TYPE_TOOLTIP,
        _NET_WM_WINDOW_TYPE_NORMAL, _NET_WM_WINDOW_TYPE_SPLASH, _NET_WM_WINDOW_TYPE_UTILITY,
    }
}

pub struct Extensions {
    pub xtest: bool,
    pub xkb: bool,
    pub shm: bool,
    pub res: bool,
}

pub struct Server {
    pub conn: Conn,
    pub name: DisplayName,
    pub root: u32,
    pub atoms: Atoms,
    pub extensions: Extensions,
    pub timeout: Duration,
    /// Set if the environment did not lead to a cookie that the server accepts.
    pub authority: Option<Authority>,
}

pub type Property<'c> = Cookie<'c, Conn, GetPropertyReply>;

impl Server {
    pub fn connect(name: &DisplayName, timeout: Duration) -> Result<Self> {
        let (conn, authority) = admit(name, timeout)?;
        let wanted =
            [xtest::X11_EXTENSION_NAME, xkb::X11_EXTENSION_NAME, shm::X11_EXTENSION_NAME, res::X11_EXTENSION_NAME];
        for extension in wanted {
            conn.prefetch_extension_information(extension)?;
        }
        let atoms = Atoms::new(&conn)?.reply()?;
        let [xtest, xkb, shm, res] = wanted.map(|name| matches!(conn.extension_information(name), Ok(Some(_))));
        // File descriptors and pids mean nothing on another machine.
        let local = name.place == Place::Local;
        if xkb {
            xkb::use_extension(&conn, 1, 0)?;
        }
        Ok(Self {
            root: conn.setup().roots[usize::from(name.screen)].root,
            extensions: Extensions { xtest, xkb, shm: shm && local, res: res && local },
            name: name.clone(),
            conn,
            atoms,
            timeout,
            authority,
        })
    }

    /// A second connection, for work that reads events.
    pub fn another_connection(&self) -> Result<Conn> {
        let cookie = self.authority.as_ref().map(|found| found.cookie.as_slice());
        connect(&self.name, self.timeout, cookie)
    }

    pub fn screen(&self) -> Result<Rect> {
        let root = self.conn.get_geometry(self.root)?.reply()?;
        Ok(Rect::new(0, 0, root.width.into(), root.height.into()))
    }

    /// Unlike the properties that a window manager sets, its redirection ends when it dies.
    pub fn has_window_manager(&self) -> Result<bool> {
        let root = self.conn.get_window_attributes(self.root)?.reply()?;
        Ok(root.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT))
    }

    /// Returns once the server has carried out every request so far.
    pub fn sync(&self) -> Result<()> {
        self.conn.get_input_focus()?.reply()?;
        // Nobody reads this connection's events: keymap notices, and errors about closed windows.
        while self.conn.poll_for_raw_event()?.is_some() {}
        Ok(())
    }

    pub fn property(&self, window: u32, name: impl Into<Atom>) -> Result<Property<'_>> {
        Ok(self.conn.get_property(false, window, name.into(), AtomEnum::ANY, 0, 4096)?)
    }

    /// Asks which process owns a window. Give the answer to [`Self::pid`].
    pub fn ask_pid(&self, window: u32) -> Result<PidQuery<'_>> {
        let spec = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
        let seen = self.extensions.res.then(|| self.conn.res_query_client_ids(&[spec]));
        Ok(PidQuery { seen: seen.transpose()?, claimed: self.property(window, self.atoms._NET_WM_PID)? })
    }

    /// The pid that the server sees, else the one that the app claims, which is wrong in a sandbox.
    pub fn pid(query: PidQuery<'_>) -> Result<Option<u32>> {
        let seen = query.seen.map(|seen| optional(seen.reply())).transpose()?.flatten();
        let seen = seen.and_then(|reply| reply.ids.first()?.value.first().copied());
        let claimed = words(query.claimed)?.first().copied();
        Ok(seen.into_iter().chain(claimed).find(|&pid| pid != 0))
    }

    pub fn window_manager_pid(&self) -> Result<Option<u32>> {
        let check = words(self.property(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?)?;
        match check.first() {
            Some(&window) if self.has_window_manager()? => Self::pid(self.ask_pid(window)?),
            _ => Ok(None),
        }
    }
}

fn admit(name: &DisplayName, timeout: Duration) -> Result<(Conn, Option<Authority>)> {
    match connect(name, timeout, None) {
        Err(refusal @ Error::NotAdmitted { .. }) => {
            let found = Authority::of_server(name).ok_or(refusal)?;
            Ok((connect(name, timeout, Some(&found.cookie))?, Some(found)))
        }
        outcome => Ok((outcome?, None)),
    }
}

pub struct PidQuery<'c> {
    seen: Option<Cookie<'c, Conn, QueryClientIdsReply>>,
    claimed: Property<'c>,
}

/// A reply, or `None` if the server refused, as it does when a window has just been destroyed.
pub fn optional<T>(reply: Result<T, ReplyError>) -> Result<Option<T>> {
    match reply {
        Ok(reply) => Ok(Some(reply)),
        Err(ReplyError::X11Error(_)) => Ok(None),
        Err(ReplyError::ConnectionError(error)) => Err(error.into()),
    }
}

/// A property's 32-bit values; none if it or its window is missing.
pub fn words(property: Property<'_>) -> Result<Vec<u32>> {
    let reply = optional(property.reply())?;
    Ok(reply.iter().filter_map(GetPropertyReply::value32).flatten().collect())
}

/// Decodes X's `STRING` type.
pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}
