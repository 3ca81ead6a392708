//! What changed between two readings.

use std::collections::HashMap;

use super::line::LineWriter;
use super::{Entry, Identity, Node, Role, outline};

#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    Added(Entry<'a>),
    Changed(Entry<'a>),
    /// With the number of lines inside it that went too.
    Removed(Entry<'a>, usize),
}

/// Additions and changes in reading order, then removals. Indentation is kept only inside an addition.
pub fn diff<'a>(before: &'a [Node], after: &'a [Node]) -> Vec<Change<'a>> {
    let (before, after) = (outline(before), outline(after));
    let index = |entries: &[Entry<'a>]| entries.iter().map(|entry| (key(entry), *entry)).collect::<HashMap<_, _>>();
    let (old, new) = (index(&before), index(&after));
    let mut changes = Vec::new();

    let mut added_depth = None;
    for entry in &after {
        added_depth = added_depth.filter(|&depth| entry.depth > depth);
        match old.get(&key(entry)) {
            None => changes
                .push(Change::Added(Entry { depth: entry.depth - *added_depth.get_or_insert(entry.depth), ..*entry })),
            Some(was) if content(was) != content(entry) => changes.push(Change::Changed(Entry { depth: 0, ..*entry })),
            Some(_) => {}
        }
    }

    let mut removed_depth = None;
    for entry in &before {
        removed_depth = removed_depth.filter(|&depth| entry.depth > depth);
        if new.contains_key(&key(entry)) {
            continue;
        }
        match (removed_depth, changes.last_mut()) {
            (Some(_), Some(Change::Removed(_, inside))) => *inside += 1,
            _ => {
                removed_depth = Some(entry.depth);
                changes.push(Change::Removed(Entry { depth: 0, ..*entry }, 0));
            }
        }
    }
    changes
}

/// Plain text has no ref to tie a change to, so new words are a new line.
fn key<'a>(entry: &Entry<'a>) -> (Identity, Option<&'a str>) {
    (entry.node.identity(), (entry.node.role == Role::Text).then_some(entry.node.name.as_str()))
}

fn content(entry: &Entry) -> String {
    LineWriter { label: &mut |_| None, bounds: false, ref_for_text: false }.write(entry)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::testing::{node, text};
    use crate::tree::{Budget, Printer, RefTable, Seen, State};

    fn changes(before: &[Node], after: &[Node]) -> String {
        let (mut refs, mut seen) = (RefTable::starting_at(1), Seen::default());
        Printer::new(&mut refs, &mut seen, Budget::default()).snapshot(&outline(before), "");
        Printer::new(&mut refs, &mut seen, Budget::default()).changes(&diff(before, after), "").lines
    }

    #[test]
    fn additions_nest_and_a_removed_subtree_is_one_line() {
        let field = node(Role::Textbox, "");
        let menu = node(Role::Menu, "File").holding([node(Role::MenuItem, "Open"), node(Role::MenuItem, "Save")]);
        let window = node(Role::Window, "W");
        let dialog =
            node(Role::Dialog, "Save As").with(State::Modal).holding([text("Where?"), node(Role::Button, "Save")]);
        assert_eq!(
            changes(&[window.clone().holding([menu, field.clone()])], &[dialog, window.holding([field.valued("x")])]),
            "+ e6 dialog \"Save As\" [modal]\n+   \"Where?\"\n+   e7 button \"Save\"\n~ e5 textbox =\"x\"\n- e2 menu \"File\" (and 2 inside)"
        );
    }

    #[test]
    fn moving_is_not_changing() {
        let (a, b) = (node(Role::Button, "A"), node(Role::Button, "B"));
        assert_eq!(changes(&[a.clone(), b.clone()], &[b.at(1, 2, 3, 4), a]), "no visible change");
    }

    #[test]
    fn every_edit_is_reported_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let before: Vec<Node> = (0..random.usize(..12)).map(|_| node(Role::Button, "B")).collect();
            let mut after = before.clone();
            after.retain(|_| random.bool());
            let removed = before.len() - after.len();
            let changed = random.usize(..=after.len());
            after[..changed].iter_mut().for_each(|node| node.states |= State::Disabled);
            let added = random.usize(..4);
            after.extend((0..added).map(|_| node(Role::Button, "B")));
            random.shuffle(&mut after);
            let lines = changes(&before, &after);
            let count = |mark| lines.lines().filter(|line| line.starts_with(mark)).count();
            assert_eq!((count('+'), count('~'), count('-')), (added, changed, removed));
        }
    }
}
