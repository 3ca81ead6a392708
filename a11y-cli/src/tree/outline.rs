//! A pruned tree as a list of lines, before any of them has a ref.

use super::{Node, Role, State};

/// A row with more parts than this is a page layout, and reads better as a block.
const MOST_PARTS_IN_A_CELL: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub node: &'a Node,
    pub depth: usize,
    /// The nearest table, list or tree above it.
    pub table: Option<&'a Node>,
    /// The number of the row that it is, or is in.
    pub row: Option<u32>,
}

impl<'a> Entry<'a> {
    /// A line of its own, as in an error or a search result.
    pub fn alone(node: &'a Node) -> Self {
        Self { node, depth: 0, table: None, row: None }
    }

    /// The last node of a path from a root.
    pub fn at_end_of(path: &[&'a Node]) -> Option<Self> {
        let (root, rest) = path.split_first()?;
        Some(Self { depth: 0, ..rest.iter().fold(Self::alone(root), |entry, node| entry.child(node)) })
    }

    pub fn child(&self, node: &'a Node) -> Self {
        let (table, row) =
            if self.node.role.is_collection() { (Some(self.node), None) } else { (self.table, self.row) };
        Self { node, depth: self.depth + 1, table, row: if node.role.is_row() { node.index } else { row } }
    }

    /// Whether its cells are written on its own line.
    pub fn is_inline_row(&self) -> bool {
        let is_small = |cell: &Node| {
            let is_block = |part: &Node| part.role.is_collection() || part.is(State::Popup);
            cell.role.is_cell()
                && cell.descendants().nth(MOST_PARTS_IN_A_CELL + 1).is_none()
                && !cell.descendants().any(is_block)
        };
        self.node.role == Role::Row && !self.node.children.is_empty() && self.node.children.iter().all(is_small)
    }

    pub fn in_sheet(&self) -> bool {
        self.table.is_some_and(|table| table.is(State::Sheet))
    }

    /// A sheet's empty rows are left out.
    fn is_blank_sheet_row(&self) -> bool {
        self.in_sheet() && self.node.role == Role::Row && self.node.children.iter().all(|cell| cell.name.is_empty())
    }

    /// Its own line and those of everything in it.
    pub fn outline(self) -> Vec<Self> {
        let mut entries = Vec::new();
        let mut pending = vec![self];
        while let Some(entry) = pending.pop() {
            if !entry.is_inline_row() {
                pending.extend(entry.node.children.iter().rev().map(|child| entry.child(child)));
            }
            if !entry.is_blank_sheet_row() {
                entries.push(entry);
            }
        }
        entries
    }
}

pub fn outline(roots: &[Node]) -> Vec<Entry<'_>> {
    roots.iter().flat_map(|root| Entry::alone(root).outline()).collect()
}
