//! Keeping a tab's state up with its events.

use std::time::Duration;

use super::{Health, Request, Tab, TabState, listen_to};
use crate::browser::cdp::Session;
use crate::browser::cdp::events::{Event, RemoteObject};
use crate::browser::cdp::methods::{Detach, EnablePage, Resume};
use crate::command::Challenge;
use crate::deadline::Deadline;

/// A page may ask for a navigation that never starts, as for a mailto: link, and no event says so.
const PATIENCE_FOR_START: Duration = Duration::from_millis(500);
const PATIENCE_FOR_RESPONSE: Duration = Duration::from_secs(300);
const PATIENCE_FOR_REQUEST: Duration = Duration::from_secs(2);
/// A stream never ends, and neither does a body that the page does not read.
const PATIENCE_FOR_BODY: Duration = Duration::from_millis(200);
const ABORTED: &str = "net::ERR_ABORTED";
/// The requests whose answers change what a page says.
const AWAITED_REQUESTS: [&str; 5] = ["Document", "XHR", "Fetch", "Script", "Stylesheet"];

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
            Event::FrameDetached(detached) => self.forget_frame(&detached.frame_id),
            Event::ChooserOpened(opened) => self.note_chooser(session, opened),
            Event::Console(call) => {
                let words: Vec<String> = call.args.iter().map(RemoteObject::summary).collect();
                self.console.borrow_mut().add(&call.r#type, &words.join(" "));
            }
            Event::Thrown(thrown) => self.console.borrow_mut().add("exception", &thrown.exception_details.summary()),
            Event::Logged(logged) => {
                let place = logged.entry.url.map(|url| format!(" {url}")).unwrap_or_default();
                self.console.borrow_mut().add(&logged.entry.level, &(logged.entry.text + &place));
            }
            event => {
                if let Event::Committed(committed) = &event {
                    self.forget_frame(&committed.frame.id);
                }
                self.state.send_modify(|state| state.follow(&self.target, event));
            }
        }
    }

    /// For a navigation that we are about to ask for.
    pub fn expect_navigation(&self) {
        self.state.send_modify(|state| {
            (state.navigation, state.status, state.load_error) =
                (Some(Deadline::after(PATIENCE_FOR_START)), None, None);
        });
    }

    fn lose_frames_of(&self, session: &str) {
        self.session.connection.abandon(session);
        let lost: Vec<_> =
            self.frame_sessions.borrow_mut().extract_if(|_, own| own.id.as_deref() == Some(session)).collect();
        lost.iter().for_each(|(frame, _)| self.forget_frame(frame));
    }
}

impl TabState {
    fn follow(&mut self, top: &str, event: Event) {
        match event {
            Event::Revived(_) => self.health = Health::Alive,
            Event::DialogOpened(dialog) => self.dialog = Some(dialog),
            Event::DialogClosed(closed) => {
                let answered = self.dialog.take();
                if answered.is_some_and(|dialog| dialog.r#type == "beforeunload") {
                    self.navigation = closed.result.then(|| Deadline::after(PATIENCE_FOR_START));
                }
            }
            Event::NavigationRequested(event) if event.frame_id == top => {
                self.navigation = self.navigation.max(Some(Deadline::after(PATIENCE_FOR_START)));
            }
            Event::NavigationStarted(event) if event.frame_id == top => {
                self.navigation = Some(Deadline::after(PATIENCE_FOR_RESPONSE));
            }
            Event::Committed(committed) if committed.frame.id == top => {
                self.unreachable_url.clone_from(&committed.frame.unreachable_url);
                self.health = Health::Alive;
                // Once the prompt is dismissed, the body of the refusal shows in place of the browser's blank page.
                let stands =
                    |wall: &Challenge| *wall != Challenge::HttpAuth || committed.frame.unreachable_url.is_some();
                self.wall_in_response = self.coming_wall.take().filter(stands);
                // The old page's requests are dropped without an event.
                self.requests.clear();
                self.arrive();
            }
            // These come from the page that is being left too, which says nothing about the next one.
            Event::NavigationEnded(event) if event.frame_id == top && !self.is_fetching_document() => self.arrive(),
            Event::RequestSent(sent) => {
                let kind = sent.r#type.unwrap_or_default();
                if kind == "Document" && sent.frame_id.as_deref() == Some(top) {
                    (self.document_request, self.status, self.load_error) = (sent.request_id.clone(), None, None);
                    self.coming_wall = None;
                }
                if AWAITED_REQUESTS.contains(&kind.as_str()) {
                    self.requests_sent += 1;
                    let awaited_until = Deadline::after(PATIENCE_FOR_REQUEST);
                    self.requests.insert(sent.request_id, Request { place: self.requests_sent, awaited_until });
                }
            }
            Event::Responded(responded) => {
                if responded.request_id == self.document_request {
                    (self.status, self.coming_wall) = (Some(responded.response.status), responded.response.wall());
                }
                if let Some(request) = self.requests.get_mut(&responded.request_id) {
                    request.awaited_until = Deadline::after(PATIENCE_FOR_BODY);
                }
            }
            Event::RequestEnded(ended) => {
                self.requests.remove(&ended.request_id);
                if ended.request_id == self.document_request && ended.error_text.is_some() {
                    // A download or an empty response leaves the old page, and nothing commits.
                    if ended.error_text.as_deref() == Some(ABORTED) {
                        self.arrive();
                    }
                    self.load_error = ended.error_text;
                }
            }
            Event::DragStarted(drag) => self.dragged = Some(drag.data),
            _ => {}
        }
    }

    /// Whether a later request for its document than this one got a body, and yet no page came of it.
    pub fn has_become_download_since(&self, request: &str) -> bool {
        self.document_request != request && self.status == Some(200) && self.load_error.as_deref() == Some(ABORTED)
    }

    fn is_fetching_document(&self) -> bool {
        self.requests.contains_key(&self.document_request)
    }

    fn arrive(&mut self) {
        self.arrivals += u64::from(self.navigation.take().is_some());
    }
}
