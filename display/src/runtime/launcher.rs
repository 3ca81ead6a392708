//! Starting the parts of a desktop, detached from the caller.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::Record;
use crate::{DisplayName, Error, Result, Session, process};

/// For a caller with an empty environment. A terminal from the menu needs a locale to show Unicode.
const UNLESS_SET: [(&str, &str); 2] = [("PATH", "/usr/local/bin:/usr/bin:/bin"), ("LANG", "C.UTF-8")];
const PATIENCE_FOR_EXIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Program {
    pub name: &'static str,
    pub package: &'static str,
}

pub struct Launcher {
    pub display: DisplayName,
    pub run_dir: PathBuf,
    pub session: Session,
    pub deadline: Instant,
}

impl Launcher {
    pub fn new(display: &DisplayName, record: &Record, deadline: Instant) -> Self {
        Self {
            display: display.clone(),
            run_dir: record.run_dir.clone(),
            session: Session::private(display, record),
            deadline,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// A command with the desktop's environment.
    pub fn command(&self, program: Program) -> Command {
        let mut command = Command::new(program.name);
        for (name, value) in self.session.app_environment() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs(UNLESS_SET.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
        // The caller's session manager must not take these programs for its own.
        command.env_remove("SESSION_MANAGER").env_remove("DESKTOP_AUTOSTART_ID");
        command.current_dir("/").stdin(Stdio::null());
        command
    }

    /// Starts a program in a session of its own, with its output in a log.
    pub fn spawn(&self, program: Program, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Starting> {
        let log_path = self.run_dir.join(program.name).with_extension("log");
        let log = File::create(&log_path).map_err(Error::file(&log_path))?;
        let mut command = self.command(program);
        configure(&mut command).stdout(log.try_clone().map_err(Error::file(&log_path))?).stderr(log);
        detach(&mut command);
        let child = command.spawn().map_err(|error| program.spawn_error(error))?;
        Ok(Starting { name: program.name, pid: child.id(), child: Some(child), log_path })
    }
}

impl Program {
    pub fn spawn_error(self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::NotFound => Error::NotInstalled { program: self.name, package: self.package },
            _ => Error::StartFailed { part: self.name, reason: error.to_string() },
        }
    }
}

/// Gives the child a session of its own, and none of the pipes or locks that the caller inherited.
pub fn detach(command: &mut Command) {
    // SAFETY: both are single system calls, which are safe between fork and exec. The second only
    // marks descriptors close-on-exec; kernels before 5.11 refuse it, harmlessly.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
            Ok(())
        })
    };
}

/// A program that was just started.
pub struct Starting {
    name: &'static str,
    pub pid: u32,
    child: Option<Child>,
    log_path: PathBuf,
}

impl Starting {
    /// Waits until `ready` holds. If the program exits first, the error quotes its log.
    pub fn await_ready(&mut self, deadline: Instant, mut ready: impl FnMut() -> Result<bool>) -> Result<()> {
        let outcome = process::poll_until(deadline, || {
            if let Some(Ok(Some(status))) = self.child.as_mut().map(Child::try_wait) {
                let reason = format!("{status}; {}", self.log_tail());
                return Err(Error::StartFailed { part: self.name, reason });
            }
            Ok(ready()?.then_some(()))
        })?;
        outcome.ok_or(Error::Timeout(self.name))
    }

    /// Why the program gave up, if it is about to exit.
    pub fn last_words(&mut self, deadline: Instant) -> Option<Error> {
        let outcome = self.await_ready(deadline.min(Instant::now() + PATIENCE_FOR_EXIT), || Ok(false));
        outcome.err().filter(|error| matches!(error, Error::StartFailed { .. }))
    }

    fn log_tail(&self) -> String {
        let log = fs::read_to_string(&self.log_path).unwrap_or_default();
        let lines: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(4)..].join(" ")
    }
}

impl Drop for Starting {
    /// A caller that outlives the desktop must not collect zombies.
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = thread::Builder::new().name("reaper".into()).spawn(move || child.wait());
        }
    }
}
