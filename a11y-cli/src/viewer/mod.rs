//! `display view`: a page that shows the desktop, served by a process of its own.

mod gate;
mod server;
#[cfg(feature = "webrtc")]
mod video;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use a11y_display::{DisplayName, Process, runtime, vnc};
use serde::{Deserialize, Serialize};

pub use server::serve;

use crate::command::{Caller, View};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resident;

const FILE: &str = "viewer.json";
const LOCK: &str = "viewer.lock";
/// Where `display prepare` and the distributions put noVNC, under a data directory.
const NOVNC_PLACES: [&str; 3] = ["a11y-cli/novnc", "novnc", "webapps/novnc"];

#[derive(Serialize, Deserialize)]
pub struct Options {
    display: DisplayName,
    listen: SocketAddr,
    hosts: Vec<String>,
    udp_port: Option<u16>,
    novnc: PathBuf,
}

/// A running viewer, as recorded in the display's private directory.
#[derive(Serialize, Deserialize)]
pub struct Viewer {
    process: Process,
    pub address: SocketAddr,
    hosts: Vec<String>,
    udp_port: Option<u16>,
    secret: String,
}

impl Viewer {
    pub fn url(&self) -> String {
        let ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        format!("http://{}/{}/", SocketAddr::new(ip, self.address.port()), self.secret)
    }

    /// With no options, whichever viewer is running will do.
    fn suits(&self, request: &View) -> bool {
        let same_address =
            |wanted: SocketAddr| wanted.ip() == self.address.ip() && [0, self.address.port()].contains(&wanted.port());
        request.listen.is_none_or(same_address)
            && request.udp_port.is_none_or(|port| self.udp_port == Some(port))
            && request.allow_host.iter().all(|host| self.hosts.contains(host))
    }
}

pub fn find(display: &DisplayName) -> Option<Viewer> {
    let record = std::fs::read(display.existing_state_dir()?.join(FILE)).ok()?;
    serde_json::from_slice(&record).ok().filter(|viewer: &Viewer| viewer.process.runs())
}

pub fn find_novnc(caller: &Caller) -> Option<PathBuf> {
    let mut places = caller.data_dirs().flat_map(|directory| NOVNC_PLACES.map(|place| directory.join(place)));
    places.find(|place| place.is_absolute() && place.join("core/rfb.js").is_file())
}

/// Someone else's VNC server may ask for a password, which video would go round.
fn has_video(display: &DisplayName) -> bool {
    cfg!(feature = "webrtc")
        && runtime::status(display).is_some_and(|status| status.parts.iter().any(|(_, pid)| pid.is_some()))
}

/// The URL of a viewer that suits the request. One that does not is replaced.
pub fn start(display: &DisplayName, request: &View, caller: &Caller, deadline: Deadline) -> Result<String> {
    if request.udp_port.is_some() && !has_video(display) {
        return Err(Code::Unavailable
            .because("--udp-port is for video, which needs the `webrtc` feature and a desktop from `display up`")
            .with_hint("leave it out, and the picture comes over the page's own port"));
    }
    let server = vnc::Server::find(display).ok_or_else(|| {
        Code::Unavailable
            .because(format!("display {display} has no VNC server"))
            .with_hint("`a11y-cli display prepare` installs one, and `display up` starts a desktop on it")
    })?;
    server.greet(deadline.share(0.3).remaining())?;
    let _turn = display.take_turn(LOCK, deadline.instant())?;
    let old = find(display);
    if let Some(viewer) = old.as_ref().filter(|viewer| viewer.suits(request)) {
        return Ok(viewer.url());
    }
    let novnc = find_novnc(caller).ok_or_else(|| {
        Code::Unavailable.because("noVNC is not installed").with_hint("`a11y-cli display prepare` installs it")
    })?;
    let listen = request.listen.or(old.map(|old| old.address)).unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    end(display, deadline)?;
    let options = Options {
        display: display.clone(),
        listen,
        hosts: request.allow_host.clone(),
        udp_port: request.udp_port,
        novnc,
    };
    Ok(resident::start::<Viewer>(["viewer", &resident::argument(&options)], deadline)?.url())
}

/// False if none was running.
pub fn stop(display: &DisplayName, deadline: Deadline) -> Result<bool> {
    let _turn = display.take_turn(LOCK, deadline.instant())?;
    end(display, deadline)
}

fn end(display: &DisplayName, deadline: Deadline) -> Result<bool> {
    let process = find(display).map(|viewer| viewer.process);
    Process::end_all(process.as_slice(), Duration::from_secs(1), deadline.instant())?;
    let _ = std::fs::remove_file(display.state_dir()?.join(FILE));
    Ok(process.is_some())
}
