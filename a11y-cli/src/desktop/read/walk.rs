//! The walk down one app's objects. Siblings are read at once, and what is not showing is never entered.

use a11y_display::{Point, Rect, Window, WindowId};
use futures_util::future::LocalBoxFuture;

use super::limits::{Limits, MOST_OBJECTS};
use super::trail::Trail;
use super::{Placement, Plan, isolated};
use crate::desktop::atspi::{Answer, Bulk, Facts, Object, Optional, SpiRole, SpiStates};
use crate::desktop::quirks::Quirks;
use crate::surface::Reading;
use crate::tree::{Node, Role};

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
    pub is_only_child: bool,
    /// All its ancestors are drawn, in view or not.
    pub is_drawn: bool,
    pub in_document: bool,
    pub disabled: bool,
    /// Inside something whose place on the screen is not known.
    pub unplaced: bool,
    /// Only what lies on the walk's trail is entered.
    pub keeps_to_trail: bool,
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
    /// A box whose extents were not asked for. It is where its contents are.
    pub is_unmeasured: bool,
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
    /// The way to the one element that is wanted.
    pub trail: Option<&'r Trail>,
}

/// Runs the calls together and keeps their order. Only the future that was woken gets polled, and only once: the sets
/// in `futures` wake themselves again, which in a tree costs the square of its depth.
pub async fn together<T>(calls: impl IntoIterator<Item = impl Future<Output = Answer<T>>>) -> Answer<Vec<T>> {
    futures_buffered::try_join_all(calls).await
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
            let is_off_trail = context.keeps_to_trail && self.trail.is_some_and(|trail| !trail.passes(&object.path));
            if is_off_trail || !self.limits.admits(&object, &context) {
                return Ok(None);
            }
            let entered = self.limits.in_turn(context.clip.is_some(), || self.enter(object, context)).await;
            let Some((visit, node)) = entered.unwrap_or(Ok(None)).optional()?.flatten() else { return Ok(None) };
            // Boxed apart, so that the many objects that are not showing never pay for its size.
            Box::pin(self.describe(visit, node)).await.optional()
        })
    }
}
