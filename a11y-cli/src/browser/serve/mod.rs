//! From a Browser command to its reply.

mod await_match;
mod conclude;
mod connect;
mod download;
mod navigate;
mod on_page;
mod remote;
mod settings;
mod tabs;
mod upload;

use std::cell::RefCell;
use std::rc::Rc;

use url::Url;

use super::Browsers;
use super::cdp::Transport;
use super::download::{Download, directory_for};
use super::instance::Instance;
use super::page::Page;
use super::tab::Tab;
use crate::client::Client;
use crate::command::{Browse, BrowserCommand, Caller, InBrowser, Reply, TabCommand};
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::Result;

/// One command in progress.
struct Visit<'v> {
    browsers: &'v Browsers,
    desktop: &'v Desktop,
    client: &'v Client,
    caller: &'v Caller,
    request: &'v Browse,
    deadline: Deadline,
    subject: RefCell<Option<Subject>>,
    notices: RefCell<Vec<String>>,
    /// How many had begun before this command.
    downloads_before: usize,
    /// The downloads that the reply itself is about, and that are therefore no news.
    told: RefCell<Vec<Rc<Download>>>,
}

/// The tab that a reply is about, its browser, and the URL that it had at first.
struct Subject(Rc<Instance>, Rc<Page>, String);

impl Browsers {
    pub async fn serve(
        &self,
        desktop: &Desktop,
        client: &Client,
        caller: &Caller,
        request: &Browse,
        deadline: Deadline,
    ) -> InBrowser {
        client.browsing.borrow_mut().news_heard.get_or_insert(self.ledger.news_count());
        let (subject, notices, told) = Default::default();
        let downloads_before = self.ledger.downloads.count();
        let visit = Visit {
            browsers: self,
            desktop,
            client,
            caller,
            request,
            deadline,
            subject,
            notices,
            downloads_before,
            told,
        };
        if request.command.stirs_page() {
            client.browsing.borrow_mut().downloads_before_action = downloads_before;
            self.ledger.downloads.directory.replace(directory_for(caller));
        }
        let reply = Box::pin(visit.run()).await.unwrap_or_else(|error| Reply::Failure(client.explain(error)));
        visit.conclude(reply).await
    }
}

fn done(action: impl Into<String>) -> Reply {
    Reply::Done { action: action.into() }
}

impl Visit<'_> {
    async fn run(&self) -> Result<Reply> {
        match &self.request.command {
            BrowserCommand::Open { words, .. } if words.is_empty() => self.show().await,
            BrowserCommand::Open { words, show, load } => self.open(words, *show, *load).await,
            BrowserCommand::Navigate { words, load } => self.navigate(words, *load).await,
            BrowserCommand::Back(load) => self.step_through_history(-1, *load).await,
            BrowserCommand::Forward(load) => self.step_through_history(1, *load).await,
            BrowserCommand::Reload(load) => self.reload(*load).await,
            BrowserCommand::Url => self.fact(|facts| facts.url).await,
            BrowserCommand::Title => self.fact(|facts| facts.title).await,
            BrowserCommand::Tabs => self.list_tabs().await,
            BrowserCommand::Tab(TabCommand::Select { id, show }) => self.select_tab(*id, *show).await,
            BrowserCommand::Tab(TabCommand::Close { id }) => self.close_tab(*id).await,
            BrowserCommand::Remote(command) => self.remote(command).await,
            BrowserCommand::Close => self.close().await,
            BrowserCommand::HandToUser(_) => self.select_tab(self.find_tab(None).await?.1.id, true).await,
            BrowserCommand::Download { url } => self.download(url.as_deref()).await,
            BrowserCommand::Downloads => Ok(self.list_downloads()),
            BrowserCommand::Upload(upload) => self.upload(upload).await.map(Reply::Acted),
            BrowserCommand::Proxy { change } => self.proxy(change.as_ref()).await,
            BrowserCommand::ClearData => self.clear_data().await,
            _ => self.on_page().await,
        }
    }

    fn endpoint(&self) -> Result<Option<Url>> {
        self.request.cdp.as_deref().map(Transport::endpoint).transpose()
    }

    fn notice(&self, notice: impl Into<String>) {
        self.notices.borrow_mut().push(notice.into());
    }

    /// Makes a tab the one that the reply is about.
    fn turn_to(&self, instance: &Rc<Instance>, tab: Rc<Tab>) -> Rc<Page> {
        let url = tab.facts().url;
        if self.request.command.stirs_page() {
            tab.download_directory.replace(Some(directory_for(self.caller)));
            instance.reclaim_downloads();
        }
        let page = Rc::new(Page::new(tab, self.browsers.ledger.clone()));
        page.notices_walls.set(self.caller.switch("A11Y_CLI_WALLS").unwrap_or(true));
        self.subject.replace(Some(Subject(instance.clone(), page.clone(), url)));
        page
    }
}
