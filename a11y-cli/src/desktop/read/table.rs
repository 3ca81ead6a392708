//! Tables, lists and trees of any size, at a cost that depends on the rows read and not on the rest.

use a11y_display::{Point, Rect};

use super::walk::{Context, Visit, Walk, together};
use crate::desktop::HEADER_ROW;
use crate::desktop::atspi::{Answer, Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::Words;
use crate::tree::{CellAddress, CellRange, ElementId, Node, Part, Role, State};

/// Of one row of a list or table. A sheet has its own way.
const MOST_COLUMNS: u32 = 256;
/// Rows asked for at once.
pub(super) const BATCH: u32 = 16;
/// How far below a table's top edge its first row is looked for, past a header of any usual height.
const PROBE_DEPTHS: [i32; 6] = [3, 14, 28, 44, 70, 110];

impl Walk<'_> {
    /// The cells that were asked for, if this is their table.
    pub(super) fn cells_wanted(&self, table: &ElementId) -> Option<CellRange> {
        self.reading.cells.as_ref().filter(|(id, _)| id == table).map(|(_, range)| *range)
    }

    /// False if it is not a kind of table that needs its own way.
    pub(super) async fn read_table(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<bool> {
        let makes_cells_on_demand =
            visit.spi_states.contains(SpiState::ManagesDescendants) || self.quirks.shifted_widgets;
        let is_page_table = self.quirks.words != Words::Labels && node.role == Role::Table;
        if self.quirks.recycles_rows {
            return self.read_recycling_list(visit, node).await.map(|()| true);
        }
        if !makes_cells_on_demand && !is_page_table || !visit.object.offers(Interface::Table).await? {
            return Ok(false);
        }
        let (rows, columns) = visit.object.table_size().await?;
        if is_page_table {
            self.read_page_table(visit, node, rows).await?;
        } else if visit.spi_states.contains(SpiState::ManagesDescendants | SpiState::Editable) && columns > MOST_COLUMNS
        {
            self.read_sheet(visit, node, rows, columns).await?;
        } else {
            self.read_grid(visit, node, rows, columns.min(MOST_COLUMNS)).await?;
        }
        Ok(true)
    }

    async fn read_grid(&self, visit: &Visit<'_>, node: &mut Node, rows: u32, columns: u32) -> Answer<()> {
        let table = &visit.object;
        let mut context = Context { clip: visit.inner.clip.and(node.bounds), parent: Role::Row, ..visit.inner };
        let header = if columns > 1 { self.read_header(table, columns, context).await? } else { None };
        if let Some((clip, header)) = context.clip.zip(header.as_ref().and_then(|header| header.bounds)) {
            context.clip = clip.intersect(Rect { y: header.bottom(), ..clip });
        }
        if columns == 1 {
            node.role = if node.role == Role::Tree { Role::Tree } else { Role::Listbox };
        }
        let row_at = async |row: u32| self.read_row(table, node.role, row, columns, context).await;

        let mut read = Vec::new();
        if let Some(range) = self.cells_wanted(&node.id) {
            read = together((range.first.row..rows.min(range.last.row + 1)).map(row_at))
                .await?
                .into_iter()
                .flatten()
                .collect();
        } else {
            let wanted = if context.reads_hidden { rows.min(self.reading.most_rows) } else { 0 };
            let mut next = 0;
            while next < wanted && !self.limits.time_up.passed() {
                read.extend(together((next..wanted.min(next + BATCH * 8)).map(row_at)).await?.into_iter().flatten());
                next = wanted.min(next + BATCH * 8);
            }
            if let Some(first) = self.first_row_in_view(table, context).await? {
                next = next.max(first);
                // The first row's height says how many will fit, so that few are read in vain.
                let mut batch = 2;
                while next < rows {
                    let more: Vec<Node> =
                        together((next..rows.min(next + batch)).map(row_at)).await?.into_iter().flatten().collect();
                    next += batch;
                    let last = more.last().and_then(|row| row.bounds);
                    let is_above_view =
                        read.is_empty() && next <= first + BATCH && more.iter().all(|row| row.is(State::Hidden));
                    read.extend(more.into_iter().filter(|row| !row.is(State::Hidden)));
                    match (last, context.clip) {
                        (Some(last), Some(clip)) if last.bottom() < clip.bottom() => {
                            batch = ((clip.bottom() - last.bottom()) / last.height.max(8) + 1).cast_unsigned()
                        }
                        _ if is_above_view => {}
                        _ => break,
                    }
                }
            }
        }
        note_rows(node, &read, rows);
        let mut header = header;
        if self.quirks.fleeting_tree_cells && node.role == Role::Tree {
            header.iter_mut().chain(&mut read).for_each(|row| identify_by_place(table, row));
        }
        node.children = header.into_iter().chain(nest_by_indent(read)).collect();
        Ok(())
    }

    /// Toolkits count headers among a table's first children, after a corner button if there is one.
    async fn read_header(&self, table: &Object, columns: u32, context: Context) -> Answer<Option<Node>> {
        let header_at = async |index: u32| {
            let Some(child) = table.child(index.cast_signed()).await.optional()? else { return Ok(None) };
            let is_header =
                matches!(child.role().await.optional()?, Some(SpiRole::TableColumnHeader | SpiRole::ColumnHeader));
            if is_header { self.visit(child, Context { reads_clipped: true, ..context }).await } else { Ok(None) }
        };
        let cells: Vec<Node> = together((0..=columns).map(header_at)).await?.into_iter().flatten().collect();
        let is_shown = cells.iter().any(|cell| cell.bounds.is_some()) || context.clip.is_none();
        Ok((is_shown && cells.iter().any(|cell| !cell.name.is_empty()))
            .then(|| row_of(table.id(Part::Row(HEADER_ROW)), None, cells)))
    }

    async fn read_row(
        &self,
        table: &Object,
        kind: Role,
        row: u32,
        columns: u32,
        context: Context,
    ) -> Answer<Option<Node>> {
        let context = Context { reads_hidden: true, ..context };
        let cell_at = async |column| {
            let Some(object) = table.cell(row, column).await.optional()? else { return Ok(None) };
            let Some(mut cell) = self.visit(object.clone(), context).await? else { return Ok(None) };
            // GTK 3 draws a check box as a cell with no text.
            if cell.name.is_empty()
                && cell.children.is_empty()
                && self.quirks.selects_without_opening
                && !context.in_document
                && object.action_name(0).await.or_default()? == "toggle"
            {
                let states = cell.states & (State::Checked | State::Mixed | State::Hidden | State::Disabled);
                cell.children.push(Node { states, bounds: cell.bounds, ..Node::new(cell.id.clone(), Role::Checkbox) });
                cell.states &= !(State::Checked | State::Mixed);
                cell.id = object.id(Part::Page);
            }
            Ok(Some((object, Node { role: Role::Cell, index: Some(column), ..cell })))
        };
        let (objects, mut cells): (Vec<Object>, Vec<Node>) =
            together((0..columns).map(cell_at)).await?.into_iter().flatten().unzip();
        let Some(first) = objects.first() else { return Ok(None) };
        if columns == 1 {
            let role = if kind == Role::Tree { Role::TreeItem } else { Role::Option };
            return Ok(cells.pop().map(|cell| Node { role, index: Some(row), ..cell }));
        }
        let mut node = row_of(first.id(Part::RowOfCell), Some(row), cells);
        node.states |= State::Selectable;
        Ok(Some(node))
    }

    async fn first_row_in_view(&self, table: &Object, context: Context) -> Answer<Option<u32>> {
        let Some(clip) = context.clip else { return Ok(None) };
        let row_at = async |(x, depth): (i32, i32)| {
            let point = context
                .placement
                .shifted(context.shift)
                .to_toolkit(Point { x, y: clip.y + depth.min(clip.height - 1) });
            let index = table.at_point(point).await?.index_in_parent().await?;
            if index < 0 { Ok(-1) } else { table.call::<i32>(Interface::Table, "GetRowAtIndex", &index).await }
        };
        for depth in PROBE_DEPTHS {
            for x in [clip.x + clip.width.min(60) / 2, clip.center().x] {
                if let Some(row) = row_at((x, depth)).await.optional()?.and_then(|row| u32::try_from(row).ok()) {
                    return Ok(Some(row.saturating_sub(depth.cast_unsigned() / 14)));
                }
            }
        }
        Ok(Some(0))
    }
}

pub(super) fn row_of(id: ElementId, index: Option<u32>, cells: Vec<Node>) -> Node {
    let of_row = State::Selected | State::Focused | State::Expanded | State::Collapsed;
    let mut row = Node { index, ..Node::new(id, Role::Row) };
    for cell in &cells {
        row.states |= cell.states & of_row;
    }
    row.bounds = cells.iter().filter_map(|cell| cell.bounds).reduce(Rect::enclose);
    row.states.set(State::Hidden, row.bounds.is_none());
    Node { children: cells, ..row }
}

/// With its text, which is checked too, its place is all that tells such a row from another.
fn identify_by_place(table: &Object, node: &mut Node) {
    let row = node.index.unwrap_or(HEADER_ROW);
    node.id = table.id(Part::Row(row));
    for (cell, column) in node.children.iter_mut().zip(0..) {
        cell.id = table.id(Part::Cell(CellAddress { row, column }));
    }
}

/// Says which rows are missing, if any are.
pub(super) fn note_rows(table: &mut Node, read: &[Node], rows: u32) {
    let numbers: Vec<u32> = read.iter().filter_map(|row| row.index).collect();
    if (numbers.len() as u32) < rows {
        let runs = numbers
            .chunk_by(|a, b| a + 1 == *b)
            .take(3)
            .map(|run| format!("{}-{}", run[0] + 1, run[run.len() - 1] + 1));
        let runs = runs.collect::<Vec<_>>().join(", ");
        table.note =
            Some(if runs.is_empty() { format!("{rows} rows, none in view") } else { format!("rows {runs} of {rows}") });
        table.states |= State::Partial;
    }
}

/// Tree views list their rows flat, and show the hierarchy only by indenting them.
fn nest_by_indent(rows: Vec<Node>) -> Vec<Node> {
    fn place(siblings: &mut Vec<Node>, row: Node) {
        let is_under = |parent: &Node| {
            parent.is(State::Expanded) && parent.bounds.zip(row.bounds).is_some_and(|(parent, row)| parent.x < row.x)
        };
        match siblings.last_mut() {
            Some(parent) if row.role == Role::TreeItem && is_under(parent) => place(&mut parent.children, row),
            _ => siblings.push(row),
        }
    }
    let mut nested = Vec::new();
    rows.into_iter().for_each(|row| place(&mut nested, row));
    nested
}
