//! Real input, wherever it lands.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use a11y_display::{Button, Chord, Point};

use super::{BY_KEYBOARD, BY_POINTER, Subject, no_route};
use crate::command::Verb;
use crate::deadline::Deadline;
use crate::desktop::{Desktop, quirks};
use crate::error::Result;
use crate::surface::{Outcome, Place};

/// Two clicks this close in time and pixels are a double click to some toolkit.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(520);
const DOUBLE_CLICK_DISTANCE: i32 = 12;

/// Stops the typing when its command is dropped, as when the caller has gone.
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Desktop {
    /// How long until a click here stops being the second half of a double click.
    pub(super) fn double_click_risk(&self, at: Point) -> Duration {
        let is_near =
            |(last, _): &(Point, Instant)| (last.x - at.x).abs().max((last.y - at.y).abs()) <= DOUBLE_CLICK_DISTANCE;
        self.last_click
            .get()
            .filter(is_near)
            .map_or(Duration::ZERO, |(_, when)| DOUBLE_CLICK_TIME.saturating_sub(when.elapsed()))
    }

    pub(super) async fn pointer_verb(&self, verb: &Verb, at: Point, deadline: Deadline) -> Result<Outcome> {
        match verb.clone() {
            Verb::Click { button, count, hold } => {
                deadline.within(self.double_click_risk(at)).reached().await;
                self.on_display(move |display| display.click(at, button, count, hold.as_ref())).await?;
                self.last_click.set(Some((at, Instant::now())));
            }
            Verb::Hover | Verb::Mouse(None) => self.display.move_pointer(at)?,
            Verb::Mouse(Some((button, down))) => {
                self.display.move_pointer(at)?;
                self.display.button(button, down)?;
            }
            Verb::Pointer(mask) => self.display.pointer_event(at, mask)?,
            Verb::Scroll { direction, amount } => {
                self.display.wheel(at, direction, amount.div_ceil(quirks::STANDARD.wheel_step))?
            }
            _ => return Ok(no_route("the pointer alone cannot do that")),
        }
        Ok(BY_POINTER)
    }

    pub(super) async fn drag(&self, from: Point, to: Point, deadline: Deadline) -> Result<Outcome> {
        deadline.within(self.double_click_risk(from)).reached().await;
        self.on_display(move |display| display.drag(from, to, Button::Left, deadline.instant())).await?;
        self.last_click.set(Some((from, Instant::now())));
        Ok(BY_POINTER)
    }

    pub(super) async fn drop_point(&self, destination: Option<&Place>, deadline: Deadline) -> Result<Option<Point>> {
        match destination {
            Some(Place::Point(point)) => Ok(Some(*point)),
            Some(Place::Element(element)) => {
                Subject::new(self, element, None, deadline).await?.uncovered_point().await.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Keys for whatever has the focus.
    pub(super) async fn keyboard_verb(&self, verb: &Verb, deadline: Deadline) -> Result<Outcome> {
        match verb {
            Verb::Type(text) => self.type_text(text, deadline).await?,
            Verb::Key(chords) => self.press(chords.clone(), deadline).await?,
            Verb::Fill(text) => {
                self.press_named(if text.is_empty() { &["ctrl+a", "BackSpace"] } else { &["ctrl+a"] }, deadline)
                    .await?;
                self.type_text(text, deadline).await?;
            }
            _ => return Ok(no_route("the keyboard alone cannot do that")),
        }
        Ok(BY_KEYBOARD)
    }

    pub(super) async fn type_text(&self, text: &str, deadline: Deadline) -> Result<()> {
        let cancel = CancelOnDrop(Arc::default());
        let (text, cancelled) = (text.to_owned(), cancel.0.clone());
        // It stops early enough for its own error, which says how much was typed, to be the reply.
        let limit = deadline.share(0.95).instant();
        self.on_display(move |display| display.type_text(&text, limit, &cancelled)).await
    }

    async fn press(&self, chords: Vec<Chord>, deadline: Deadline) -> Result<()> {
        self.on_display(move |display| display.press(&chords, deadline.instant())).await
    }

    pub(super) async fn press_named(&self, names: &[&str], deadline: Deadline) -> Result<()> {
        self.press(names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?, deadline).await
    }
}
