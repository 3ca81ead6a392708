//! Which tab a command is about, and the commands that list, select and close tabs.

use std::rc::Rc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::{Visit, done};
use crate::browser::cdp::methods::{ActivateTarget, BringToFront, CloseTarget, Evaluate};
use crate::browser::instance::Instance;
use crate::browser::page::Page;
use crate::browser::tab::{Health, Origin, Tab};
use crate::browser::tab_of;
use crate::command::{BrowserReply, ListedTab, Reply, TabFacts, TabId};
use crate::error::{Code, Error, Result};

/// A tab that the browser has put to sleep never answers.
const PATIENCE_FOR_SLEEPER: Duration = Duration::from_secs(3);

fn no_tab() -> Error {
    Code::NotFound
        .because("there is no current tab")
        .with_hint("use `browser open URL`, or `browser tabs` and `browser tab select ID`")
}

impl Visit<'_> {
    pub(super) fn make_current(&self, instance: &Instance, tab: &Tab) {
        let mut browsing = self.client.browsing.borrow_mut();
        browsing.current.insert(instance.endpoint(), tab.id);
        browsing.last_acted = Some(tab.id);
    }

    /// After a crash it is the tab that stands in for the one that was lost.
    pub(super) fn current(&self, instance: &Instance) -> Option<TabId> {
        let known = self.client.browsing.borrow().current.get(&instance.endpoint()).copied();
        let restored = self.browsers.restored.borrow();
        let follow = |id| restored.iter().fold(id, |id, &(lost, new)| if lost == id { new } else { id });
        known.map(follow).or(restored.last().map(|&(_, new)| new).filter(|&id| instance.tab(id).is_some()))
    }

    /// If the tab that has closed was the current one, selects its neighbour and says so.
    pub(super) fn move_on_from(&self, instance: &Instance, closed: TabId) -> Option<String> {
        self.current(instance).filter(|&current| current == closed && instance.is_running())?;
        let Some(neighbour) = instance.neighbour_of(closed) else {
            self.client.browsing.borrow_mut().current.remove(&instance.endpoint());
            return Some("there is no current tab now".into());
        };
        self.make_current(instance, &neighbour);
        Some(format!("the current tab is now {}", neighbour.facts().place()))
    }

    /// The tab that a ref or `--tab` names.
    fn named_tab(&self) -> Result<Option<TabId>> {
        let Some(handle) = self.request.command.handle() else { return Ok(self.request.tab) };
        // A dead ref is reported by the usual check, once a crash has had its turn.
        let Ok(known) = self.client.look_up(handle.reference) else { return Ok(self.request.tab) };
        match (tab_of(&known.identity.id), self.request.tab) {
            (None, _) => Err(Code::Invalid
                .because(format!("{handle} is on the desktop, not in a page"))
                .with_hint("give the same command without `browser`")),
            (Some(own), Some(given)) if own != given => {
                Err(Code::Invalid.because(format!("{handle} is in {own}, not in {given}")))
            }
            (own, _) => Ok(own),
        }
    }

    /// The tab with this id, else the one that the command names, else the current one.
    pub(super) async fn find_tab(&self, id: Option<TabId>) -> Result<(Rc<Instance>, Rc<Tab>)> {
        let named = id.or(self.named_tab()?);
        let holding = |instance: &Rc<Instance>| Some((instance.clone(), instance.tab(named?)?));
        if let Some(found) = self.browsers.instances.borrow().iter().find_map(holding) {
            return Ok(found);
        }
        let instance = self.existing().await?;
        let current = instance.as_ref().and_then(|instance| self.current(instance));
        let Some(id) = named.or(current) else {
            let instance = instance.filter(|instance| instance.endpoint().is_some()).ok_or_else(no_tab)?;
            let front = self.front_tab(&instance).await.ok_or_else(no_tab)?;
            self.make_current(&instance, &front);
            return Ok((instance, front));
        };
        if let Some(instance) = instance {
            if let Some(tab) = instance.tab(id) {
                return Ok((instance, tab));
            }
            self.notices.borrow_mut().extend(self.move_on_from(&instance, id));
        }
        let fate = if self.browsers.ledger.has_issued(id) { "has closed, so nothing was done" } else { "is no tab" };
        Err(Code::NotFound.because(format!("{id} {fate}")).with_hint("`browser tabs` lists those that are open"))
    }

    /// The same, ready to be used.
    pub(super) async fn page(&self, id: Option<TabId>) -> Result<Rc<Page>> {
        let (instance, tab) = self.find_tab(id).await?;
        if !tab.is_driven() {
            tab.drive();
            instance.save_tabs();
        }
        let is_asleep = self.deadline.share(0.3).within(PATIENCE_FOR_SLEEPER).run(tab.hold_focus()).await.is_none();
        if is_asleep && tab.origin.get() == Origin::Outside {
            instance.session.call(ActivateTarget { target_id: tab.target.clone() }).await?;
            self.notice(format!("{} did not answer, and was brought to the front to wake it", tab.id));
        }
        Ok(self.turn_to(&instance, tab))
    }

    /// A tab that the agent has used always claims to be visible, so one that it has not goes first.
    async fn front_tab(&self, instance: &Instance) -> Option<Rc<Tab>> {
        let tabs = instance.tabs.borrow().clone();
        let is_visible = async |tab: &Rc<Tab>| {
            let asked = tab.call(Evaluate { expression: "document.hidden".into(), ..Evaluate::default() }).await;
            asked.is_ok_and(|answer| answer.result.value == Some(false.into())).then(|| tab.clone())
        };
        let mut answers: FuturesUnordered<_> = tabs.iter().filter(|tab| !tab.is_driven()).map(is_visible).collect();
        let first_visible = async {
            loop {
                if let Some(tab) = answers.next().await? {
                    return Some(tab);
                }
            }
        };
        let visible = self.deadline.share(0.3).within(PATIENCE_FOR_SLEEPER).run(first_visible).await.flatten();
        visible.or_else(|| instance.find_tab(Tab::is_driven)).or_else(|| tabs.first().cloned())
    }

    pub(super) async fn list_tabs(&self) -> Result<Reply> {
        let Some(instance) = self.existing().await? else { return Ok(BrowserReply::Tabs { tabs: Vec::new() }.into()) };
        if instance.endpoint().is_some() && self.current(&instance).is_none() {
            self.front_tab(&instance).await.inspect(|front| self.make_current(&instance, front));
        }
        instance.refresh().await?;
        let current = self.current(&instance);
        let list = |tab: &Rc<Tab>| {
            let states = [
                (current == Some(tab.id), "current"),
                (matches!(tab.origin.get(), Origin::Popup(_)), "popup"),
                (tab.origin.get() == Origin::Outside, "outside"),
                (tab.state.borrow().dialog.is_some(), "dialog"),
                (tab.health() == Health::Crashed, "crashed"),
                (tab.facts().wall.is_some(), "needs_user"),
            ];
            ListedTab {
                facts: tab.facts(),
                states: states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect(),
            }
        };
        let tabs = instance.tabs.borrow().iter().map(list).collect();
        Ok(BrowserReply::Tabs { tabs }.into())
    }

    pub(super) async fn fact(&self, which: fn(TabFacts) -> String) -> Result<Reply> {
        let (instance, tab) = self.find_tab(None).await?;
        instance.refresh().await?;
        Ok(Reply::Text { text: which(self.turn_to(&instance, tab).tab.facts()) })
    }

    pub(super) async fn select_tab(&self, id: TabId, show: bool) -> Result<Reply> {
        self.page(Some(id)).await?;
        let (instance, tab) = self.find_tab(Some(id)).await?;
        if show {
            // This also takes the focus from the address bar, where a password would become a search.
            tab.session.call(BringToFront {}).await?;
        }
        self.make_current(&instance, &tab);
        Ok(done(format!("tab select {id}")))
    }

    pub(super) async fn close_tab(&self, id: Option<TabId>) -> Result<Reply> {
        let (instance, tab) = self.find_tab(id).await?;
        self.turn_to(&instance, tab.clone());
        if instance.tabs.borrow().len() > 1 {
            instance.session.call(CloseTarget { target_id: tab.target.clone() }).await?;
            tab.until(|state| state.health == Health::Closed).await;
        } else if instance.endpoint().is_none() {
            self.close().await?;
            self.notice("it was the last tab, so the browser has closed");
        } else {
            let refusal =
                Code::Unsupported.because("it is the last tab, and a browser reached by --cdp is never closed");
            return Err(refusal.with_hint("open another tab first"));
        }
        Ok(done(format!("tab close {}", tab.id)))
    }
}
