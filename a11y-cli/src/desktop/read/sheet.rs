//! A spreadsheet: billions of cells, each made anew when asked for, so every call counts.

use a11y_display::{Point, Rect};

use super::table::row_of;
use super::walk::{Visit, Walk, together};
use crate::desktop::atspi::{Answer, CallError, Object, Optional};
use crate::tree::{CellAddress, CellRange, Node, Part, Role, State};

/// A sheet does not say where its contents end. This many blank rows in a row are taken as the end.
const BLANK_RUN: u32 = 64;
/// Likewise for columns.
const BLANK_COLUMNS: u32 = 4;

/// A cell's own address, which its name ends with. Child indices overflow further down a sheet.
pub async fn address_of(cell: &Object) -> Answer<CellAddress> {
    cell.name().await?.split_whitespace().find_map(|word| word.parse().ok()).ok_or(CallError::Refused)
}

impl Walk<'_> {
    pub(super) async fn read_sheet(&self, visit: &Visit<'_>, node: &mut Node, rows: u32, columns: u32) -> Answer<()> {
        node.states |= State::Sheet | State::Partial;
        let in_view = match node.bounds {
            Some(bounds) => self.range_in_view(visit, bounds).await.optional()?,
            None => None,
        };
        let wanted = self.cells_wanted(&node.id).map(|range| {
            let last = CellAddress { row: range.last.row.min(rows - 1), column: range.last.column.min(columns - 1) };
            CellRange { first: range.first, last }
        });
        let Some(mut range) = wanted.or(in_view) else { return Ok(()) };
        if wanted.is_none() && visit.inner.reads_hidden && self.reading.most_rows > 0 {
            range = self.read_used_part(visit, node, range, rows).await?;
        } else {
            node.children = self.read_cells(&visit.object, range).await?;
        }
        if let Some(in_view) = in_view {
            self.place_cells(visit, node, in_view).await?;
        }
        node.note = Some(format!("cells {range}"));
        Ok(())
    }

    async fn range_in_view(&self, visit: &Visit<'_>, bounds: Rect) -> Answer<CellRange> {
        let placement = visit.inner.placement.shifted(visit.inner.shift);
        let cell_at =
            async |x, y| address_of(&visit.object.at_point(placement.to_toolkit(Point { x, y })).await?).await;
        let (first, last) =
            tokio::try_join!(cell_at(bounds.x + 2, bounds.y + 2), cell_at(bounds.right() - 3, bounds.bottom() - 3))?;
        Ok(CellRange::between(first, last))
    }

    async fn read_cells(&self, sheet: &Object, range: CellRange) -> Answer<Vec<Node>> {
        let cell_at = async |address: CellAddress| {
            let name = async { sheet.cell(address.row, address.column).await?.text(0, -1).await }.await.or_default()?;
            Ok(Node {
                name,
                index: Some(address.column),
                states: State::Hidden.into(),
                ..Node::new(sheet.id(Part::Cell(address)), Role::Cell)
            })
        };
        let row_at = async |row| {
            let cells = together(range.columns().map(|column| cell_at(CellAddress { row, column }))).await?;
            Ok(row_of(sheet.id(Part::Row(row)), Some(row), cells))
        };
        let mut rows = Vec::new();
        // In batches, so that memory does not grow with the calls that are waiting their turn.
        for batch in range.rows().collect::<Vec<_>>().chunks(BLANK_RUN as usize) {
            rows.extend(together(batch.iter().map(|row| row_at(*row))).await?);
        }
        Ok(rows)
    }

    /// From A1 to where the contents seem to end, or as far as time and the reading allow.
    async fn read_used_part(
        &self,
        visit: &Visit<'_>,
        node: &mut Node,
        in_view: CellRange,
        rows: u32,
    ) -> Answer<CellRange> {
        let last_used = |rows: &[Node]| {
            rows.iter()
                .flat_map(|row| &row.children)
                .filter(|cell| !cell.name.is_empty())
                .filter_map(|cell| cell.index)
                .max()
        };
        let mut last = CellAddress { row: 0, column: in_view.last.column };
        let mut widest = 0;
        let mut next = 0;
        while next < rows.min(self.reading.most_rows) && !self.time_up.passed() {
            last.row = (next + BLANK_RUN).min(rows) - 1;
            let mut batch =
                self.read_cells(&visit.object, CellRange::between(CellAddress { row: next, column: 0 }, last)).await?;
            // Contents that reach the last column read may go on past it.
            while last_used(&batch).is_some_and(|used| used + BLANK_COLUMNS / 2 > last.column)
                && last.column < 1000
                && !self.time_up.passed()
            {
                last.column = last.column * 2 + BLANK_COLUMNS;
                batch = self
                    .read_cells(&visit.object, CellRange::between(CellAddress { row: next, column: 0 }, last))
                    .await?;
            }
            next = last.row + 1;
            let used = last_used(&batch);
            node.children.extend(batch);
            if used.is_none() && last.row >= in_view.last.row {
                break;
            }
            widest = widest.max(used.unwrap_or(in_view.last.column));
            last.column = widest + BLANK_COLUMNS / 2;
        }
        Ok(CellRange::between(CellAddress { row: 0, column: 0 }, last))
    }

    /// One row and one column of extents give those of every cell in view.
    async fn place_cells(&self, visit: &Visit<'_>, node: &mut Node, in_view: CellRange) -> Answer<()> {
        let placement = visit.inner.placement.shifted(visit.inner.shift);
        let area_of = async |row, column| {
            let extents = async { visit.object.cell(row, column).await?.extents().await }.await.optional()?;
            Ok(extents.and_then(|extents| placement.to_screen(extents)))
        };
        let (first, clip) = (in_view.first, node.bounds);
        let (rows, columns) = tokio::try_join!(
            together(in_view.rows().map(|row| area_of(row, first.column))),
            together(in_view.columns().map(|column| area_of(first.row, column)))
        )?;
        let at =
            |areas: &[Option<Rect>], index: Option<u32>, start: u32| *areas.get(index?.checked_sub(start)? as usize)?;
        for row in &mut node.children {
            let Some(across) = at(&rows, row.index, first.row) else { continue };
            for cell in &mut row.children {
                cell.bounds = at(&columns, cell.index, first.column)
                    .and_then(|down| Rect { y: across.y, height: across.height, ..down }.intersect(clip?));
                cell.states.set(State::Hidden, cell.bounds.is_none());
            }
            *row = row_of(row.id.clone(), row.index, std::mem::take(&mut row.children));
        }
        Ok(())
    }
}
