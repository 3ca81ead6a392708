//! `remote create`, `status` and `close`.

use super::{Visit, done};
use crate::command::{BrowserReply, RemoteCommand, Reply};
use crate::error::{Code, Result};

impl Visit<'_> {
    pub(super) async fn remote(&self, command: &RemoteCommand) -> Result<Reply> {
        let (RemoteCommand::Status { session_id } | RemoteCommand::Close { session_id }) = command else {
            let (instance, _) = self.start().await?;
            instance.has_had_remote.set(true);
            return Ok(
                BrowserReply::Remote(instance.remotes.create(&instance.session, &self.browsers.control).await?).into()
            );
        };
        let instance = self.running()?;
        let mut sessions = instance.as_ref().map(|instance| instance.remotes.list()).unwrap_or_default();
        sessions.retain(|session| session_id.as_ref().is_none_or(|id| id.trim() == session.session_id));
        if let (Some(id), []) = (session_id, &sessions[..]) {
            let unknown = Code::NotFound.because(format!("there is no remote session {id:?}"));
            return Err(unknown.with_hint("`browser remote status` lists them"));
        }
        if matches!(command, RemoteCommand::Status { .. }) {
            return Ok(BrowserReply::Remotes { sessions }.into());
        }
        for (instance, session) in instance.iter().cycle().zip(&sessions) {
            instance.remotes.close(&session.session_id).await;
        }
        Ok(done(format!("remote close ({} closed)", sessions.len())))
    }
}
