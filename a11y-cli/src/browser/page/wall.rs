//! Whether a person is needed: what the response says, and else what the script finds in the page and its frames.

use std::time::Duration;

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

    /// Brings the tab's wall up to date. Most commands have read the page, and so cost no further call.
    pub async fn look_for_wall(&self, deadline: Deadline) {
        if self.has_looked_for_wall.get() {
            return;
        }
        let looking = async {
            let top = self.top().await.ok()?;
            let frames: Vec<_> = self.tab.worlds.borrow().values().filter(|it| it.parent.is_some()).cloned().collect();
            let worlds: Vec<_> = [top].into_iter().chain(frames).collect();
            let found = futures_util::future::join_all(worlds.iter().map(|world| self.ask(world, FindWall {}))).await;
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
