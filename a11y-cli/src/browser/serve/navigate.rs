//! Opening tabs and going to pages.

use std::rc::Rc;

use super::{Visit, done};
use crate::browser::address::url_for;
use crate::browser::cdp::methods::{ActivateTarget, GetHistory, GoToEntry, Navigate, Reload, StopLoading};
use crate::browser::page::{Page, Watch};
use crate::browser::tab::{Health, Origin, Tab};
use crate::command::{DownloadState, Load, Milestone, Reply, Snapshot};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::observe;
use crate::surface::Surface;
use crate::tree;

/// How a navigation ends when the browser asks for a user name and password.
const PROMPTING: &str = "net::ERR_INVALID_AUTH_CREDENTIALS";

/// Starts a navigation. A crashed page may be left, but a dialog has to be answered first.
async fn set_off<T>(tab: &Tab, going: impl Future<Output = Result<T>>) -> Result<T> {
    let obstacle = || tab.obstacle().expect("it has stopped");
    if tab.state.borrow().dialog.is_some() {
        return Err(obstacle());
    }
    let had_crashed = tab.health() == Health::Crashed;
    tab.expect_navigation();
    let arriving = async {
        let answer = going.await?;
        tab.until(|state| !had_crashed || state.health != Health::Crashed).await;
        tab.outlast(|state| state.navigation).await;
        Ok(answer)
    };
    let asks_to_stay = tab.until(|state| state.dialog.as_ref().is_some_and(|dialog| dialog.r#type == "beforeunload"));
    tokio::select! {
        biased;
        () = asks_to_stay => Err(obstacle()),
        () = tab.until(|state| state.health == Health::Crashed), if !had_crashed => Err(obstacle()),
        arrived = arriving => arrived,
    }
}

impl Visit<'_> {
    /// `open` with no address.
    pub(super) async fn show(&self) -> Result<Reply> {
        let (instance, _) = self.start().await?;
        let current = self.request.tab.or(self.current(&instance)).and_then(|id| instance.tab(id));
        let last = instance.tabs.borrow().last().cloned();
        let tab = match current.or(last) {
            Some(tab) => tab,
            None => instance.new_tab(false).await?,
        };
        instance.session.call(ActivateTarget { target_id: tab.target.clone() }).await?;
        self.turn_to(&instance, tab);
        Ok(done("open"))
    }

    pub(super) async fn open(&self, words: &[String], show: bool, load: Load) -> Result<Reply> {
        let config = Config::load(self.caller)?;
        let url = url_for(&words.join(" "), &config.browser.search)?;
        let (instance, blank) = self.start().await?;
        self.notice_new_options(&instance, &config);
        let tab = {
            let _opening = instance.opening.lock().await;
            let most = config.browser.max_tabs.get();
            if instance.tabs.borrow().iter().filter(|tab| tab.origin.get() == Origin::Agent).count() >= most {
                return Err(Code::Limit
                    .because(format!("{most} tabs are open already, which is the limit"))
                    .with_hint(
                        "use `browser navigate` or `browser tab close ID`, or raise browser.max_tabs in config.toml",
                    ));
            }
            let tab = match blank {
                Some(blank) => blank,
                None => instance.new_tab(!show).await?,
            };
            tab.origin.set(Origin::Agent);
            tab.drive();
            tab
        };
        self.make_current(&instance, &tab);
        tab.hold_focus().await;
        if show {
            instance.session.call(ActivateTarget { target_id: tab.target.clone() }).await?;
        }
        self.go_to(&self.turn_to(&instance, tab), url, load).await
    }

    pub(super) async fn navigate(&self, words: &[String], load: Load) -> Result<Reply> {
        let url = url_for(&words.join(" "), &Config::load(self.caller)?.browser.search)?;
        let has_tab = self.existing().await?.is_some_and(|instance| self.current(&instance).is_some());
        if !has_tab && self.request.tab.is_none() && self.request.cdp.is_none() {
            return self.open(words, false, load).await;
        }
        self.go_to(&self.page(None).await?, url, load).await
    }

    async fn go_to(&self, page: &Rc<Page>, url: String, load: Load) -> Result<Reply> {
        let tab = &page.tab;
        let going = async {
            let navigated = tab.session.call(Navigate { url: url.clone() }).await?;
            let Some(reason) = navigated.error_text.filter(|reason| reason != PROMPTING && !navigated.is_download)
            else {
                return Ok(());
            };
            // An error page that came after this reply would be taken for the end of the next navigation.
            tab.outlast(|state| state.navigation).await;
            let unreachable = tab.state.borrow().unreachable_url.clone();
            Err(self.not_loaded(tab, &unreachable.unwrap_or(url), &reason))
        };
        self.travel(page, going, load).await
    }

    fn not_loaded(&self, tab: &Tab, url: &str, reason: &str) -> Error {
        let instance = self.running().ok().flatten();
        instance.and_then(|instance| instance.proxy.blame(url, reason)).unwrap_or_else(|| {
            Code::NotFound
                .because(format!("the page could not be loaded in {}: {reason}", tab.id))
                .with_hint("check the address, and that its server is up")
        })
    }

    pub(super) async fn step_through_history(&self, step: isize, load: Load) -> Result<Reply> {
        let page = self.page(None).await?;
        let session = &page.tab.session;
        let history = session.call(GetHistory {}).await?;
        let entry = history.current_index.checked_add_signed(step).and_then(|index| history.entries.get(index));
        // The blank page that a new tab starts on is not one that anybody visited.
        let entry = entry.filter(|entry| entry.url != "about:blank" || entry.id != history.entries[0].id);
        let entry_id = entry.map(|entry| entry.id).ok_or_else(|| {
            let way = if step < 0 { "back" } else { "forward" };
            Code::NotFound.because(format!("there is no page to go {way} to")).with_hint("use `browser navigate URL`")
        })?;
        self.travel(&page, async { Ok(session.call(GoToEntry { entry_id }).await.map(drop)?) }, load).await
    }

    pub(super) async fn reload(&self, load: Load) -> Result<Reply> {
        let page = self.page(None).await?;
        self.travel(&page, async { Ok(page.tab.session.call(Reload {}).await.map(drop)?) }, load).await
    }

    /// Loads a crashed page again, once its crash has been reported.
    pub(super) async fn revive(&self, page: &Page) -> Result<()> {
        let tab = &page.tab;
        if tab.health() == Health::Crashed && tab.is_crash_reported.get() {
            set_off(tab, async { Ok(tab.session.call(Reload {}).await?) }).await?;
            self.deadline.share(0.5).run(page.await_milestone(Milestone::Dom)).await.transpose()?;
            self.notice(format!("{} had crashed, and was loaded again", tab.id));
        }
        Ok(())
    }

    /// Navigates, waits, and gives a snapshot of where the tab ended up.
    async fn travel(&self, page: &Page, going: impl Future<Output = Result<()>>, load: Load) -> Result<Reply> {
        let (tab, limit) = (&page.tab, self.deadline.share(0.8));
        self.client.browsing.borrow_mut().last_acted = Some(tab.id);
        if tab.is_stuck(limit.share(0.5)).await {
            page.halt(limit.share(0.5)).await?;
            self.notice(format!("the page in {} was not responding, so its script was stopped", tab.id));
        }
        let (mut watch, request) = (Watch::of(tab), tab.state.borrow().document_request.clone());
        limit.run(set_off(tab, going)).await.ok_or_else(|| {
            tab.session.tell(StopLoading {});
            Code::Timeout
                .because(format!("no page came in time, so {} stays where it was", tab.id))
                .with_hint("try again with a longer --timeout")
        })??;
        if let Some(download) = self.download_in_place_of(tab, &request).await {
            self.notice(format!("that is a download, not a page, so {} stays where it was", tab.id));
            limit.run(download.ended()).await;
            return match download.facts().state {
                DownloadState::Running => Ok(done("navigate")),
                _ => self.outcome_of(&download).await,
            };
        }
        {
            let state = tab.state.borrow();
            if let (Some(url), None) = (&state.unreachable_url, state.wall_in_response) {
                let reason = state.load_error.as_deref().unwrap_or("the browser shows its error page");
                return Err(self.not_loaded(tab, url, reason));
            }
            if let Some(status) = state.status.filter(|&status| status >= 400) {
                self.notice(format!("the server answered with status {status}"));
            }
        }
        match limit.run(page.await_milestone(load.until.unwrap_or(Milestone::Dom))).await {
            None if load.until.is_some() => {
                let late = Code::Timeout.because(format!("the page in {} has come, and is still loading", tab.id));
                return Err(late.with_hint("take a snapshot to see what is there, or use `browser wait --text`"));
            }
            None => self.notice("the page is still loading"),
            Some(_) if load.until == Some(Milestone::Commit) => {}
            Some(_) => drop(page.settle(&mut watch, limit).await),
        }
        match observe::snapshot(page, self.client, &Snapshot::default(), self.deadline).await {
            // The page has loaded as far as its dialog lets it.
            Err(error) if error.code == Code::DialogOpen => Ok(Reply::Page(tree::Page::default())),
            snapshot => Ok(Reply::Page(snapshot?)),
        }
    }
}
