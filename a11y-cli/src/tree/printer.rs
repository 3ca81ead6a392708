//! Writes lines within a budget, giving refs to exactly the elements that get shown.

use a11y_display::{Point, Rect};
use serde::Serialize;

use super::diff::Change;
use super::line::{LineWriter, shown_value};
use super::{CellAddress, Entry, RefTable, Role, Seen, State, plain_text};

/// Kept back for the line that says what was cut.
const ROOM_FOR_NOTICE: usize = 200;
/// The bounds of what cannot be seen. Pointing there is refused.
const NOWHERE: Rect = Rect { x: -1, y: -1, width: 0, height: 0 };

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub bytes: usize,
    pub lines: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { bytes: 16 * 1024, lines: usize::MAX }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    #[serde(rename = "ref")]
    pub reference: String,
    pub role: Role,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<&'static str>,
    #[serde(flatten)]
    pub bounds: Rect,
    pub center: Point,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Page {
    pub lines: String,
    pub items: Vec<Item>,
    pub truncated: bool,
}

impl Page {
    /// Adds a line in our own words. No element's line starts with `#`.
    pub fn remark(&mut self, remark: &str) {
        self.push(&format!("# {remark}"));
    }

    fn push(&mut self, line: &str) {
        if !self.lines.is_empty() {
            self.lines.push('\n');
        }
        self.lines += line;
    }
}

pub struct Printer<'s> {
    refs: &'s mut RefTable,
    seen: &'s mut Seen,
    budget: Budget,
    bounds: bool,
    ref_for_text: bool,
    page: Page,
}

impl<'s> Printer<'s> {
    pub fn new(refs: &'s mut RefTable, seen: &'s mut Seen, budget: Budget) -> Self {
        seen.forget_retired(refs);
        Self { refs, seen, budget, bounds: false, ref_for_text: false, page: Page::default() }
    }

    pub fn with_bounds(self, bounds: bool) -> Self {
        Self { bounds, ..self }
    }

    pub fn with_refs_for_text(self) -> Self {
        Self { ref_for_text: true, ..self }
    }

    /// `rest` says how to get what does not fit.
    pub fn snapshot(self, entries: &[Entry], rest: &str) -> Page {
        self.print(entries.iter().map(|entry| (*entry, "", None)), rest)
    }

    pub fn changes(self, changes: &[Change], rest: &str) -> Page {
        let lines = changes.iter().map(|change| match *change {
            Change::Added(entry) => (entry, "+ ", None),
            Change::Changed(entry) => (entry, "~ ", None),
            Change::Removed(entry, inside) => (entry, "- ", Some(inside)),
        });
        let mut page = self.print(lines, rest);
        if changes.is_empty() {
            page.push("no visible change");
        }
        page
    }

    /// Gives an element its ref, for a reply that names it.
    pub fn label(&mut self, entry: &Entry) -> String {
        let node = entry.node;
        let reference = match (entry.table, entry.row, node.index) {
            (Some(table), Some(row), Some(column)) if entry.in_sheet() && node.role.is_cell() => {
                format!("{}:{}", self.refs.show(table, None), CellAddress { row, column })
            }
            _ => {
                let row = entry.table.zip(entry.row).map(|(table, row)| (table.id.clone(), row));
                self.seen.rows.extend(row.clone().map(|row| (row, node.row_content)));
                let reference = self.refs.show(node, row);
                self.seen.elements.insert(reference, node.into());
                reference.to_string()
            }
        };
        let bounds = node.bounds.unwrap_or(NOWHERE);
        self.page.items.push(Item {
            reference: reference.clone(),
            role: node.role,
            name: if entry.is_inline_row() { plain_text(node).replace('\t', " | ") } else { node.name.clone() },
            value: shown_value(node).map(str::to_owned),
            states: State::printed(node.states).collect(),
            bounds,
            center: bounds.center(),
        });
        reference
    }

    fn print<'e>(
        mut self,
        lines: impl ExactSizeIterator<Item = (Entry<'e>, &'static str, Option<usize>)>,
        rest: &str,
    ) -> Page {
        let total = lines.len();
        let (bounds, ref_for_text) = (self.bounds, self.ref_for_text);
        for (written, (entry, mark, removed)) in lines.enumerate() {
            // A dry run first: an element that is cut must not count as shown.
            let widest_label = format!("e{}:XFD1048576", self.refs.next_number());
            let size =
                LineWriter { label: &mut |_| Some(widest_label.clone()), bounds, ref_for_text }.write(&entry).len();
            let reserve = if written + 1 == total { 0 } else { ROOM_FOR_NOTICE };
            let limit = if written >= self.budget.lines {
                Some(format!("{} lines", self.budget.lines))
            } else {
                (self.page.lines.len() + 3 + 2 * entry.depth + size + reserve > self.budget.bytes)
                    .then(|| format!("{} bytes", self.budget.bytes))
            };
            if let Some(limit) = limit {
                self.page.truncated = true;
                self.page.remark(&format!("cut at {limit}: {} of {total} lines are missing; {rest}", total - written));
                break;
            }
            let label: &mut dyn FnMut(&Entry) -> Option<String> = &mut |entry| match removed {
                Some(_) => self.refs.of(entry.node).map(|reference| reference.to_string()),
                None => Some(self.label(entry)),
            };
            let line = LineWriter { label, bounds, ref_for_text }.write(&entry);
            let inside = removed.filter(|&inside| inside > 0).map(|inside| format!(" (and {inside} inside)"));
            self.page.push(&format!("{mark}{}{line}{}", "  ".repeat(entry.depth), inside.unwrap_or_default()));
        }
        self.page
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::outline;
    use crate::tree::testing::node;

    #[test]
    fn a_cut_page_fits_its_budget_says_what_is_missing_and_shows_no_more_than_it_prints() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let nodes: Vec<_> =
                (0..random.usize(1..80)).map(|_| node(Role::Button, &"é".repeat(random.usize(..60)))).collect();
            let budget = Budget { bytes: random.usize(256..4000), lines: random.usize(1..100) };
            let (mut refs, mut seen) = (RefTable::starting_at(1), Seen::default());
            let page = Printer::new(&mut refs, &mut seen, budget).snapshot(&outline(&nodes), "use find");
            let missing = nodes.len() - page.items.len();
            assert!(page.lines.len() <= budget.bytes && page.items.len() <= budget.lines);
            assert_eq!(refs.next_number(), page.items.len() as u64 + 1);
            assert_eq!(page.truncated, missing > 0);
            assert_eq!(
                page.truncated,
                page.lines.ends_with(&format!("{missing} of {} lines are missing; use find", nodes.len()))
            );
        }
    }
}
