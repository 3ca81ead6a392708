//! Passes for the rows of lists and tables.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::tree::{Node, Role, State};

/// A cell of plain text is just that text. A cell with controls in it keeps its parts, in order.
pub fn fold_cell_text(node: &mut Node) {
    if node.role == Role::Row && node.children.iter().any(|cell| cell.role.is_cell()) {
        // Browsers name a row by joining its cells.
        node.name.clear();
    }
    if !node.role.is_cell() || node.children.is_empty() {
        return;
    }
    if node.children.iter().all(|part| matches!(part.role, Role::Text | Role::Img) && !part.is_interactive()) {
        node.name = node.children.drain(..).map(|part| part.name).collect::<Vec<_>>().join(" ");
    } else {
        node.name.clear();
    }
}

/// Makes a row's text part of the identity of the row and of everything in it.
pub fn stamp_row_content(node: &mut Node, enclosing: u64) {
    if node.is(State::Sheet) {
        return;
    }
    node.row_content = if node.role.is_row() {
        let mut hasher = DefaultHasher::new();
        hash_text(node, &mut hasher);
        hasher.finish() | 1
    } else {
        enclosing
    };
    for child in &mut node.children {
        stamp_row_content(child, node.row_content);
    }
}

/// Values, states and what a row opens up to show change with use, and do not make it another row.
fn hash_text(node: &Node, hasher: &mut DefaultHasher) {
    if !node.name.is_empty() {
        node.name.hash(hasher);
    }
    let belongs = |child: &&Node| !child.role.is_row() && !child.role.is_collection() && !child.is(State::Popup);
    node.children.iter().filter(belongs).for_each(|child| hash_text(child, hasher));
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{node, printed, row, text};
    use crate::tree::{Node, Role, State, prune};

    #[test]
    fn a_row_is_one_line_with_its_controls_inline() {
        let cells = [
            node(Role::Cell, "Ann 30").holding([text("Ann"), text("30")]),
            node(Role::Cell, "Edit").holding([node(Role::Button, "Edit")]),
        ];
        let row = Node { index: Some(6), ..node(Role::Row, "Ann 30 Edit").holding(cells) };
        assert_eq!(
            printed([node(Role::Table, "").holding([row])]),
            "e1 table\n  e2 row 7: Ann 30 | e3 button \"Edit\""
        );
    }

    #[test]
    fn a_control_in_a_recycled_row_is_another_element() {
        let before = row(0, &["Ann"]).holding([node(Role::Cell, "").holding([node(Role::Button, "Edit")])]);
        let button = |row: &Node| prune(vec![row.clone()])[0].descendants().last().unwrap().identity();
        let mut recycled = before.clone();
        recycled.children[0].name = "Bob".into();
        assert_ne!(button(&before), button(&recycled));
        assert_eq!(button(&before), button(&before.clone().with(State::Selected)));
    }
}
