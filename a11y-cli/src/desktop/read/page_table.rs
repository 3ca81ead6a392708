//! Tables in web pages.

use super::table::{BATCH, note_rows};
use super::walk::{Context, Visit, Walk, together};
use crate::desktop::atspi::{Answer, Interface, Object, Optional};
use crate::tree::{ElementId, Node, Role};
use a11y_display::Rect;
use std::ops::Range;

impl Walk<'_> {
    /// A page's table has real rows. Those in view are found by bisection, so the rest are never touched.
    pub(super) async fn read_page_table(&self, visit: &Visit<'_>, node: &mut Node, rows: u32) -> Answer<()> {
        let (table, context) = (&visit.object, visit.inner);
        let count = table.child_count().await?.max(0).cast_unsigned();
        let mut objects = Vec::new();
        if let Some(range) = self.cells_wanted(&node.id) {
            let row_at = async |row| async { table.cell(row, 0).await?.parent().await }.await.optional();
            objects.extend(
                together((range.first.row..rows.min(range.last.row + 1)).map(row_at)).await?.into_iter().flatten(),
            );
        } else if count <= 2 * BATCH || context.reads_hidden && count <= self.reading.most_rows.max(2 * BATCH) {
            objects = table.children().await.or_default()?;
        } else {
            // A caption, and a header that sticks to the top, come first wherever the page is scrolled to.
            let head = if context.reads_hidden { self.reading.most_rows.max(2) } else { 2 };
            let in_view = self.children_in_view(table, head..count, context).await?;
            let child_at = async |index: u32| table.child(index.cast_signed()).await.optional();
            objects.extend(together((0..head).chain(in_view).map(child_at)).await?.into_iter().flatten());
        }
        let context =
            Context { reads_hidden: context.reads_hidden || self.cells_wanted(&node.id).is_some(), ..context };
        node.children = self.visit_all(objects, context).await?;

        let mut read = Vec::new();
        for child in &mut node.children {
            if child.role == Role::Row {
                read.push(child)
            } else {
                read.extend(child.children.iter_mut().filter(|row| row.role == Role::Row))
            }
        }
        let places = together(read.iter().map(|row| async move {
            let Some(ElementId::Accessible { path, .. }) = row.children.first().map(|cell| &cell.id) else {
                return Ok(None);
            };
            Object::new(&table.app, path.clone())
                .property::<(i32, i32)>(Interface::TableCell, "Position")
                .await
                .optional()
        }));
        for (place, row) in places.await?.into_iter().zip(&mut read) {
            row.index = place.and_then(|(row, _)| row.try_into().ok());
        }
        let read: Vec<Node> =
            read.iter().map(|row| Node { index: row.index, ..Node::new(row.id.clone(), row.role) }).collect();
        note_rows(node, &read, rows);
        Ok(())
    }

    async fn children_in_view(&self, parent: &Object, among: Range<u32>, context: Context) -> Answer<Range<u32>> {
        let Some(clip) = context.clip else { return Ok(0..0) };
        let first_where = async |is_past: &dyn Fn(Rect) -> bool| {
            let Range { mut start, mut end } = among.clone();
            while start < end {
                let middle = start + (end - start) / 2;
                let extents = async { parent.child(middle.cast_signed()).await?.extents().await }.await.optional()?;
                if extents.and_then(|extents| context.placement.to_screen(extents)).is_some_and(is_past) {
                    end = middle
                } else {
                    start = middle + 1
                }
            }
            Ok(start)
        };
        let (reaches_top, passes_bottom) = (|row: Rect| row.bottom() > clip.y, |row: Rect| row.y >= clip.bottom());
        let (start, end) = tokio::try_join!(first_where(&reaches_top), first_where(&passes_bottom))?;
        Ok(start..end)
    }
}
