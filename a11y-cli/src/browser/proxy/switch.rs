//! Telling the running browser which way to go.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;

use super::relay::{OWN_HOST, USER};
use super::{Setting, start_relay};
use crate::browser::cdp::events::Event;
use crate::browser::cdp::methods::{
    CallFunction, EnablePage, Evaluate, LoadExtension, Navigate, QueryObjects, Release,
};
use crate::browser::cdp::{CdpError, Session};
use crate::browser::instance::{Instance, Source};
use crate::browser::profile;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::files;

const EXTENSION: [(&str, &str); 4] = [
    ("manifest.json", include_str!("extension/manifest.json")),
    ("worker.js", include_str!("extension/worker.js")),
    ("route.js", include_str!("extension/route.js")),
    ("page.html", "<!doctype html>"),
];
/// A page that is asleep or stuck never answers.
const PATIENCE_FOR_PAGES: Duration = Duration::from_secs(5);

/// `Route` in route.js.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Route {
    relay: Option<RelayAccess>,
    rules: Vec<String>,
    started_on_relay: bool,
}

#[derive(Serialize)]
struct RelayAccess {
    port: u16,
    username: &'static str,
    password: String,
    host: &'static str,
}

fn not_switched(reason: impl std::fmt::Display) -> Error {
    Code::Unavailable
        .because(format!("the browser did not take the proxy setting: {reason}"))
        .with_hint("it must allow extensions, and have no proxy set by policy; or use `browser proxy off`")
}

impl Instance {
    /// Gives how many direct connections it closed. The setting counts as changed only once the browser has taken it.
    pub async fn switch_proxy(&self, setting: &Setting, deadline: Deadline) -> Result<u64> {
        let proxy = &self.proxy;
        if let Some(server) = setting.active().filter(|_| proxy.relay.borrow().is_none()) {
            proxy.relay.replace(Some(start_relay(server).await?));
        }
        deadline.run(self.follow_proxy(setting)).await.unwrap_or_else(|| Err(not_switched("no answer")))?;
        match setting.active() {
            Some(server) => proxy.relay.borrow().iter().for_each(|relay| relay.redirect(server)),
            None => proxy.stop(),
        }
        let old = proxy.setting.replace(setting.clone());
        let may_be_direct = setting.active().is_some() && (old.active().is_none() || old.rules() != setting.rules());
        let sessions: Vec<_> =
            self.tabs.borrow().iter().filter(|_| may_be_direct).flat_map(|tab| tab.sessions()).collect();
        let patience = deadline.within(PATIENCE_FOR_PAGES);
        let closing = sessions.iter().flat_map(|session| {
            ["WebSocket", "RTCPeerConnection"].map(|class| patience.run(close_connections(session, class)))
        });
        Ok(join_all(closing).await.into_iter().flatten().flatten().sum())
    }

    /// Makes the browser go as a setting says. The relay is running if that needs it.
    pub async fn follow_proxy(&self, setting: &Setting) -> Result<()> {
        let proxy = &self.proxy;
        let Source::Launched(plan) = &self.source else { return Ok(()) };
        if setting.active().is_none() && proxy.extension.borrow().is_none() {
            return Ok(());
        }
        let relay = proxy.relay.borrow().as_ref().filter(|_| setting.active().is_some()).map(|relay| RelayAccess {
            port: relay.port,
            username: USER,
            password: relay.secret.clone(),
            host: OWN_HOST,
        });
        let route = Route { relay, rules: setting.rules(), started_on_relay: !proxy.arguments.is_empty() };
        let path = profile::extension_in(&plan.profile);
        let json = serde_json::to_string(&route).expect("a route holds only text and numbers");
        for (name, text) in EXTENSION.into_iter().chain([("route.json", json.as_str())]) {
            files::replace(&path.join(name), text.as_bytes()).map_err(not_switched)?;
        }
        let known = proxy.extension.borrow().clone();
        let id = match known {
            Some(id) => id,
            None => {
                self.session.call(LoadExtension { path, enable_in_incognito: true }).await.map_err(not_switched)?.id
            }
        };
        if let Some(complaint) = self.run_extension(&id).await.map_err(not_switched)? {
            return Err(not_switched(complaint));
        }
        proxy.extension.replace(Some(id));
        Ok(())
    }

    /// Gives what it threw.
    async fn run_extension(&self, id: &str) -> Result<Option<String>, CdpError> {
        let url = format!("chrome-extension://{id}/page.html");
        let mut stage = self.backstages.open(&self.session).await?;
        // Unanswered, it would reach the next page's process too late to hear of its coming.
        stage.session.call(EnablePage::default()).await?;
        if let Some(failure) = stage.session.call(Navigate { url }).await?.error_text {
            return Ok(Some(format!("its extension did not load: {failure}")));
        }
        while !matches!(stage.events.recv().await, None | Some(Event::Committed(_))) {}
        let expression = "import('./route.js').then((module) => module.follow())".into();
        let ran = stage.session.call(Evaluate { expression, await_promise: true, ..Evaluate::default() }).await?;
        Ok(ran.exception_details.map(|thrown| thrown.summary().lines().next().unwrap_or_default().to_owned()))
    }
}

/// New requests go the new way at once, but a page's lasting connections would stay as they are.
async fn close_connections(session: &Session, class: &str) -> Option<u64> {
    const CLOSE: &str = "function () {
        const open = this.filter((it) => { try { return it.readyState < 2 || it.connectionState && it.signalingState !== 'closed' } catch {} });
        for (const it of open) it.close();
        return open.length;
    }";
    let prototype = session.call(Evaluate { expression: format!("{class}.prototype"), ..Evaluate::default() });
    let prototype_object_id = prototype.await.ok()?.result.object_id?;
    let object_id = session.call(QueryObjects { prototype_object_id }).await.ok()?.objects.object_id?;
    let closed = session.call(CallFunction {
        object_id: object_id.clone(),
        function_declaration: CLOSE,
        arguments: Vec::new(),
        return_by_value: true,
        await_promise: false,
    });
    session.tell(Release { object_id });
    closed.await.ok()?.result.value?.as_u64()
}
