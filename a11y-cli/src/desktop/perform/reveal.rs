//! Bringing an element into view: opening the menus and pages that hold it, and scrolling to it.

use super::Subject;
use crate::command::Verb;
use crate::error::Result;
use crate::surface::{Located, Outcome};
use crate::tree::{ElementId, Node, Part, Role, State};

/// Less of an element than this is not enough to aim at or to read.
const SLIVER: i32 = 10;

pub fn is_in_view(node: &Node) -> bool {
    !node.is(State::Hidden) && (node.bounds.is_some() || node.is(State::Unplaced))
}

impl Subject<'_> {
    /// False if there is no way to.
    pub async fn reveal(&mut self) -> Result<bool> {
        let was_in_view = is_in_view(self.node());
        if was_in_view && self.node().bounds.is_none_or(|bounds| bounds.width.min(bounds.height) >= SLIVER) {
            return Ok(true);
        }
        if self.open_containers().await? && self.look_until(is_in_view).await? {
            return Ok(true);
        }
        if !self.scroll_to().await? {
            return Ok(was_in_view);
        }
        // Scrolling may be animated, and is over when two looks agree.
        let last = std::cell::Cell::new(None);
        self.look_until(|node| is_in_view(node) && last.replace(node.bounds) == node.bounds).await
    }

    /// Clicks each closed menu, combo box and tab on the way to it. True if there was any.
    async fn open_containers(&mut self) -> Result<bool> {
        let element = self.element.clone();
        let mut openers = self.tabs_that_control_it(&element).await?;
        openers.extend(element.path().windows(2).filter_map(|pair| opener_of(&element, pair[0], pair[1])));
        let mut opened = false;
        for opener in openers {
            let mut opener = self.relative(opener).await?;
            if opened && !opener.look_until(is_in_view).await? {
                break;
            }
            opener.via = None;
            if !opener.select_scrolled_out_tab().await?
                && !matches!(Box::pin(opener.by_pointer(&Verb::CLICK)).await?, Outcome::Done(_))
            {
                break;
            }
            self.catch_up().await;
            opened = true;
        }
        Ok(opened)
    }

    /// The unselected tabs whose pages it is on, where the toolkit ties the two by a relation.
    async fn tabs_that_control_it<'e>(&self, element: &'e Located) -> Result<Vec<&'e Node>> {
        let Some(object) = self.object.as_ref().filter(|_| element.node().is(State::Hidden)) else {
            return Ok(Vec::new());
        };
        let ancestors = object.ancestors().await?;
        let mut tabs = Vec::new();
        for tab in element.path()[0].descendants().filter(|node| node.role == Role::Tab && !node.is(State::Selected)) {
            let Some(tab_object) = self.desktop.object_of(&tab.id).await? else { continue };
            if tab_object
                .controlled()
                .await?
                .is_some_and(|page| ancestors.iter().any(|ancestor| ancestor.path == page.path))
            {
                tabs.push(tab);
            }
        }
        Ok(tabs)
    }
}

/// What to click for `holder` to show `held`, if it does not already.
fn opener_of<'e>(element: &'e Located, holder: &'e Node, held: &Node) -> Option<&'e Node> {
    let is_open = holder.states.intersects(State::Popup | State::Expanded);
    match (holder.role, &holder.id) {
        (Role::Menu | Role::Combobox, _) if !is_open && held.is(State::Hidden) => Some(holder),
        (Role::Tabpanel, ElementId::Accessible { app, path, part: Part::Page }) if holder.is(State::Hidden) => {
            element.sight.get(&ElementId::Accessible { app: app.clone(), path: path.clone(), part: Part::Whole })
        }
        _ => None,
    }
}
