//! Filling in a node: its name, its value and what is inside it. Each role asks only what it needs.

use super::placement::enclose;
use super::walk::{Visit, Walk, together};
use super::{roles, text};
use crate::desktop::atspi::{Answer, Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::{Words, gtk};
use crate::tree::{ElementId, Node, Part, Role, State, sort_for_reading};

/// Of an object that makes its children on demand and is not a table.
const MOST_MANAGED_CHILDREN: i32 = 2000;

impl Walk<'_> {
    pub(super) async fn describe(&self, visit: Visit<'_>, mut node: Node) -> Answer<Node> {
        self.refine_role(&visit, &mut node).await?;
        if matches!(node.role, Role::Separator | Role::Scrollbar) {
            return Ok(node);
        }
        let mut contents = Node { bounds: node.bounds, states: node.states, ..Node::new(node.id.clone(), node.role) };
        tokio::try_join!(self.name_and_value(&visit, &mut node), self.contents(&visit, &mut contents))?;
        node.children = contents.children;
        if visit.spi_role == SpiRole::Filler && node.bounds.is_none() {
            node.bounds = node.children.iter().filter_map(|child| child.bounds).reduce(enclose);
        }
        node.states |= contents.states & (State::Partial | State::Sheet);
        node.note = node.note.or(contents.note);
        if node.role.is_collection() {
            node.role = contents.role;
        }
        self.reshape(&visit, &mut node).await?;
        if self.quirks.recycles_rows {
            super::recycled::reshape(&mut node);
        }
        let is_opaque = self.quirks.class_as_name
            && !node.descendants().any(|part| part.is(State::Editable))
            && matches!(node.role, Role::Generic | Role::Combobox);
        if is_opaque && gtk::hides_its_contents(&self.reported_name(&visit).await?) {
            node.role = if node.role == Role::Generic { Role::Table } else { node.role };
            node.note = Some("contents only in a screenshot".into());
        }
        Ok(node)
    }

    async fn reported_name(&self, visit: &Visit<'_>) -> Answer<String> {
        match visit.facts {
            Some(facts) => Ok(facts.name.clone()),
            None => visit.object.name().await.or_default(),
        }
    }

    async fn own_name(&self, visit: &Visit<'_>) -> Answer<String> {
        let name = self.reported_name(visit).await?;
        let is_class = self.quirks.class_as_name && visit.spi_role != SpiRole::Label && gtk::is_class_name(&name);
        Ok(if is_class { String::new() } else { name })
    }

    pub(super) fn in_page(&self, visit: &Visit<'_>) -> bool {
        visit.inner.in_document && self.quirks.words != Words::Labels
    }

    async fn refine_role(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let is_editable = visit.spi_states.contains(SpiState::Editable);
        match node.role {
            // Rich-text editors in pages, and the paragraphs of a word processor.
            Role::Generic | Role::Paragraph | Role::Heading
                if is_editable && (visit.inner.in_document || node.role == Role::Paragraph) =>
            {
                node.role = Role::Textbox;
                node.states = roles::states(visit.spi_role, Role::Textbox, visit.spi_states) | State::Multiline;
            }
            // Text that cannot be focused or edited is a label, whatever it is called.
            Role::Textbox
                if visit.spi_role == SpiRole::Text
                    && !visit.spi_states.intersects(SpiState::Editable | SpiState::Focusable)
                    && !node.is(State::Disabled) =>
            {
                node.role = Role::Text;
                node.states &= State::Hidden;
            }
            Role::Button
                if visit.spi_role == SpiRole::ToggleButton
                    && !visit.inner.in_document
                    && visit.object.action_name(0).await.or_default()? == "toggle" =>
            {
                node.role = Role::Switch;
                node.states = roles::states(visit.spi_role, Role::Switch, visit.spi_states)
                    | node.states & (State::Hidden | State::Disabled);
            }
            Role::Generic if visit.spi_role == SpiRole::ScrollPane && self.in_page(visit) => node.role = Role::Tabpanel,
            _ => {}
        }
        Ok(())
    }

    async fn name_and_value(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let (object, role) = (&visit.object, node.role);
        let name = async {
            if matches!(role, Role::Generic | Role::Paragraph) { Ok(String::new()) } else { self.own_name(visit).await }
        };
        let is_clickable = async {
            let may_listen = self.in_page(visit)
                && matches!(
                    role,
                    Role::Generic | Role::Group | Role::Paragraph | Role::Img | Role::ListItem | Role::Row
                );
            Ok(may_listen && object.action_name(0).await.or_default()? == "click")
        };
        let (name, is_clickable, ()) = tokio::try_join!(name, is_clickable, self.read_value(visit, node))?;
        node.name = if role.takes_label() { name.trim_end_matches([':', '：', ' ']).to_owned() } else { name };
        node.states.set(State::Clickable, is_clickable);

        if role == Role::Combobox && self.quirks.combobox_named_by_value {
            node.value.get_or_insert_with(|| node.name.clone());
            if node.value.as_ref() == Some(&node.name) {
                node.name.clear();
            }
        }
        if role == Role::Text
            && self.quirks.words == Words::Labels
            && (node.name.is_empty() || self.quirks.shifted_widgets)
            && object.offers(Interface::Text).await?
        {
            node.name = text::start_of(object).await.or_default()?;
        }
        if role.takes_label() && !self.in_page(visit) && (node.name.is_empty() || role == Role::Combobox) {
            self.name_from_relation(object, node).await?;
        }
        if node.name.is_empty()
            && (role.is_control() || role == Role::Img || visit.spi_states.contains(SpiState::HasTooltip))
        {
            node.fallback_name = match visit.facts {
                Some(facts) => facts.description.clone(),
                None => object.description().await.or_default()?,
            };
            if role == Role::Slider && node.fallback_name.parse::<f64>().is_ok() {
                node.fallback_name.clear();
            }
            if role == Role::Textbox && node.fallback_name.is_empty() {
                let mut attributes = object.attributes().await.or_default()?;
                node.fallback_name =
                    attributes.remove("placeholder-text").or(attributes.remove("placeholder")).unwrap_or_default();
            }
        }
        Ok(())
    }

    async fn name_from_relation(&self, object: &Object, node: &mut Node) -> Answer<()> {
        let Some(label) = object.label().await? else { return Ok(()) };
        let name = match self.bulk.get(&label) {
            Some(facts) => facts.name.clone(),
            None => label.name().await.or_default()?,
        };
        let is_class = self.quirks.class_as_name && gtk::is_class_name(&name);
        if !name.trim().is_empty() && !is_class {
            node.name = name.trim_end_matches([':', '：', ' ']).to_owned();
            node.label = Some(label.id(Part::Whole));
        }
        Ok(())
    }

    async fn read_value(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let object = &visit.object;
        match node.role {
            Role::Textbox => self.read_field(visit, node).await?,
            Role::Combobox if node.is(State::Editable) => self.read_field(visit, node).await?,
            Role::Combobox => node.value = self.current_choice(visit).await.optional()?,
            Role::Slider | Role::Spinbutton | Role::Progressbar | Role::Meter => {
                node.value = object.value().await.optional()?.map(roles::number)
            }
            _ => {}
        }
        Ok(())
    }

    async fn current_choice(&self, visit: &Visit<'_>) -> Answer<String> {
        let object = &visit.object;
        if self.quirks.words == Words::Labels {
            return match self.quirks.selects_without_opening && object.offers(Interface::Selection).await? {
                true => object.object(Interface::Selection, "GetSelectedChild", &0).await?.name().await,
                false => Err(crate::desktop::atspi::CallError::Refused),
            };
        }
        // A browser keeps the choice in a list inside the box or, for one made of plain elements, as its text.
        match object.child(0).await.optional()? {
            Some(list) if list.offers(Interface::Selection).await? => {
                list.object(Interface::Selection, "GetSelectedChild", &0).await?.name().await
            }
            _ => Ok(text::start_of(object).await?.replace(text::EMBEDDED, "").trim().to_owned()),
        }
    }

    /// Whether it is empty, or a simple control whose insides would only repeat its name.
    fn holds_nothing_new(&self, visit: &Visit<'_>, role: Role) -> bool {
        let is_simple = matches!(role, Role::Button | Role::Checkbox | Role::Radio | Role::Link | Role::Text)
            && self.quirks.words == Words::Labels
            && self.popups.is_empty()
            && !visit.inner.reads_hidden;
        match visit.facts {
            Some(facts) if facts.children == 0 => !role.is_collection(),
            Some(facts) => {
                is_simple
                    && role != Role::Text
                    && facts.children <= 2
                    && gtk::is_plain_name(&facts.name)
                    && facts.states.contains(SpiState::Focusable)
            }
            None => is_simple && !self.quirks.bulk_cache && role != Role::Link,
        }
    }

    async fn contents(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let role = node.role;
        let is_leaf = matches!(role, Role::Slider | Role::Spinbutton | Role::Progressbar | Role::Meter)
            || role == Role::Textbox && !self.quirks.misplaced_popovers;
        let is_shut = role == Role::Combobox && self.quirks.words != Words::Labels && !node.is(State::Expanded);
        if is_leaf || is_shut && !visit.inner.reads_hidden || self.holds_nothing_new(visit, role) {
            return Ok(());
        }
        let mut inner = visit.inner;
        if is_shut {
            inner.clip = None;
        }
        // A closed menu's entries are many, and none can be showing unless a popup is.
        if role == Role::Menu
            && self.popups.is_empty()
            && !inner.reads_hidden
            && inner.parent == Role::Menu
            && self.quirks.words == Words::Labels
            && !self.quirks.misplaced_popovers
        {
            return Ok(());
        }
        if role.is_collection() && self.read_table(visit, node).await? {
            return Ok(());
        }
        if self.quirks.words != Words::Labels && self.read_hypertext(visit, inner, node).await? {
            return Ok(());
        }
        let children = self.list_children(visit, node).await?;
        node.children = self.visit_all(children, inner).await?;
        if !self.quirks.ordered_children && !inner.in_document && !role.is_menu_entry() {
            sort_for_reading(&mut node.children);
        }
        Ok(())
    }

    pub(super) async fn list_children(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<Vec<Object>> {
        let object = &visit.object;
        if !visit.spi_states.contains(SpiState::ManagesDescendants) {
            return object.children().await.or_default();
        }
        let count = object.child_count().await.or_default()?;
        if count > MOST_MANAGED_CHILDREN {
            node.states |= State::Partial;
            node.note = Some(format!("the first {MOST_MANAGED_CHILDREN} of {count} children"));
        }
        let children = together(
            (0..count.min(MOST_MANAGED_CHILDREN)).map(|index| async move { object.child(index).await.optional() }),
        )
        .await?;
        Ok(children.into_iter().flatten().collect())
    }

    /// Brings toolkits' different shapes for menus, tabs and popups to one.
    async fn reshape(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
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
                for list in node.children.iter_mut().filter(|child| child.role.is_collection() && shows(child)) {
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
