//! What is added to any reply: its tab, a wall, and what else has happened.

use super::{Subject, Visit};
use crate::browser::tab::Health;
use crate::command::{Failure, InBrowser, Reply};
use crate::error::Code;

impl Visit<'_> {
    pub(super) async fn conclude(&self, reply: Reply) -> InBrowser {
        let mut outer =
            InBrowser { reply, tab: None, notices: self.notices.take(), downloads: Vec::new(), names_tab: false };
        let mut moved_on = None;
        if let Some(Subject(instance, page, url)) = self.subject.take() {
            if self.request.command.stirs_page() {
                instance.may_have_logged_in.notify_one();
            }
            let limit = self.deadline.share(0.5);
            let is_silent = |failure: &Failure| matches!(failure.code, Code::AppUnresponsive | Code::Timeout);
            let looking = async {
                if !matches!(&outer.reply, Reply::Failure(failure) if is_silent(failure)) {
                    page.look_for_wall(limit).await;
                }
            };
            tokio::join!(looking, limit.run(instance.refresh()));
            let (tab, mut facts) = (&page.tab, page.tab.facts());
            facts.wall.take_if(|_| !page.notices_walls.get());
            outer.names_tab = facts.url != url || matches!(outer.reply, Reply::Page(_) | Reply::Done { .. });
            outer.tab = Some(facts);
            outer.notices.extend(page.notices.take());
            if tab.health() == Health::Closed {
                outer.names_tab = false;
                moved_on = self.move_on_from(&instance, tab.id);
            } else if let Some(obstacle) =
                tab.obstacle().filter(|obstacle| !outer.reply.to_string().contains(&obstacle.message))
            {
                outer.notices.push(format!("{obstacle}; {}", obstacle.hint()));
            }
        }
        let ledger = &self.browsers.ledger;
        let heard = self.client.browsing.borrow_mut().news_heard.replace(ledger.news_count());
        outer.notices.extend(heard.into_iter().flat_map(|heard| ledger.news_since(heard)).chain(moved_on));
        let told = self.told.take();
        let changed = heard.into_iter().flat_map(|heard| ledger.downloads_since(heard));
        let untold = changed.filter(|download| !told.iter().any(|told| told.number == download.number));
        outer.downloads = untold.map(|download| download.facts()).collect();
        outer
    }
}
