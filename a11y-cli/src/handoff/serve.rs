//! From a hand-off command to its reply.

use super::record::HandedTab;
use super::{Handoff, Plea, State, person_has_control};
use crate::browser::Browsers;
use crate::client::Client;
use crate::command::{
    Browse, BrowserCommand, BrowserReply, Caller, Extract, HandToUser, HandoffCommand, HandoffReply, HandoffStatus,
    InBrowser, Reason, Reply, ReturnedPage, TabId,
};
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::{Code, Result};
use crate::tree::quote;
use crate::viewer;

/// Bytes of the page that come back with Done.
const PAGE_TEXT: u32 = 8 << 10;

/// One command in progress.
pub struct Errand<'e> {
    pub handoff: &'e Handoff,
    pub desktop: &'e Desktop,
    pub browsers: &'e Browsers,
    pub client: &'e Client,
    pub caller: &'e Caller,
    pub deadline: Deadline,
}

impl Errand<'_> {
    pub async fn run(&self, command: &HandoffCommand) -> Result<Reply> {
        match command {
            HandoffCommand::Start(reason) => self.ask(reason, None).await?,
            HandoffCommand::Status => {}
            HandoffCommand::Wait | HandoffCommand::Done if self.state().status == HandoffStatus::None => {
                let hint = "`browser hand-to-user` or `handoff start` asks a person";
                return Err(Code::NotFound.because("nobody has been asked to take control").with_hint(hint));
            }
            HandoffCommand::Wait => return Ok(self.wait().await),
            HandoffCommand::Done => self.handoff.end(HandoffStatus::Done).await,
            HandoffCommand::Cancel => {
                self.handoff.end(HandoffStatus::Cancelled).await;
                self.collect();
            }
        }
        Ok(Reply::Handoff(self.report()))
    }

    /// Asking again resumes the wait, even if the person has finished in between.
    pub async fn hand_tab(&self, browse: &Browse, request: &HandToUser) -> Result<Reply> {
        let state = self.state();
        let handed = state.plea.page.as_ref().and_then(|page| page.id);
        let is_other = |tab: Option<TabId>| tab.zip(handed).is_some_and(|(tab, handed)| tab != handed);
        match state.status {
            HandoffStatus::Pending if is_other(browse.tab) => {
                return Err(person_has_control("another tab cannot be handed over yet"));
            }
            HandoffStatus::Pending => self.ask(&request.reason, None).await?,
            HandoffStatus::Done
                if !state.is_collected
                    && state.plea.page.is_some()
                    && !is_other(Browsers::tab_meant(browse, self.client)) =>
            {
                return Ok(self.wait().await);
            }
            _ => {
                let shown = self.in_browser(browse).await;
                let Some(tab) = shown.tab.as_ref().filter(|_| !matches!(shown.reply, Reply::Failure(_))) else {
                    return Ok(Reply::InBrowser(shown.into()));
                };
                self.ask(&request.reason, Some(HandedTab { id: Some(tab.tab_id), cdp: browse.cdp.clone() })).await?;
            }
        }
        Ok(if request.no_wait { self.with_tab(self.report()).await } else { self.wait().await })
    }

    fn state(&self) -> State {
        self.handoff.state.borrow().clone()
    }

    fn collect(&self) {
        self.handoff.state.send_modify(|state| state.is_collected = true);
    }

    /// A request that is pending stays, and can only get a new reason.
    async fn ask(&self, reason: &Reason, page: Option<HandedTab>) -> Result<()> {
        let (reason, state) = (reason.text()?, self.state());
        match state.status {
            HandoffStatus::Pending if reason.is_none() || reason == state.plea.reason => Ok(()),
            HandoffStatus::Pending => self.handoff.ask(self.desktop, Plea { reason, ..state.plea }).await,
            _ => self.handoff.ask(self.desktop, Plea { reason, page }).await,
        }
    }

    async fn wait(&self) -> Reply {
        self.deadline.share(0.9).run(self.handoff.control().until_taken_is(false)).await;
        let report = self.report();
        let has_ended = report.status != HandoffStatus::Pending;
        let reply = self.with_tab(report).await;
        if has_ended {
            self.collect();
        }
        reply
    }

    fn report(&self) -> HandoffReply {
        let State { status, plea, .. } = self.state();
        let viewer_url = viewer::find(&self.handoff.display).map(|viewer| viewer.url());
        let no_bar = status == HandoffStatus::Pending && !self.desktop.display().can_show_bar();
        HandoffReply { status, reason: plea.reason, viewer_url, no_bar, page: None }
    }

    async fn in_browser(&self, browse: &Browse) -> InBrowser {
        self.browsers.serve(self.desktop, self.client, self.caller, browse, self.deadline.share(0.8)).await
    }

    /// Adds the tab that was handed over, as it is now.
    async fn with_tab(&self, mut report: HandoffReply) -> Reply {
        let Some(HandedTab { id, cdp }) = self.state().plea.page else { return Reply::Handoff(report) };
        let command = BrowserCommand::Content(Extract::first_page(PAGE_TEXT));
        let browse = Browse { command, tab: id, cdp, selector: None };
        // A page that is slow to answer must not turn the status into a timeout.
        let Some(mut outer) = self.deadline.share(0.9).run(self.in_browser(&browse)).await else {
            return Reply::Handoff(report);
        };
        if report.status == HandoffStatus::Done {
            let text = match outer.reply {
                Reply::Browser(BrowserReply::Paged { text, .. }) => text,
                Reply::Failure(failure) => {
                    outer.notices.push(format!("the page could not be read: {}", failure.error));
                    String::new()
                }
                _ => unreachable!("`content` gives text or fails"),
            };
            report.page = outer.tab.as_ref().map(|tab| ReturnedPage {
                text,
                still_blocked: tab.wall.is_some(),
                heading: format!("{} {}", tab.place(), quote(&tab.title)),
            });
        } else {
            outer.notices.clear();
        }
        Reply::InBrowser(InBrowser { reply: Reply::Handoff(report), names_tab: false, ..outer }.into())
    }
}
