//! Web pages as a surface: a headed Chromium, driven over CDP.

mod address;
mod backstage;
mod cdp;
mod download;
mod instance;
mod ledger;
mod page;
mod process;
mod profile;
mod proxy;
mod remote;
mod saved;
mod scripts;
mod serve;
mod tab;
mod world;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use a11y_display::Display;
use url::Url;

use self::instance::Instance;
use self::ledger::Ledger;
use crate::client::{Client, Refs};
use crate::command::{ActCommand, Browse, BrowserCommand, Command, DesktopCommand, TabId};
use crate::handoff::Control;
use crate::surface::Surface;
use crate::tree::ElementId;

/// What one client has going in the browser.
#[derive(Debug, Default)]
pub struct Browsing {
    /// By the endpoint of `--cdp`, or `None` for our own browser.
    current: HashMap<Option<Url>, TabId>,
    /// Where keys with no target go, unless the client has acted on the desktop since.
    last_acted: Option<TabId>,
    news_heard: Option<usize>,
    /// How many downloads had begun before its last action.
    downloads_before_action: usize,
}

/// Our own browser, and those that `--cdp` has attached to.
pub struct Browsers {
    instances: RefCell<Vec<Rc<Instance>>>,
    /// The tabs that were lost in a crash, and those that stand in for them.
    restored: RefCell<Vec<(TabId, TabId)>>,
    /// Held while a browser starts or closes.
    changing: tokio::sync::Mutex<()>,
    ledger: Rc<Ledger>,
    control: Control,
}

impl Browsers {
    pub fn new(display: &Display, refs: Rc<Refs>, control: Control) -> Self {
        let counter = display.name().state_dir().map(|directory| directory.join("tabs")).unwrap_or_default();
        let (instances, restored, changing) = Default::default();
        Self { control, instances, restored, changing, ledger: Rc::new(Ledger::new(refs, counter)) }
    }

    /// The command as the browser takes it, if it is a Browser command, is about a ref in a page, or is keys that
    /// follow an action in a tab.
    pub fn claim(command: &Command, client: &Client) -> Option<Browse> {
        let (shared, follows) = match command {
            Command::Browser(browse) => return Some(browse.clone()),
            Command::Observe(command) => (BrowserCommand::Observe(command.clone()), None),
            Command::Act(command) => {
                let is_keys = matches!(command, ActCommand::Type { .. } | ActCommand::Key(_));
                let has_no_target = command.action().is_ok_and(|action| action.aim.is_none());
                (
                    BrowserCommand::Act(command.clone()),
                    client.browsing.borrow().last_acted.filter(|_| is_keys && has_no_target),
                )
            }
            Command::Desktop(DesktopCommand::Launch(_) | DesktopCommand::Window(_)) => {
                client.browsing.borrow_mut().last_acted = None;
                return None;
            }
            _ => return None,
        };
        let known = shared.handle().map(|handle| client.look_up(handle.reference));
        let tab = match &known {
            Some(Ok(known)) => tab_of(&known.identity.id),
            // A dead ref acts nowhere, so it does not move the keys to the desktop.
            Some(Err(_)) => return None,
            None => follows,
        };
        if tab.is_none() && matches!(command, Command::Act(_)) {
            client.browsing.borrow_mut().last_acted = None;
        }
        tab.map(|tab| Browse { command: shared, tab: Some(tab), cdp: None, selector: None })
    }

    /// The tab that a command names, or else the client's current one.
    pub fn tab_meant(browse: &Browse, client: &Client) -> Option<TabId> {
        let endpoint = browse.cdp.as_deref().and_then(|url| cdp::Transport::endpoint(url).ok());
        browse.tab.or(client.browsing.borrow().current.get(&endpoint).copied())
    }

    /// A tab as a surface, unless it has closed.
    pub(crate) fn surface(&self, id: TabId) -> Option<impl Surface> {
        let tab = self.instances.borrow().iter().find_map(|instance| instance.tab(id))?;
        Some(page::Page::new(tab, self.ledger.clone()))
    }

    /// Whether ending the daemon would lose any.
    pub fn has_tabs(&self) -> bool {
        self.instances.borrow().iter().any(|instance| !instance.tabs.borrow().is_empty())
    }

    pub async fn close_all(&self) {
        futures_util::future::join_all(self.instances.take().iter().map(|instance| instance.close())).await;
    }
}

pub fn tab_of(id: &ElementId) -> Option<TabId> {
    if let ElementId::Web { tab, .. } = id { Some(TabId(*tab)) } else { None }
}
