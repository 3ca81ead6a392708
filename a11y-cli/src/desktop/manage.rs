//! `windows`, `window` and `clipboard`.

use std::rc::Rc;

use super::Desktop;
use crate::act::Run;
use crate::client::Client;
use crate::command::{Acted, ClipboardCommand, Reply, WindowCommand};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::resolve::{self, Purpose};
use crate::surface::{Scope, Surface};
use crate::tree::{Budget, ElementId, Page, outline, quote};

impl Desktop {
    pub async fn list_windows(&self, client: &Client, deadline: Deadline) -> Result<Page> {
        let mut sight = self.read(&Scope::Nothing.into(), deadline).await?;
        let windows = self.windows()?;
        for node in &mut sight.roots {
            let app = windows
                .iter()
                .find(|window| super::read::id_of(window) == node.id)
                .map(|window| format!("app {}", quote(&window.class)));
            node.note = Some(app.into_iter().chain(node.note.take()).collect::<Vec<_>>().join("; "));
        }
        let mut page = client.print(Budget::default(), |printer| {
            printer.with_bounds(true).snapshot(&outline(&sight.roots), "close some")
        });
        if page.lines.is_empty() {
            page.remark("no window is open; `launch PROGRAM` starts one");
        }
        Ok(page)
    }

    pub async fn manage_window(&self, client: &Client, command: &WindowCommand, deadline: Deadline) -> Result<Acted> {
        let (handle, position, size) = match command {
            WindowCommand::Activate(of)
            | WindowCommand::Close(of)
            | WindowCommand::Maximize(of)
            | WindowCommand::Minimize(of) => (of.required()?, None, None),
            WindowCommand::Move(placed) => (placed.handle()?, Some(placed.position()?), None),
            WindowCommand::Resize(placed) => (placed.handle()?, None, Some(placed.size()?)),
        };
        let found = resolve::by_ref(self, client, handle, Purpose::Act, deadline).await?;
        let ElementId::Window { id, .. } = *found.element.id() else {
            return Err(Code::Invalid
                .because("a window's ref is needed, and this is")
                .naming([found.element.node()])
                .with_hint("`windows` lists them"));
        };
        let mut run = Run::begin(self, found.reading, found.visible, None, deadline).await;
        let (request, limit) = (command.clone(), deadline.share(0.5).instant());
        self.on_display(move |display| match (request, position, size) {
            (_, Some(position), _) => display.move_window(id, position, limit),
            (_, _, Some(size)) => display.resize_window(id, size, limit),
            (WindowCommand::Close(_), ..) => display.close(id),
            (WindowCommand::Maximize(_), ..) => display.maximize(id, limit),
            (WindowCommand::Minimize(_), ..) => display.minimize(id, limit),
            _ => display.activate(id, limit),
        })
        .await?;

        let mut note = None;
        if matches!(command, WindowCommand::Close(_)) {
            let before = Rc::clone(&run.before);
            let responded = run.look_for(async |sight| {
                Ok((sight.get(found.element.id()).is_none()
                    || sight.nodes().any(|node| before.get(&node.id).is_none()))
                .then_some(()))
            });
            if responded.await?.is_err() {
                return Err(Code::NoEffect.because("the window was asked to close, and is still open"));
            }
        }
        let changes = run.finish(client, None, false).await?;
        if let Some(window) = self.windows()?.iter().find(|window| window.id == id) {
            note = match command {
                WindowCommand::Close(_) => Some("it is still open".into()),
                // The window manager and the app both have a say.
                WindowCommand::Move(_) | WindowCommand::Resize(_) | WindowCommand::Maximize(_) => {
                    Some(format!("now at {}", window.frame))
                }
                _ => None,
            };
        }
        let action = format!("window {}", <&str>::from(command));
        Ok(Acted {
            summary: format!("{action} {handle}"),
            action,
            reference: Some(handle.to_string()),
            via: None,
            note,
            changes,
        })
    }

    pub async fn clipboard(&self, command: &ClipboardCommand, deadline: Deadline) -> Result<Reply> {
        match command {
            ClipboardCommand::Get => {
                let text =
                    self.on_display(move |display| display.clipboard_text(deadline.share(0.9).instant())).await?;
                Ok(Reply::Text {
                    text: text.ok_or_else(|| {
                        Code::NotFound.because("the clipboard holds no text").with_hint("copy some first")
                    })?,
                })
            }
            ClipboardCommand::Set { words, input } => {
                let text = input.resolve(words)?;
                self.on_display(move |display| display.set_clipboard_text(text)).await?;
                Ok(Reply::Done { action: "clipboard set".into() })
            }
        }
    }
}
