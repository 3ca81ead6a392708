//! `download` and `downloads`, and the wait for a download that an action has begun.

use std::rc::Rc;
use std::time::Duration;

use url::Url;

use super::Visit;
use crate::browser::address::url_for;
use crate::browser::download::{Download, directory_for};
use crate::browser::tab::Tab;
use crate::command::{BrowserReply, DownloadState, Reply};
use crate::error::{Code, Result};
use crate::files;
use crate::progress::Progress;
use crate::tree::quote;

/// For a server to prepare a file.
const PATIENCE_FOR_START: Duration = Duration::from_secs(30);
/// For the last action's download, before an earlier one is taken to be meant.
const PATIENCE_FOR_NEWER: Duration = Duration::from_secs(3);
/// For the browser to announce a download that it has turned a navigation into.
const PATIENCE_FOR_EVENT: Duration = Duration::from_secs(2);
/// For a small file to be whole, so that the action's own reply has its path.
const PATIENCE_FOR_SMALL_FILE: Duration = Duration::from_secs(1);
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

impl Visit<'_> {
    pub(super) fn list_downloads(&self) -> Reply {
        let downloads = self.browsers.ledger.downloads.after(0);
        let reply = BrowserReply::Downloads { downloads: downloads.iter().map(|download| download.facts()).collect() };
        self.told.replace(downloads);
        reply.into()
    }

    pub(super) async fn download(&self, address: Option<&str>) -> Result<Reply> {
        let download = match address {
            Some(address) => self.begin_download(address.trim()).await?,
            None => self.pages_download().await?,
        };
        let reply = self.outcome_of(&download).await;
        download.is_claimed.set(download.facts().state != DownloadState::Running);
        reply
    }

    async fn begin_download(&self, address: &str) -> Result<Rc<Download>> {
        let url = self.download_url(address).await?;
        let (directory, downloads) = (directory_for(self.caller), &self.browsers.ledger.downloads);
        files::make_private_directory(&directory).map_err(|error| {
            let complaint = format!("nothing can be saved in {}: {error}", directory.display());
            Code::Unavailable.because(complaint).with_hint("set A11Y_CLI_DOWNLOAD_DIR")
        })?;
        let beginning = async {
            if matches!(url.scheme(), "blob" | "data") {
                let page = self.page(None).await?;
                page.save_link(url.as_str()).await?;
                return Ok(downloads.coming(|download| download.number > self.downloads_before).await);
            }
            let (instance, _) = self.start().await?;
            instance.reclaim_downloads();
            let fetched = instance.fetch(&url).await?;
            if let Some(page) = fetched.page_instead {
                self.notice(format!("the address led on to a web page, which may be a login: {page}"));
            }
            Ok(fetched.download)
        };
        self.deadline.share(0.95).run(beginning).await.unwrap_or_else(|| {
            Err(Code::Timeout.because("no answer came in time, so nothing was downloaded").with_hint("try again"))
        })
    }

    /// A link that is not whole is read as the current page would read it.
    async fn download_url(&self, address: &str) -> Result<Url> {
        // `report.zip` is a file, though `zip` is a top-level domain.
        let may_be_whole = address.contains(['/', ':']) && !address.starts_with('/');
        let whole = Url::parse(&url_for(address, "")?).ok().filter(|_| may_be_whole);
        let url = match whole {
            Some(whole) => Some(whole),
            None if address.contains(char::is_whitespace) => None,
            None => {
                let page = self.find_tab(None).await.ok().and_then(|(_, tab)| Url::parse(&tab.facts().url).ok());
                page.and_then(|page| page.join(address).ok())
            }
        };
        url.filter(|url| matches!(url.scheme(), "http" | "https" | "blob" | "data"))
            .ok_or_else(|| Code::Invalid.because(format!("{} is not an http, https, blob or data URL", quote(address))))
    }

    /// The latest whose outcome has not been given yet. One that the last action began in this tab goes first.
    async fn pages_download(&self) -> Result<Rc<Download>> {
        let downloads = &self.browsers.ledger.downloads;
        let tab = self.request.tab.or(self.client.browsing.borrow().last_acted);
        let before = self.client.browsing.borrow().downloads_before_action;
        let is_open = |download: &Download| {
            !download.is_claimed.get() && self.request.tab.is_none_or(|tab| download.tab.is_none_or(|own| own == tab))
        };
        let is_fresh = |download: &Download| {
            is_open(download) && download.number > before && download.tab.is_none_or(|own| Some(own) == tab)
        };
        let limit = self.deadline.share(0.9).within(PATIENCE_FOR_START);
        if let Some(fresh) = limit.share(0.5).within(PATIENCE_FOR_NEWER).run(downloads.coming(is_fresh)).await {
            return Ok(fresh);
        }
        if let Some(earlier) = downloads.latest(is_open) {
            self.notice("your last action has begun no download, so this is another one");
            return Ok(earlier);
        }
        limit.run(downloads.coming(is_open)).await.ok_or_else(|| {
            Code::Timeout
                .because("no download has begun")
                .with_hint("ask again to wait longer, or give a URL; `browser downloads` lists the earlier ones")
        })
    }

    /// Waits for its end.
    pub(super) async fn outcome_of(&self, download: &Rc<Download>) -> Result<Reply> {
        let limit = self.deadline.share(0.9);
        while limit.within(BETWEEN_REPORTS).run(download.ended()).await.is_none() && !limit.passed() {
            let facts = download.facts();
            Progress { name: facts.name, bytes: facts.size, total: facts.total }.report();
        }
        self.told.replace(vec![download.clone()]);
        let facts = download.facts();
        match facts.state {
            DownloadState::Done => Ok(BrowserReply::Download(facts).into()),
            DownloadState::Failed => Err(Code::NoEffect.because(facts.news()).with_hint("start it again")),
            DownloadState::Running => {
                Err(Code::Timeout.because(facts.news()).with_hint("it goes on, and `browser download` waits for it"))
            }
        }
    }

    /// The download that a navigation has turned into. `request` is the one for the tab's document before that.
    pub(super) async fn download_in_place_of(&self, tab: &Tab, request: &str) -> Option<Rc<Download>> {
        tab.state.borrow().has_become_download_since(request).then_some(())?;
        let is_it = |download: &Download| download.number > self.downloads_before && download.frame == tab.target;
        self.deadline.share(0.5).within(PATIENCE_FOR_EVENT).run(self.browsers.ledger.downloads.coming(is_it)).await
    }

    pub(super) async fn await_small_downloads(&self, tab: &Tab, request: &str) {
        self.download_in_place_of(tab, request).await;
        let limit = self.deadline.share(0.5).within(PATIENCE_FOR_SMALL_FILE);
        for download in self.browsers.ledger.downloads.after(self.downloads_before) {
            limit.run(download.ended()).await;
        }
    }
}
