//! Windows whose apps do not know where they are, and whose popups nobody can place, as on Wayland.

use a11y_display::{Rect, Window};
use futures_util::future::try_join_all;

use super::Placement;
use super::frames::Frame;
use crate::desktop::atspi::{Answer, Object, Optional};
use crate::tree::{Node, State};

/// Nothing is known to cut off what has no place.
pub const UNBOUNDED: Rect = Rect::new(-(1 << 20), -(1 << 20), 1 << 21, 1 << 21);
/// Pixels by which a frame and its window may differ through rounding.
const ROUNDING: f64 = 4.0;
/// How far inside a frame the box that fills its window is looked for.
const MOST_WRAPPERS: usize = 6;

/// Where a frame's coordinates are on the screen. `None` if that would be a guess.
///
/// A frame may be larger than its window, by a shadow that the app draws or because it does not fit its tile.
pub async fn placement(frame: &Frame, window: &Window) -> Answer<Option<Placement>> {
    let (fitted, error) = frame.placement(window);
    // A scale below 1 is far likelier to be a shadow that happens to be in proportion.
    if !window.isolated || error <= ROUNDING && fitted.scale >= 1.0 {
        return Ok(Some(fitted));
    }
    let is_shadowless = !frame.object.app.quirks().frames_include_shadows
        || frame.extents.width <= window.client.width
        || frame.extents.height <= window.client.height;
    if is_shadowless {
        return Ok(Some(Placement::in_tile(frame.extents, window.client)));
    }
    let mut wrappers = vec![frame.object.clone()];
    for _ in 0..MOST_WRAPPERS {
        let parts = try_join_all(wrappers.iter().map(parts_of)).await?.concat();
        // Inside the shadow, the first thing is a title bar or a box round everything.
        let spanning = parts.iter().map(|(_, area)| *area).filter(|area| area.width == window.client.width);
        if let Some(top) = spanning.min_by_key(|area| area.y) {
            return Ok(Some(Placement::in_tile(Rect { height: window.client.height, ..top }, window.client)));
        }
        wrappers =
            parts.into_iter().filter(|(_, area)| area.width > window.client.width).map(|(part, _)| part).collect();
    }
    Ok(None)
}

async fn parts_of(outer: &Object) -> Answer<Vec<(Object, Rect)>> {
    let measure = async |part: Object| {
        let extents = part.extents().await.optional()?.and_then(|extents| Placement::IDENTITY.to_screen(extents));
        Answer::Ok(extents.filter(|extents| !extents.is_empty()).map(|extents| (part, extents)))
    };
    Ok(try_join_all(outer.children().await.or_default()?.into_iter().map(measure))
        .await?
        .into_iter()
        .flatten()
        .collect())
}

/// Such bounds served to put the tree in order, and must never be taken for screen pixels.
pub fn forget_unknown_places(node: &mut Node) {
    if node.is(State::Unplaced) {
        node.for_each_mut(&mut |inner| (inner.bounds, inner.states) = (None, inner.states | State::Unplaced));
    } else {
        node.children.iter_mut().for_each(forget_unknown_places);
    }
}
