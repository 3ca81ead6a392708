//! `upload`: checking the files, and finding the input that they go to.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use a11y_display::{Display, Window, WindowKind};
use url::Url;

use super::Visit;
use crate::act::Run;
use crate::browser::page::Page;
use crate::browser::tab::{Chooser, Tab};
use crate::command::{Acted, Caller, Handle, Route, Upload, Verb};
use crate::error::{Code, Error, Result};
use crate::resolve::{self, Purpose};
use crate::surface::{Place, Scope, Surface};
use crate::tree::quote;

/// For a click to open a chooser. A page may do that only within five seconds of it.
const PATIENCE_FOR_CHOOSER: Duration = Duration::from_secs(5);

fn scripts_picker() -> Error {
    Code::Unsupported
        .because("the page asked for files with a picker that only its dialog can answer")
        .with_hint("show the tab, then click and fill in the dialog with the desktop's commands")
}

/// The absolute path of a file or directory that can be read.
fn checked(caller: &Caller, given: &str) -> Result<PathBuf> {
    let path = match Url::parse(given.trim()).ok().filter(|url| url.scheme() == "file") {
        Some(url) => url.to_file_path().map_err(|()| Code::Invalid.because(format!("{url} is on another host")))?,
        // No shell has expanded it when it comes in JSON.
        None => given.strip_prefix("~/").map_or_else(|| caller.directory.join(given), |rest| caller.home().join(rest)),
    };
    let check = || {
        // The browser refuses a path with `..` in it. A link keeps its own name, which is what the page sees.
        let path = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => parent.canonicalize()?.join(name),
            _ => path.canonicalize()?,
        };
        let kind = path.metadata()?.file_type();
        if given.is_empty() || path.to_str().is_none() || !(kind.is_file() || kind.is_dir()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        File::open(&path).map(|_| path)
    };
    check().map_err(|error| {
        let code = if error.kind() == ErrorKind::NotFound { Code::NotFound } else { Code::Invalid };
        let complaint = format!("nothing was done, because {} cannot be read: {error}", quote(&path.to_string_lossy()));
        code.because(complaint).with_hint("give a path or a file:// URI on this machine")
    })
}

impl Visit<'_> {
    pub(super) async fn upload(&self, upload: &Upload) -> Result<Acted> {
        let files: Vec<_> = upload.files.iter().map(|file| checked(self.caller, file)).collect::<Result<_>>()?;
        if files.is_empty() {
            return Err(Code::Invalid.because("no file was given"));
        }
        let page = &*self.page(None).await?;
        self.revive(page).await?;
        let _turn = self.take_turn(&page.tab).await?;
        let waiting = page.tab.chooser.borrow().clone();
        let handle = match (&self.request.selector, upload.reference, &waiting) {
            (Some(selector), ..) => Some(self.handle_for(page, selector).await?),
            (None, None, None) => Some(self.only_input(page).await?),
            (None, reference, _) => reference,
        };
        let (run, chooser) = match (handle, waiting) {
            (Some(handle), _) => self.chooser_of(page, handle).await?,
            (None, waiting) => {
                let before = Rc::new(page.read(&Scope::Nothing.into(), self.deadline).await?);
                let run = Run::begin(page, Scope::Nothing.into(), before, None, self.deadline).await;
                (run, waiting.expect("an input is looked for when no chooser waits"))
            }
        };
        let input = chooser.input.ok_or_else(|| {
            page.tab.chooser.take();
            scripts_picker()
        })?;
        page.give_files(&input, &files).await?;
        page.tab.chooser.take();
        if chooser.is_native {
            self.close_native_chooser().await;
        }
        let changes = run.finish(self.client, None, false).await?;
        let reference = handle.map(|handle| handle.to_string());
        let count = if files.len() == 1 { "1 file".to_owned() } else { format!("{} files", files.len()) };
        let summary = format!("upload {count} to {}", reference.as_deref().unwrap_or("the chooser"));
        Ok(Acted { action: "upload".into(), summary, reference, via: Some(Route::Cdp), note: None, changes })
    }

    pub(super) fn announce_chooser(&self, tab: &Tab) {
        match tab.chooser.borrow_mut().take_if(|chooser| chooser.input.is_none()).map(|_| scripts_picker()) {
            Some(refusal) => self.notice(format!("{refusal}; {}", refusal.hint())),
            None => self.notice("a file chooser is waiting; `browser upload FILE` completes it"),
        }
    }

    async fn only_input(&self, page: &Page) -> Result<Handle> {
        self.handle_for(page, "input[type=file]").await.map_err(|error| match error.code {
            Code::NotFound => Code::NotFound
                .because("no chooser is waiting, and the page has no file input")
                .with_hint("give the --ref of what opens the chooser"),
            _ => error,
        })
    }

    /// A file input is its own. Anything else is clicked.
    async fn chooser_of<'p>(&self, page: &'p Page, handle: Handle) -> Result<(Run<'p, Page>, Chooser)> {
        let target = resolve::by_ref(page, self.client, handle, Purpose::Act, self.deadline).await?;
        let input = page.file_input(target.element.id()).await?;
        let run = Run::begin(page, target.reading, target.visible, Some(Route::Cdp), self.deadline).await;
        if input.is_some() {
            return Ok((run, Chooser { input, is_native: false }));
        }
        let (tab, _intercepting) = (&page.tab, page.tab.intercept_choosers());
        let before = tab.state.borrow().choosers;
        run.must(&Verb::CLICK, &Place::Element(target.element.clone())).await?;
        let opening = tab.unless_stopped(tab.until(|state| state.choosers > before));
        let opened = self.deadline.share(0.6).within(PATIENCE_FOR_CHOOSER).run(opening).await.transpose()?;
        let chooser = opened.and_then(|()| tab.chooser.borrow().clone()).ok_or_else(|| {
            Code::NoEffect
                .because("nothing was uploaded, because no file chooser opened at a click on")
                .naming([target.element.node()])
        })?;
        Ok((run, chooser))
    }

    /// It opened when no action was running. Its window may come some time after its event, or have been closed.
    async fn close_native_chooser(&self) {
        let Some(pid) = self.running().ok().flatten().and_then(|instance| instance.pid) else {
            return self.notice("the chooser's dialog may still be open on the desktop");
        };
        let patience = self.deadline.share(0.3).within(PATIENCE_FOR_CHOOSER);
        let is_it = move |window: &Window| window.pid == Some(pid) && window.kind == WindowKind::Dialog;
        let close = move |display: &Display| {
            display.windows()?.into_iter().find(is_it).map(|dialog| display.close(dialog.id)).transpose()
        };
        let mut events = self.desktop.window_events();
        while matches!(self.desktop.on_display(close).await, Ok(None))
            && matches!(patience.run(events.changed()).await, Some(Ok(())))
        {}
    }
}
