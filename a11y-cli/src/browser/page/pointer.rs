//! Finding the point at which an element takes the pointer, and pressing there.

use std::time::Duration;

use a11y_display::{Button, Chord, Point};

use super::keyboard::modifier_bits;
use super::{Element, Page};
use crate::browser::cdp::methods::MouseEvent;
use crate::browser::scripts::{Aim, Frames, GetLanding, GetViewport, Hovered, Landing, Purpose, Reach, Through};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Located, Place};

/// For something that is sliding in, or fading out of the way.
const PATIENCE_FOR_REACH: Duration = Duration::from_millis(700);
/// For the browser to learn where a frame in another process has moved to.
const PATIENCE_FOR_ROUTING: Duration = Duration::from_secs(5);

/// In CSS pixels from the top left of the viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
}

/// A tab's own pointer. The desktop's stays where it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pointer {
    pub spot: Spot,
    held: Option<Button>,
}

fn name_and_bit(button: Option<Button>) -> (&'static str, u8) {
    match button {
        None => ("none", 0),
        Some(Button::Left) => ("left", 1),
        Some(Button::Right) => ("right", 2),
        Some(Button::Middle) => ("middle", 4),
        Some(Button::Back) => ("back", 8),
        Some(Button::Forward) => ("forward", 16),
    }
}

impl Page {
    pub(super) fn motion(&self, spot: Spot) -> MouseEvent {
        let held = self.tab.pointer.get().held;
        self.tab.pointer.set(Pointer { spot, held });
        let (button, buttons) = name_and_bit(held);
        // A mouse's pressure, by which a drawing surface may set the width of its line.
        let force = if held.is_some() { 0.5 } else { 0.0 };
        MouseEvent { r#type: "mouseMoved", x: spot.x, y: spot.y, button, buttons, force, ..MouseEvent::default() }
    }

    /// A press or a release where the pointer is.
    pub(super) fn button(&self, button: Button, is_down: bool, click_count: u8) -> MouseEvent {
        let spot = self.tab.pointer.get().spot;
        self.tab.pointer.set(Pointer { spot, held: is_down.then_some(button) });
        let r#type = if is_down { "mousePressed" } else { "mouseReleased" };
        MouseEvent { r#type, button: name_and_bit(Some(button)).0, click_count, ..self.motion(spot) }
    }

    /// Scrolls an element into view, and gives a point at which it, and nothing else, is hit.
    pub(super) async fn aim(&self, target: &Located, purpose: Purpose, deadline: Deadline) -> Result<Spot> {
        let element = self.element(target.id())?;
        self.acted_in.replace(element.world.parent.as_ref().map(|_| element.world.clone()));
        let patience = deadline.share(0.5).within(PATIENCE_FOR_REACH);
        loop {
            let is_last_try = patience.passed();
            let mut world = element.world.clone();
            let mut reach = self.ask(&world, Aim { node: element.node, purpose }).await?;
            while let (&Reach::Point { x, y }, Some((parent, node))) = (&reach, world.parent.clone()) {
                reach = self.ask(&parent, Through { node, x, y, purpose }).await?;
                world = parent;
            }
            if let Reach::Point { x, y } = reach {
                return Ok(Spot { x, y });
            }
            // The guard must not stay up for a press that will not come.
            self.ask(&element.world, GetLanding {}).await?;
            match reach {
                _ if !is_last_try => self.ask(&world, Frames {}).await?,
                Reach::Covered { by } => {
                    let cover = self.node_for(Element { world, node: by }, deadline).await?;
                    let by = if cover.is_some() { "by" } else { "by another element" };
                    return Err(Code::Covered
                        .because(format!("nothing was done, because it is covered {by}"))
                        .naming(&cover));
                }
                _ => {
                    return Err(Code::Covered
                        .because("nothing was done, because it is not shown, and scrolling does not show it:")
                        .naming([target.node()])
                        .with_hint("first open the menu, tab or section that holds it"));
                }
            }
        }
    }

    pub(super) async fn spot_of(&self, place: &Place, purpose: Purpose, deadline: Deadline) -> Result<Spot> {
        match place {
            Place::Element(element) => self.aim(element, purpose, deadline).await,
            Place::Point(point) => self.spot_at(*point).await,
            Place::Current(_) => Ok(self.tab.pointer.get().spot),
        }
    }

    async fn spot_at(&self, point: Point) -> Result<Spot> {
        let view = self.ask(&*self.top().await?, GetViewport {}).await?;
        let spot = Spot { x: point.x.into(), y: point.y.into() };
        if !(0.0..view.width).contains(&spot.x) || !(0.0..view.height).contains(&spot.y) {
            return Err(Code::Invalid
                .because(format!("the point {point} is outside the {}x{} viewport", view.width, view.height))
                .with_hint(
                    "coordinates are page pixels from the viewport's top left; `snapshot --bounds` shows them",
                ));
        }
        Ok(spot)
    }

    pub(super) async fn click(
        &self,
        place: &Place,
        button: Button,
        count: u8,
        hold: Option<&Chord>,
        deadline: Deadline,
    ) -> Result<()> {
        let modifiers = hold.map_or(0, |chord| modifier_bits(chord.modifiers()));
        if hold.is_some_and(|chord| chord.key().is_some()) {
            return Err(Code::Invalid.because("in a page, --hold takes only ctrl, alt, shift and super"));
        }
        let clicks =
            || (1..=count).flat_map(|count| [self.button(button, true, count), self.button(button, false, count)]);
        self.press(place, deadline, || clicks().map(|event| MouseEvent { modifiers, ..event }).collect()).await
    }

    /// Moves to a place and sends events that begin with a press, making sure that an element is what gets it.
    pub(super) async fn press(
        &self,
        place: &Place,
        deadline: Deadline,
        events: impl Fn() -> Vec<MouseEvent>,
    ) -> Result<()> {
        let send = async |spot| self.tab.send_input([self.motion(spot)].into_iter().chain(events())).await;
        let Place::Element(target) = place else {
            return send(self.spot_of(place, Purpose::Point, deadline).await?).await;
        };
        let world = self.element(target.id())?.world;
        let patience = deadline.share(0.5).within(PATIENCE_FOR_ROUTING);
        loop {
            let is_last_try = patience.passed();
            let spot = self.aim(target, Purpose::Press, deadline).await?;
            if world.parent.is_some() {
                // Input finds a frame by where it was last drawn, so a harmless move goes first.
                self.tab.send_input([self.motion(spot)]).await?;
                if !self.ask(&world, Hovered {}).await? && !is_last_try {
                    self.ask(&*self.top().await?, Frames {}).await?;
                    continue;
                }
            }
            let sent = send(spot).await;
            let landing = world.call(GetLanding {});
            sent?;
            // A press that opens a dialog or leaves the page cannot be asked about, and was not stopped.
            let landing = tokio::select! {
                biased;
                landing = self.tab.unless_stopped(landing) => landing.ok().and_then(Result::ok),
                () = self.until_navigating() => None,
            };
            match landing {
                None | Some(Landing::Hit) => return Ok(()),
                Some(Landing::Missed) if self.tab.pointer.get().held.is_none() && !is_last_try => {}
                Some(Landing::Missed) => {
                    self.tab.send_input(self.tab.pointer.get().held.map(|held| self.button(held, false, 0))).await?;
                    let complaint = "nothing was done, because something else kept getting in the way of";
                    return Err(Code::Covered.because(complaint).naming([target.node()]));
                }
                Some(Landing::Nowhere) => {
                    return Err(Code::NoEffect
                        .because("the press was sent, and was not seen to reach")
                        .naming([target.node()]));
                }
            }
        }
    }
}
