//! What a tab's events have said of its page, its navigation and its requests.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;

use super::{Health, Tab};
use crate::browser::cdp::events::{Dialog, Event, FrameDetached, InFrame};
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

#[derive(Debug)]
pub struct Request {
    /// Among all that the tab has sent.
    pub place: u64,
    /// After this it is taken for a long poll or a stream.
    pub awaited_until: Deadline,
}

#[derive(Debug, Default)]
pub struct TabState {
    pub url: String,
    pub title: String,
    pub health: Health,
    pub dialog: Option<Dialog>,
    /// The top frame is on its way to another page, or has asked to be and is believed until then.
    pub navigation: Option<Deadline>,
    /// How many navigations of the top frame have committed or ended.
    pub arrivals: u64,
    /// The request for the top frame's latest document.
    pub document_request: String,
    pub status: Option<u16>,
    /// Why that request failed.
    pub load_error: Option<String>,
    /// What the browser's error page stands for, if that is showing.
    pub unreachable_url: Option<String>,
    /// What the response to that request gives away. It counts once its page shows.
    pub(super) coming_wall: Option<Challenge>,
    pub wall_in_response: Option<Challenge>,
    /// The inner frames whose request waits for a user name and password.
    pub(super) prompting: HashSet<String>,
    /// The requests in flight that may change the page.
    pub requests: HashMap<String, Request>,
    pub requests_sent: u64,
    /// The payload of a drag that the browser has left to us to carry.
    pub dragged: Option<Value>,
    /// How many file choosers the page has asked for.
    pub choosers: u64,
}

impl Tab {
    /// For a navigation that we are about to ask for.
    pub fn expect_navigation(&self) {
        self.state.send_modify(|state| {
            (state.navigation, state.status, state.load_error) =
                (Some(Deadline::after(PATIENCE_FOR_START)), None, None);
        });
    }
}

impl TabState {
    pub fn is_stopped(&self) -> bool {
        self.dialog.is_some() || self.health != Health::Alive
    }

    pub fn is_navigating(&self) -> bool {
        self.navigation.is_some_and(|until| !until.passed())
    }

    /// What the browser's events give away.
    pub(super) fn wall(&self) -> Option<Challenge> {
        self.wall_in_response.or((!self.prompting.is_empty()).then_some(Challenge::HttpAuth))
    }

    pub(super) fn follow(&mut self, top: &str, event: Event) {
        match event {
            Event::Revived(_) => self.health = Health::Alive,
            Event::DialogOpened(dialog) => self.dialog = Some(dialog),
            Event::DialogClosed(closed) => {
                let answered = self.dialog.take();
                if answered.is_some_and(|dialog| dialog.r#type == "beforeunload") {
                    self.navigation = closed.result.then(|| Deadline::after(PATIENCE_FOR_START));
                }
            }
            Event::NavigationRequested(event) if event.frame_id == top && event.disposition == "currentTab" => {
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
                self.prompting.clear();
                self.arrive();
            }
            // These come from the page that is being left too, which says nothing about the next one.
            Event::NavigationEnded(event) if event.frame_id == top && !self.is_fetching_document() => self.arrive(),
            Event::AuthRequired(asked)
                if asked.frame_id != top && asked.auth_challenge.source.as_deref() != Some("Proxy") =>
            {
                self.prompting.extend([asked.frame_id])
            }
            Event::NavigationEnded(InFrame { frame_id }) | Event::FrameDetached(FrameDetached { frame_id, .. }) => {
                self.prompting.remove(&frame_id);
            }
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
                if let (Some(frame), "Document") = (&responded.frame_id, responded.r#type.as_str()) {
                    self.prompting.remove(frame);
                }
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
