//! Passes that pair controls with their labels, so that a label is said once.

use std::collections::HashSet;

use crate::tree::order::on_one_line;
use crate::tree::{ElementId, Node, Role, State};

/// Longer text is a message, not a label.
const LONGEST_LABEL: usize = 40;
/// Pixels between a label and the control under it.
const WIDEST_GAP_ABOVE: i32 = 12;

fn is_plain_text(node: &Node) -> bool {
    node.role == Role::Text && node.children.is_empty()
}

pub fn name_from_label_beside(node: &mut Node) {
    for index in 1..node.children.len() {
        let [label, control] = &mut node.children[index - 1..=index] else { continue };
        if control.name.is_empty() && control.role.takes_label() && is_plain_text(label) && labels(label, control) {
            control.name = label.name.trim_end_matches([':', '：', ' ']).to_owned();
        }
    }
}

fn labels(label: &Node, control: &Node) -> bool {
    if label.name.chars().count() > LONGEST_LABEL {
        return false;
    }
    let announces = label.name.ends_with([':', '：']);
    let (Some(text), Some(field)) = (label.bounds, control.bounds) else { return announces };
    let is_left = on_one_line(text, field) && text.center().x < field.x;
    let is_above = (text.x - field.x).abs() <= WIDEST_GAP_ABOVE
        && (0..=WIDEST_GAP_ABOVE).contains(&(field.y - text.y - text.height));
    announces || is_left || is_above && !control.is(State::Multiline)
}

/// Text that only repeats the name of its container or of the control next to it.
pub fn drop_repeated_labels(node: &mut Node) {
    let same =
        |label: &str, name: &str| label.trim_end_matches([':', '：', ' ']) == name.trim_end_matches([':', '：', ' ']);
    let children = &node.children;
    let is_titled = matches!(node.role, Role::Group | Role::Status | Role::Alert | Role::Tooltip | Role::Table)
        || node.role.is_window();
    let repeats = |index: usize| {
        let label = &children[index].name;
        let next = children
            .get(index + 1)
            .is_some_and(|next| (next.role.takes_label() || next.role.is_toggle()) && same(label, &next.name));
        let previous =
            children[..index].last().is_some_and(|previous| previous.role.is_toggle() && same(label, &previous.name));
        is_plain_text(&children[index]) && (next || previous || is_titled && index == 0 && same(label, &node.name))
    };
    let mut repeated = (0..children.len()).map(repeats).collect::<Vec<_>>().into_iter();
    node.children.retain(|_| repeated.next() == Some(false));
}

/// Labels that the toolkit ties to a control, wherever in the window they are.
pub fn drop_related_labels(root: &mut Node) {
    let used: HashSet<ElementId> = root.descendants().filter_map(|node| node.label.clone()).collect();
    if !used.is_empty() {
        root.for_each_mut(&mut |node| {
            node.children.retain(|child| !(is_plain_text(child) && used.contains(&child.id)))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{node, printed, text};
    use crate::tree::{Node, Role, State};

    #[test]
    fn the_label_beside_a_field_names_it_and_a_message_above_an_editor_does_not() {
        let form = [
            text("City").at(0, 4, 40, 16),
            node(Role::Textbox, "").at(50, 0, 100, 24),
            text("Read only").at(0, 30, 100, 16),
            node(Role::Textbox, "").with(State::Multiline).at(0, 50, 200, 200),
        ];
        assert_eq!(
            printed([node(Role::Window, "W").holding(form)]),
            "e1 window \"W\"\n  e2 textbox \"City\"\n  \"Read only\"\n  e3 textbox"
        );
    }

    #[test]
    fn a_label_next_to_the_control_that_it_names_is_said_once() {
        let form = [text("Name:"), node(Role::Textbox, "Name"), node(Role::Checkbox, "Agree"), text("Agree")];
        assert_eq!(
            printed([node(Role::Window, "W").holding(form)]),
            "e1 window \"W\"\n  e2 textbox \"Name\"\n  e3 checkbox \"Agree\""
        );
    }

    #[test]
    fn a_related_label_goes_wherever_it_is() {
        let label = text("Name");
        let field = Node { label: Some(label.id.clone()), ..node(Role::Textbox, "Name") };
        let window = node(Role::Window, "W").holding([label, node(Role::Button, "Help"), field]);
        assert_eq!(printed([window]), "e1 window \"W\"\n  e2 button \"Help\"\n  e3 textbox \"Name\"");
    }
}
