//! From a request to its reply, within its deadline.

use std::cell::RefCell;
use std::rc::Rc;

use tokio::sync::Mutex;

use super::Request;
use crate::client::{Client, Clients, Refs};
use crate::command::{Command, DesktopCommand, ObserveCommand, Reply, Verb};
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::{Code, Result};
use crate::{act, observe};

pub struct Dispatcher {
    pub desktop: Desktop,
    clients: Clients,
    /// There is one pointer and one keyboard, so actions take turns. Observing never waits.
    turn: Mutex<()>,
}

impl Dispatcher {
    pub fn new(desktop: Desktop, refs: Rc<Refs>) -> Self {
        Self { desktop, clients: Clients::new(refs), turn: Mutex::default() }
    }

    pub async fn reply_to(&self, request: &Request) -> Reply {
        let client = self.clients.named(&request.caller.client);
        let deadline = Deadline::after(request.timeout);
        let secret = RefCell::new(None);
        let timed_out = || {
            let effect =
                if matches!(request.command, Command::Observe(_)) { "" } else { "; it may have had its effect" };
            Err(Code::Timeout
                .because(format!("the command was not done within {} ms{effect}", request.timeout.as_millis())))
        };
        let result =
            deadline.run(Box::pin(self.run(request, &client, &secret, deadline))).await.unwrap_or_else(timed_out);
        let mut reply = result.unwrap_or_else(|error| Reply::Failure(client.explain(error)));
        match (secret.into_inner(), &mut reply) {
            (Some(secret), Reply::Acted(acted)) => act::hide(&secret, &mut acted.changes),
            (Some(secret), Reply::Failure(failure)) => act::hide(&secret, &mut failure.error),
            _ => {}
        }
        reply
    }

    async fn run(
        &self,
        request: &Request,
        client: &Client,
        secret: &RefCell<Option<String>>,
        deadline: Deadline,
    ) -> Result<Reply> {
        let (desktop, caller) = (&self.desktop, &request.caller);
        Ok(match &request.command {
            Command::Observe(command) => match command {
                ObserveCommand::Snapshot(snapshot) => {
                    Reply::Page(observe::snapshot(desktop, client, snapshot, deadline).await?)
                }
                ObserveCommand::Find(find) => Reply::Page(observe::find(desktop, client, find, deadline).await?),
                ObserveCommand::Text(of) => {
                    Reply::Text { text: observe::text(desktop, client, of.required()?, deadline).await? }
                }
                ObserveCommand::Inspect(of) => {
                    Reply::Inspection(observe::inspect(desktop, client, of.required()?, deadline).await?)
                }
                ObserveCommand::Windows => Reply::Page(desktop.list_windows(client, deadline).await?),
                ObserveCommand::Screenshot(screenshot) => {
                    Reply::Image(desktop.screenshot(client, caller, screenshot, deadline).await?)
                }
                ObserveCommand::Wait(wait) => Reply::Acted(observe::wait(desktop, client, wait, deadline).await?),
            },
            Command::Act(command) => {
                let action = command.action()?;
                if let (Verb::Fill(text) | Verb::Type(text), true) = (&action.verb, action.secret) {
                    secret.replace(Some(text.clone()));
                }
                let _turn = self.take_turn(deadline).await?;
                Reply::Acted(act::act(desktop, client, &action, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Launch(launch)) => {
                Reply::Page(desktop.launch(client, caller, launch, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Window(command)) => {
                let _turn = self.take_turn(deadline).await?;
                Reply::Acted(desktop.manage_window(client, command, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Clipboard(command)) => desktop.clipboard(command, deadline).await?,
        })
    }

    async fn take_turn(&self, deadline: Deadline) -> Result<impl Drop> {
        let turn = deadline.share(0.8).run(self.turn.lock()).await;
        turn.ok_or_else(|| {
            Code::Timeout.because("another action was still running, so nothing was done").with_hint("try again")
        })
    }
}
