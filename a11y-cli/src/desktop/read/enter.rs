//! The first questions about an object: whether it is there, where, and whether any of it can be seen.

use a11y_display::Rect;

use super::walk::{Context, Visit, Walk};
use super::{Placement, roles};
use crate::desktop::atspi::{Answer, Facts, Object, Optional, SpiRole, SpiState, SpiStates};
use crate::desktop::quirks::{Presence, browsers, gtk, office};
use crate::surface::Hidden;
use crate::tree::{Node, Part, Role, State};

async fn role_of(object: &Object, facts: Option<&Facts>) -> Answer<SpiRole> {
    match facts {
        Some(facts) => Ok(facts.role),
        None => object.role().await,
    }
}

impl Walk<'_> {
    /// `None` if it has no part in the tree.
    pub(super) async fn enter(&self, object: Object, context: Context) -> Answer<Option<(Visit<'_>, Node)>> {
        let facts = self.bulk.get(&object);
        if facts.is_some_and(|facts| self.is_decoration(facts, &context)) {
            return Ok(None);
        }
        let spi_states = match facts {
            Some(facts) => facts.states,
            None => object.states().await?,
        };
        let mut is_drawn = self.quirks.presence == Presence::ContainsItself || spi_states.contains(SpiState::Showing);
        if !is_drawn && context.in_scroll_pane && spi_states.contains(SpiState::Visible) {
            // Once scrolled, a GTK 3 viewport finds itself out of its own view.
            is_drawn = role_of(&object, facts).await? == SpiRole::Viewport;
        }
        if spi_states.contains(SpiState::Defunct) || !is_drawn && !self.wants_undrawn(spi_states, &context) {
            return Ok(None);
        }

        // Out of view, extents still lead to whether it is drawn.
        let has_place = is_drawn
            && (context.clip.is_some() || context.is_drawn && self.quirks.presence == Presence::ContainsItself);
        let extents = async || if has_place { object.extents().await.optional() } else { Ok(None) };
        let (spi_role, extents, is_unmeasured) = if self.quirks.boxes_need_no_extents() || facts.is_some() {
            let spi_role = role_of(&object, facts).await?;
            let is_unmeasured = self.needs_no_extents(spi_role, facts, &context);
            (spi_role, if is_unmeasured { None } else { extents().await? }, is_unmeasured)
        } else {
            let (spi_role, extents) = tokio::try_join!(role_of(&object, facts), extents())?;
            (spi_role, extents, false)
        };
        let role = match roles::role(spi_role, spi_states, context.parent) {
            // Only rows that have been selected before say that they can be.
            Role::ListItem if self.quirks.recycles_rows => Role::Option,
            role => role,
        };
        let mut node = Node::new(object.id(Part::Whole), role);
        node.states = roles::states(spi_role, role, spi_states);
        let in_scroll_pane = spi_role == SpiRole::ScrollPane;
        let inner = Context { depth: context.depth + 1, in_scroll_pane, is_only_child: false, ..context };
        let mut visit = Visit { object, spi_role, spi_states, facts, is_unmeasured, inner };

        self.open_out(&mut visit, extents, &mut node).await?;
        let area = extents.and_then(|extents| self.place(&mut visit, role, extents));
        node.bounds = area.zip(visit.inner.clip).and_then(|(area, clip)| area.intersect(clip));
        if let (Presence::ContainsItself, Some(extents)) = (self.quirks.presence, extents) {
            let matters = !node.is(State::Popup) && (node.bounds.is_some() || self.wants_out_of_view(&context));
            is_drawn =
                !extents.is_empty() && (!matters || visit.object.contains(extents.center()).await.or_default()?);
        }

        visit.inner.is_drawn &= is_drawn;
        // What a drawn row or button keeps in reserve is never part of its text.
        if !is_drawn && context.is_drawn && context.reads_clipped && self.quirks.presence == Presence::ContainsItself {
            return Ok(None);
        }
        if !is_drawn || visit.inner.clip.is_none() || node.bounds.is_none() && !self.may_spill(&visit, &node, area) {
            // The menu that a button opens is no part of its text.
            let is_text = is_drawn || self.wants_out_of_view(&context) && !role.is_menu_entry();
            if !(context.reads_hidden || context.reads_clipped && is_text) {
                return Ok(None);
            }
            (node.bounds, visit.inner.clip) = (None, None);
            node.states |= State::Hidden;
        } else if node.bounds.is_some() && self.clips(spi_role, role) {
            visit.inner.clip = node.bounds;
        }
        self.hand_down(&mut visit, &mut node);
        Ok(Some((visit, node)))
    }

    fn wants_out_of_view(&self, context: &Context) -> bool {
        context.reads_hidden
            || context.reads_clipped && (self.quirks.presence == Presence::ShowingAndVisible || context.clip.is_none())
    }

    fn wants_undrawn(&self, states: SpiStates, context: &Context) -> bool {
        // A closed drop-down list is invisible, and still holds the options.
        let exists = self.quirks.presence != Presence::ShowingAndVisible
            || states.contains(SpiState::Visible)
            || matches!(context.parent, Role::Combobox | Role::Listbox);
        exists && self.wants_out_of_view(context)
    }

    /// Where its extents are on the screen. Some toolkits change their coordinates on the way down.
    fn place(&self, visit: &mut Visit<'_>, role: Role, extents: Rect) -> Option<Rect> {
        let inner = &mut visit.inner;
        if self.quirks.shifted_widgets {
            inner.shift = office::shift(visit.spi_role, extents, inner.parent_extents, inner.shift);
        }
        if role == Role::Document && browsers::is_in_device_pixels(extents, inner.parent_extents, inner.placement.scale)
        {
            inner.placement = Placement::IDENTITY;
        }
        inner.parent_extents =
            Rect { x: extents.x.saturating_add(inner.shift.x), y: extents.y.saturating_add(inner.shift.y), ..extents };
        inner.placement.shifted(inner.shift).to_screen(extents)
    }

    /// Whether what it holds can be in view though it is not: it has no size of its own, or is a box in a page.
    fn may_spill(&self, visit: &Visit<'_>, node: &Node, area: Option<Rect>) -> bool {
        let role = node.role;
        let is_sizeless = area.is_none_or(Rect::is_empty)
            && role != Role::Menubar
            && !role.is_cell()
            && (!role.is_control() || role == Role::Tab || node.is(State::Expanded))
            && !self.quirks.every_box_clips
            && (self.quirks.presence != Presence::ContainsItself || visit.is_unmeasured);
        is_sizeless || self.in_page(visit) && matches!(role, Role::Generic | Role::Group)
    }

    /// Sets what its children inherit.
    fn hand_down(&self, visit: &mut Visit<'_>, node: &mut Node) {
        let (role, inner) = (node.role, &mut visit.inner);
        if self.quirks.disabled_is_not_inherited {
            inner.disabled |= roles::is_disabled(visit.spi_states);
            node.states.set(State::Disabled, inner.disabled && role.is_control());
        }
        inner.reads_hidden |= matches!(&self.reading.hidden, Hidden::Under(id) if *id == node.id);
        inner.reads_clipped = role.is_row()
            || role.is_named_by_content() && !role.is_menu_entry() && role != Role::Tab && !self.is_open_expander(node)
            || inner.reads_clipped && !role.is_collection() && !role.is_field();
        inner.in_document |= role == Role::Document;
        inner.keeps_to_trail &= self.trail.is_some_and(|trail| trail.goes_through(&visit.object.path, role));
        if !matches!(role, Role::Generic | Role::Group) {
            inner.parent = role;
        }
        if role.is_collection() || role == Role::Document {
            // Rows and pages come and go, and some lists are scrolled while they are read.
            visit.object.ahead = None;
        }
    }

    fn needs_no_extents(&self, role: SpiRole, facts: Option<&Facts>, context: &Context) -> bool {
        if self.quirks.boxes_need_no_extents() {
            return role == SpiRole::Filler;
        }
        // A wrapper is drawn if anything in it is. One with siblings may be a whole hidden page, which is worth a question.
        let is_wrapper = |facts: &Facts| {
            matches!(role, SpiRole::Filler | SpiRole::Panel)
                && facts.children > 0
                && (facts.name.is_empty() || gtk::is_class_name(&facts.name) && !gtk::hides_its_contents(&facts.name))
        };
        self.quirks.presence == Presence::ContainsItself
            && context.is_only_child
            && !(context.reads_hidden || context.reads_clipped || self.may_have_popups())
            && facts.is_some_and(is_wrapper)
    }

    /// Whether the cache alone shows that pruning would drop it.
    fn is_decoration(&self, facts: &Facts, context: &Context) -> bool {
        let is_unnamed = facts.name.is_empty() || self.quirks.class_as_name && gtk::is_class_name(&facts.name);
        match facts.role {
            SpiRole::Separator | SpiRole::ScrollBar => true,
            SpiRole::Filler | SpiRole::Panel | SpiRole::Image | SpiRole::Icon => {
                let is_opaque = self.quirks.class_as_name && gtk::hides_its_contents(&facts.name);
                facts.children == 0
                    && is_unnamed
                    && facts.description.is_empty()
                    && !is_opaque
                    && context.parent != Role::Row
            }
            _ => false,
        }
    }

    fn clips(&self, spi_role: SpiRole, role: Role) -> bool {
        let is_viewport = matches!(spi_role, SpiRole::ScrollPane | SpiRole::Viewport | SpiRole::DocumentSpreadsheet)
            || role == Role::Document;
        !role.is_menu_entry() && (self.quirks.every_box_clips || is_viewport)
    }
}
