//! Finding the buses that belong to a display, from nothing but its name.

use std::os::unix::net::UnixStream;
use std::path::Path;

use rustix::net::SocketAddrUnix;

use crate::process::{self, Environ};
use crate::runtime::{Record, TOKEN_VARIABLE};
use crate::socket::connect_unix;
use crate::x11::Server;
use crate::{Display, DisplayName};

/// What makes each toolkit expose its widgets.
const SWITCHES: [(&str, Option<&str>); 8] = [
    ("ACCESSIBILITY_ENABLED", Some("1")),
    ("GNOME_ACCESSIBILITY", Some("1")),
    ("QT_ACCESSIBILITY", Some("1")),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", Some("1")),
    ("SAL_USE_VCLPLUGIN", Some("gtk3")),
    ("NO_AT_BRIDGE", None),
    ("GTK_A11Y", None),
    // Qt 6.4 never starts its bridge when this is set.
    ("AT_SPI_BUS_ADDRESS", None),
];

/// What keeps each toolkit on this display: its value on X11, and on Wayland.
const PLATFORM: [(&str, &str, &str); 3] = [
    ("XDG_SESSION_TYPE", "x11", "wayland"),
    ("GDK_BACKEND", "x11", "wayland,x11"),
    ("QT_QPA_PLATFORM", "xcb", "wayland;xcb"),
];

/// Our own desktops have no GPU. On software OpenGL, a GTK 4 app with an animation takes two cores
/// and never finds the time to join the accessibility bus.
const WITHOUT_GPU: (&str, Option<&str>) = ("GSK_RENDERER", Some("cairo"));

/// The desktop session on a display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Session {
    pub session_bus: Option<String>,
    /// Candidate addresses, the most trusted first. Any of them may be stale.
    pub accessibility_buses: Vec<String>,
    display: DisplayName,
    runtime_dir: Option<String>,
    authority: Option<String>,
    /// Set on a desktop of our own.
    token: Option<String>,
}

impl Session {
    /// Reads our own record of the desktop, or else asks the display and the programs on it.
    pub fn find(display: &Display) -> Self {
        match Record::live(display.name()) {
            Some(record) => Self {
                accessibility_buses: record.accessibility_bus.iter().cloned().collect(),
                ..Self::private(display.name(), &record)
            },
            None => Self::foreign(display),
        }
    }

    /// The session of a desktop that we started.
    pub(crate) fn private(display: &DisplayName, record: &Record) -> Self {
        let run_dir = &record.run_dir;
        Self {
            session_bus: Some(format!("unix:path={}/bus", run_dir.display())),
            accessibility_buses: Vec::new(),
            display: display.clone(),
            runtime_dir: Some(run_dir.display().to_string()),
            authority: None,
            token: Some(record.token.clone()),
        }
    }

    fn foreign(display: &Display) -> Self {
        let (server, name) = (display.backend.as_x11().map(|x11| &x11.server), display.name());
        let mut session = Self {
            session_bus: None,
            accessibility_buses: server.and_then(published_bus).into_iter().collect(),
            display: name.clone(),
            runtime_dir: None,
            authority: server
                .and_then(|server| server.authority.as_ref())
                .map(|found| found.path.display().to_string()),
            token: None,
        };
        let manager =
            server.map_or_else(|| display.backend.server_pid(), |server| server.window_manager_pid().ok().flatten());
        let apps = display.windows().unwrap_or_default().into_iter().filter_map(|window| window.pid);
        for pid in manager.into_iter().chain(apps) {
            // A program on this display vouches for a bus, unless the bus was started for another X display.
            session.adopt(&Environ::of(pid), |owner| server.is_none() || owner.is_none_or(|owner| owner == name));
        }
        // On X our own environment proves nothing: DISPLAY is often the only variable that was changed.
        let is_own_session = DisplayName::of_wayland_session().as_ref() == Some(name);
        session.adopt(&Environ::of(std::process::id()), |owner| is_own_session || owner == Some(name));
        session
    }

    /// Takes the live buses named in `environ` whose own display satisfies `trusted`.
    fn adopt(&mut self, environ: &Environ, trusted: impl Fn(Option<&DisplayName>) -> bool) {
        let usable = |address: &String| {
            reach_bus(address).is_some_and(|socket| {
                let daemon = process::peer(&socket).map(Environ::of);
                trusted(daemon.and_then(|daemon| daemon.get("DISPLAY")?.parse().ok()).as_ref())
            })
        };
        let variable = |name| environ.get(name).map(str::to_owned);
        if self.session_bus.is_none() {
            let runtime_dir = variable("XDG_RUNTIME_DIR");
            let default = runtime_dir.as_ref().map(|dir| format!("unix:path={dir}/bus"));
            self.session_bus = variable("DBUS_SESSION_BUS_ADDRESS").or(default).filter(usable);
            self.runtime_dir = runtime_dir.filter(|_| self.session_bus.is_some());
        }
        let new = variable("AT_SPI_BUS_ADDRESS").filter(|bus| !self.accessibility_buses.contains(bus));
        self.accessibility_buses.extend(new.filter(usable));
    }

    /// The variables to set for an app on this display; `None` means unset. The app ends with the desktop.
    pub fn app_environment(&self) -> Vec<(String, Option<String>)> {
        let mut variables = self.shell_environment();
        variables.push((TOKEN_VARIABLE.to_owned(), self.token.clone()));
        variables
    }

    /// The same for a person's shell, whose programs are not ours to end.
    pub fn shell_environment(&self) -> Vec<(String, Option<String>)> {
        let display = self.display.to_string();
        let socket = self.display.wayland_socket();
        let own = [
            ("WAYLAND_DISPLAY", socket.and_then(|socket| socket.file_name()?.to_str())),
            ("DBUS_SESSION_BUS_ADDRESS", self.session_bus.as_deref()),
            ("XDG_RUNTIME_DIR", socket.and_then(Path::parent).and_then(Path::to_str).or(self.runtime_dir.as_deref())),
        ];
        // On Wayland the caller's DISPLAY stays, for apps that need Xwayland.
        let x_display = socket.is_none().then_some(("DISPLAY", Some(display.as_str())));
        let platform = PLATFORM.map(|(name, x11, wayland)| (name, Some(if socket.is_some() { wayland } else { x11 })));
        let own = x_display.into_iter().chain(own).chain(platform);
        let authority = self.authority.as_deref().map(|path| ("XAUTHORITY", Some(path)));
        let all = own.chain(authority).chain(SWITCHES).chain(self.token.as_ref().map(|_| WITHOUT_GPU));
        all.map(|(name, value)| (name.to_owned(), value.map(str::to_owned))).collect()
    }
}

/// The address that the accessibility bus launcher left on the root window.
fn published_bus(server: &Server) -> Option<String> {
    let reply = server.property(server.root, server.atoms.AT_SPI_BUS).ok()?.reply().ok()?;
    String::from_utf8(reply.value).ok().filter(|address| !address.is_empty())
}

/// A connection to the bus at this address, if it is listening.
pub(crate) fn reach_bus(address: &str) -> Option<UnixStream> {
    connect_unix(&bus_socket(address)?).ok()
}

fn bus_socket(address: &str) -> Option<SocketAddrUnix> {
    let unescape = |value| percent_encoding::percent_decode_str(value).collect::<Vec<u8>>();
    let mut keys = address.split(';').filter_map(|one| one.strip_prefix("unix:")).flat_map(|one| one.split(','));
    keys.find_map(|key| match key.split_once('=')? {
        ("path", path) => SocketAddrUnix::new(unescape(path)).ok(),
        ("abstract", name) => SocketAddrUnix::new_abstract_name(&unescape(name)).ok(),
        _ => None,
    })
}
