//! What lasts beyond one run of our own browser: `proxy` and `clear-data`.

use std::path::PathBuf;

use super::{Visit, done};
use crate::browser::instance::Source;
use crate::browser::proxy::Setting;
use crate::browser::{process, profile};
use crate::command::{BrowserReply, ProxyCommand, Reply};
use crate::error::{Code, Result};

impl Visit<'_> {
    /// That of the browser which is running, whatever the caller's environment says by now.
    fn own_profile(&self) -> Result<PathBuf> {
        if self.request.cdp.is_some() {
            let refusal = Code::Unsupported.because("the settings and data of a browser reached by --cdp are its own");
            return Err(refusal.with_hint("drop --cdp, or use that browser's settings"));
        }
        Ok(match self.running()?.as_ref().map(|instance| &instance.source) {
            Some(Source::Launched(plan)) => plan.profile.clone(),
            _ => process::profile_of(self.caller, self.desktop.display()),
        })
    }

    pub(super) async fn proxy(&self, change: Option<&ProxyCommand>) -> Result<Reply> {
        let _alone = self.browsers.changing.lock().await;
        let (profile, instance) = (self.own_profile()?, self.running()?);
        let old = instance.as_ref().map_or_else(|| Setting::load(&profile, self.caller), |it| Ok(it.proxy.setting()));
        let Some(change) = change else { return Ok(BrowserReply::Proxy(old?.status()).into()) };
        let new = Setting::changed(old, change)?;
        if let Some(instance) = instance {
            match instance.switch_proxy(&new, self.deadline.share(0.8)).await? {
                0 => {}
                closed => self.notice(format!("{closed} direct WebSocket or WebRTC connections were closed")),
            }
        }
        new.store(&profile)?;
        Ok(BrowserReply::Proxy(new.status()).into())
    }

    pub(super) async fn clear_data(&self) -> Result<Reply> {
        let profile = self.own_profile()?;
        let _alone = self.browsers.changing.lock().await;
        let was_running = self.close_alone().await?;
        process::await_free_profile(&profile, self.deadline).await?;
        let removing = tokio::task::spawn_blocking(move || profile::remove_all(&profile));
        removing.await.unwrap_or_else(|lost| Err(lost.into())).map_err(|error| {
            Code::Unavailable
                .because(format!("not all of the profile could be removed: {error}"))
                .with_hint("try again")
        })?;
        Ok(done(if was_running { "clear-data (the browser has closed)" } else { "clear-data" }))
    }
}
