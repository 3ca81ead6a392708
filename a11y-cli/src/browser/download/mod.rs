//! The downloads that the browser has begun, from its events to a file under a safe name.

mod fetch;
mod place;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tokio::sync::watch;
use url::Url;

pub use self::place::directory_for;
use super::cdp::events::{DownloadBegun, DownloadProgress};
use super::cdp::methods::SetDownloads;
use super::instance::{Instance, Source};
use super::profile;
use super::tab::Origin;
use crate::command::{DownloadFacts, DownloadState, TabId};

const MOST_LISTED: usize = 1000;

pub struct Download {
    /// From 1, in the order in which they began.
    pub number: usize,
    /// The tab that began it or, for a popup, its opener.
    pub tab: Option<TabId>,
    pub frame: String,
    /// Whether `browser download` has given its outcome.
    pub is_claimed: Cell<bool>,
    facts: watch::Sender<DownloadFacts>,
    directory: PathBuf,
}

#[derive(Default)]
pub struct Downloads {
    oldest_first: watch::Sender<VecDeque<Rc<Download>>>,
    /// That of the last caller to act, for a download in a tab where nobody has.
    pub directory: RefCell<PathBuf>,
}

impl Download {
    pub fn facts(&self) -> DownloadFacts {
        self.facts.borrow().clone()
    }

    pub async fn ended(&self) {
        let _ = self.facts.subscribe().wait_for(|facts| facts.state != DownloadState::Running).await;
    }

    fn end(&self, outcome: Result<PathBuf, String>) {
        self.facts.send_modify(|facts| {
            facts.total = None;
            match outcome {
                Ok(path) => {
                    facts.state = DownloadState::Done;
                    facts.name = path.file_name().unwrap_or_default().to_string_lossy().into();
                    facts.uri = Url::from_file_path(&path).ok().map(String::from);
                    facts.path = Some(path);
                }
                Err(reason) => (facts.state, facts.reason) = (DownloadState::Failed, Some(reason)),
            }
        });
    }
}

impl Downloads {
    pub fn count(&self) -> usize {
        self.oldest_first.borrow().back().map_or(0, |last| last.number)
    }

    pub fn after(&self, count: usize) -> Vec<Rc<Download>> {
        self.oldest_first.borrow().iter().filter(|download| download.number > count).cloned().collect()
    }

    pub fn latest(&self, wanted: impl Fn(&Download) -> bool) -> Option<Rc<Download>> {
        self.oldest_first.borrow().iter().rfind(|download| wanted(download)).cloned()
    }

    /// The same, once there is one.
    pub async fn coming(&self, wanted: impl Fn(&Download) -> bool) -> Rc<Download> {
        let _ = self.oldest_first.subscribe().wait_for(|all| all.iter().any(|download| wanted(download))).await;
        self.latest(wanted).expect("it has just been seen")
    }
}

impl Instance {
    /// Someone else's browser saves where it always does.
    fn staging(&self) -> Option<PathBuf> {
        if let Source::Launched(plan) = &self.source { Some(profile::staging_in(&plan.profile)) } else { None }
    }

    /// Left to itself, the browser would ask about some files and overwrite others.
    pub fn claim_downloads(&self) {
        let download_path = self.staging();
        let behavior = if download_path.is_some() { "allowAndName" } else { "default" };
        self.session.tell(SetDownloads { behavior, download_path, events_enabled: true });
    }

    /// A remote client's downloads are its own for as long as it is connected.
    pub fn reclaim_downloads(&self) {
        if self.has_had_remote.get() && self.remotes.list().iter().all(|remote| remote.connections == 0) {
            self.claim_downloads();
        }
    }

    pub(super) fn begin_download(&self, begun: DownloadBegun) {
        let downloads = &self.ledger.downloads;
        let tab = self.find_tab(|tab| tab.holds_frame(&begun.frame_id));
        let opener = tab.as_ref().and_then(|tab| match tab.origin.get() {
            Origin::Popup(opener) if tab.download_directory.borrow().is_none() => self.tab(opener),
            _ => None,
        });
        let tab = opener.or(tab);
        let directory = tab.as_ref().and_then(|tab| tab.download_directory.borrow().clone());
        let download = Rc::new(Download {
            number: downloads.count() + 1,
            tab: tab.map(|tab| tab.id),
            frame: begun.frame_id,
            is_claimed: Cell::new(false),
            facts: watch::Sender::new(DownloadFacts::begun(place::safe_name(&begun.suggested_filename))),
            directory: directory.unwrap_or_else(|| downloads.directory.borrow().clone()),
        });
        self.downloading.borrow_mut().insert(begun.guid, download.clone());
        self.ledger.download_changed(&download);
        downloads.oldest_first.send_modify(|all| {
            all.drain(..all.len().saturating_sub(MOST_LISTED - 1));
            all.push_back(download);
        });
    }

    pub(super) fn follow_download(&self, progress: DownloadProgress) {
        let Some(download) = self.downloading.borrow().get(&progress.guid).cloned() else { return };
        let total = Some(progress.total_bytes as u64).filter(|&total| total > 0);
        download.facts.send_modify(|facts| (facts.size, facts.total) = (progress.received_bytes as u64, total));
        if progress.state == "inProgress" {
            return;
        }
        self.downloading.borrow_mut().remove(&progress.guid);
        let (staged, ledger) = (self.staging().map(|staging| staging.join(&progress.guid)), self.ledger.clone());
        tokio::task::spawn_local(async move {
            download.end(match (progress.state.as_str(), staged.filter(|staged| staged.exists())) {
                ("completed", Some(staged)) => deliver(staged, &download.directory, download.facts().name).await,
                ("completed", None) => progress.file_path.ok_or("the browser has not said where it saved it".into()),
                _ => Err("the server refused it, the connection broke, or it was cancelled".into()),
            });
            ledger.download_changed(&download);
        });
    }

    pub(super) fn abandon_downloads(&self) {
        for download in self.downloading.take().into_values() {
            download.end(Err("the browser closed, or was let go of, before it was whole".into()));
            self.ledger.download_changed(&download);
        }
    }
}

async fn deliver(staged: PathBuf, directory: &Path, name: String) -> Result<PathBuf, String> {
    let (from, to) = (staged.clone(), directory.to_owned());
    let moved = tokio::task::spawn_blocking(move || place::move_into(&from, &to, &name)).await;
    moved.unwrap_or_else(|lost| Err(lost.into())).map_err(|error| {
        let (directory, staged) = (directory.display(), staged.display());
        format!("it could not be saved in {directory}: {error}; it is at {staged} until the browser next starts")
    })
}
