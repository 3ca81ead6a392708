//! Popups that are nowhere in the tree of the window that opened them.

use a11y_display::Window;

use super::frames::{self, Frame};
use super::walk::Walk;
use super::window::bare;
use super::{AppReader, Placement};
use crate::desktop::atspi::{Answer, Optional, SpiRole};
use crate::tree::{Node, Part, Role, State};

impl AppReader<'_> {
    /// The open menus and lists that are known only from their events.
    async fn announced_popups(&self, walk: &Walk<'_>) -> Answer<Vec<Frame>> {
        let mut popups = Vec::new();
        for object in self.app.announced() {
            if !matches!(object.role().await.optional()?, Some(SpiRole::PopupMenu | SpiRole::Menu | SpiRole::List)) {
                self.app.forget_announced(&object.path);
            } else if !walk.limits.has_met(&object) {
                popups.extend(Frame::read(object).await?);
            }
        }
        Ok(popups)
    }

    pub(super) async fn read_unlisted_popups(&self, walk: &Walk<'_>) -> Answer<Vec<Node>> {
        let mut popups = Vec::new();
        for frame in self.announced_popups(walk).await? {
            let is_new = !walk.limits.has_met(&frame.object);
            if let Some((frame, window)) = frames::pair_popup(frame, &walk.popups).filter(|_| is_new) {
                let mut node = bare(window, self.plan);
                let context = self.context(frame.placement(window).0, window, frame.extents);
                node.children.extend(walk.visit(frame.object, context).await?);
                popups.push(as_popup(node));
            }
        }
        Ok(popups)
    }

    /// The display lists no windows for these, so they become parts of `window`. `unpaired` are frames with none.
    pub(super) async fn read_unplaced_popups(
        &self,
        walk: &Walk<'_>,
        unpaired: Vec<Frame>,
        window: &Window,
    ) -> Answer<Vec<Node>> {
        let mut announced = self.announced_popups(walk).await?;
        // A list in another window announces itself too.
        announced.retain(|frame| frame.role != SpiRole::List);
        let mut popups = Vec::new();
        for frame in unpaired.into_iter().chain(announced) {
            if !frame.is_open_popup().await? {
                continue;
            }
            let context = self.context(Placement::IDENTITY, window, frame.extents).without_place();
            let mut node = Node::new(frame.object.id(Part::Page), Role::Dialog);
            (node.bounds, node.states) = (Some(frame.extents), State::Popup | State::Unplaced);
            let contents = match frame.role {
                SpiRole::Window | SpiRole::Frame => frame.object.children().await.or_default()?,
                _ => vec![frame.object],
            };
            node.children = walk.visit_all(contents, context).await?;
            popups.extend((!node.children.is_empty()).then(|| as_popup(node)));
        }
        Ok(popups)
    }
}

/// A popup window that holds nothing but a menu or a list is that menu or list.
pub fn as_popup(mut window: Node) -> Node {
    if window.is(State::Popup) {
        let holds = |role| window.descendants().any(|node| node.role == role);
        window.role = if holds(Role::Menu) || holds(Role::MenuItem) { Role::Menu } else { Role::Dialog };
        let mut inner = &mut window;
        while let [only] = inner.children.as_mut_slice() {
            if matches!(only.role, Role::Menu | Role::Menubar) {
                (only.role, only.states) = (Role::Generic, Default::default());
                break;
            }
            inner = &mut inner.children[0];
        }
    }
    window
}
