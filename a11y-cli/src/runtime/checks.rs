//! `probe` and `doctor`: each part is proved by using it, and nothing is started.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use a11y_display::{Display, DisplayName, Session, runtime, vnc};

use super::needs;
use crate::command::{Caller, Check, Probe, Subject};
use crate::deadline::Deadline;
use crate::desktop::Bus;
use crate::error::{Code, Error, Result};
use crate::programs;

/// Leaves room for the process to start and end within two seconds.
const LONGEST: Duration = Duration::from_millis(1700);
const ON_DISPLAY: [Subject; 5] =
    [Subject::Desktop, Subject::Accessibility, Subject::Screenshot, Subject::Input, Subject::Vnc];
const PREPARE: &str = "run `a11y-cli display prepare`";
const OWN_DESKTOP: &str = "`a11y-cli display up` starts a desktop that has it";

/// What was seen, for a check that passed.
#[derive(Default)]
struct Proof {
    detail: String,
    apps: usize,
}

fn proof(detail: impl ToString) -> Proof {
    Proof { detail: detail.to_string(), apps: 0 }
}

fn missing(what: &str) -> Error {
    Code::Unavailable.because(what)
}

struct Findings {
    display: Option<DisplayName>,
    /// The checks on a display are absent if it did not answer.
    results: BTreeMap<Subject, Result<Proof>>,
}

pub fn probe(caller: &Caller, timeout: Option<Duration>) -> Probe {
    let Findings { display, results } = examine(caller, timeout);
    let passed = |subject| results.get(&subject).and_then(|result| result.as_ref().ok());
    Probe {
        a11y_available: passed(Subject::Accessibility).is_some(),
        display_available: passed(Subject::Display).is_some(),
        desktop_available: passed(Subject::Desktop).is_some(),
        vnc_available: passed(Subject::Vnc).is_some(),
        browser_available: passed(Subject::Browser).is_some(),
        screenshot_available: passed(Subject::Screenshot).is_some(),
        input_available: passed(Subject::Input).is_some(),
        apps: passed(Subject::Accessibility).map_or(0, |proof| proof.apps),
        display,
        problems: results.values().filter_map(|result| Some(result.as_ref().err()?.message.clone())).collect(),
    }
}

pub fn doctor(caller: &Caller, timeout: Option<Duration>) -> Vec<Check> {
    let Findings { display, mut results } = examine(caller, timeout);
    let lacking = needs::names(&needs::missing(caller)).join(", ");
    let packages = lacking.is_empty().then(|| proof("all that `display prepare` installs"));
    results.insert(Subject::Packages, packages.ok_or_else(|| missing(&format!("not installed: {lacking}"))));
    let check = |(name, result): (Subject, Result<Proof>)| Check {
        name,
        passed: result.is_ok(),
        required: !matches!(name, Subject::Vnc | Subject::Browser | Subject::Packages),
        fix: result.as_ref().err().map(|error| fix(name, error, display.as_ref())),
        detail: result.map_or_else(|error| error.message, |proof| proof.detail),
    };
    results.into_iter().map(check).collect()
}

fn fix(subject: Subject, error: &Error, display: Option<&DisplayName>) -> String {
    let Some(display) = display.filter(|_| !matches!(subject, Subject::Browser | Subject::Packages)) else {
        return if subject == Subject::Display { error.hint() } else { PREPARE }.to_owned();
    };
    match (subject, runtime::status(display)) {
        (_, Some(ours)) if !ours.is_whole => format!("run `a11y-cli display up --display {display}` to restart it"),
        (Subject::Vnc, Some(_)) if vnc::Server::find(display).is_none() => {
            format!("{PREPARE}, then `display down` and `display up`")
        }
        (_, Some(ours)) => {
            format!("run `a11y-cli display down`, then `display up`; logs are in {}", ours.logs.display())
        }
        (_, None) if error.has_own_hint() && subject != Subject::Accessibility => error.hint().into(),
        (Subject::Display, None) => {
            "check DISPLAY and XAUTHORITY, or WAYLAND_DISPLAY; or run `a11y-cli display up`".into()
        }
        (Subject::Accessibility, None) => {
            format!("install at-spi2-core and start the session under `dbus-run-session`; or {OWN_DESKTOP}")
        }
        (Subject::Desktop, None) => format!("start one, such as openbox; or {OWN_DESKTOP}"),
        (_, None) => OWN_DESKTOP.into(),
    }
}

/// The checks run on threads that are never waited for, so one that hangs spoils only its own answer.
fn examine(caller: &Caller, timeout: Option<Duration>) -> Findings {
    let deadline = Deadline::after(timeout.unwrap_or(LONGEST));
    let (sender, answers) = mpsc::channel();
    let display = super::discover();
    match display.clone() {
        Ok(name) => drop(thread::spawn(move || examine_display(&name, &sender, deadline.share(0.9)))),
        Err(error) => drop({ sender }.send((Subject::Display, Err(error)))),
    }
    let browser = programs::find_browser(caller).map(|path| proof(path.display()));
    let mut results: BTreeMap<_, _> = std::iter::from_fn(|| answers.recv_timeout(deadline.remaining()).ok()).collect();
    results.insert(Subject::Browser, browser.ok_or_else(|| missing("no Chromium or Chrome was found")));

    let late = |subject| Err(missing(&format!("the {} check got no answer in time", <&str>::from(subject))));
    if results.entry(Subject::Display).or_insert_with(|| late(Subject::Display)).is_ok() {
        ON_DISPLAY.into_iter().for_each(|subject| _ = results.entry(subject).or_insert_with(|| late(subject)));
    }
    Findings { display: display.ok(), results }
}

fn examine_display(name: &DisplayName, answers: &Sender<(Subject, Result<Proof>)>, deadline: Deadline) {
    let answer = |subject, result| _ = answers.send((subject, result));
    let connected = Display::connect_with_timeout(name, deadline.remaining());
    let (screen, display) = match connected.and_then(|display| Ok((display.screen()?, display))) {
        Ok(found) => found,
        Err(error) => return answer(Subject::Display, Err(error.into())),
    };
    answer(Subject::Display, Ok(proof(format!("{name}, {}x{}", screen.width, screen.height))));
    thread::scope(|scope| {
        scope.spawn(|| answer(Subject::Vnc, greet(name, deadline)));
        answer(Subject::Desktop, manager(&display));
        answer(Subject::Input, input(&display));
        answer(Subject::Screenshot, display.read_pixel().map(|_| proof("a pixel was read")).map_err(Into::into));
        answer(Subject::Accessibility, apps(&Session::find(&display), deadline));
    });
}

fn manager(display: &Display) -> Result<Proof> {
    display.check_positions()?;
    let found = display.has_window_manager()?.then(|| proof("a window manager is running"));
    found.ok_or_else(|| missing("no window manager is running"))
}

fn input(display: &Display) -> Result<Proof> {
    Ok(proof(format!("{} is present", display.check_input()?)))
}

fn greet(display: &DisplayName, deadline: Deadline) -> Result<Proof> {
    let server = vnc::Server::find(display).ok_or_else(|| missing("no VNC server is known for this display"))?;
    server.greet(deadline.remaining())?;
    Ok(proof(server.address))
}

fn apps(session: &Session, deadline: Deadline) -> Result<Proof> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| missing(&error.to_string()))?;
    let listing = deadline.run(async { Bus::find(session).await?.registered().await });
    let names = tokio::task::LocalSet::new().block_on(&runtime, listing);
    runtime.shutdown_background();
    let apps = names.ok_or_else(|| missing("the accessibility bus or its registry did not answer"))??.len();
    Ok(Proof { detail: format!("the registry lists {apps} app{}", if apps == 1 { "" } else { "s" }), apps })
}
