//! `wait`: events wake it, and a fresh reading decides.

use std::time::Duration;

use crate::client::Client;
use crate::command::{Acted, Wait};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Reading, Scope, Sight, Surface};
use crate::tree::{Budget, Entry, fold, matches, quote};

/// Not every change sends an event, so a wait also looks this often.
const LOOK_AGAIN: Duration = Duration::from_millis(250);
/// A busy app must not be read without a break.
const REST_BETWEEN_LOOKS: Duration = Duration::from_millis(15);
const MATCHES_SHOWN: Budget = Budget { bytes: 4096, lines: 10 };

pub(crate) async fn wait(surface: &impl Surface, client: &Client, request: &Wait, deadline: Deadline) -> Result<Acted> {
    let done = |changes| Acted {
        action: "wait".into(),
        summary: "wait".into(),
        reference: None,
        via: None,
        note: None,
        changes,
    };
    if !request.has_condition() {
        if request.pause() > deadline.remaining() {
            return Err(Code::Invalid.because("the wait is longer than --timeout"));
        }
        Deadline::after(request.pause()).reached().await;
        return Ok(done(String::new()));
    }
    if [&request.text, &request.gone, &request.window].into_iter().flatten().any(|text| text.trim().is_empty()) {
        return Err(Code::Invalid.because("the text to wait for is empty"));
    }
    let limit = deadline.share(0.95).within(request.limit().unwrap_or(deadline.remaining()));
    let scope = if request.text.is_some() || request.gone.is_some() { Scope::Visible } else { Scope::Nothing };
    let sought = request.text.clone().xor(request.gone.clone()).unwrap_or_default();
    let reading = Reading { sought, ..scope.into() };
    let mut watch = surface.watch(&if request.idle { surface.scope_at(None)? } else { Scope::Visible }).await;
    loop {
        let is_last_look = limit.passed();
        let is_idle = !request.idle || surface.settle(&mut watch, limit).await;
        let sight = surface.read(&reading, deadline).await?;
        match evidence(request, &sight)
            .and_then(|found| if is_idle { Ok(found) } else { Err("it kept changing".into()) })
        {
            Ok(found) => {
                return Ok(done(client.print(MATCHES_SHOWN, |printer| {
                    printer.with_refs_for_text().snapshot(&found, "`find` lists them").lines
                })));
            }
            Err(reason) if is_last_look => {
                return Err(Code::Timeout
                    .because(format!("the wait ran out: {reason}"))
                    .with_hint("take a snapshot, or wait longer"));
            }
            Err(_) => {}
        }
        surface.changed(&mut watch, between_looks(limit).await).await;
    }
}

/// Rests, and gives the time by which to look again even with no sign of change.
pub(crate) async fn between_looks(limit: Deadline) -> Deadline {
    limit.within(REST_BETWEEN_LOOKS).reached().await;
    limit.within(LOOK_AGAIN)
}

/// The elements that show the conditions to be met, or which one is not.
fn evidence<'s>(request: &Wait, sight: &'s Sight) -> Result<Vec<Entry<'s>>, String> {
    let mut found = Vec::new();
    if let Some(title) = &request.window {
        found.extend(sight.roots.iter().filter(|window| fold(&window.name).contains(&fold(title))).map(Entry::alone));
        if found.is_empty() {
            return Err(format!("no window has {} in its title", quote(title)));
        }
    }
    if let Some(text) = &request.text {
        let showing = matches(&sight.roots, text, None);
        if showing.is_empty() {
            return Err(format!("{} did not appear", quote(text)));
        }
        found.extend(showing);
    }
    if let Some(text) = &request.gone {
        if !matches(&sight.roots, text, None).is_empty() {
            return Err(format!("{} is still there", quote(text)));
        }
        // Text in an app that could not be read has not been seen to go.
        if let Some(remark) = sight.remarks.first() {
            return Err(remark.clone());
        }
    }
    Ok(found)
}
