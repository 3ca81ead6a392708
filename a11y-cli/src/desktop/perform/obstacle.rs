//! What is in the way of a point: another window, a popup, or something drawn on top.

use super::Subject;
use crate::desktop::atspi::{Object, Optional};
use crate::desktop::read::{Placement, id_of, is_floating};
use crate::error::{Code, Error, Result};
use crate::tree::{ElementId, Node, Role, State};
use a11y_display::{Point, WindowKind};

impl Subject<'_> {
    pub(super) fn is_own_window_at(&self, point: Point) -> bool {
        let Ok((Some(id), windows)) =
            self.desktop.display.window_at(point).and_then(|id| Ok((id, self.desktop.display.windows()?)))
        else {
            return false;
        };
        let is_own_popup =
            |window: &a11y_display::Window| window.id == id && is_floating(window) && window.pid == self.window.pid;
        id == self.window.id
            || windows
                .iter()
                .any(|window| is_own_popup(window) && (self.is_in_popup() || window.kind == WindowKind::Tooltip))
    }

    pub(super) async fn obstacle_at(&self, point: Point) -> Result<Option<Error>> {
        let sight = &self.element.sight;
        if !self.is_own_window_at(point) {
            let id = self.desktop.display.window_at(point)?;
            let window = self.desktop.windows()?.into_iter().find(|window| Some(window.id) == id);
            let node = window.and_then(|window| sight.get(&id_of(&window)));
            return Ok(Some(node.map_or_else(
                || Code::Covered.because("nothing was done, because another window is over it"),
                covered_by,
            )));
        }
        let path = self.element.path();
        let floats_over = |node: &&Node| {
            node.is(State::Popup)
                && node.bounds.is_some_and(|bounds| bounds.contains(point))
                && !path.iter().any(|own| own.id == node.id)
        };
        if let Some(popup) = path[0].descendants().find(floats_over).filter(|_| !self.is_in_popup()) {
            return Ok(Some(covered_by(popup)));
        }
        if !self.quirks.true_hit_test || self.is_in_popup() {
            return Ok(None);
        }
        let Some(hit) = self.hit_test(point).await? else { return Ok(None) };
        let Some(object) = &self.object else { return Ok(None) };
        // A hit on what holds it says nothing either way.
        if hit.is_within(object).await? || object.is_within(&hit).await? {
            return Ok(None);
        }
        let hit_chain = [vec![hit.clone()], hit.ancestors().await?].concat();
        if object.label().await?.is_some_and(|label| hit_chain.iter().any(|other| other.path == label.path)) {
            return Ok(None);
        }
        // The element may have been read without what is around it.
        let sight = self.look().await?;
        let node_of = |object: &Object| {
            sight.nodes().find(|node| matches!(&node.id, ElementId::Accessible { app, path, .. } if *path == object.path && app == object.app.name()))
        };
        let nearest = hit_chain.iter().filter_map(node_of).find(|node| !path.iter().any(|own| own.id == node.id));
        Ok(Some(nearest.map_or_else(
            || Code::Covered.because("nothing was done, because something with no name is drawn over it"),
            covered_by,
        )))
    }

    /// The innermost object drawn at a point.
    async fn hit_test(&self, point: Point) -> Result<Option<Object>> {
        let Some((frame, placement)) = self.frame().await? else { return Ok(None) };
        let (mut start, mut placement) = (frame, placement);
        // A page may have coordinates of its own.
        if let Some(page) = self.element.path().into_iter().find(|node| node.role == Role::Document)
            && let Some(object) = self.desktop.object_of(&page.id).await?
        {
            if object
                .extents()
                .await
                .optional()?
                .zip(page.bounds)
                .is_some_and(|(reported, real)| reported.intersect(real) == Some(real))
            {
                placement = Placement::IDENTITY;
            }
            start = object;
        }
        let point = placement.to_toolkit(point);
        let mut hit = start.at_point(point).await.optional()?;
        for _ in 0..64 {
            let Some(outer) = &hit else { break };
            match outer.at_point(point).await.optional()? {
                Some(inner) if inner.path != outer.path => hit = Some(inner),
                _ => break,
            }
        }
        Ok(hit)
    }
}

pub(super) fn covered_by(node: &Node) -> Error {
    Code::Covered.because("nothing was done, because it is covered by").naming([node])
}
