//! Stopping the scripts of a page that is to be left.

use std::time::Duration;

use futures_util::future::join_all;

use super::Page;
use crate::browser::cdp::methods::Terminate;
use crate::browser::scripts::CancelTimers;
use crate::deadline::Deadline;
use crate::error::Result;

/// A timer may start the loop again before our own script has had its turn.
const BETWEEN_STOPS: Duration = Duration::from_millis(250);

impl Page {
    /// It has to stay calm: once the next page is on its way, nothing reaches this one, and yet it is waited for.
    pub async fn halt(&self, deadline: Deadline) -> Result<()> {
        let stopping = async {
            loop {
                self.tab.session.tell(Terminate {});
                tokio::time::sleep(BETWEEN_STOPS).await;
            }
        };
        let cancelling = self.looking(deadline, async |top| {
            let mut in_process: Vec<_> = self.tab.worlds.borrow().values().cloned().collect();
            in_process.retain(|world| world.parent.is_some() && world.session.id == top.session.id);
            let in_frames = join_all(in_process.iter().map(|world| self.ask(world, CancelTimers {})));
            tokio::join!(self.ask(&top, CancelTimers {}), in_frames).0
        });
        tokio::select! { biased; cancelled = cancelling => cancelled, never = stopping => never }
    }
}
