//! The walk down one app's objects. Siblings are read at once, and what is not showing is never entered.

use a11y_display::{Point, Rect, Window, WindowId};
use futures_util::future::LocalBoxFuture;

use super::limits::{Limits, MOST_OBJECTS};
use super::{Placement, Plan, isolated, roles};
use crate::desktop::atspi::{Answer, Bulk, Facts, Object, Optional, SpiRole, SpiState, SpiStates};
use crate::desktop::quirks::{Presence, Quirks, Words, browsers, gtk, office};
use crate::surface::{Hidden, Reading};
use crate::tree::{Node, Part, Role, State};

/// What an object inherits from those above it.
#[derive(Clone, Copy)]
pub struct Context {
    pub window: WindowId,
    pub placement: Placement,
    /// The part of the screen that shows through all its ancestors; `None` on a hidden page.
    pub clip: Option<Rect>,
    /// The nearest ancestor that is more than a layout box.
    pub parent: Role,
    /// The parent's extents in the toolkit's coordinates, after `shift`.
    pub parent_extents: Rect,
    pub shift: Point,
    pub depth: u16,
    pub reads_hidden: bool,
    /// Inside a row or a button, whose text must not depend on how much of it is scrolled into view.
    pub reads_clipped: bool,
    pub in_scroll_pane: bool,
    pub in_document: bool,
    pub disabled: bool,
    /// Inside something whose place on the screen is not known.
    pub unplaced: bool,
}

impl Context {
    pub fn without_place(self) -> Self {
        Self { clip: self.clip.map(|_| isolated::UNBOUNDED), unplaced: true, ..self }
    }
}

/// An object that is to be part of the tree.
pub struct Visit<'w> {
    pub object: Object,
    pub spi_role: SpiRole,
    pub spi_states: SpiStates,
    pub facts: Option<&'w Facts>,
    /// For its children.
    pub inner: Context,
}

pub struct Walk<'r> {
    pub quirks: &'static Quirks,
    pub plan: &'r Plan<'r>,
    pub reading: &'r Reading,
    pub bulk: Bulk,
    /// The app's open menus and popovers.
    pub popups: Vec<&'r Window>,
    /// It may have others, which the display does not list.
    pub is_isolated: bool,
    pub limits: Limits,
}

/// Runs the calls together and keeps their order. Only the future that was woken gets polled, and only once: the sets
/// in `futures` wake themselves again, which in a tree costs the square of its depth.
pub async fn together<T>(calls: impl IntoIterator<Item = impl Future<Output = Answer<T>>>) -> Answer<Vec<T>> {
    futures_buffered::try_join_all(calls).await
}

async fn role_of(object: &Object, facts: Option<&Facts>) -> Answer<SpiRole> {
    match facts {
        Some(facts) => Ok(facts.role),
        None => object.role().await,
    }
}

impl<'r> Walk<'r> {
    /// Another walk that takes nothing from this one, for objects that have changed since.
    pub fn afresh(&self) -> Self {
        Self { bulk: Bulk::default(), popups: self.popups.clone(), limits: self.limits.afresh(), ..*self }
    }

    pub fn may_have_popups(&self) -> bool {
        self.is_isolated || !self.popups.is_empty()
    }

    pub async fn visit_all(&self, objects: Vec<Object>, context: Context) -> Answer<Vec<Node>> {
        Ok(together(objects.into_iter().take(MOST_OBJECTS + 1).map(|object| self.visit(object, context)))
            .await?
            .into_iter()
            .flatten()
            .collect())
    }

    /// `None` for an object that is not showing, has just gone, or was met before.
    pub fn visit(&self, object: Object, context: Context) -> LocalBoxFuture<'_, Answer<Option<Node>>> {
        Box::pin(async move {
            if !self.limits.admits(&object, &context) {
                return Ok(None);
            }
            let entered = self.limits.in_turn(context.clip.is_some(), || self.enter(object, context)).await;
            let Some((visit, node)) = entered.unwrap_or(Ok(None)).optional()?.flatten() else { return Ok(None) };
            // Boxed apart, so that the many objects that are not showing never pay for its size.
            Box::pin(self.describe(visit, node)).await.optional()
        })
    }

    async fn enter(&self, object: Object, context: Context) -> Answer<Option<(Visit<'_>, Node)>> {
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
        // A closed drop-down list is invisible, and still holds the options.
        let exists = is_drawn
            || self.quirks.presence != Presence::ShowingAndVisible
            || spi_states.contains(SpiState::Visible)
            || matches!(context.parent, Role::Combobox | Role::Listbox);
        let wanted_anyway = context.reads_hidden
            || context.reads_clipped && (self.quirks.presence == Presence::ShowingAndVisible || context.clip.is_none());
        if spi_states.contains(SpiState::Defunct) || !exists || !is_drawn && !wanted_anyway {
            return Ok(None);
        }

        let has_place = is_drawn && context.clip.is_some();
        let extents = async || if has_place { object.extents().await.optional() } else { Ok(None) };
        let (spi_role, extents) = if self.quirks.boxes_need_no_extents() {
            let spi_role = role_of(&object, facts).await?;
            (spi_role, if spi_role == SpiRole::Filler { None } else { extents().await? })
        } else {
            tokio::try_join!(role_of(&object, facts), extents())?
        };
        let role = match roles::role(spi_role, spi_states, context.parent) {
            // Only rows that have been selected before say that they can be.
            Role::ListItem if self.quirks.recycles_rows => Role::Option,
            role => role,
        };
        let mut inner =
            Context { depth: context.depth + 1, in_scroll_pane: spi_role == SpiRole::ScrollPane, ..context };
        let mut node = Node::new(object.id(Part::Whole), role);
        node.states = roles::states(spi_role, role, spi_states);

        if self.quirks.misplaced_popovers && !self.popups.is_empty() && facts.is_none_or(|facts| facts.children != 0) {
            self.place_popover(&object, extents, &mut node, &mut inner).await?;
        }
        if self.opens_out(role, &context) {
            inner.clip = inner.clip.map(|_| self.plan.screen);
        }
        if self.is_isolated && self.starts_popup(&object, facts, role, &context).await? {
            inner = inner.without_place();
            if self.quirks.misplaced_popovers {
                (node.states, inner.reads_clipped) = (node.states | State::Popup, false);
            }
        }
        node.states.set(State::Unplaced, inner.unplaced);
        if let Some(extents) = extents {
            if self.quirks.shifted_widgets {
                inner.shift = office::shift(spi_role, extents, context.parent_extents, context.shift);
            }
            if role == Role::Document
                && browsers::is_in_device_pixels(extents, context.parent_extents, inner.placement.scale)
            {
                inner.placement = Placement::IDENTITY;
            }
            inner.parent_extents = Rect {
                x: extents.x.saturating_add(inner.shift.x),
                y: extents.y.saturating_add(inner.shift.y),
                ..extents
            };
        }
        let area = extents.and_then(|extents| inner.placement.shifted(inner.shift).to_screen(extents));
        node.bounds = area.zip(inner.clip).and_then(|(area, clip)| area.intersect(clip));

        if self.quirks.presence == Presence::ContainsItself
            && let Some(extents) =
                extents.filter(|_| !node.is(State::Popup) && (node.bounds.is_some() || wanted_anyway))
        {
            is_drawn = object.contains(extents.center()).await.or_default()?;
        }
        if self.quirks.presence == Presence::ContainsItself && extents.is_some_and(Rect::is_empty) {
            is_drawn = false;
        }
        // A box with no size of its own may still hold things that have.
        let is_sizeless = area.is_none_or(Rect::is_empty)
            && is_drawn
            && role != Role::Menubar
            && !role.is_cell()
            && (!role.is_control() || role == Role::Tab || node.is(State::Expanded))
            && !self.quirks.every_box_clips
            && self.quirks.presence != Presence::ContainsItself;
        let overflows = context.in_document
            && self.quirks.words != Words::Labels
            && is_drawn
            && matches!(role, Role::Generic | Role::Group);
        let in_view = is_drawn && inner.clip.is_some() && (node.bounds.is_some() || is_sizeless || overflows);
        if !in_view {
            // The menu that a button opens is no part of its text.
            if !(context.reads_hidden || context.reads_clipped && (is_drawn || wanted_anyway && !role.is_menu_entry()))
            {
                return Ok(None);
            }
            (node.bounds, inner.clip) = (None, None);
            node.states |= State::Hidden;
        } else if node.bounds.is_some() && self.clips(spi_role, role) {
            inner.clip = node.bounds;
        }

        if self.quirks.disabled_is_not_inherited {
            inner.disabled |= roles::is_disabled(spi_states);
            node.states.set(State::Disabled, inner.disabled && role.is_control());
        }
        inner.reads_hidden |= matches!(&self.reading.hidden, Hidden::Under(id) if *id == node.id);
        inner.reads_clipped = (role.is_row()
            || role.is_named_by_content() && !role.is_menu_entry() && role != Role::Tab)
            || context.reads_clipped && !role.is_collection() && !role.is_field();
        inner.in_document |= role == Role::Document;
        if !matches!(role, Role::Generic | Role::Group) {
            inner.parent = role;
        }
        Ok(Some((Visit { object, spi_role, spi_states, facts, inner }, node)))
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

    /// Menus and drop-down lists have windows of their own, so nothing above them clips them.
    fn opens_out(&self, role: Role, context: &Context) -> bool {
        let in_page = context.in_document && self.quirks.words != Words::Labels;
        !self.popups.is_empty()
            && (context.parent == Role::Combobox && role.is_collection() || !in_page && role.is_menu_entry())
    }

    /// Whether it is drawn in a window of its own, which the display does not list.
    async fn starts_popup(
        &self,
        object: &Object,
        facts: Option<&Facts>,
        role: Role,
        context: &Context,
    ) -> Answer<bool> {
        if self.quirks.misplaced_popovers {
            // A popover has one child, which holds its contents.
            let may_be = matches!(role, Role::Generic | Role::Group | Role::Menu | Role::Dialog)
                && facts.is_none_or(|facts| facts.children == 1 || facts.children < 0);
            return Ok(may_be && gtk::is_popover(object).await?);
        }
        let in_page = context.in_document && self.quirks.words != Words::Labels;
        Ok(context.parent == Role::Combobox && (role.is_collection() || role == Role::Menu)
            || !in_page && matches!(context.parent, Role::Menu | Role::MenuItem))
    }

    fn clips(&self, spi_role: SpiRole, role: Role) -> bool {
        let is_viewport = matches!(spi_role, SpiRole::ScrollPane | SpiRole::Viewport | SpiRole::DocumentSpreadsheet)
            || role == Role::Document;
        !role.is_menu_entry() && (self.quirks.every_box_clips || is_viewport)
    }

    /// A popover's contents are where its X window is, whatever it reports.
    async fn place_popover(
        &self,
        object: &Object,
        extents: Option<Rect>,
        node: &mut Node,
        inner: &mut Context,
    ) -> Answer<()> {
        let Some(extents) = extents.filter(|extents| !extents.is_empty()) else { return Ok(()) };
        let fits = self
            .popups
            .iter()
            .map(|popup| Placement::of_frame(extents, popup, true))
            .filter(|(fit, _)| fit.scale == inner.placement.scale);
        if let Some((placement, _)) = fits.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error < 200.0)
            && gtk::is_popover(object).await?
        {
            (inner.placement, inner.clip, inner.reads_clipped) = (placement, Some(self.plan.screen), false);
            node.states |= State::Popup;
        }
        Ok(())
    }
}
