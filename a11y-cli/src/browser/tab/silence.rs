//! A page that does not answer, as when a script loops for ever.

use std::time::Duration;

use super::Tab;
use crate::browser::cdp::methods::Evaluate;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};

/// A page that has left a call unanswered for this long does not get a command's whole time again.
const LONG_SILENCE: Duration = Duration::from_secs(3);
const PATIENCE_AFTER_SILENCE: Duration = Duration::from_millis(500);
/// For a page that is to be left to finish what it is doing.
const PATIENCE_BEFORE_LEAVING: Duration = Duration::from_secs(8);

impl Tab {
    pub fn unresponsive(&self) -> Error {
        let (silence, hint) = if self.state.borrow().is_navigating() {
            ("is still waiting for its next page", "wait and take a snapshot, or use `browser tab close`")
        } else {
            ("is not responding", "wait and take a snapshot; `browser reload` and `browser navigate` stop its script")
        };
        Code::AppUnresponsive.because(format!("{} {silence}", self.id)).with_hint(hint)
    }

    /// The browser holds calls back during a navigation, which is no silence of the page's.
    pub fn has_long_been_silent(&self) -> bool {
        let is_long = self.unanswered_since.get().is_some_and(|since| since.elapsed() >= LONG_SILENCE);
        is_long && !self.state.borrow().is_navigating()
    }

    /// A dialog or a crash counts as an answer.
    async fn answers(&self, limit: Deadline) -> bool {
        limit.run(self.call(Evaluate { expression: "0".into(), ..Evaluate::default() })).await.is_some()
    }

    pub async fn refuse_if_still_silent(&self, deadline: Deadline) -> Result<()> {
        if self.has_long_been_silent() && !self.answers(deadline.share(0.5).within(PATIENCE_AFTER_SILENCE)).await {
            return Err(self.unresponsive());
        }
        Ok(())
    }

    /// Whether a script keeps it from being left.
    pub async fn is_stuck(&self, deadline: Deadline) -> bool {
        let patience = if self.has_long_been_silent() { PATIENCE_AFTER_SILENCE } else { PATIENCE_BEFORE_LEAVING };
        // A new tab is silent while its process starts.
        let may_be_stuck = !matches!(self.state.borrow().url.as_str(), "" | "about:blank");
        let may_be_stuck = may_be_stuck && !self.state.borrow().is_navigating();
        may_be_stuck && !self.answers(deadline.within(patience)).await
    }
}
