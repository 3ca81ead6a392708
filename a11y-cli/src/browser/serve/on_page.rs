//! The commands that read or act in one page.

use std::rc::Rc;

use tokio::sync::MutexGuard;

use super::Visit;
use crate::act::{self, Run};
use crate::browser::cdp::methods::HandleDialog;
use crate::browser::page::Page;
use crate::browser::tab::{Health, Tab};
use crate::command::{ActCommand, Acted, Answer, BrowserCommand, BrowserReply, Handle, ObserveCommand, Reply, Route};
use crate::error::{Code, Result};
use crate::observe;
use crate::surface::{Hidden, Located, Reading, Scope, Surface};
use crate::tree::quote;

impl Visit<'_> {
    pub(super) async fn on_page(&self) -> Result<Reply> {
        let page = &*self.page(None).await?;
        let mut command = self.request.command.clone();
        if !matches!(command, BrowserCommand::Console { .. }) {
            self.revive(page).await?;
        }
        if !matches!(command, BrowserCommand::Console { .. } | BrowserCommand::Observe(ObserveCommand::Wait(_))) {
            page.tab.refuse_if_still_silent(self.deadline).await?;
        }
        if let Some(selector) = &self.request.selector {
            if let BrowserCommand::Observe(ObserveCommand::Wait(wait)) = &command {
                return Ok(Reply::Acted(self.await_match(page, selector, wait).await?));
            }
            command = command.about(self.handle_for(page, selector).await?)?;
        }
        let (request, choosers) = {
            let state = page.tab.state.borrow();
            (state.document_request.clone(), state.choosers)
        };
        let reply = self.answer_about(page, &command).await?;
        if command.stirs_page() && !self.request.action().is_some_and(|action| action.no_wait) {
            self.await_small_downloads(&page.tab, &request).await;
        }
        if page.tab.state.borrow().choosers > choosers {
            self.announce_chooser(&page.tab);
        }
        Ok(reply)
    }

    async fn answer_about(&self, page: &Page, command: &BrowserCommand) -> Result<Reply> {
        let (client, deadline) = (self.client, self.deadline);
        Ok(match command {
            BrowserCommand::Observe(ObserveCommand::Screenshot(request)) => {
                Reply::Image(page.screenshot(client, self.caller, request, deadline).await?)
            }
            BrowserCommand::Observe(command) => {
                observe::answer(page, client, command, deadline).await.unwrap_or_else(|| {
                    Err(Code::Invalid
                        .because("a page has no windows")
                        .with_hint("use `browser tabs`, or `windows` alone"))
                })?
            }
            BrowserCommand::Act(command) => Reply::Acted(self.act(page, command).await?),
            BrowserCommand::Content(request) => page.content(client, request, deadline).await?.into(),
            BrowserCommand::Html(request) => page.html(client, request, deadline).await?.into(),
            BrowserCommand::Eval { script } => {
                BrowserReply::Value { value: page.evaluate(script, deadline).await? }.into()
            }
            BrowserCommand::Pdf { out } => {
                BrowserReply::File { path: page.pdf(self.caller, out.as_deref()).await? }.into()
            }
            BrowserCommand::Console { clear } => Reply::Text { text: page.console(*clear, deadline).await },
            BrowserCommand::Dialog { answer, text } => Reply::Acted(self.answer(page, *answer, text.as_deref()).await?),
            _ => unreachable!("the other commands are not about a page"),
        })
    }

    /// Gives the element that a selector matches a ref, so that it goes the way of every other.
    pub(super) async fn handle_for(&self, page: &Page, selector: &str) -> Result<Handle> {
        let id = page.select(selector, self.deadline).await?;
        for hidden in [Hidden::None, Hidden::All] {
            let reading = Reading { hidden, ..Scope::Around(id.clone()).into() };
            if let Some(element) = Located::new(&Rc::new(page.read(&reading, self.deadline).await?), &id) {
                return self.client.label(&element.entry()).parse();
            }
        }
        Err(Code::NotFound
            .because(format!("what {} matches is never shown", quote(selector)))
            .with_hint("`browser eval` reaches it"))
    }

    async fn act(&self, page: &Page, command: &ActCommand) -> Result<Acted> {
        let mut action = command.action()?;

        if action.via.replace(Route::Cdp) == Some(Route::Accessibility) {
            let refusal = Code::Unsupported.because("a page takes pointer and key events, not accessibility actions");
            return Err(refusal.with_hint("drop --via, or use a ref from the desktop's `snapshot`"));
        }
        let _turn = self.take_turn(&page.tab).await?;
        let _intercepting = page.tab.intercept_choosers();
        act::act(page, self.client, &action, self.deadline).await
    }

    pub(super) async fn take_turn<'t>(&self, tab: &'t Tab) -> Result<MutexGuard<'t, ()>> {
        let turn = self.deadline.share(0.8).run(tab.turn.lock()).await.ok_or_else(|| {
            Code::Timeout
                .because("another action was still running in this tab, so nothing was done")
                .with_hint("try again")
        })?;
        // A closed tab reads as empty, which is no reason to send it keys.
        if let Some(obstacle) = tab.obstacle().filter(|_| tab.health() == Health::Closed) {
            return Err(obstacle);
        }
        self.client.browsing.borrow_mut().last_acted = Some(tab.id);
        Ok(turn)
    }

    async fn answer(&self, page: &Page, answer: Answer, text: Option<&str>) -> Result<Acted> {
        let tab = &page.tab;
        let dialog = tab.state.borrow().dialog.clone();
        let dialog = dialog.ok_or_else(|| {
            Code::NotFound.because(format!("no dialog is open in {}", tab.id)).with_hint("take a snapshot")
        })?;
        let accept = answer == Answer::Accept;
        if text.is_some() && !(accept && dialog.r#type == "prompt") {
            return Err(Code::Invalid.because("only accepting a prompt takes text"));
        }
        let before = tab.before_input.borrow().clone();
        let run = Run::begin(page, Scope::Nothing.into(), before, None, self.deadline).await;
        tab.session
            .call(HandleDialog { accept, prompt_text: text.map_or(dialog.default_prompt, str::to_owned) })
            .await?;
        let changes = run.finish(self.client, None, false).await?;
        let summary = format!("dialog {}", if accept { "accept" } else { "dismiss" });
        Ok(Acted { action: summary.clone(), summary, reference: None, via: Some(Route::Cdp), note: None, changes })
    }
}
