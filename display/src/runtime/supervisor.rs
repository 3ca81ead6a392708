//! The process that keeps a desktop whole. It sleeps until a part dies or a signal comes.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{PidfdFlags, WaitOptions, getpid, pidfd_open, set_child_subreaper, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use super::{Record, Running, UpOptions, start};
use crate::process::Process;
use crate::{DisplayName, Error, Result};

/// Each restart that follows closely on another waits this much longer, up to [`LONGEST_PAUSE`].
const PAUSE_STEP: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const STABLE_AFTER: Duration = Duration::from_secs(30);
/// Between looks at the parts, on a kernel that has no pidfd.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

pub struct Supervisor {
    display: DisplayName,
    me: Option<Process>,
    asked_to_stop: Arc<AtomicBool>,
    signals: UnixStream,
}

impl Supervisor {
    /// Does what [`super::up`] does, with this process as the parent of the parts and of their orphans.
    /// There is no supervisor in the answer if the desktop already has another.
    ///
    /// This takes over the process's signals and children, so it suits a process with no other job.
    pub fn start(options: &UpOptions) -> Result<(Running, Option<Self>)> {
        let asked_to_stop = Arc::default();
        let signals = catch_signals(&asked_to_stop).map_err(Error::io("catch signals"))?;
        // Where this is refused, orphans go to init as usual.
        let _ = set_child_subreaper(Some(getpid()));
        let me = Process::of(std::process::id());
        let running = start::up(options, me)?;
        let supervisor = Self { display: running.display.clone(), me, asked_to_stop, signals };
        Ok((running, supervisor.record().map(|_| supervisor)))
    }

    /// Restarts what dies, and tells `report`. Returns on SIGTERM, SIGINT or SIGHUP, with the desktop
    /// still running; fails if the desktop is no longer this process's.
    pub fn run(&self, mut report: impl FnMut(String)) -> Result<()> {
        let (mut pause, mut last_restart) = (Duration::ZERO, Instant::now());
        while !self.asked_to_stop.load(Ordering::Relaxed) {
            self.reap();
            let record = self.record().ok_or_else(|| Error::Stopped(self.display.clone()))?;
            if record.is_whole() {
                let watch = |part: &Process| pidfd_open(part.id()?, PidfdFlags::empty()).ok();
                let parts: Option<Vec<_>> = record.parts.values().map(watch).collect();
                if record.is_whole() {
                    self.sleep(parts.as_deref().unwrap_or_default(), parts.is_none().then_some(LOOK_AGAIN));
                }
            } else if let Some(rest) = pause.checked_sub(last_restart.elapsed()) {
                self.sleep(&[], Some(rest));
            } else {
                let was_stable = last_restart.elapsed() > STABLE_AFTER;
                pause = if was_stable { Duration::ZERO } else { LONGEST_PAUSE.min(pause + PAUSE_STEP) };
                report(self.restart(&record));
                last_restart = Instant::now();
            }
        }
        Ok(())
    }

    /// Collects every child that has ended.
    pub fn reap(&self) {
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }

    fn record(&self) -> Option<Record> {
        Record::load(&self.display).filter(|record| record.supervisor == self.me)
    }

    fn restart(&self, record: &Record) -> String {
        let lost: Vec<_> =
            record.parts.keys().filter(|&&part| record.has_lost(part)).map(ToString::to_string).collect();
        let options = UpOptions { display: Some(self.display.clone()), resume: true, ..UpOptions::default() };
        match start::up(&options, self.me) {
            Ok(_) => format!("restarted [{}]", lost.join(", ")),
            Err(error) => format!("could not restart [{}]: {error}", lost.join(", ")),
        }
    }

    fn sleep(&self, parts: &[OwnedFd], limit: Option<Duration>) {
        let sources = parts.iter().map(AsFd::as_fd).chain([self.signals.as_fd()]);
        let mut sources: Vec<_> = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        // However it ends, the caller looks at everything again.
        let _ = poll(&mut sources, limit.and_then(|limit| Timespec::try_from(limit).ok()).as_ref());
        let _ = (&self.signals).read(&mut [0; 256]);
    }
}

/// A socket that becomes readable with each signal.
fn catch_signals(asked_to_stop: &Arc<AtomicBool>) -> io::Result<UnixStream> {
    let (signals, handlers_end) = UnixStream::pair()?;
    signals.set_nonblocking(true)?;
    for signal in [SIGTERM, SIGINT, SIGHUP, SIGCHLD] {
        if signal != SIGCHLD {
            signal_hook::flag::register(signal, asked_to_stop.clone())?;
        }
        signal_hook::low_level::pipe::register(signal, handlers_end.try_clone()?)?;
    }
    Ok(signals)
}
