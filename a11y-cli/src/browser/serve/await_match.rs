//! `wait --selector`.

use std::time::Duration;

use super::Visit;
use crate::browser::page::Page;
use crate::command::{Acted, Wait};
use crate::error::{Code, Result};
use crate::surface::{Scope, Surface};
use crate::tree::quote;

const LOOK_AGAIN: Duration = Duration::from_millis(100);

impl Visit<'_> {
    /// Until an element that matches is shown.
    pub(super) async fn await_match(&self, page: &Page, selector: &str, request: &Wait) -> Result<Acted> {
        if request.has_condition() {
            return Err(Code::Invalid.because("wait takes a selector or its other conditions, not both"));
        }
        let limit = self.deadline.share(0.95).within(request.pause());
        loop {
            let is_last_look = limit.passed();
            let is_shown = match page.select(selector, self.deadline).await {
                Ok(id) => page
                    .read(&Scope::Around(id.clone()).into(), self.deadline)
                    .await?
                    .get(&id)
                    .is_some_and(|node| !node.is(crate::tree::State::Hidden)),
                Err(error) if error.code == Code::Ambiguous => true,
                Err(error) if error.code == Code::NotFound => false,
                Err(error) => return Err(error),
            };
            if is_shown {
                let (action, summary, changes) = ("wait".into(), "wait".into(), String::new());
                return Ok(Acted { action, summary, changes, reference: None, via: None, note: None });
            }
            if is_last_look {
                let late =
                    Code::Timeout.because(format!("the wait ran out: nothing shown matches {}", quote(selector)));
                return Err(late.with_hint("take a snapshot, or wait longer"));
            }
            limit.within(LOOK_AGAIN).reached().await;
        }
    }
}
