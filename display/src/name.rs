//! The name of a display, and finding the one to use.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

use rustix::net::SocketAddrUnix;

use crate::socket::connect_unix;
use crate::{Error, Result, paths, process, runtime};

/// A `DISPLAY` value in canonical form: `:99`, `:99.0` and `unix:99` are equal.
/// A Wayland display goes by the full path of its socket.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DisplayName {
    pub(crate) place: Place,
    /// This and the screen are 0 on Wayland.
    pub(crate) number: u16,
    pub(crate) screen: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Place {
    Local,
    /// Reached over TCP, as with SSH forwarding.
    Host(String),
    Wayland(PathBuf),
}

impl DisplayName {
    /// The display with this number on this machine.
    pub fn local(number: u16) -> Self {
        Self { place: Place::Local, number, screen: 0 }
    }

    pub fn number(&self) -> u16 {
        self.number
    }

    /// The display that a value of `WAYLAND_DISPLAY` stands for in this environment.
    fn wayland(socket: &Path) -> Self {
        let directory = variable("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|directory| directory.is_absolute());
        let directory = directory.unwrap_or_else(|| format!("/run/user/{}", paths::uid()).into());
        Self { place: Place::Wayland(directory.join(socket).components().collect()), ..Self::local(0) }
    }

    /// Whether it is the kind of display that [`runtime::up`] starts.
    pub fn could_be_started(&self) -> bool {
        *self == Self::local(self.number)
    }

    pub(crate) fn wayland_socket(&self) -> Option<&Path> {
        match &self.place {
            Place::Wayland(socket) => Some(socket),
            _ => None,
        }
    }

    /// The display that `WAYLAND_DISPLAY` names.
    pub(crate) fn of_wayland_session() -> Option<Self> {
        variable("WAYLAND_DISPLAY").map(|socket| Self::wayland(socket.as_ref()))
    }

    /// Whether this X display is the compositor's Xwayland. Connecting to ask would start it.
    fn is_served_by(&self, compositor: &Self) -> bool {
        let served = || {
            let lock = fs::read_to_string(paths::x_lock(self.number)).ok()?;
            let holder: u32 = lock.trim_matches([' ', '\n', '\0']).parse().ok()?;
            let socket = connect_unix(&SocketAddrUnix::new(compositor.wayland_socket()?).ok()?).ok()?;
            Some(process::peer(&socket)? == holder)
        };
        self.place == Place::Local && served() == Some(true)
    }

    /// `DISPLAY`, unless it is only the Xwayland of `WAYLAND_DISPLAY`; else `WAYLAND_DISPLAY`; else the one
    /// desktop that [`runtime::up`] started for this user.
    pub fn discover() -> Result<Option<Self>> {
        let x11 = variable("DISPLAY").map(|value| value.to_string_lossy().parse::<Self>()).transpose()?;
        let wayland =
            Self::of_wayland_session().filter(|wayland| x11.as_ref().is_none_or(|x11| x11.is_served_by(wayland)));
        if let Some(named) = wayland.or(x11) {
            return Ok(Some(named));
        }
        let mut started = runtime::started_displays()?;
        match started.len() {
            0 | 1 => Ok(started.pop()),
            _ => Err(Error::SeveralDisplays(started)),
        }
    }

    /// This user's private directory for the display, created if it is missing.
    ///
    /// It depends on nothing in the environment, so every process finds the same one.
    pub fn state_dir(&self) -> Result<PathBuf> {
        let user = paths::user_dir();
        paths::ensure_private(&user)?;
        let dir = user.join(self.dir_name());
        paths::ensure_private(&dir)?;
        Ok(dir)
    }

    /// The same directory if it is there, for callers that must leave no trace.
    pub fn existing_state_dir(&self) -> Option<PathBuf> {
        let user = paths::user_dir();
        paths::exists_private(&user).ok()?.then(|| user.join(self.dir_name()))
    }

    /// Locks a file in the state directory. The kernel releases the lock if its holder dies.
    pub fn take_turn(&self, lock: &str, deadline: Instant) -> Result<File> {
        let path = self.state_dir()?.join(lock);
        let file = File::options().append(true).create(true).open(&path).map_err(Error::file(&path))?;
        let locked = process::poll_until(deadline, || Ok(file.try_lock().ok()))?;
        locked.map(|()| file).ok_or(Error::Timeout("another start or stop on this display"))
    }

    fn dir_name(&self) -> String {
        let Some(socket) = self.wayland_socket() else {
            return self.to_string().trim_start_matches(':').to_owned();
        };
        // A hash, since the sockets in the directory must have short paths. This is FNV-1a, which no release changes.
        let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        format!("wayland-{:016x}", socket.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl FromStr for DisplayName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().starts_with('/') || text.trim().starts_with("wayland-") && !text.contains(':') {
            return Ok(Self::wayland(text.trim().as_ref()));
        }
        let parse = || {
            let (host, rest) = text.trim().rsplit_once(':')?;
            let (number, screen) = rest.split_once('.').unwrap_or((rest, "0"));
            let place = match host {
                "" | "unix" | "unix/" => Place::Local,
                // The host becomes part of a path.
                _ if host.contains(['/', '\0']) => return None,
                _ => Place::Host(host.to_owned()),
            };
            Some(Self { place, number: number.parse().ok()?, screen: screen.parse().ok()? })
        };
        parse().ok_or_else(|| Error::parse(text, "a display name such as :99"))
    }
}

impl fmt::Display for DisplayName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Local => write!(f, ":{}", self.number)?,
            Place::Host(host) => write!(f, "{host}:{}", self.number)?,
            Place::Wayland(socket) => socket.display().fmt(f)?,
        }
        match self.screen {
            0 => Ok(()),
            screen => write!(f, ".{screen}"),
        }
    }
}

crate::serde_as_string!(DisplayName);
