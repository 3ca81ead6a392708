//! Windows, from sway's tree of containers.

use swayipc::{Node, NodeBorder, NodeType};

use super::Wayland;
use super::sway::Sway;
use crate::backend::Windows;
use crate::{Error, Margins, Point, Rect, Result, Window, WindowId, WindowKind};

/// Front to back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Fullscreen,
    Floating,
    Tiled,
}

pub struct View {
    pub window: Window,
    pub layer: Layer,
}

impl Wayland {
    pub(super) fn sway(&self) -> Result<&Sway> {
        self.sway.as_ref().ok_or(Error::NoPositions)
    }

    /// Front to back, and those that are not shown last.
    pub(super) fn views(&self) -> Result<Vec<View>> {
        let Some(sway) = &self.sway else { return Ok(Vec::new()) };
        let (root, mut views) = (sway.tree()?, Vec::new());
        collect(&root, Layer::Tiled, Point::new(root.rect.x, root.rect.y), &mut views);
        views.sort_by_key(|view| (view.window.minimized, view.layer));
        Ok(views)
    }
}

fn collect(node: &Node, layer: Layer, origin: Point, views: &mut Vec<View>) {
    let is_fullscreen = node.node_type != NodeType::Workspace && node.fullscreen_mode.is_some_and(|mode| mode != 0);
    let layer = if is_fullscreen { Layer::Fullscreen } else { layer };
    // Only an app's window has a shell.
    if node.shell.is_some() {
        views.push(View { window: describe(node, origin, is_fullscreen), layer });
    }
    node.floating_nodes.iter().rev().for_each(|child| collect(child, layer.min(Layer::Floating), origin, views));
    // Tiles are drawn in order, but an app may spill over its tile, and the one used last matters most.
    let mut tiles: Vec<&Node> = node.nodes.iter().collect();
    tiles.sort_by_key(|tile| node.focus.iter().position(|id| *id == tile.id));
    tiles.into_iter().for_each(|child| collect(child, layer, origin, views));
}

fn describe(node: &Node, origin: Point, is_fullscreen: bool) -> Window {
    let (outer, inner) = (node.rect, node.window_rect);
    let outer = Rect::new(outer.x - origin.x, outer.y - origin.y, outer.width, outer.height);
    let title_bar = if node.border == NodeBorder::Normal && !is_fullscreen { node.deco_rect.height } else { 0 };
    let x11_class = || node.window_properties.as_ref()?.class.clone();
    Window {
        id: WindowId(node.id as u32),
        pid: node.pid.filter(|pid| *pid > 0).map(i32::cast_unsigned),
        title: node.name.clone().unwrap_or_default(),
        class: node.app_id.clone().or_else(x11_class).unwrap_or_default(),
        kind: WindowKind::Normal,
        client: Rect::new(outer.x + inner.x, outer.y + inner.y, inner.width, inner.height),
        frame: outer.grow(Margins { top: title_bar, ..Margins::default() }),
        shadow: None,
        isolated: true,
        active: node.focused,
        minimized: node.visible != Some(true),
        maximized: is_fullscreen,
        modal: false,
        transient_for: None,
    }
}

impl Windows for Wayland {
    fn check_positions(&self) -> Result<()> {
        self.sway().map(drop)
    }

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.views()?.into_iter().map(|view| view.window).collect())
    }

    fn window_at(&self, point: Point) -> Result<Option<WindowId>> {
        Ok(self
            .windows()?
            .iter()
            .find(|window| !window.minimized && window.frame.contains(point))
            .map(|window| window.id))
    }

    fn focused_window(&self) -> Result<Option<WindowId>> {
        Ok(self.windows()?.iter().find(|window| window.active).map(|window| window.id))
    }

    fn owner(&self, id: WindowId) -> Result<Option<u32>> {
        Ok(self.windows()?.iter().find(|window| window.id == id).and_then(|window| window.pid))
    }
}
