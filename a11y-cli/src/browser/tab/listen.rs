//! Following a tab's frames, workers and console through its events.

use super::{Health, Tab, listen_to};
use crate::browser::cdp::Session;
use crate::browser::cdp::events::{Event, RemoteObject};
use crate::browser::cdp::methods::{
    AuthAnswer, ContinueRequest, ContinueWithAuth, Detach, EnablePage, ReleaseGroup, Resume,
};

impl Tab {
    /// Its own, then those of its frames in other processes.
    pub fn sessions(&self) -> Vec<Session> {
        [self.session.clone()].into_iter().chain(self.frame_sessions.borrow().values().cloned()).collect()
    }

    /// As far as its frames are known.
    pub fn holds_frame(&self, frame: &str) -> bool {
        self.target == frame
            || self.worlds.borrow().contains_key(frame)
            || self.frame_sessions.borrow().contains_key(frame)
    }

    /// The browser closes a popup whose first page turns out to be a file.
    pub fn was_only_for_download(&self) -> bool {
        let state = self.state.borrow();
        state.health == Health::Closed && state.url.is_empty()
    }

    pub fn owns(&self, session: &str) -> bool {
        let is_it = |own: &Session| own.id.as_deref() == Some(session);
        is_it(&self.session) || self.frame_sessions.borrow().values().any(is_it)
    }

    pub fn hear(&self, session: &str, event: Event) {
        let is_top = self.session.id.as_deref() == Some(session);
        match event {
            Event::Attached(worker) if worker.target_info.r#type != "iframe" => {
                let (parent, resumed) =
                    (self.session.child(session), self.session.child(&worker.session_id).call(Resume {}));
                tokio::task::spawn_local(async move {
                    let _ = resumed.await;
                    parent.tell(Detach { session_id: worker.session_id });
                });
            }
            Event::Attached(attached) => {
                let (frame, session) = (attached.target_info.target_id, self.session.child(&attached.session_id));
                session.tell(EnablePage { enable_file_chooser_opened_event: true });
                listen_to(&session);
                session.tell(Resume {});
                self.forget_frame(&frame);
                self.frame_sessions.borrow_mut().insert(frame, session);
            }
            Event::Detached(detached) => self.lose_frames_of(&detached.session_id),
            Event::Crashed(_) if is_top => self.end(Health::Crashed),
            Event::Crashed(_) => self.session.connection.abandon(session),
            Event::Paused(paused) => {
                self.session.child(session).tell(ContinueRequest { request_id: paused.request_id })
            }
            Event::ChooserOpened(opened) => self.note_chooser(session, opened),
            Event::Console(call) => {
                let words: Vec<String> = call.args.iter().map(RemoteObject::summary).collect();
                self.console.borrow_mut().add(&call.r#type, &words.join(" "));
                if call.args.iter().any(|argument| argument.object_id.is_some()) {
                    // The page could never free what it has logged while we hold it.
                    self.session.child(session).tell(ReleaseGroup { object_group: "console" });
                }
            }
            Event::Thrown(thrown) => self.console.borrow_mut().add("exception", &thrown.exception_details.summary()),
            Event::Logged(logged) => {
                let place = logged.entry.url.map(|url| format!(" {url}")).unwrap_or_default();
                self.console.borrow_mut().add(&logged.entry.level, &(logged.entry.text + &place));
            }
            event => {
                match &event {
                    Event::Committed(committed) => self.forget_frame(&committed.frame.id),
                    // One that moves to another process may have been entered there by now.
                    Event::FrameDetached(detached) if detached.reason != "swap" => {
                        self.forget_frame(&detached.frame_id)
                    }
                    Event::AuthRequired(asked) => self.session.child(session).tell(ContinueWithAuth {
                        request_id: asked.request_id.clone(),
                        auth_challenge_response: AuthAnswer { response: "Default" },
                    }),
                    _ => {}
                }
                self.state.send_modify(|state| state.follow(&self.target, event));
            }
        }
    }

    fn lose_frames_of(&self, session: &str) {
        self.session.connection.abandon(session);
        let lost: Vec<_> =
            self.frame_sessions.borrow_mut().extract_if(|_, own| own.id.as_deref() == Some(session)).collect();
        lost.iter().for_each(|(frame, _)| self.forget_frame(frame));
    }
}
