//! Finding the browser that a command means: attaching to it, starting it, or bringing it back after a crash.

use std::rc::Rc;

use futures_util::future::join_all;

use super::{Visit, done};
use crate::browser::cdp::Transport;
use crate::browser::cdp::methods::Navigate;
use crate::browser::download::directory_for;
use crate::browser::instance::{Instance, Life, Source};
use crate::browser::page::Page;
use crate::browser::process::{self, Plan};
use crate::browser::proxy::{Proxy, Setting};
use crate::browser::saved::SavedTabs;
use crate::browser::tab::{Origin, Tab};
use crate::command::{Milestone, Reply};
use crate::config::Config;
use crate::error::{Code, Result};

impl Instance {
    /// The key under which a client's current tab in it is kept.
    pub fn endpoint(&self) -> Option<url::Url> {
        if let Source::Attached(endpoint) = &self.source { Some(endpoint.clone()) } else { None }
    }
}

impl Visit<'_> {
    /// The last browser of the kind that the command means, running or not.
    fn latest(&self) -> Result<Option<Rc<Instance>>> {
        let endpoint = self.endpoint()?;
        Ok(self.browsers.instances.borrow().iter().find(|instance| instance.endpoint() == endpoint).cloned())
    }

    pub(super) fn running(&self) -> Result<Option<Rc<Instance>>> {
        Ok(self.latest()?.filter(|instance| instance.is_running()))
    }

    /// Forgets a browser that has ended. True if it crashed.
    async fn bury(&self) -> Result<bool> {
        let Some(instance) = self.latest()?.filter(|instance| instance.session.connection.is_closed()) else {
            return Ok(false);
        };
        instance.ended().await;
        self.browsers.instances.borrow_mut().retain(|other| !Rc::ptr_eq(other, &instance));
        Ok(*instance.life.borrow() == Life::Crashed)
    }

    fn saved_tabs(&self) -> SavedTabs {
        SavedTabs::in_profile(&process::profile_of(self.caller, self.desktop.display()))
    }

    /// The browser, if it is running or there are tabs to bring back.
    pub(super) async fn existing(&self) -> Result<Option<Rc<Instance>>> {
        if self.bury().await? {
            let crashed = Code::Unavailable.because("the browser has crashed, and nothing was done");
            return Err(crashed.with_hint("the next command starts it again, with its tabs"));
        }
        if self.running()?.is_none()
            && self.request.cdp.is_none()
            && self.saved_tabs().read(self.desktop.display().name()).is_empty()
        {
            return Ok(None);
        }
        Ok(Some(self.start().await?.0))
    }

    /// The browser and, if it has only now started, the blank tab that it came up with.
    pub(super) async fn start(&self) -> Result<(Rc<Instance>, Option<Rc<Tab>>)> {
        let _alone = self.browsers.changing.lock().await;
        if self.bury().await? {
            self.notice("the browser had crashed, and was started again");
        }
        if let Some(instance) = self.running()? {
            instance.greet().await?;
            return Ok((instance, None));
        }
        let (source, transport, process, proxy) = match self.endpoint()? {
            Some(endpoint) => {
                let transport = Transport::connect(&endpoint, self.deadline).await?;
                (Source::Attached(endpoint), transport, None, Proxy::default())
            }
            None => {
                let plan = Plan::new(self.caller, &Config::load(self.caller)?.browser, self.desktop.display())?;
                let proxy = Proxy::new(Setting::load(&plan.profile, self.caller)?).await?;
                let (process, transport) =
                    plan.start(self.caller, self.desktop.display(), &proxy, self.deadline).await?;
                (Source::Launched(plan), transport, Some(process), proxy)
            }
        };
        self.browsers.ledger.downloads.directory.replace(directory_for(self.caller));
        let is_ours = process.is_some();
        let instance = Instance::new(source, transport, process, proxy, self.browsers.ledger.clone());
        self.browsers.instances.borrow_mut().push(instance.clone());
        match self.deadline.share(0.9).run(instance.greet()).await {
            Some(Ok(())) if is_ours => {}
            Some(greeted) if !is_ours => return greeted.map(|()| (instance, None)),
            Some(greeted) => {
                let refusal = greeted.err().filter(|_| !instance.session.connection.is_closed());
                instance.close().await;
                self.bury().await?;
                return Err(refusal.unwrap_or_else(|| process::failure(self.desktop.display(), "ended as it started")));
            }
            None => return Err(Code::Timeout.because("the browser is not up yet").with_hint("try again")),
        }
        if process::is_root() {
            self.notice("the browser's sandbox is off, because it runs as root");
        }
        let mut blank = instance.find_tab(|_| true);
        self.restore(&instance, &mut blank).await?;
        Ok((instance, blank))
    }

    async fn restore(&self, instance: &Instance, blank: &mut Option<Rc<Tab>>) -> Result<()> {
        let _opening = instance.opening.lock().await;
        let mut loads = Vec::new();
        for saved in self.saved_tabs().read(self.desktop.display().name()) {
            let tab = match blank.take() {
                Some(blank) => blank,
                None => instance.new_tab(true).await?,
            };
            tab.origin.set(Origin::Agent);
            tab.drive();
            tab.hold_focus().await;
            self.browsers.restored.borrow_mut().push((saved.id, tab.id));
            self.browsers
                .ledger
                .announce(format!("{} was lost with the browser, and is open again as {}", saved.id, tab.id));
            let committed = tab.session.call(Navigate { url: saved.url });
            let page = Page::new(tab, self.browsers.ledger.clone());
            loads.push(async move { (committed.await, page.await_milestone(Milestone::Dom).await) });
        }
        self.deadline.share(0.5).run(join_all(loads)).await;
        Ok(())
    }

    /// Arguments count only when the browser starts, so an edit must not pass for applied.
    pub(super) fn notice_new_options(&self, instance: &Instance, config: &Config) {
        if let Source::Launched(running) = &instance.source
            && !Plan::new(self.caller, &config.browser, self.desktop.display()).is_ok_and(|plan| plan == *running)
        {
            self.notice("the browser was started with other options or another profile; `browser close` lets the new ones apply");
        }
    }

    pub(super) async fn close(&self) -> Result<Reply> {
        let _alone = self.browsers.changing.lock().await;
        Ok(done(match (self.close_alone().await?, &self.request.cdp) {
            (_, Some(_)) => "close (let go of it; it is still running)",
            (true, None) => "close",
            (false, None) => "close (it was not running)",
        }))
    }

    /// The caller holds `changing`. True if it was running.
    pub(super) async fn close_alone(&self) -> Result<bool> {
        let (instance, endpoint) = (self.running()?, self.endpoint()?);
        if let Some(instance) = &instance {
            instance.close().await;
            instance.save_tabs();
        }
        self.bury().await?;
        self.client.browsing.borrow_mut().current.remove(&endpoint);
        if endpoint.is_none() {
            self.saved_tabs().discard();
            self.browsers.restored.take();
        }
        Ok(instance.is_some())
    }
}
