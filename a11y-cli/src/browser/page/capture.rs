//! `screenshot` and `pdf` of a tab, in front or not.

use std::path::{Path, PathBuf};

use a11y_display::{Format, Point, Rect, label_png};

use super::read::Wish;
use super::{Element, Page};
use crate::browser::cdp::methods::{Capture, Clip, Data, GetMetrics, PrintToPdf};
use crate::browser::scripts::{GetBox, GetViewport, Purpose};
use crate::client::Client;
use crate::command::{Caller, Handle, Image, Screenshot};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::{files, observe};

const JPEG_QUALITY: u8 = 80;

fn unreadable(error: impl std::fmt::Display) -> Error {
    Code::Unavailable.because(format!("the browser's capture could not be read: {error}"))
}

fn decode(capture: &Data) -> Result<Vec<u8>> {
    data_encoding::BASE64.decode(capture.data.as_bytes()).map_err(unreadable)
}

fn rect(edges: [f64; 4]) -> Rect {
    let [x, y, width, height] = edges.map(|edge| edge.round() as i32);
    Rect::new(x, y, width, height)
}

impl Page {
    pub async fn screenshot(
        &self,
        client: &Client,
        caller: &Caller,
        request: &Screenshot,
        deadline: Deadline,
    ) -> Result<Image> {
        let format = request.format()?;
        let region = match request.of.handle() {
            Some(handle) => Some(self.area_of(client, handle, deadline).await?),
            None => request.region,
        };
        let view = self.looking(deadline, async |top| self.ask(&top, GetViewport {}).await).await?;
        let viewport = rect([0.0, 0.0, view.width, view.height]);
        let page = rect([-view.x, -view.y, view.page_width.max(view.width), view.page_height.max(view.height)]);
        let wanted = region.unwrap_or(if request.full_page { page } else { viewport });
        let area =
            wanted.intersect(page).ok_or_else(|| Code::Invalid.because(format!("{wanted} is outside the page")))?;
        let is_beyond = area.intersect(viewport) != Some(area);

        let mut labels = Vec::new();
        if request.annotate {
            let mut wish = Wish::default();
            (wish.common.unclipped, wish.common.room) = (is_beyond, (!is_beyond).then_some(0));
            let mut sight = self.look(&wish, deadline).await?;
            sight.roots[0]
                .for_each_mut(&mut |node| node.bounds = node.bounds.and_then(|bounds| bounds.intersect(area)));
            labels = observe::labels(client, &sight.roots);
        }

        let scale = (f64::from(request.max_size) / (f64::from(area.width.max(area.height)) * view.ratio)).min(1.0);
        let [x, y, width, height] = [area.x, area.y, area.width, area.height].map(f64::from);
        let mut clip = None;
        if area != viewport || scale < 1.0 {
            let zoom = self.tab.call(GetMetrics {}).await?.css_visual_viewport.zoom.unwrap_or(1.0);
            let [x, y, width, height] = [x + view.x, y + view.y, width, height].map(|edge| edge * zoom);
            clip = Some(Clip { x, y, width, height, scale });
        }
        let capture = Capture {
            format: if format == Format::Png || request.annotate { "png" } else { "jpeg" },
            quality: JPEG_QUALITY,
            optimize_for_speed: true,
            capture_beyond_viewport: is_beyond,
            clip,
        };
        let capture = deadline.share(0.9).run(self.tab.call(capture)).await.ok_or_else(|| {
            Code::Timeout
                .because(format!("{} did not paint in time", self.tab.id))
                .with_hint(format!("bring it to the front with `browser tab select {} --show`", self.tab.id))
        })?;
        let mut bytes = decode(&capture?)?;
        if request.annotate {
            bytes = label_png(&bytes, &labels, area, format)?;
        }
        let size = imagesize::blob_size(&bytes).map_err(unreadable)?;
        let extension = if format == Format::Png { "png" } else { "jpg" };
        Ok(Image {
            path: files::save_capture(caller, request.out.as_deref(), extension, &bytes)?,
            width: size.width as u32,
            height: size.height as u32,
            scale: size.width as f64 / width,
            origin: Point::new(area.x, area.y),
            clipped: area != wanted,
        })
    }

    /// Scrolls an element into view. One in a frame is only as large as the frame shows it.
    async fn area_of(&self, client: &Client, handle: Handle, deadline: Deadline) -> Result<Rect> {
        let target = observe::single(self, client, handle, deadline).await?;
        self.aim(&target, Purpose::See, deadline).await?;
        let element = self.element(target.id())?;
        let Element { world, node } = &element;
        if world.parent.is_none() {
            return Ok(rect(self.ask(world, GetBox { node: *node }).await?));
        }
        let bounds = self.node_for(element, deadline).await?.and_then(|node| node.bounds);
        bounds.ok_or_else(|| Code::Covered.because(format!("{handle} is out of view")))
    }

    pub async fn pdf(&self, caller: &Caller, out: Option<&Path>) -> Result<PathBuf> {
        files::save_capture(caller, out, "pdf", &decode(&self.tab.call(PrintToPdf { print_background: true }).await?)?)
    }
}
