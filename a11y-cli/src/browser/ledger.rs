//! What outlasts any one browser: the numbers that are never used again, and the news for each client.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use super::download::{Download, Downloads};
use super::tab::{Origin, Tab};
use crate::client::Refs;
use crate::command::TabId;

/// A page that opens popups in a loop must not flood a reply.
const MOST_NEWS: usize = 20;

enum News {
    /// Put in words when it is told, by when the tab has a URL and an owner.
    Opened(Rc<Tab>),
    Download(Rc<Download>),
    Other(String),
}

pub struct Ledger {
    pub refs: Rc<Refs>,
    pub downloads: Downloads,
    counter: PathBuf,
    last_tab: Cell<u64>,
    last_document: Cell<u64>,
    news: RefCell<VecDeque<News>>,
    news_count: Cell<usize>,
}

impl Ledger {
    /// `counter` is the file that carries the last tab's number over to the next daemon.
    pub fn new(refs: Rc<Refs>, counter: PathBuf) -> Self {
        let last_tab = std::fs::read_to_string(&counter).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
        let (downloads, last_document, news, news_count) = Default::default();
        Self { refs, downloads, counter, last_tab: Cell::new(last_tab), last_document, news, news_count }
    }

    pub fn next_tab(&self) -> TabId {
        self.last_tab.update(|last| last + 1);
        if let Err(error) = std::fs::write(&self.counter, self.last_tab.get().to_string()) {
            tracing::error!("the tab counter could not be saved: {error}");
        }
        TabId(self.last_tab.get())
    }

    pub fn has_issued(&self, id: TabId) -> bool {
        (1..=self.last_tab.get()).contains(&id.0)
    }

    pub fn next_document(&self) -> u64 {
        self.last_document.update(|last| last + 1);
        self.last_document.get()
    }

    pub fn tab_opened(&self, tab: &Rc<Tab>) {
        self.add(News::Opened(tab.clone()));
    }

    pub fn download_changed(&self, download: &Rc<Download>) {
        self.add(News::Download(download.clone()));
    }

    pub fn announce(&self, news: String) {
        self.add(News::Other(news));
    }

    fn add(&self, item: News) {
        let mut news = self.news.borrow_mut();
        news.push_front(item);
        news.truncate(MOST_NEWS);
        self.news_count.update(|count| count + 1);
    }

    pub fn news_count(&self) -> usize {
        self.news_count.get()
    }

    /// Those that have begun or ended since there were `heard` items.
    pub fn downloads_since(&self, heard: usize) -> Vec<Rc<Download>> {
        let news = self.news.borrow();
        let changed = news.iter().take(self.news_count.get() - heard).filter_map(|item| match item {
            News::Download(download) => Some((download.number, download.clone())),
            _ => None,
        });
        changed.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// What else has happened since there were `heard` items.
    pub fn news_since(&self, heard: usize) -> Vec<String> {
        let unheard = self.news_count.get() - heard;
        let tell = |item: &News| match item {
            News::Other(news) => Some(news.clone()),
            News::Download(_) => None,
            News::Opened(tab) if tab.was_only_for_download() => None,
            News::Opened(tab) => {
                let by = match tab.origin.get() {
                    Origin::Agent => return None,
                    Origin::Popup(opener) => format!("by {opener}"),
                    Origin::Outside => "from outside".to_owned(),
                };
                Some(format!(
                    "new tab {}, opened {by}; `browser tab select {}` goes there",
                    tab.facts().place(),
                    tab.id
                ))
            }
        };
        let overflow = (unheard > MOST_NEWS)
            .then(|| "more has happened; `browser tabs` and `browser downloads` list it".to_owned());
        self.news.borrow().iter().take(unheard).rev().filter_map(tell).chain(overflow).collect()
    }
}
