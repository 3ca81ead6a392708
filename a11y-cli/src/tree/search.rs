//! Finding elements by what they say.

use super::line::shown_value;
use super::{Entry, Node, Role};

/// Text as it is compared: case, runs of white space and a trailing ellipsis or colon do not count.
pub fn fold(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let bare = words.trim_end_matches("...").trim_end_matches(['…', ':', ' ']);
    if bare.is_empty() { words } else { bare.to_owned() }
}

/// The elements whose name or value contains `text`. A match in a cell gives its row, except in a sheet.
pub fn matches<'a>(roots: &'a [Node], text: &str, role: Option<Role>) -> Vec<Entry<'a>> {
    let wanted = fold(text);
    let says = |node: &Node| {
        [Some(node.name.as_str()), shown_value(node)].into_iter().flatten().any(|said| fold(said).contains(&wanted))
    };
    let mut found = Vec::new();
    let mut pending: Vec<Entry> = roots.iter().rev().map(Entry::alone).collect();
    while let Some(entry) = pending.pop() {
        let node = entry.node;
        let role_fits = role.is_none_or(|role| role == node.role);
        let stands_for_cells = role_fits && entry.is_inline_row() && !entry.in_sheet();
        if role_fits && (says(node) || stands_for_cells && node.descendants().any(says)) {
            found.push(Entry { depth: 0, ..entry });
        }
        if !stands_for_cells {
            pending.extend(node.children.iter().rev().map(|child| entry.child(child)));
        }
    }
    found
}

/// The candidates that answer to `name` best: exactly, else apart from case and punctuation, else in part.
pub fn best_named<'a>(candidates: impl IntoIterator<Item = &'a Node>, name: &str) -> Vec<&'a Node> {
    let wanted = fold(name);
    let closeness = |node: &Node| match fold(&node.name) {
        _ if node.name == name.trim() => Some(0),
        folded if folded == wanted => Some(1),
        folded => folded.contains(&wanted).then_some(2),
    };
    let ranked: Vec<(u8, &Node)> = candidates.into_iter().filter_map(|node| Some((closeness(node)?, node))).collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, node)| node).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::State;
    use crate::tree::testing::{node, row};

    #[test]
    fn the_closest_name_wins() {
        let items = ["Save", "Save As…", "Save All"].map(|name| node(Role::MenuItem, name));
        let names = |wanted| best_named(&items, wanted).iter().map(|node| node.name.as_str()).collect::<Vec<_>>();
        assert_eq!(names("save"), ["Save"]);
        assert_eq!(names(" save  as... "), ["Save As…"]);
        assert_eq!(names("Save A"), ["Save As…", "Save All"]);
    }

    #[test]
    fn a_match_in_a_table_is_its_row_and_in_a_sheet_its_cell() {
        let table = node(Role::Table, "").holding([row(0, &["Ann", "Oslo"])]);
        let role_found =
            |table: Node| matches(&[table], "oslo", None).iter().map(|entry| entry.node.role).collect::<Vec<_>>();
        assert_eq!(role_found(table.clone()), [Role::Row]);
        assert_eq!(role_found(table.with(State::Sheet)), [Role::Cell]);
    }

    #[test]
    fn a_password_cannot_be_guessed_by_searching() {
        assert!(matches(&[node(Role::Textbox, "").valued("hunter2").with(State::Password)], "hunter", None).is_empty());
    }
}
