//! Filling in a node: what it really is, and what is inside it.

use super::roles;
use super::walk::{Visit, Walk, together};
use crate::desktop::atspi::{Answer, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::{Presence, Words, gtk};
use crate::tree::{Node, Part, Role, State, sort_for_reading};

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
        if visit.is_unmeasured {
            node.bounds = node.children.iter().filter_map(|child| child.bounds).reduce(a11y_display::Rect::enclose);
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

    /// Whether it is empty, or a simple control whose insides would only repeat its name.
    fn holds_nothing_new(&self, visit: &Visit<'_>, role: Role) -> bool {
        let is_simple = matches!(role, Role::Button | Role::Checkbox | Role::Radio | Role::Link | Role::Text)
            && self.quirks.words == Words::Labels
            && self.popups.is_empty()
            && !visit.spi_states.contains(SpiState::Expanded)
            && !visit.inner.reads_hidden;
        match visit.facts {
            Some(facts) if facts.children == 0 => !role.is_collection(),
            Some(facts) => {
                is_simple
                    && role != Role::Text
                    && facts.children <= if self.is_isolated && self.quirks.misplaced_popovers { 1 } else { 2 }
                    && gtk::is_plain_name(&facts.name)
                    && facts.states.contains(SpiState::Focusable)
            }
            None => is_simple && !self.quirks.bulk_cache && role != Role::Link,
        }
    }

    /// The label that a button holds and is named after, where the cache has it.
    fn sole_label(&self, visit: &Visit<'_>, role: Role) -> Option<Node> {
        let button =
            visit.facts.filter(|facts| self.quirks.class_as_name && role == Role::Button && facts.children == 1)?;
        let object = self.bulk.children(&visit.object)?.pop()?;
        let label = self.bulk.get(&object).filter(|facts| facts.role == SpiRole::Label && facts.children == 0)?;
        gtk::is_spelling_of(&button.name, &label.name)
            .then(|| Node { name: label.name.clone(), ..Node::new(object.id(Part::Whole), Role::Text) })
    }

    async fn contents(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let role = node.role;
        let may_have_parts =
            self.quirks.misplaced_popovers || self.quirks.buttons_in_fields && !node.is(State::Multiline);
        let is_leaf = matches!(role, Role::Slider | Role::Spinbutton | Role::Progressbar | Role::Meter)
            || role == Role::Textbox && !may_have_parts;
        let is_shut = role == Role::Combobox && self.quirks.words != Words::Labels && !node.is(State::Expanded);
        if let Some(label) = self.sole_label(visit, role) {
            node.children.push(label);
            return Ok(());
        }
        if is_leaf || is_shut && !visit.inner.reads_hidden || self.holds_nothing_new(visit, role) {
            return Ok(());
        }
        let mut inner = visit.inner;
        if is_shut {
            inner.clip = None;
        }
        // A closed menu's entries are many, and none can be showing unless a popup is.
        if role == Role::Menu
            && !self.may_have_popups()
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
        inner.is_only_child = children.len() == 1;
        node.children = self.visit_all(children, inner).await?;
        if !self.quirks.ordered_children && !inner.in_document && !role.is_menu_entry() {
            sort_for_reading(&mut node.children);
        }
        Ok(())
    }

    pub(super) async fn list_children(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<Vec<Object>> {
        let object = &visit.object;
        if !visit.spi_states.contains(SpiState::ManagesDescendants) {
            // GTK 4 names as parents some objects that it never lists as children.
            let cached = self.bulk.children(object).filter(|_| self.quirks.presence != Presence::ContainsItself);
            return match cached {
                Some(children) => Ok(children),
                None => object.children().await.or_default(),
            };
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
}
