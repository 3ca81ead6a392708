//! Waiting for a page to respond: its navigation, its requests, and then a frame in which nothing changes.

use std::time::Duration;

use futures_util::future::try_join_all;

use super::Page;
use crate::browser::scripts::{Changed, Loaded, Settle};
use crate::browser::tab::{Tab, TabState};
use crate::command::Milestone;
use crate::deadline::Deadline;
use crate::error::{Code, Result};

/// Milliseconds for the first sign of a response, which may come from a timer.
const PATIENCE_FOR_RESPONSE: u64 = 120;
/// Milliseconds for a script to use what its request has brought.
const PATIENCE_AFTER_REQUEST: u64 = 30;
/// Milliseconds for which a page that keeps changing is watched.
const PATIENCE_FOR_QUIET: u64 = 600;
/// A page that polls never stops sending requests.
const PATIENCE_FOR_REQUESTS: Duration = Duration::from_secs(2);
/// One image that never comes holds the load event back for ever.
const PATIENCE_FOR_LOAD: Duration = Duration::from_secs(1);

/// How far a tab's events had got.
pub struct Watch {
    requests_sent: u64,
    arrivals: u64,
    patience: u64,
}

impl Watch {
    pub fn of(tab: &Tab) -> Self {
        let state = tab.state.borrow();
        Self { requests_sent: state.requests_sent, arrivals: state.arrivals, patience: PATIENCE_FOR_RESPONSE }
    }
}

impl Page {
    pub(super) async fn until_navigating(&self) {
        self.tab.until(TabState::is_navigating).await;
    }

    pub async fn await_change(&self, deadline: Deadline) {
        let patience = deadline.remaining().as_millis() as u64;
        let change = async { self.ask(&*self.top().await?, Changed { patience }).await };
        if let Some(Err(error)) = deadline.run(change).await
            && error.code != Code::StaleRef
        {
            deadline.reached().await;
        }
    }

    /// Follows redirects by script too.
    pub async fn await_milestone(&self, milestone: Milestone) -> Result<()> {
        loop {
            self.tab.outlast(|state| state.navigation).await;
            match async { self.ask(&*self.top().await?, Loaded { milestone }).await }.await {
                Err(error) if error.code == Code::StaleRef => {}
                reached => return reached,
            }
        }
    }

    pub(super) async fn await_quiet(&self, watch: &mut Watch) -> bool {
        let mut requests_awaited_until = Deadline::after(PATIENCE_FOR_REQUESTS);
        let sent_before = watch.requests_sent;
        loop {
            self.tab.outlast(|state| state.navigation).await;
            if watch.arrivals != self.tab.state.borrow().arrivals {
                let _ = self.await_milestone(Milestone::Dom).await;
                Deadline::after(PATIENCE_FOR_LOAD).run(self.await_milestone(Milestone::Load)).await;
                requests_awaited_until = Deadline::after(PATIENCE_FOR_REQUESTS);
                (watch.arrivals, watch.patience) = (self.tab.state.borrow().arrivals, 0);
            }
            let in_flight = |state: &TabState| {
                let new = state.requests.values().filter(|request| request.place > sent_before);
                new.map(|request| request.awaited_until.min(requests_awaited_until)).max()
            };
            self.tab.outlast(in_flight).await;
            if watch.requests_sent != self.tab.state.borrow().requests_sent {
                (watch.requests_sent, watch.patience) = (self.tab.state.borrow().requests_sent, PATIENCE_AFTER_REQUEST);
            }

            let settle = Settle { patience: std::mem::take(&mut watch.patience), most: PATIENCE_FOR_QUIET };
            let settling = async {
                let top = self.top().await?;
                let worlds: Vec<_> = self.acted_in.borrow().iter().cloned().chain([top]).collect();
                try_join_all(worlds.iter().map(|world| self.ask(world, settle.clone()))).await
            };
            match tokio::select! { quiet = settling => quiet, () = self.until_navigating() => continue } {
                Err(error) if error.code == Code::StaleRef => drop(self.acted_in.take()),
                // A dialog, a crash or the tab's closing is as far as it goes.
                Err(_) => return true,
                Ok(quiet) => {
                    let state = self.tab.state.borrow();
                    let has_sent_more = state.requests_sent != watch.requests_sent;
                    if state.arrivals == watch.arrivals && (!has_sent_more || requests_awaited_until.passed()) {
                        return quiet.iter().all(|&is_quiet| is_quiet) && !has_sent_more;
                    }
                }
            }
        }
    }
}
