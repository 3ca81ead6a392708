//! Bringing toolkits' different shapes for menus, tabs and popups to one.

use a11y_display::Rect;

use super::walk::{Visit, Walk};
use crate::desktop::atspi::{Answer, Optional, SpiRole};
use crate::desktop::quirks::Words;
use crate::tree::{ElementId, Node, Part, Role, State};

impl Walk<'_> {
    pub(super) async fn reshape(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let shows = |child: &Node| !child.is(State::Hidden);
        match node.role {
            Role::Menu | Role::MenuItem if !self.in_page(visit) => {
                // Qt and GTK 4 put a menu inside the entry that opens it. GTK 3 makes the entry itself the menu.
                if node.role == Role::MenuItem
                    && let Some(inner) = node.children.iter_mut().find(|child| child.role == Role::Menu)
                {
                    (node.role, node.children) = (Role::Menu, std::mem::take(&mut inner.children));
                } else if node.role == Role::MenuItem
                    && self.quirks.unlisted_popups
                    && visit.object.child_count().await.or_default()? > 0
                {
                    node.role = Role::Menu;
                }
                if node.role == Role::Menu && node.children.iter().any(shows) {
                    node.states |= State::Popup;
                    node.states.set(State::Expanded, visit.inner.depth > 1 && !node.name.is_empty());
                }
            }
            Role::Menu if shows(node) => node.states |= State::Popup,
            Role::Combobox => {
                for list in node
                    .children
                    .iter_mut()
                    .filter(|child| child.role.is_collection() && shows(child) && self.may_have_popups())
                {
                    list.states |= State::Popup;
                    node.states |= State::Expanded;
                }
                // Firefox hangs the list of a page's drop-down on a box of its own, which is never drawn.
                if node.bounds.is_none() && shows(node) {
                    node.role = Role::Generic;
                }
            }
            // A page's label is a box round its words, and perhaps round its control.
            Role::Text if !node.children.is_empty() && self.quirks.words != Words::Labels => {
                (node.role, node.name) = (Role::Generic, String::new());
            }
            Role::Tablist => lift_pages(visit, node),
            // GTK 3 lists the parts of a cell that it does not draw, such as a second form of a date.
            Role::Cell if visit.spi_role == SpiRole::TableCell && self.quirks.selects_without_opening => {
                node.children.dedup_by(|next, kept| next.role == Role::Text && next.name == kept.name)
            }
            _ if self.is_open_expander(node) => self.lift_expanded(visit, node),
            // GTK 3's popovers are drawn inside the window, and marked only as modal.
            Role::Group | Role::Generic if node.is(State::Modal) => {
                node.states = node.states & !State::Modal | State::Popup
            }
            _ => {}
        }
        if node.is(State::Popup) && matches!(node.role, Role::Group | Role::Generic) {
            node.role = Role::Dialog;
        }
        if node.role == Role::Generic {
            node.states &= !(State::Focused | State::Busy);
        }
        Ok(())
    }

    /// GTK's expander is a button that holds all that it shows.
    pub(super) fn is_open_expander(&self, node: &Node) -> bool {
        self.quirks.words == Words::Labels && node.role == Role::Button && node.is(State::Expanded)
    }

    /// What it shows goes after it, and leaves it the same name and place as when it is shut.
    fn lift_expanded(&self, visit: &Visit<'_>, button: &mut Node) {
        if button.descendants().any(|part| part.is(State::Popup)) {
            return;
        }
        let mut parts = &mut button.children;
        // GTK 4 keeps the title in there too, in one box with the rest.
        let title_count = usize::from(self.quirks.class_as_name);
        while title_count > 0 && parts.len() == 1 {
            parts = &mut parts[0].children;
        }
        let title_end = parts.iter().take(title_count).filter_map(|title| title.bounds).map(Rect::bottom).max();
        let top = parts.iter().skip(title_count).filter_map(|part| part.bounds).map(|bounds| bounds.y).min();
        if parts.len() <= title_count || title_end.zip(top).is_some_and(|(end, top)| top < end) {
            return;
        }
        let shown = parts.split_off(title_count);
        let mut holder = Node { bounds: button.bounds, ..Node::new(visit.object.id(Part::Page), Role::Generic) };
        if let (Some(bounds), Some(end)) = (&mut button.bounds, title_end.or(top)) {
            bounds.height = (end - bounds.y).max(1);
        }
        button.states.remove(State::Pressed);
        std::mem::swap(button, &mut holder);
        button.children = std::iter::once(holder).chain(shown).collect();
    }
}

/// GTK 3 keeps each page inside its tab. Pages go after the tabs, as everywhere else.
fn lift_pages(visit: &Visit<'_>, tablist: &mut Node) {
    let mut pages = Vec::new();
    for tab in tablist.children.iter_mut().filter(|tab| tab.role == Role::Tab) {
        let is_page =
            |child: &Node| child.bounds.is_none_or(|page| tab.bounds.is_none_or(|tab| tab.intersect(page).is_none()));
        if let ElementId::Accessible { app, path, .. } = &tab.id
            && visit.object.app.quirks().words == Words::Labels
            && !visit.object.app.quirks().class_as_name
            && tab.children.iter().any(is_page)
        {
            let mut page = Node::new(
                ElementId::Accessible { app: app.clone(), path: path.clone(), part: Part::Page },
                Role::Tabpanel,
            );
            page.name = if tab.bounds.is_some() || tab.is(State::Hidden) { tab.name.clone() } else { String::new() };
            page.children = std::mem::take(&mut tab.children);
            page.bounds = page.children.iter().find_map(|child| child.bounds);
            page.states.set(State::Hidden, page.children.iter().all(|child| child.is(State::Hidden)));
            pages.push(page);
        }
    }
    // A notebook may hide its tabs.
    tablist.children.retain(|tab| tab.bounds.is_some() || tab.is(State::Hidden));
    // Qt names a tab bar after its current tab.
    if tablist.children.iter().any(|tab| tab.name == tablist.name) && visit.object.app.quirks().combobox_named_by_value
    {
        let current = std::mem::take(&mut tablist.name);
        let reports_selection = tablist.children.iter().any(|tab| tab.is(State::Selected));
        for tab in tablist
            .children
            .iter_mut()
            .filter(|tab| !reports_selection && tab.name == current && tab.is(State::Focused))
        {
            tab.states = tab.states & !State::Focused | State::Selected;
        }
    }
    if !pages.is_empty() {
        let mut holder = Node { bounds: tablist.bounds, ..Node::new(visit.object.id(Part::Page), Role::Generic) };
        std::mem::swap(tablist, &mut holder);
        tablist.children = std::iter::once(holder).chain(pages).collect();
    }
}
