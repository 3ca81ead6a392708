//! Keeping a browser's list of tabs up with its events.

use std::rc::Rc;

use super::Instance;
use crate::browser::cdp::events::{Attached, Event};
use crate::browser::cdp::methods::Resume;
use crate::browser::tab::{Health, Origin, Tab};

impl Instance {
    pub(super) fn hear(&self, session: Option<&str>, event: Event) {
        match (session, event) {
            (None, Event::Attached(attached)) if attached.target_info.r#type == "page" => self.add_tab(attached),
            (None, Event::Detached(detached)) => {
                self.find_tab(|tab| tab.session.id.as_deref() == Some(&detached.session_id))
                    .inspect(|tab| self.remove_tab(tab));
                self.backstages.forget(&detached.session_id);
                self.session.connection.abandon(&detached.session_id);
            }
            (None, Event::DownloadBegun(begun)) => self.begin_download(begun),
            (None, Event::DownloadProgress(progress)) => self.follow_download(progress),
            (None, Event::TargetChanged(changed)) => {
                let Some(tab) = self.find_tab(|tab| tab.target == changed.target_info.target_id) else { return };
                let has_moved = tab.state.borrow().url != changed.target_info.url;
                tab.update(changed.target_info);
                if has_moved {
                    self.may_have_logged_in.notify_one();
                }
                if has_moved && tab.is_driven() {
                    self.save_tabs();
                }
            }
            (Some(session), event) => match self.find_tab(|tab| tab.owns(session)) {
                Some(tab) => tab.hear(session, event),
                None => self.backstages.hear(session, event),
            },
            _ => {}
        }
    }

    fn add_tab(&self, Attached { session_id, target_info: info }: Attached) {
        let session = self.session.child(&session_id);
        // A prerendered page or a DevTools window is no tab.
        if info.subtype.is_none() && !info.url.starts_with("devtools:") {
            let opener = self.find_tab(|tab| tab.is_driven() && Some(&tab.target) == info.opener_id.as_ref());
            let origin = opener.map_or(Origin::Outside, |opener| Origin::Popup(opener.id));
            let tab =
                Rc::new(Tab::new(self.ledger.next_tab(), info, session.clone(), origin, self.ledger.refs.clone()));
            if origin != Origin::Outside {
                tab.drive();
            }
            if self.is_announcing.get() {
                self.ledger.tab_opened(&tab);
            }
            self.tabs.send_modify(|tabs| tabs.push(tab));
        }
        session.tell(Resume {});
    }

    fn remove_tab(&self, tab: &Rc<Tab>) {
        /// Enough to find the opener of a popup that closed since a client's last command.
        const MOST_REMEMBERED: usize = 32;
        tab.end(Health::Closed);
        self.tabs.send_modify(|tabs| tabs.retain(|open| open.id != tab.id));
        let mut closed = self.closed_tabs.borrow_mut();
        closed.insert(0, tab.clone());
        closed.truncate(MOST_REMEMBERED);
        if self.is_announcing.get() {
            if !tab.was_only_for_download() {
                self.ledger.announce(format!("{} closed", tab.id));
            }
            self.save_tabs();
        }
    }
}
