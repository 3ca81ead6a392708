//! Menus, lists and popovers that are in their window's tree, and are drawn in a window of their own.

use a11y_display::Rect;

use super::Placement;
use super::walk::{Visit, Walk};
use crate::desktop::atspi::Answer;
use crate::desktop::quirks::gtk;
use crate::tree::{Node, Role, State};

/// Pixels by which a popover and its window may differ in size, with its shadow and arrow.
const POPOVER_TOLERANCE: f64 = 200.0;

impl Walk<'_> {
    /// Frees such an object from the clipping and the coordinates of what holds it.
    pub(super) async fn open_out(&self, visit: &mut Visit<'_>, extents: Option<Rect>, node: &mut Node) -> Answer<()> {
        let has_contents = visit.facts.is_none_or(|facts| facts.children != 0);
        if let Some(extents) =
            extents.filter(|extents| self.quirks.misplaced_popovers && has_contents && !extents.is_empty())
            && let Some(placement) = self.popup_that_fits(extents, visit.inner.placement.scale)
            && gtk::is_popover(&visit.object).await?
        {
            (visit.inner.placement, visit.inner.clip) = (placement, Some(self.plan.screen));
            node.states |= State::Popup;
        }
        let is_menu = visit.inner.parent == Role::Combobox && node.role.is_collection()
            || !self.in_page(visit) && node.role.is_menu_entry();
        if is_menu && !self.popups.is_empty() {
            visit.inner.clip = visit.inner.clip.map(|_| self.plan.screen);
        }
        if self.is_isolated && self.starts_unlisted_popup(visit, node.role).await? {
            visit.inner = visit.inner.without_place();
            node.states.set(State::Popup, self.quirks.misplaced_popovers);
        }
        node.states.set(State::Unplaced, visit.inner.unplaced);
        Ok(())
    }

    /// A popover's contents are where its X window is, whatever it reports.
    fn popup_that_fits(&self, extents: Rect, scale: f64) -> Option<Placement> {
        let fits = self.popups.iter().map(|popup| Placement::of_frame(extents, popup, true));
        let best = fits.filter(|(fit, _)| fit.scale == scale).min_by(|a, b| a.1.total_cmp(&b.1));
        best.filter(|(_, error)| *error < POPOVER_TOLERANCE).map(|(placement, _)| placement)
    }

    /// Whether it is drawn in a window that the display does not list.
    async fn starts_unlisted_popup(&self, visit: &Visit<'_>, role: Role) -> Answer<bool> {
        if self.quirks.misplaced_popovers {
            // A popover has one child, which holds its contents.
            let may_be = matches!(role, Role::Generic | Role::Group | Role::Menu | Role::Dialog)
                && visit.facts.is_none_or(|facts| facts.children == 1 || facts.children < 0);
            return Ok(may_be && gtk::is_popover(&visit.object).await?);
        }
        let parent = visit.inner.parent;
        Ok(parent == Role::Combobox && (role.is_collection() || role == Role::Menu)
            || !self.in_page(visit) && matches!(parent, Role::Menu | Role::MenuItem))
    }
}
