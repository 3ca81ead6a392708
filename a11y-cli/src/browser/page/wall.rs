//! Whether a person is needed: what the response says, and else what the script finds in the page and its frames.

use std::time::Duration;

use futures_util::future::{Either, join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::Page;
use crate::browser::scripts::{FindWall, IsMainFrame};
use crate::browser::world::World;
use crate::command::Challenge;
use crate::deadline::Deadline;

/// A busy page must not hold up a reply that is otherwise ready.
const PATIENCE: Duration = Duration::from_secs(2);

impl Page {
    /// Takes what a reading found. A page is read before its frames, and its own wall comes first.
    pub(super) async fn note_wall(&self, world: &World, found: Option<Challenge>) {
        let Some((parent, node)) = &world.parent else {
            self.has_looked_for_wall.set(true);
            return self.tab.wall_in_page.set(found);
        };
        if found.is_some()
            && self.tab.wall_in_page.get().is_none()
            && self.ask(parent, IsMainFrame { node: *node }).await.unwrap_or(false)
        {
            self.tab.wall_in_page.set(found);
        }
    }

    /// Sends the check right behind a call, which saves it a round trip. It counts if it is answered second.
    pub(super) async fn with_wall_behind<T>(&self, call: impl Future<Output = T>, deadline: Deadline) -> T {
        let call = Either::Left(call.map(Some));
        let check = Either::Right(self.look_for_wall(deadline).map(|()| None));
        let mut answers: Vec<_> = FuturesUnordered::from_iter([call, check]).collect().await;
        if answers[0].is_none() {
            self.has_looked_for_wall.set(false);
        }
        answers.iter_mut().find_map(Option::take).expect("the call is one of the two")
    }

    /// Brings the tab's wall up to date. Most commands have read the page, and so cost no further call.
    pub async fn look_for_wall(&self, deadline: Deadline) {
        if self.has_looked_for_wall.get() || !self.notices_walls.get() || self.tab.has_long_been_silent() {
            return;
        }
        let looking = async {
            let top = self.top().await.ok()?;
            let frames: Vec<_> = self.tab.worlds.borrow().values().filter(|it| it.parent.is_some()).cloned().collect();
            let worlds: Vec<_> = [top].into_iter().chain(frames).collect();
            let found = join_all(worlds.iter().map(|world| self.ask(world, FindWall {}))).await;
            for (world, found) in worlds.iter().zip(found) {
                self.note_wall(world, found.ok().flatten()).await;
            }
            Some(())
        };
        // A page that is being left answers nothing until the next has come.
        tokio::select! {
            biased;
            () = self.until_navigating() => {}
            _ = deadline.within(PATIENCE).run(looking) => {}
        }
    }
}
