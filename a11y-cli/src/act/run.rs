//! An action in progress: its steps, the wait for their effect, and the list of changes.

use std::rc::Rc;
use std::time::Duration;

use super::expect::Expectation;
use crate::client::Client;
use crate::command::{Route, Verb};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::surface::{Outcome, Place, Reading, Sight, Step, Surface};
use crate::tree::{Budget, diff};

/// How long an effect may lag behind its input before it counts as missing.
const PATIENCE_FOR_EFFECT: Duration = Duration::from_millis(1500);
/// Not every change sends an event, so a wait looks again this often.
const LOOK_AGAIN: Duration = Duration::from_millis(100);

pub(crate) struct Run<'s, S: Surface> {
    pub surface: &'s S,
    pub via: Option<Route>,
    pub deadline: Deadline,
    pub before: Rc<Sight>,
    reading: Reading,
    watch: S::Watch,
}

impl<'s, S: Surface> Run<'s, S> {
    pub async fn begin(
        surface: &'s S,
        reading: Reading,
        before: Rc<Sight>,
        via: Option<Route>,
        deadline: Deadline,
    ) -> Self {
        let watch = surface.watch(&reading.scope).await;
        let old_windows = Some(before.roots.iter().map(|window| window.id.clone()).collect());
        Self { surface, via, deadline, before, reading: Reading { old_windows, ..reading }, watch }
    }

    pub async fn attempt(&self, verb: &Verb, place: &Place, destination: Option<&Place>) -> Result<Outcome> {
        self.surface
            .perform(Step { verb, place, destination, via: self.via, deadline: self.deadline }, &self.watch)
            .await
    }

    /// A step that has no other way left.
    pub async fn must(&self, verb: &Verb, place: &Place) -> Result<Route> {
        match self.attempt(verb, place, None).await? {
            Outcome::Done(route) => Ok(route),
            Outcome::NoRoute(reason) => Err(Code::Unsupported.because(reason)),
        }
    }

    pub fn reading(&self) -> Reading {
        self.reading.clone()
    }

    pub async fn look(&self) -> Result<Rc<Sight>> {
        let mut sight = self.surface.read(&self.reading, self.deadline).await?;
        // Only a whole reading can tell an element that has gone from one that has moved.
        if self.reading.only.as_ref().is_some_and(|id| sight.get(id).is_none()) {
            sight = self.surface.read(&Reading { only: None, ..self.reading() }, self.deadline).await?;
        }
        Ok(Rc::new(sight))
    }

    pub async fn settle(&mut self) {
        self.surface.settle(&mut self.watch, self.deadline.share(0.7)).await;
    }

    /// Looks until `wanted` finds something. The inner error holds the last look.
    pub async fn look_for<T>(
        &mut self,
        wanted: impl AsyncFn(&Rc<Sight>) -> Result<Option<T>>,
    ) -> Result<Result<T, Rc<Sight>>> {
        let patience = self.deadline.share(0.7).within(PATIENCE_FOR_EFFECT);
        loop {
            let is_last_look = patience.passed();
            let sight = self.look().await?;
            match wanted(&sight).await? {
                Some(found) => return Ok(Ok(found)),
                None if is_last_look => return Ok(Err(sight)),
                None => self.surface.changed(&mut self.watch, patience.within(LOOK_AGAIN)).await,
            }
        }
    }

    /// Reads back what was expected, and gives the list of changes.
    pub async fn finish(mut self, client: &Client, expectation: Option<&Expectation>, no_wait: bool) -> Result<String> {
        if !no_wait {
            self.settle().await;
        }
        let no_wait = client.defers_changes(&self.reading, &self.before) || no_wait;
        let after = match expectation {
            Some(expectation) => self.confirm(expectation).await.map_err(was_sent)?,
            None if no_wait => return Ok(String::new()),
            None => match self.look_for_effect().await {
                Err(error) if error.code == Code::AppUnresponsive => {
                    return Ok(format!("# the input was sent; since then {error}"));
                }
                Err(error) if error.code == Code::DialogOpen => return Ok(format!("# {error}; {}", error.hint())),
                after => after.map_err(was_sent)?,
            },
        };
        if no_wait {
            return Ok(String::new());
        }
        let changes = diff(&self.before.roots, &after.roots);
        let mut page = client.print(Budget::default(), |printer| printer.changes(&changes, "take a snapshot"));
        after.remarks.iter().for_each(|remark| page.remark(remark));
        Ok(page.lines)
    }

    async fn look_for_effect(&mut self) -> Result<Rc<Sight>> {
        let sight = self.look().await?;
        let is_unchanged = diff(&self.before.roots, &sight.roots).is_empty();
        if !(is_unchanged && self.surface.await_late_effect(&mut self.watch, self.deadline.share(0.6)).await) {
            return Ok(sight);
        }
        self.settle().await;
        self.look().await
    }

    async fn confirm(&mut self, expectation: &Expectation) -> Result<Rc<Sight>> {
        let surface = self.surface;
        let met =
            async |sight: &Rc<Sight>| Ok(expectation.verdict(surface, sight).await?.is_ok().then(|| sight.clone()));
        match self.look_for(met).await? {
            Ok(sight) => Ok(sight),
            Err(sight) => expectation.verdict(surface, &sight).await?.map(|()| sight),
        }
    }
}

/// A failure after the input has gone must not read as if nothing had happened.
fn was_sent(mut error: Error) -> Error {
    if error.code != Code::NoEffect {
        error.message = format!("the input was sent, but its effect is unknown: {}", error.message);
        return error.with_hint("take a snapshot before repeating it");
    }
    error
}
