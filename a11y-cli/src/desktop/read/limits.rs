//! How much of one app is read, whatever it claims to hold.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::walk::Context;
use crate::deadline::Deadline;
use crate::desktop::atspi::Object;
use crate::tree::Node;

/// Real interfaces stay under a hundred levels.
const DEEPEST: u16 = 200;
pub const MOST_OBJECTS: usize = 100_000;
/// Bytes of names and values.
const MOST_TEXT: usize = 32 << 20;
/// Enough to keep every call in flight. The others wait in little memory.
const MOST_ENTERING: usize = 256;

pub struct Limits {
    /// When to stop going through what is out of view.
    pub time_up: Deadline,
    /// When to stop altogether, so that what was read can still be shown.
    last_moment: Deadline,
    visited: RefCell<HashSet<Arc<str>>>,
    text: Cell<usize>,
    entering: Semaphore,
    is_reached: Cell<bool>,
}

impl Limits {
    /// What is in view gets some time of its own after what is hidden.
    pub fn new(deadline: Deadline, reads_hidden: bool) -> Self {
        Self::until(deadline.share(0.7), deadline.share(if reads_hidden { 0.8 } else { 0.7 }))
    }

    /// With the same time, and nothing read yet.
    pub fn afresh(&self) -> Self {
        Self::until(self.time_up, self.last_moment)
    }

    fn until(time_up: Deadline, last_moment: Deadline) -> Self {
        let (visited, text, is_reached) = Default::default();
        Self { time_up, last_moment, visited, text, entering: Semaphore::new(MOST_ENTERING), is_reached }
    }

    pub fn objects_read(&self) -> usize {
        self.visited.borrow().len()
    }

    pub fn has_met(&self, object: &Object) -> bool {
        self.visited.borrow().contains(&object.path)
    }

    /// False past a limit, and for an object that was met before.
    pub fn admits(&self, object: &Object, context: &Context) -> bool {
        let is_over = context.depth > DEEPEST || self.objects_read() >= MOST_OBJECTS;
        self.is_reached.set(self.is_reached.get() || is_over);
        !is_over && self.visited.borrow_mut().insert(object.path.clone())
    }

    /// Runs the first calls about an object when its turn comes, unless time runs out before.
    pub async fn in_turn<F: Future>(&self, is_in_view: bool, enter: impl FnOnce() -> F) -> Option<F::Output> {
        let _turn = self.entering.acquire().await;
        let limit = if is_in_view { self.last_moment } else { self.time_up };
        let entered = if limit.passed() { None } else { limit.run(Box::pin(enter())).await };
        self.is_reached.set(self.is_reached.get() || entered.is_none());
        if self.last_moment.passed() {
            // All that are waiting leave at once.
            self.entering.close();
        }
        entered
    }

    pub fn cut_text_of(&self, node: &mut Node) {
        for text in [&mut node.name, &mut node.fallback_name].into_iter().chain(&mut node.value) {
            if self.text.get() + text.len() > MOST_TEXT {
                *text = text.chars().take(100).chain(['…']).collect();
                self.is_reached.set(true);
            } else {
                self.text.update(|bytes| bytes + text.len());
            }
        }
    }

    /// What to say of the app, if a limit kept something from being read.
    pub fn complaint(&self) -> Option<String> {
        let text = MOST_TEXT >> 20;
        self.is_reached.get().then(|| {
            format!("was not read whole: the limits are the time given, {DEEPEST} levels, {MOST_OBJECTS} objects and {text} MB of text")
        })
    }
}
