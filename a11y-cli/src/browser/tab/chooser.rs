//! The file chooser that a page has asked for.

use super::Tab;
use crate::browser::cdp::Session;
use crate::browser::cdp::events::ChooserOpened;
use crate::browser::cdp::methods::{InterceptChooser, KeepNode};

/// An input element, as the browser numbers it.
#[derive(Clone)]
pub struct FileInput {
    pub session: Session,
    pub node: i64,
}

#[derive(Clone)]
pub struct Chooser {
    /// A script's own picker has none.
    pub input: Option<FileInput>,
    /// Whether its dialog has opened on the desktop.
    pub is_native: bool,
}

/// While this lives no dialog opens. At any other time a person gets theirs.
pub struct Interception<'t>(&'t Tab);

impl Tab {
    /// The caller holds the tab's turn.
    pub fn intercept_choosers(&self) -> Interception<'_> {
        self.switch_interception(true);
        Interception(self)
    }

    fn switch_interception(&self, enabled: bool) {
        self.is_intercepting.set(enabled);
        for session in self.sessions() {
            session.tell(InterceptChooser { enabled });
        }
    }

    pub(super) fn note_chooser(&self, session: &str, opened: ChooserOpened) {
        let input = opened.backend_node_id.map(|node| FileInput { session: self.session.child(session), node });
        // An input that is in no document could be collected before its files come.
        input.iter().for_each(|input| input.session.tell(KeepNode { backend_node_id: input.node }));
        self.chooser.replace(Some(Chooser { input, is_native: !self.is_intercepting.get() }));
        self.state.send_modify(|state| state.choosers += 1);
    }
}

impl Drop for Interception<'_> {
    fn drop(&mut self) {
        self.0.switch_interception(false);
    }
}
