//! `wait --selector`.

use super::Visit;
use crate::browser::page::Page;
use crate::command::{Acted, Wait};
use crate::error::{Code, Result};
use crate::observe::between_looks;
use crate::tree::quote;

impl Visit<'_> {
    /// Until an element that matches is shown.
    pub(super) async fn await_match(&self, page: &Page, selector: &str, request: &Wait) -> Result<Acted> {
        if request.has_condition() {
            return Err(Code::Invalid.because("wait takes a selector or its other conditions, not both"));
        }
        let limit = self.deadline.share(0.95).within(request.pause());
        loop {
            let is_last_look = limit.passed();
            if page.shows_match(selector, self.deadline).await? {
                let (action, summary, changes) = ("wait".into(), "wait".into(), String::new());
                return Ok(Acted { action, summary, changes, reference: None, via: None, note: None });
            }
            if is_last_look {
                let late =
                    Code::Timeout.because(format!("the wait ran out: nothing shown matches {}", quote(selector)));
                return Err(late.with_hint("take a snapshot, or wait longer"));
            }
            page.await_change(between_looks(limit).await).await;
        }
    }
}
