//! One running browser, ours or someone else's, and its list of tabs.

mod listen;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::process::Child;
use tokio::sync::{Mutex, Notify, watch};
use url::Url;

use super::backstage::Backstages;
use super::cdp::methods::{AutoAttach, CloseBrowser, CreateTarget, Discover, GetTargets, TargetFilter};
use super::cdp::{CdpError, Connection, Session, Transport};
use super::download::Download;
use super::ledger::Ledger;
use super::process::Plan;
use super::proxy::Proxy;
use super::remote::Remotes;
use super::saved::SavedTabs;
use super::tab::{Health, Origin, Tab};
use crate::command::TabId;
use crate::deadline::Deadline;
use crate::error::Result;

/// For a browser to write out its cookies and leave, before it is killed.
const PATIENCE_FOR_EXIT: Duration = Duration::from_secs(10);

#[derive(Debug, PartialEq)]
pub enum Source {
    Launched(Plan),
    Attached(Url),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Running,
    Closed,
    Crashed,
}

pub struct Instance {
    pub source: Source,
    pub session: Session,
    /// In the order in which they opened.
    pub tabs: watch::Sender<Vec<Rc<Tab>>>,
    pub life: watch::Sender<Life>,
    pub remotes: Remotes,
    /// Held while the agent opens a tab, so that the limit holds and the tab is not taken for a person's.
    pub opening: Mutex<()>,
    pub proxy: Proxy,
    pub backstages: Backstages,
    /// By the browser's name for each.
    pub downloading: RefCell<HashMap<String, Rc<Download>>>,
    /// A remote client may have set where downloads go, and its leaving does not bring our setting back.
    pub has_had_remote: Cell<bool>,
    pub may_have_logged_in: Notify,
    pub pid: Option<u32>,
    pub ledger: Rc<Ledger>,
    is_announcing: Cell<bool>,
    closed_tabs: RefCell<Vec<Rc<Tab>>>,
    hang_up: Notify,
}

impl Instance {
    pub fn new(
        source: Source,
        transport: Transport,
        process: Option<Child>,
        proxy: Proxy,
        ledger: Rc<Ledger>,
    ) -> Rc<Self> {
        let Transport { outgoing, mut incoming } = transport;
        let instance = Rc::new(Self {
            source,
            session: Session { connection: Rc::new(Connection::new(outgoing)), id: None },
            tabs: watch::Sender::default(),
            life: watch::Sender::new(Life::Running),
            remotes: Remotes::default(),
            opening: Mutex::default(),
            proxy,
            backstages: Backstages::default(),
            downloading: RefCell::default(),
            has_had_remote: Cell::new(false),
            may_have_logged_in: Notify::new(),
            pid: process.as_ref().and_then(Child::id),
            is_announcing: Cell::new(false),
            closed_tabs: RefCell::default(),
            hang_up: Notify::new(),
            ledger,
        });
        let this = instance.clone();
        tokio::task::spawn_local(async move {
            let listening = async {
                while let Some(text) = incoming.next().await {
                    if let Some((session, event)) = this.session.connection.receive(&text) {
                        this.hear(session, event);
                    }
                }
            };
            let was_asked = tokio::select! {
                () = listening => false,
                () = this.hang_up.notified() => true,
                () = this.keep_saving_cookies(), if process.is_some() => false,
            };
            this.wind_up(process, was_asked).await;
        });
        instance
    }

    /// Attaches to the tabs that are there, and to each that comes.
    pub async fn greet(&self) -> Result<()> {
        if self.is_announcing.get() {
            return Ok(());
        }
        self.session.tell(Discover { discover: true, filter: [TargetFilter { r#type: "page" }] });
        self.claim_downloads();
        self.session.call(AutoAttach::to(&["page"])).await?;
        if matches!(self.source, Source::Launched(_)) {
            self.until_tabs(|tabs| !tabs.is_empty()).await?;
        }
        self.follow_proxy(&self.proxy.setting()).await?;
        self.is_announcing.set(true);
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        *self.life.borrow() == Life::Running
    }

    pub fn tab(&self, id: TabId) -> Option<Rc<Tab>> {
        self.find_tab(|tab| tab.id == id)
    }

    pub fn find_tab(&self, wanted: impl Fn(&Tab) -> bool) -> Option<Rc<Tab>> {
        self.tabs.borrow().iter().find(|tab| wanted(tab)).cloned()
    }

    /// The tab that the agent goes to when this one closes: its opener, else the next of the agent's, else the last.
    pub fn neighbour_of(&self, id: TabId) -> Option<Rc<Tab>> {
        let origin = self.closed_tabs.borrow().iter().find(|tab| tab.id == id).map(|tab| tab.origin.get());
        let opener = if let Some(Origin::Popup(opener)) = origin { self.tab(opener) } else { None };
        let next = || self.find_tab(|tab| tab.is_driven() && tab.id.0 > id.0);
        opener.or_else(next).or_else(|| self.tabs.borrow().iter().rfind(|tab| tab.is_driven()).cloned())
    }

    /// A blank tab of the agent's. The caller holds `opening`.
    pub async fn new_tab(&self, background: bool) -> Result<Rc<Tab>> {
        let target =
            self.session.call(CreateTarget { url: "about:blank".into(), background, hidden: false }).await?.target_id;
        self.until_tabs(|tabs| tabs.iter().any(|tab| tab.target == target)).await?;
        Ok(self.find_tab(|tab| tab.target == target).ok_or(CdpError::Gone)?)
    }

    /// Titles change with no event.
    pub async fn refresh(&self) -> Result<()> {
        for target_info in self.session.call(GetTargets {}).await?.target_infos {
            self.find_tab(|tab| tab.target == target_info.target_id).inspect(|tab| tab.update(target_info));
        }
        Ok(())
    }

    async fn until_tabs(&self, holds: impl Fn(&[Rc<Tab>]) -> bool) -> Result<(), CdpError> {
        let mut tabs = self.tabs.subscribe();
        tokio::select! {
            _ = tabs.wait_for(|tabs| holds(tabs)) => Ok(()),
            () = self.ended() => Err(CdpError::Gone),
        }
    }

    pub async fn ended(&self) {
        let _ = self.life.subscribe().wait_for(|life| *life != Life::Running).await;
    }

    /// Closes our own browser, so that its profile is written out. Someone else's is only let go of.
    pub async fn close(&self) {
        self.is_announcing.set(false);
        if matches!(self.source, Source::Launched(_)) {
            // It may be killed before it has finished closing, as it is when its display goes.
            self.save_cookies().await;
            self.session.tell(CloseBrowser {});
        }
        self.hang_up.notify_one();
        self.ended().await;
    }

    pub fn save_tabs(&self) {
        if let Source::Launched(plan) = &self.source {
            SavedTabs::in_profile(&plan.profile).write(&self.tabs.borrow());
        }
    }

    async fn wind_up(&self, process: Option<Child>, was_asked: bool) {
        self.remotes.close_all();
        self.session.connection.close();
        let mut has_crashed = false;
        if let Some(mut process) = process {
            let status = Deadline::after(PATIENCE_FOR_EXIT).run(process.wait()).await;
            has_crashed = !was_asked && !matches!(status, Some(Ok(status)) if status.success());
            let _ = process.kill().await;
        }
        self.proxy.stop();
        self.abandon_downloads();
        self.tabs.send_replace(Vec::new()).iter().for_each(|tab| tab.end(Health::Closed));
        self.life.send_replace(if has_crashed { Life::Crashed } else { Life::Closed });
    }
}
