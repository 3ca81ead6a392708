//! `probe`: proves each part by using it, and starts nothing.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use a11y_display::{Display, DisplayName, Session, runtime};

use super::runtime::display_for;
use crate::command::{Caller, Probe};
use crate::deadline::Deadline;
use crate::desktop::Bus;
use crate::programs;

const LONGEST: Duration = Duration::from_millis(1800);

pub fn probe(caller: &Caller, timeout: Option<Duration>) -> Probe {
    let deadline = Deadline::after(timeout.unwrap_or(LONGEST));
    let mut probe = Probe::default();
    probe.browser_available = probe.check(programs::find_browser(caller).ok_or("no Chromium or Chrome was found"));
    let display = display_for(false, deadline).map_err(|error| error.message).and_then(|name| {
        probe.display = Some(name.to_string());
        Display::connect_with_timeout(&name, deadline.share(0.25).remaining()).map_err(|error| error.to_string())
    });
    probe.display_available = probe.check(display.as_ref());
    let Ok(display) = display else { return probe };

    probe.desktop_available =
        probe.check(display.has_window_manager().ok().filter(|has| *has).ok_or("no window manager is running"));
    probe.input_available = probe.check(display.has_input().then_some(()).ok_or("the X server has no XTEST extension"));
    probe.screenshot_available = probe.check(display.read_pixel());
    probe.vnc_available = probe.check(greet_vnc(display.name(), deadline.share(0.2)));
    let apps = count_apps(&Session::find(&display), deadline);
    probe.apps = *apps.as_ref().unwrap_or(&0);
    probe.a11y_available = probe.check(apps);
    probe
}

impl Probe {
    fn check<T>(&mut self, result: Result<T, impl ToString>) -> bool {
        result.map_err(|problem| self.problems.push(problem.to_string())).is_ok()
    }
}

fn greet_vnc(display: &DisplayName, deadline: Deadline) -> Result<(), String> {
    let path = runtime::vnc_socket(display).ok_or("no VNC server is known for this display")?;
    let mut greeting = [0; 4];
    let greeted = UnixStream::connect(path).and_then(|mut socket| {
        socket.set_read_timeout(Some(deadline.remaining().max(Duration::from_millis(1))))?;
        socket.read_exact(&mut greeting)
    });
    greeted.ok().filter(|()| greeting == *b"RFB ").ok_or("the VNC server did not greet".into())
}

fn count_apps(session: &Session, deadline: Deadline) -> Result<usize, String> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
    let listing = deadline.run(async { Bus::find(session).await?.registered().await });
    let apps = tokio::task::LocalSet::new()
        .block_on(&runtime, listing)
        .ok_or("the accessibility bus or its registry did not answer")?;
    runtime.shutdown_background();
    apps.map(|apps| apps.len()).map_err(|error| error.message)
}
