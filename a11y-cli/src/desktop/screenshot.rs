//! `screenshot` of the screen, a region or an element.

use a11y_display::{Format, ShotOptions};

use super::Desktop;
use crate::client::Client;
use crate::command::{Caller, Image, Screenshot};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Scope, Surface};
use crate::tree::State;
use crate::{files, observe};

impl Desktop {
    pub async fn screenshot(
        &self,
        client: &Client,
        caller: &Caller,
        request: &Screenshot,
        deadline: Deadline,
    ) -> Result<Image> {
        let mut options = ShotOptions {
            region: request.region,
            max_size: Some(request.max_size),
            format: request.format()?,
            labels: Vec::new(),
        };
        if let Some(handle) = request.of.handle() {
            let element = observe::single(self, client, handle, deadline).await?;
            if element.node().is(State::Unplaced) {
                return Err(Code::Unsupported
                    .because(format!("the compositor does not tell where {handle} is on the screen"))
                    .with_hint("take a screenshot of the whole screen"));
            }
            let hidden = || {
                Code::Covered
                    .because(format!("{handle} is out of view"))
                    .with_hint("use scroll-into-view or `window activate` first")
            };
            let bounds =
                element.node().bounds.filter(|_| !element.path()[0].is(State::Minimized)).ok_or_else(hidden)?;
            if !self.shows(&element.path()[0].id, bounds.center())? {
                return Err(Code::Covered
                    .because(format!("another window is over {handle}"))
                    .with_hint("use `window activate` first"));
            }
            // A window's bounds already end at the screen's edge, which would hide that its picture is cut.
            let window = self.windows()?.into_iter().find(|window| super::read::id_of(window) == element.node().id);
            options.region = Some(window.map_or(bounds, |window| window.frame));
        }
        if request.annotate {
            let mut sight = self.read(&Scope::Visible.into(), deadline).await?;
            // A label for a covered control would be drawn on whatever covers it.
            let mut covers: Vec<a11y_display::Rect> = Vec::new();
            for window in &mut sight.roots {
                let frame = window.bounds;
                let is_seen = |bounds: &a11y_display::Rect| {
                    !covers.iter().any(|cover| cover.contains(bounds.center()))
                        && options.region.is_none_or(|region| region.intersect(*bounds).is_some())
                };
                window.for_each_mut(&mut |node| node.bounds = node.bounds.filter(is_seen));
                covers.extend(frame);
            }
            options.labels = observe::labels(client, &sight.roots);
        }
        let extension = if options.format == Format::Png { "png" } else { "jpg" };
        let shot = self.on_display(move |display| display.screenshot(&options)).await?;
        let path = files::save_capture(caller, request.out.as_deref(), extension, &shot.bytes)?;
        Ok(Image {
            path,
            width: shot.width,
            height: shot.height,
            scale: shot.scale,
            origin: shot.origin,
            clipped: shot.clipped,
        })
    }

    /// Whether this window, or a popup of any, is the one drawn at a point. Nothing covers a point off screen.
    fn shows(&self, window: &crate::tree::ElementId, point: a11y_display::Point) -> Result<bool> {
        let windows = self.windows()?;
        let top = windows.iter().find(|other| !other.minimized && other.frame.contains(point));
        Ok(top.is_none_or(|top| super::read::id_of(top) == *window || super::read::is_floating(top)))
    }
}
