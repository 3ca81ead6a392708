//! A spreadsheet: billions of cells, each made anew when asked for, so every call counts.

use std::cell::RefCell;
use std::collections::HashMap;

use a11y_display::{Point, Rect};

use super::table::row_of;
use super::walk::{Visit, Walk, together};
use crate::desktop::atspi::{Answer, CallError, Object, Optional};
use crate::tree::{CellAddress, CellRange, Node, Part, Role, State};

/// A sheet does not say where its contents end. This many blank rows in a row are taken as the end.
const BLANK_RUN: u32 = 64;
/// Likewise for columns.
const BLANK_COLUMNS: u32 = 4;
/// Cells asked for at once.
const BATCH: usize = 1024;
const GRID_LINE: f64 = 2.0;

/// A cell's own address, which its name ends with. Child indices overflow further down a sheet.
pub async fn address_of(cell: &Object) -> Answer<CellAddress> {
    cell.name().await?.split_whitespace().find_map(|word| word.parse().ok()).ok_or(CallError::Refused)
}

impl Walk<'_> {
    pub(super) async fn read_sheet(&self, visit: &Visit<'_>, node: &mut Node, rows: u32, columns: u32) -> Answer<()> {
        node.states |= State::Sheet | State::Partial;
        if self.reading.controls_only {
            node.note = Some("cells left out".into());
            return Ok(());
        }
        let in_view = match node.bounds {
            Some(bounds) => self.range_in_view(visit, bounds).await.optional()?,
            None => None,
        };
        let wanted = self.cells_wanted(&node.id).map(|range| {
            let last = CellAddress { row: range.last.row.min(rows - 1), column: range.last.column.min(columns - 1) };
            CellRange { first: range.first, last }
        });
        let Some(mut range) = wanted.or(in_view) else { return Ok(()) };
        let layout = match in_view {
            Some(in_view) => self.layout(visit, node.bounds, in_view).await?,
            None => Layout::default(),
        };
        if wanted.is_some() {
            node.children = self.read_cells(&visit.object, range).await?;
        } else if visit.inner.reads_hidden && self.reading.most_rows > 0 {
            range = self.read_used_part(visit, node, range, rows).await?;
        } else {
            (node.children, range) = self.read_drawn_cells(visit, range, &layout).await?;
        }
        layout.place(&mut node.children);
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
        let addresses: Vec<CellAddress> = range.cells().collect();
        let mut texts = Vec::new();
        // In batches, so that memory does not grow with the calls that are waiting their turn.
        for batch in addresses.chunks(BATCH) {
            texts.extend(together(batch.iter().map(|address| text_at(sheet, *address))).await?);
        }
        Ok(rows_from(sheet, range, texts))
    }

    /// Reads the cells in view, except those in which the screen shows that nothing is drawn.
    ///
    /// An empty cell costs the app as much as a full one, and most cells in view are empty. The screen
    /// is checked again after the reading, so a cell that was still being painted is not missed.
    async fn read_drawn_cells(
        &self,
        visit: &Visit<'_>,
        in_view: CellRange,
        layout: &Layout,
    ) -> Answer<(Vec<Node>, CellRange)> {
        let covers = self.plan.frames_above(visit.inner.window);
        // Grid lines, and the frame of the cursor in the next cell, run along the edges.
        let inset = (GRID_LINE * visit.inner.placement.scale) as i32;
        let inside = |address: CellAddress| {
            let area =
                layout.bounds(address).filter(|area| !covers.iter().any(|cover| cover.intersect(*area).is_some()))?;
            Some(Rect::new(area.x + inset, area.y + inset, area.width - 2 * inset, area.height - 2 * inset))
        };
        // The last row and column are cut off, perhaps just where their text is. So they are read whole or, for a
        // column that shows nothing, not at all.
        let CellAddress { row: last_row, column: last_column } = in_view.last;
        let edge: Option<Vec<Rect>> =
            (in_view.first.row..last_row).map(|row| inside(CellAddress { row, column: last_column })).collect();
        let edge = edge.and_then(|edge| self.plan.display.are_blank(&edge).ok());
        let mut range = in_view;
        if last_column > in_view.first.column && edge.is_some_and(|blank| !blank.is_empty() && !blank.contains(&false))
        {
            range.last.column -= 1;
        }
        let whole =
            |address: CellAddress| inside(address).filter(|_| address.row < last_row && address.column < last_column);
        let (addresses, areas): (Vec<CellAddress>, Vec<Rect>) =
            range.cells().map(|address| (address, whole(address).unwrap_or_default())).unzip();
        let mut texts: Vec<Option<String>> = vec![None; addresses.len()];
        for _ in 0..2 {
            let blank = self.plan.display.are_blank(&areas).unwrap_or_default();
            let drawn: Vec<usize> =
                (0..texts.len()).filter(|at| texts[*at].is_none() && blank.get(*at) != Some(&true)).collect();
            let read = together(drawn.iter().map(|at| layout.text_at(&visit.object, addresses[*at]))).await?;
            drawn.into_iter().zip(read).for_each(|(at, text)| texts[at] = Some(text));
        }
        Ok((rows_from(&visit.object, range, texts.into_iter().map(Option::unwrap_or_default).collect()), range))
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
        while next < rows.min(self.reading.most_rows) && !self.limits.time_up.passed() {
            last.row = (next + BLANK_RUN).min(rows) - 1;
            let mut batch =
                self.read_cells(&visit.object, CellRange::between(CellAddress { row: next, column: 0 }, last)).await?;
            // Contents that reach the last column read may go on past it.
            while last_used(&batch).is_some_and(|used| used + BLANK_COLUMNS / 2 > last.column)
                && last.column < 1000
                && !self.limits.time_up.passed()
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
    async fn layout(&self, visit: &Visit<'_>, clip: Option<Rect>, in_view: CellRange) -> Answer<Layout> {
        let placement = visit.inner.placement.shifted(visit.inner.shift);
        let made = RefCell::new(HashMap::new());
        let area_of = async |row, column| {
            let Some(cell) = visit.object.cell(row, column).await.optional()? else { return Ok(None) };
            let extents = cell.extents().await.optional()?;
            made.borrow_mut().insert(CellAddress { row, column }, cell);
            Ok(extents.and_then(|extents| placement.to_screen(extents)?.intersect(clip?)))
        };
        let first = in_view.first;
        let (rows, columns) = tokio::try_join!(
            together(in_view.rows().map(async |row| Ok((row, area_of(row, first.column).await?)))),
            together(in_view.columns().map(async |column| Ok((column, area_of(first.row, column).await?))))
        )?;
        Ok(Layout { rows: rows.into_iter().collect(), columns: columns.into_iter().collect(), made: made.into_inner() })
    }
}

async fn text_at(sheet: &Object, address: CellAddress) -> Answer<String> {
    async { sheet.cell(address.row, address.column).await?.text(0, -1).await }.await.or_default()
}

/// `texts` has an entry for each cell of the range, row by row.
fn rows_from(sheet: &Object, range: CellRange, texts: Vec<String>) -> Vec<Node> {
    let mut texts = texts.into_iter();
    let mut cell = |row, column| Node {
        name: texts.next().unwrap_or_default(),
        index: Some(column),
        states: State::Hidden.into(),
        ..Node::new(sheet.id(Part::Cell(CellAddress { row, column })), Role::Cell)
    };
    range
        .rows()
        .map(|row| {
            row_of(sheet.id(Part::Row(row)), Some(row), range.columns().map(|column| cell(row, column)).collect())
        })
        .collect()
}

/// Where the rows and columns in view are.
#[derive(Default)]
struct Layout {
    rows: HashMap<u32, Option<Rect>>,
    columns: HashMap<u32, Option<Rect>>,
    /// The cells that were measured, which need not be made again.
    made: HashMap<CellAddress, Object>,
}

impl Layout {
    async fn text_at(&self, sheet: &Object, address: CellAddress) -> Answer<String> {
        match self.made.get(&address) {
            Some(cell) => cell.text(0, -1).await.or_default(),
            None => text_at(sheet, address).await,
        }
    }

    fn bounds(&self, address: CellAddress) -> Option<Rect> {
        let (row, column) = ((*self.rows.get(&address.row)?)?, (*self.columns.get(&address.column)?)?);
        Some(Rect { y: row.y, height: row.height, ..column })
    }

    fn place(&self, rows: &mut [Node]) {
        for row in rows {
            let Some(number) = row.index.filter(|number| self.rows.contains_key(number)) else { continue };
            for cell in &mut row.children {
                cell.bounds = cell.index.and_then(|column| self.bounds(CellAddress { row: number, column }));
                cell.states.set(State::Hidden, cell.bounds.is_none());
            }
            *row = row_of(row.id.clone(), row.index, std::mem::take(&mut row.children));
        }
    }
}
