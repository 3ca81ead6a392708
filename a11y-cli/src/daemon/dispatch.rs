//! From a request to its reply, within its deadline.

use std::rc::Rc;

use tokio::sync::RwLock;

use super::Request;
use crate::browser::Browsers;
use crate::client::{Client, Clients, Refs};
use crate::command::{BrowserCommand, Command, DesktopCommand, ObserveCommand, Reply};
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::error::{Code, Result};
use crate::handoff::{Errand, Handoff};
use crate::{act, batch, observe, secret};

pub struct Dispatcher {
    pub desktop: Desktop,
    pub browsers: Browsers,
    pub handoff: Handoff,
    pub clients: Clients,
    /// There is one pointer and one keyboard, so actions take turns. Those in tabs share a turn, which they need because
    /// input to a page raises its window. Observing never waits.
    turn: RwLock<()>,
}

impl Dispatcher {
    pub fn new(desktop: Desktop, refs: Rc<Refs>) -> Self {
        let handoff = Handoff::new(&desktop);
        Self {
            browsers: Browsers::new(desktop.display(), refs.clone(), handoff.control()),
            handoff,
            desktop,
            clients: Clients::new(refs),
            turn: RwLock::default(),
        }
    }

    /// Whether ending the daemon would take tabs or a hand-off away.
    pub fn is_needed(&self) -> bool {
        self.browsers.has_tabs() || self.handoff.control().is_taken()
    }

    pub async fn reply_to(&self, request: &Request) -> Reply {
        let client = self.clients.of(&request.caller);
        let deadline = Deadline::after(request.timeout);
        let timed_out = || {
            let effect =
                if matches!(request.command, Command::Observe(_)) { "" } else { "; it may have had its effect" };
            Err(Code::Timeout
                .because(format!("the command was not done within {} ms{effect}", request.timeout.as_millis())))
        };
        let work = Box::pin(self.run(request, &client, deadline));
        let work = async {
            if request.command.leaves_person_alone() { work.await } else { self.handoff.unless_taken(work).await }
        };
        let result = deadline.run(work).await.unwrap_or_else(timed_out);
        let mut reply = result.unwrap_or_else(|error| Reply::Failure(client.explain(error)));
        request.command.secret().inspect(|text| secret::hide(text, &mut reply));
        reply
    }

    async fn run(&self, request: &Request, client: &Client, deadline: Deadline) -> Result<Reply> {
        let (desktop, caller) = (&self.desktop, &request.caller);
        let errand = Errand { handoff: &self.handoff, desktop, browsers: &self.browsers, client, caller, deadline };
        if let Some(browse) = Browsers::claim(&request.command, client) {
            if let BrowserCommand::HandToUser(request) = &browse.command {
                return errand.hand_tab(&browse, request).await;
            }
            let sends_input = matches!(browse.command, BrowserCommand::Act(_) | BrowserCommand::Upload(_));
            let _turn = if sends_input { Some(in_turn(self.turn.read(), deadline).await?) } else { None };
            return Ok(Reply::InBrowser(self.browsers.serve(desktop, client, caller, &browse, deadline).await.into()));
        }
        Ok(match &request.command {
            Command::Browser(_) => unreachable!("the browser claims its own commands"),
            Command::Handoff(command) => errand.run(command).await?,
            Command::Changes => Reply::Page(batch::changes(desktop, &self.browsers, client, deadline).await),
            Command::Observe(ObserveCommand::Screenshot(screenshot)) => {
                Reply::Image(desktop.screenshot(client, caller, screenshot, deadline).await?)
            }
            Command::Observe(command) => match observe::answer(desktop, client, command, deadline).await {
                Some(reply) => reply?,
                None => Reply::Page(desktop.list_windows(client, deadline).await?),
            },
            Command::Act(command) => {
                let action = command.action()?;
                let _turn = in_turn(self.turn.write(), deadline).await?;
                Reply::Acted(act::act(desktop, client, &action, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Launch(launch)) => {
                Reply::Page(desktop.launch(client, caller, launch, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Window(command)) => {
                let _turn = in_turn(self.turn.write(), deadline).await?;
                Reply::Acted(desktop.manage_window(client, command, deadline).await?)
            }
            Command::Desktop(DesktopCommand::Clipboard(command)) => desktop.clipboard(command, deadline).await?,
        })
    }
}

async fn in_turn<G>(turn: impl Future<Output = G>, deadline: Deadline) -> Result<G> {
    deadline.share(0.8).run(turn).await.ok_or_else(|| {
        Code::Timeout.because("another action was still running, so nothing was done").with_hint("try again")
    })
}
