//! Knowing that an app has read the input sent to it.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::backend::Backend;
use crate::process::{self, poll_until};
use crate::{Error, Pong, Result, WindowId};

/// How often a wait for an app that does not answer looks at its cancellation flag.
const CANCEL_CHECK: Duration = Duration::from_millis(200);

/// The time allowed to an app that takes no pings and whose process cannot be watched.
const BLIND_WAIT: Duration = Duration::from_millis(100);

/// Processor time, in hundredths of a second, after which a process that never rests has had its chance.
const BUSY_TICKS: u64 = 25;

impl dyn Backend + '_ {
    /// Waits until a window has read its input, or has gone. False if the wait was cut short.
    pub(super) fn await_receipt(&self, window: WindowId, deadline: Instant, cancel: &AtomicBool) -> Result<bool> {
        let mut patience = CANCEL_CHECK;
        loop {
            match self.ping(window, deadline.min(Instant::now() + patience)) {
                Ok(Pong::Answered) if self.defers_commands(window)? => {
                    return self.await_rest(window, false, deadline, cancel);
                }
                Ok(Pong::Answered) | Err(Error::NoWindow(_)) => return Ok(true),
                Ok(Pong::Unsupported) => return self.await_rest(window, false, deadline, cancel),
                Ok(Pong::Silent) if Instant::now() >= deadline || cancel.load(Ordering::Relaxed) => {
                    return Ok(false);
                }
                // An app may always take longer than the last ping allowed.
                Ok(Pong::Silent) => patience *= 2,
                Err(error) => return Err(error),
            }
        }
    }

    /// LibreOffice runs Return and every shortcut when it is next idle, after any keys that follow.
    fn defers_commands(&self, window: WindowId) -> Result<bool> {
        Ok(self.owner(window)?.and_then(process::Stat::of).is_some_and(|stat| stat.name == "soffice.bin"))
    }

    /// Waits until the window's process, and with `family` its descendants, have nothing to do.
    ///
    /// Input wakes a process. If it then sleeps right through a moment when the server sleeps too, it
    /// is not waiting for a reply, so it has emptied its queue. A round trip of ours would not show
    /// that: the server serves a quiet client again and again before a busy one.
    pub(crate) fn await_rest(
        &self,
        window: WindowId,
        family: bool,
        deadline: Instant,
        cancel: &AtomicBool,
    ) -> Result<bool> {
        let watch = |pid: Option<u32>, family| pid.and_then(|pid| Some((pid, Activity::of(pid, family)?)));
        let (Some((app, app_start)), Some((server, server_start))) =
            (watch(self.owner(window)?, family), watch(self.server_pid(), false))
        else {
            let end = Instant::now() + BLIND_WAIT;
            std::thread::sleep(end.min(deadline).saturating_duration_since(Instant::now()));
            return Ok(end <= deadline);
        };
        let rested = poll_until(deadline, || {
            let (before, server_now) = (Activity::of(app, family), Activity::of(server, false).unwrap_or_default());
            let Some(now) = Activity::of(app, family) else {
                return Ok(Some(true));
            };
            let served = !server_now.awake || server_now.has_outworked(&server_start);
            let done = (served && !now.awake && before.as_ref() == Some(&now)) || now.has_outworked(&app_start);
            Ok((done || cancel.load(Ordering::Relaxed)).then_some(done))
        })?;
        Ok(rested == Some(true))
    }
}

/// What the scheduler says about a set of threads.
#[derive(Default, PartialEq)]
struct Activity {
    awake: bool,
    switches: u64,
    ticks: u64,
}

impl Activity {
    fn of(pid: u32, family: bool) -> Option<Self> {
        process::Stat::of(pid)?;
        let (mut total, mut pending) = (Self::default(), vec![pid]);
        while let Some(pid) = pending.pop() {
            total.ticks += process::Stat::of(pid).map_or(0, |stat| stat.ticks);
            for thread in process::numbered_entries(format!("/proc/{pid}/task")) {
                let read = |file| fs::read_to_string(format!("/proc/{pid}/task/{thread}/{file}")).unwrap_or_default();
                total.add(&read("status"));
                if family {
                    pending.extend(read("children").split(' ').filter_map(|pid| pid.parse::<u32>().ok()));
                }
            }
        }
        Some(total)
    }

    fn has_outworked(&self, start: &Self) -> bool {
        self.ticks >= start.ticks + BUSY_TICKS
    }

    fn add(&mut self, status: &str) {
        for (name, value) in status.lines().filter_map(|line| line.split_once(":\t")) {
            if name == "State" {
                self.awake |= !value.starts_with(['S', 'Z']);
            } else if name.ends_with("ctxt_switches") {
                self.switches += value.parse().unwrap_or(0);
            }
        }
    }
}
