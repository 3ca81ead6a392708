//! GTK 4's lists, which have no table interface and keep widgets for only the rows near the view.
//!
//! A row's number is not exposed. It is worked out from the scroll position, and only where rows of
//! one height add up to exactly the scrolling range.

use std::time::Duration;

use a11y_display::Rect;

use super::table::note_rows;
use super::walk::{Context, Visit, Walk, together};
use crate::deadline::Deadline;
use crate::desktop::atspi::{Answer, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::gtk;
use crate::desktop::scrollbar;
use crate::tree::{CellRange, Node, Role, State};

/// A list is laid out at the next frame after it scrolls.
const FRAME: Duration = Duration::from_millis(17);
const FRAMES_TO_WAIT: usize = 30;
const STRIDE: usize = 6;

/// Rows of one height, and where the view is among them.
struct Ruler {
    bar: Object,
    pitch: f64,
    rows: u32,
}

impl Walk<'_> {
    pub(super) async fn read_recycling_list(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let mut children = self.list_children(visit, node).await?;
        let mut list = visit.object.clone();
        // A column view is a header row and then a list of rows.
        if let (SpiRole::TreeTable, Some(inner)) = (visit.spi_role, children.last().cloned())
            && inner.role().await.optional()? == Some(SpiRole::List)
        {
            children.pop();
            node.role = Role::Table;
            node.children = self.visit_all(children, visit.inner).await?;
            children = inner.children().await.or_default()?;
            list = inner;
        }
        let (view, context) = view_of(&list, visit.inner).await?;
        let widgets = children.len();
        let mut rows = self.visit_all(near_view(children, context).await?, context).await?;

        match (scrollbar::of_parent(&visit.object, SpiState::Vertical).await?, view) {
            _ if rows.len() == widgets && rows.iter().all(|row| row.bounds.is_some()) => {
                rows.iter_mut().zip(0..).for_each(|(row, index)| row.index = Some(index));
            }
            (Some(bar), Some(view)) => match measure(bar, &list, view, &mut rows, context).await? {
                Some(ruler) => {
                    if let Some(range) = self.cells_wanted(&node.id) {
                        rows = self.scroll_through(&ruler, &list, range, visit.inner).await?;
                    }
                    if rows.len() < ruler.rows as usize {
                        note_rows(node, &rows, ruler.rows);
                    }
                }
                None => {
                    node.states |= State::Partial;
                    node.note = Some("scroll for more rows".into());
                }
            },
            _ => {}
        }
        if rows.iter().any(|row| row.role == Role::TreeItem) {
            node.role = Role::Tree;
            rows.iter_mut().filter(|row| row.role == Role::Option).for_each(|row| row.role = Role::TreeItem);
        } else if node.role == Role::List {
            node.role = Role::Listbox;
        }
        node.children.extend(rows);
        Ok(())
    }

    /// Rows far from the view do not exist, so the only way to read them is to go there.
    async fn scroll_through(
        &self,
        ruler: &Ruler,
        list: &Object,
        range: CellRange,
        outer: Context,
    ) -> Answer<Vec<Node>> {
        let mut read = Vec::new();
        let mut next = range.first.row;
        while next <= range.last.row && next < ruler.rows {
            ruler.bar.set_value(0, f64::from(next) * ruler.pitch).await?;
            let (mut page, mut earlier) = (Vec::new(), Vec::new());
            for _ in 0..FRAMES_TO_WAIT {
                Deadline::after(FRAME).reached().await;
                // Its header may change height when it first scrolls.
                let (Some(view), context) = view_of(list, outer).await? else { continue };
                page =
                    self.afresh().visit_all(list.children().await?, Context { reads_hidden: false, ..context }).await?;
                measure(ruler.bar.clone(), list, view, &mut page, context).await?;
                if page == earlier && page.iter().any(|row| row.index == Some(next)) {
                    break;
                }
                earlier.clone_from(&page);
            }
            page.retain(|row| row.index >= Some(next));
            let Some(last) = page.last().and_then(|row| row.index) else { break };
            read.extend(page);
            next = last + 1;
        }
        Ok(read)
    }
}

/// Where a list shows its rows, and the context for them.
async fn view_of(list: &Object, outer: Context) -> Answer<(Option<Rect>, Context)> {
    let view = list.extents().await.optional()?.and_then(|extents| outer.placement.to_screen(extents));
    Ok((view, Context { clip: outer.clip.zip(view).and_then(|(clip, view)| clip.intersect(view)), ..outer }))
}

/// The rows in view are a run of neighbours, and the only ones with a size. A sample finds the run.
async fn near_view(mut rows: Vec<Object>, context: Context) -> Answer<Vec<Object>> {
    if context.reads_hidden || rows.len() < 8 * STRIDE {
        return Ok(rows);
    }
    let sample = together(rows.iter().step_by(STRIDE).map(async |row| row.extents().await.or_default())).await?;
    let is_drawn = |extents: &Rect| !extents.is_empty();
    if let (Some(first), Some(last)) = (sample.iter().position(is_drawn), sample.iter().rposition(is_drawn)) {
        rows.truncate((last + 1) * STRIDE);
        rows.drain(..first.saturating_sub(1) * STRIDE);
    }
    Ok(rows)
}

/// Numbers the rows in view, if they can be.
async fn measure(bar: Object, list: &Object, view: Rect, rows: &mut [Node], context: Context) -> Answer<Option<Ruler>> {
    let scale = context.placement.scale;
    // A row that is cut off at the top does not show where it starts.
    let tops: Vec<i32> = rows.iter().filter_map(|row| row.bounds).map(|bounds| bounds.y).skip(1).collect();
    let [second, third, ..] = tops[..] else { return Ok(None) };
    let pitch = f64::from(third - second) / scale;
    let (offset, (_, farthest), height) =
        tokio::try_join!(bar.value(), bar.value_range(), async { Ok(list.extents().await?.height) })?;
    // Whether the bar's range includes the view's own height depends on the release.
    let totals = [farthest, farthest + f64::from(height)].map(|length| length / pitch);
    let is_even = tops.windows(2).all(|pair| pair[1] - pair[0] == third - second);
    let Some(total) = totals.into_iter().find(|total| is_even && (total - total.round()).abs() < 1e-3) else {
        return Ok(None);
    };
    let first = ((offset + f64::from(second - view.y) / scale) / pitch + 0.1).floor() as u32;
    for (row, index) in rows.iter_mut().filter(|row| row.bounds.is_some()).zip(first.saturating_sub(1)..) {
        row.index = Some(index);
    }
    Ok(Some(Ruler { bar, pitch, rows: total.round() as u32 }))
}

/// Gives GTK 4's rows and tabs the shape that they have elsewhere.
pub(super) fn reshape(node: &mut Node) {
    match node.role {
        Role::Row => {
            for title in node.children.iter_mut().filter(|child| child.role == Role::Generic) {
                title.role = Role::ColumnHeader;
            }
            node.states.set(State::Selectable, node.children.iter().any(|cell| cell.role == Role::Cell));
        }
        // A tree's row holds an expander, named after the label in it.
        Role::Option => {
            for expander in node.children.iter_mut().filter(|child| child.role == Role::Group) {
                expander.name.clear();
                if expander.states.intersects(State::Expanded | State::Collapsed) {
                    node.role = Role::TreeItem;
                    node.states |= expander.states & (State::Expanded | State::Collapsed);
                    expander.children.retain(|part| part.role != Role::Button);
                }
            }
        }
        Role::Menubar => {
            for entry in node.children.iter_mut().filter(|entry| entry.role == Role::MenuItem) {
                entry.role = Role::Menu;
                entry.children.clear();
            }
        }
        Role::Tablist => node.name.clear(),
        _ => {}
    }
    // Every notebook tab is called "Tab".
    let is_label = |part: &Node| {
        part.role == Role::Text && (node.role == Role::Tab || gtk::is_spelling_of(&node.name, &part.name))
    };
    let label = node.descendants().find(|part| node.role.is_named_by_content() && is_label(part));
    if let Some(label) = label.map(|label| label.name.clone()) {
        node.name = label;
    }
}
