//! Dragging, both with plain mouse events and with HTML's drag and drop.

use std::time::Duration;

use a11y_display::Button;

use super::Page;
use super::pointer::Spot;
use crate::browser::cdp::methods::{DragEvent, InterceptDrags};
use crate::browser::scripts::{Frames, IsDragging, Purpose};
use crate::browser::tab::Tab;
use crate::deadline::Deadline;
use crate::error::Result;
use crate::surface::Place;

/// Past the distance at which browsers and libraries take a press for a drag.
const FIRST_MOVE: f64 = 12.0;
const STEPS: u8 = 6;
const PATIENCE_FOR_PAYLOAD: Duration = Duration::from_secs(3);

/// While it lives, the browser hands drags to us, and does not start the window system's own.
struct Interception<'t>(&'t Tab);

impl<'t> Interception<'t> {
    fn on(tab: &'t Tab) -> Self {
        tab.state.send_modify(|state| state.dragged = None);
        tab.session.tell(InterceptDrags { enabled: true });
        Self(tab)
    }
}

impl Drop for Interception<'_> {
    fn drop(&mut self) {
        self.0.session.tell(InterceptDrags { enabled: false });
    }
}

impl Page {
    pub(super) async fn drag(&self, from: &Place, to: &Place, deadline: Deadline) -> Result<()> {
        // What cannot be dropped on is found out before anything is picked up.
        self.spot_of(to, Purpose::Point, deadline).await?;
        let _interception = Interception::on(&self.tab);
        self.press(from, deadline, || vec![self.button(Button::Left, true, 1)]).await?;
        let carried = self.carry(to, deadline).await;
        let payload = self.tab.state.borrow().dragged.clone();
        let (Spot { x, y }, release) = (self.tab.pointer.get().spot, self.button(Button::Left, false, 1));
        match payload {
            Some(data) => {
                let r#type = if carried.is_ok() { "drop" } else { "dragCancel" };
                self.tab.send_input([DragEvent { r#type, x, y, data }]).await?;
            }
            None => self.tab.send_input([release]).await?,
        }
        carried
    }

    async fn carry(&self, to: &Place, deadline: Deadline) -> Result<()> {
        let top = self.top().await?;
        let source = self.acted_in.borrow().clone().unwrap_or(top.clone());
        let start = self.tab.pointer.get().spot;
        let mut has_entered = false;
        let mut move_to = async |spot: Spot| {
            let motion = self.motion(spot);
            let payload = self.tab.state.borrow().dragged.clone();
            if let Some(data) = payload {
                let kinds =
                    ["dragEnter", "dragOver"].into_iter().skip(std::mem::replace(&mut has_entered, true).into());
                return self
                    .tab
                    .send_input(kinds.map(|r#type| DragEvent { r#type, x: spot.x, y: spot.y, data: data.clone() }))
                    .await;
            }
            self.tab.send_input([motion]).await?;
            if self.ask(&source, IsDragging {}).await? {
                deadline
                    .share(0.5)
                    .within(PATIENCE_FOR_PAYLOAD)
                    .run(self.tab.until(|state| state.dragged.is_some()))
                    .await;
            }
            Ok(())
        };
        // It has to be picked up before anything scrolls.
        move_to(Spot { x: start.x + FIRST_MOVE, ..start }).await?;
        // By now the destination may be under what is being dragged, so it only has to be in view.
        let end = self.spot_of(to, Purpose::See, deadline).await?;
        // The end comes twice, since many libraries act on the move after the one that enters.
        for share in (1..=STEPS).chain([STEPS]).map(|step| f64::from(step) / f64::from(STEPS)) {
            move_to(Spot { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share }).await?;
        }
        // Whether a drop is allowed is the page's answer to the last move, which must be in first.
        self.ask(&top, Frames {}).await
    }
}
