//! A page of our own, which is in no window and no list of tabs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tokio::sync::mpsc;

use super::cdp::events::Event;
use super::cdp::methods::{Attach, CloseTarget, CreateTarget};
use super::cdp::{CdpError, Session};

/// Where the events of each such page go, by its session.
#[derive(Clone, Default)]
pub struct Backstages(Rc<RefCell<HashMap<String, mpsc::UnboundedSender<Event>>>>);

/// It closes when dropped.
pub struct Backstage {
    pub session: Session,
    /// The target's id, which is also that of its frame.
    pub target: String,
    pub events: mpsc::UnboundedReceiver<Event>,
    browser: Session,
}

impl Backstages {
    pub async fn open(&self, browser: &Session) -> Result<Backstage, CdpError> {
        let created = browser.call(CreateTarget { url: "about:blank".into(), background: true, hidden: true });
        let target = created.await?.target_id;
        let id = browser.call(Attach { target_id: target.clone(), flatten: true }).await?.session_id;
        let (listener, events) = mpsc::unbounded_channel();
        let session = browser.child(&id);
        self.0.borrow_mut().insert(id, listener);
        Ok(Backstage { session, target, events, browser: browser.clone() })
    }

    pub fn hear(&self, session: &str, event: Event) {
        if let Some(listener) = self.0.borrow().get(session) {
            let _ = listener.send(event);
        }
    }

    pub fn forget(&self, session: &str) {
        self.0.borrow_mut().remove(session);
    }
}

impl Drop for Backstage {
    fn drop(&mut self) {
        self.browser.tell(CloseTarget { target_id: self.target.clone() });
    }
}
