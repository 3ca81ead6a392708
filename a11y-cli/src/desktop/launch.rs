//! `launch`: starting an app, and waiting until its window can be read.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use a11y_display::{Window, WindowKind};
use tokio::sync::watch;

use super::read::id_of;
use super::{Desktop, process};
use crate::client::Client;
use crate::command::{Caller, Launch};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::programs;
use crate::surface::{Scope, Surface};
use crate::tree::{Budget, Node, Page, Role, State, outline, quote};

/// After a program has exited happily, for the copy that it forked or handed over to.
const PATIENCE_FOR_HANDOVER: Duration = Duration::from_secs(4);
/// For a window to become readable, when its process has a toolkit that can, and when it has none.
const PATIENCE_FOR_TOOLKIT: Duration = Duration::from_secs(8);
const PATIENCE_WITHOUT_TOOLKIT: Duration = Duration::from_millis(300);
/// An app joins the bus without any event that we hear.
const LOOK_AGAIN: Duration = Duration::from_millis(50);

struct Started {
    pid: u32,
    exit: watch::Receiver<Option<(ExitStatus, Instant)>>,
    log: PathBuf,
}

impl Desktop {
    pub async fn launch(&self, client: &Client, caller: &Caller, request: &Launch, deadline: Deadline) -> Result<Page> {
        let command = programs::command_line(caller, &request.program, &request.arguments)?;
        self.survey(deadline).await;
        let before = self.windows()?;
        let mut watch = self.watch(&Scope::Visible).await;
        let started = self.spawn(caller, &command)?;
        let limit = deadline.share(0.9);
        let mut first_seen = None;
        let scope = loop {
            let exit = *started.exit.borrow();
            self.survey(deadline).await;
            let windows = self.windows()?;
            match windows.iter().find(|window| is_launched(window, &before, &started, &request.program)) {
                Some(window) => {
                    let patience = if window.pid.is_some_and(process::has_toolkit) {
                        PATIENCE_FOR_TOOLKIT
                    } else {
                        PATIENCE_WITHOUT_TOOLKIT
                    };
                    let (_, since) = *first_seen
                        .insert(first_seen.filter(|(id, _)| *id == window.id).unwrap_or((window.id, Instant::now())));
                    let scope = Scope::Around(id_of(window));
                    let sight = self.read(&scope.clone().into(), deadline).await?;
                    if sight.get(&id_of(window)).is_some_and(is_ready) || since.elapsed() > patience || limit.passed() {
                        break scope;
                    }
                }
                None => match exit {
                    Some((status, _)) if !status.success() => {
                        return Err(started.failure(
                            Code::NoEffect,
                            &format!("{} ended ({status}) with no window", quote(&command[0])),
                        ));
                    }
                    Some((_, when))
                        if when.elapsed() > PATIENCE_FOR_HANDOVER && !process::session_lives(started.pid) =>
                    {
                        return Err(started
                            .failure(Code::NoEffect, &format!("{} ran and ended with no window", quote(&command[0]))));
                    }
                    _ if limit.passed() => {
                        return Err(started.failure(
                            Code::Timeout,
                            &format!("{} is running (pid {}) with no window yet", quote(&command[0]), started.pid),
                        ));
                    }
                    _ => {}
                },
            }
            limit.within(LOOK_AGAIN / 5).reached().await;
            watch.changed(limit.within(LOOK_AGAIN)).await;
        };

        let mut watch = self.watch(&scope).await;
        self.settle(&mut watch, limit).await;
        let mut sight = self.read(&scope.clone().into(), deadline).await?;
        sight.roots.retain(|window| !window.children.is_empty() || Scope::Around(window.id.clone()) == scope);
        let mut page = client.print(Budget::default(), |printer| {
            printer.snapshot(&outline(&sight.roots), "use `snapshot REF` or `find`")
        });
        sight.remarks.iter().for_each(|remark| page.remark(remark));
        Ok(page)
    }

    fn spawn(&self, caller: &Caller, command_line: &[String]) -> Result<Started> {
        let log = self.display.name().state_dir()?.join("launch.log");
        let failed = |error: std::io::Error| {
            Code::Unavailable
                .because(format!("{} could not be started: {error}", quote(&command_line[0])))
                .with_hint("check that it is a program that you may run")
        };
        // A file, not a pipe: the app must outlive the daemon. Each launch starts it afresh.
        let output = File::options()
            .append(true)
            .create(true)
            .open(&log)
            .and_then(|file| file.set_len(0).map(|()| file))
            .map_err(failed)?;
        let mut command = programs::on_display(caller, &self.display, Path::new(&command_line[0]));
        command.args(&command_line[1..]).stdout(Stdio::null()).stderr(output);
        let mut child = command.spawn().map_err(failed)?;
        let pid = child.id().unwrap_or_default();
        let (ended, exit) = watch::channel(None);
        tokio::task::spawn_local(
            async move { ended.send(child.wait().await.ok().map(|status| (status, Instant::now()))) },
        );
        Ok(Started { pid, exit, log })
    }
}

/// A window of the program's own, or of the running copy that it handed its work to.
fn is_launched(window: &Window, before: &[Window], started: &Started, program: &str) -> bool {
    if !matches!(window.kind, WindowKind::Normal | WindowKind::Dialog) {
        return false;
    }
    let old = before.iter().find(|old| id_of(old) == id_of(window));
    if old.is_none() && window.pid.and_then(a11y_display::Stat::of).is_some_and(|stat| stat.session == started.pid) {
        return true;
    }
    let Some((_, ended)) = started.exit.borrow().filter(|(status, _)| status.success()) else { return false };
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_namesake = !window.class.is_empty()
        && (window.class.to_lowercase().contains(&name) || name.contains(&window.class.to_lowercase()));
    let has_responded = old
        .is_none_or(|old| old.title != window.title && (is_namesake || window.active) || window.active && !old.active);
    // A copy that was already in front, and had nothing to open, shows no response at all.
    has_responded || is_namesake && ended.elapsed() > PATIENCE_FOR_HANDOVER / 4
}

/// It has contents, and any page in it has loaded.
fn is_ready(window: &Node) -> bool {
    let is_loading = |node: &Node| node.role == Role::Document && node.is(State::Busy);
    !window.children.is_empty() && !window.descendants().any(is_loading)
}

impl Started {
    fn failure(&self, code: Code, complaint: &str) -> Error {
        let said = programs::last_words(&self.log);
        code.because(format!("{complaint}{said}"))
            .with_hint("launch is for programs with a window; `wait --window TITLE` waits longer for one")
    }
}
