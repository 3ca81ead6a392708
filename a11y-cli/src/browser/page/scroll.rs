//! `scroll` in a page.

use a11y_display::Direction;

use super::Page;
use super::pointer::Spot;
use crate::browser::cdp::methods::MouseEvent;
use crate::browser::scripts::{GetViewport, Purpose, Scroll};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::Place;

impl Page {
    /// Scrolls the nearest box that can, by an exact distance. Where none can, as on a map, the wheel turns.
    pub(super) async fn scroll(
        &self,
        place: &Place,
        direction: Direction,
        amount: u32,
        deadline: Deadline,
    ) -> Result<()> {
        let amount = f64::from(amount);
        let by = match direction {
            Direction::Up => [0.0, -amount],
            Direction::Down => [0.0, amount],
            Direction::Left => [-amount, 0.0],
            Direction::Right => [amount, 0.0],
        };
        let (mut world, mut node, point) = match place {
            Place::Element(target) => {
                self.element(target.id()).map(|element| (element.world, Some(element.node), None))?
            }
            Place::Point(_) => {
                let spot = self.spot_of(place, Purpose::See, deadline).await?;
                (self.top().await?, None, Some([spot.x, spot.y]))
            }
            Place::Current(_) => (self.top().await?, None, None),
        };
        let moved = loop {
            match (self.ask(&world, Scroll { node, point, by }).await?, world.parent.clone()) {
                (None, Some((parent, frame))) => (world, node) = (parent, Some(frame)),
                (moved, _) => break moved,
            }
        };
        let notice = match moved {
            Some(0.0) => return Err(Code::NoEffect.because("it is already scrolled as far as it goes that way")),
            Some(moved) => format!("scrolled {moved} px"),
            None => {
                let view = self.ask(&world, GetViewport {}).await?;
                let spot = match place {
                    Place::Current(_) => Spot { x: view.width / 2.0, y: view.height / 2.0 },
                    _ => self.spot_of(place, Purpose::See, deadline).await?,
                };
                let wheel = MouseEvent { r#type: "mouseWheel", delta_x: by[0], delta_y: by[1], ..self.motion(spot) };
                self.tab.send_input([self.motion(spot), wheel]).await?;
                "no box there scrolls that way, so the wheel was turned".to_owned()
            }
        };
        self.notices.borrow_mut().push(notice);
        Ok(())
    }
}
