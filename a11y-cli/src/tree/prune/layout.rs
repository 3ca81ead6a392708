//! Passes that remove what only arranges or decorates.

use crate::tree::{Node, Role, State};

/// A sentence broken up by bold or italic runs reads as one line.
pub fn join_inline_text(node: &mut Node) {
    node.children.dedup_by(|next, kept| {
        let inline = |node: &Node| node.role == Role::Text && node.is(State::Inline) && !node.is_interactive();
        let joins = inline(kept) && inline(next) && kept.is(State::Hidden) == next.is(State::Hidden);
        if joins {
            kept.name.push_str(&next.name);
        }
        joins
    });
    // Runs join only within their own block.
    for child in &mut node.children {
        child.states.remove(State::Inline);
    }
}

pub fn drop_decoration(node: &mut Node) {
    node.children.retain_mut(|child| {
        if child.name.trim().len() != child.name.len() && !child.role.is_cell() {
            child.name = child.name.trim().to_owned();
        }
        match child.role {
            Role::Separator | Role::Scrollbar => false,
            Role::Text | Role::Img | Role::Heading => {
                !child.name.is_empty() || !child.children.is_empty() || child.is_interactive()
            }
            Role::Toolbar
            | Role::Tablist
            | Role::Menubar
            | Role::Status
            | Role::Alert
            | Role::Group
            | Role::Tabpanel => {
                !child.children.is_empty()
                    || child.note.is_some()
                    || child.is_interactive()
                    || matches!(child.role, Role::Status | Role::Alert | Role::Group) && !child.name.is_empty()
            }
            _ => true,
        }
    });
}

pub fn flatten_layout_boxes(node: &mut Node) {
    if node.children.iter().any(is_layout_box) {
        let unwrap = |child: Node| if is_layout_box(&child) { child.children } else { vec![child] };
        node.children = std::mem::take(&mut node.children).into_iter().flat_map(unwrap).collect();
    }
}

fn is_layout_box(node: &Node) -> bool {
    if node.is_interactive() || node.note.is_some() || node.is(State::Popup) {
        return false;
    }
    match node.role {
        Role::Generic | Role::Paragraph => true,
        Role::Group | Role::Tabpanel | Role::Text | Role::Img => node.name.is_empty(),
        // A bar that is named after its only button.
        Role::Toolbar => {
            matches!(&node.children[..], [only] if !node.name.is_empty() && only.name.starts_with(&node.name))
        }
        // A bullet with one thing after it is that thing.
        Role::ListItem => node.children.len() <= 1 && node.name.is_empty(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{node, printed, text};
    use crate::tree::{Role, State};

    #[test]
    fn inline_runs_join_within_their_block_only() {
        let run = |content| text(content).with(State::Inline);
        let blocks = [
            node(Role::Paragraph, "").holding([run("Total: "), run("12")]),
            node(Role::Paragraph, "").holding([run("Next")]),
        ];
        assert_eq!(printed([node(Role::Window, "W").holding(blocks)]), "e1 window \"W\"\n  \"Total: 12\"\n  \"Next\"");
    }

    #[test]
    fn decoration_goes() {
        let decoration = [
            node(Role::Separator, ""),
            node(Role::Scrollbar, "Vertical"),
            node(Role::Img, ""),
            text("  "),
            node(Role::Toolbar, "Empty"),
        ];
        assert_eq!(printed([node(Role::Window, "W").holding(decoration)]), "e1 window \"W\"");
    }

    #[test]
    fn a_bar_that_only_repeats_its_one_button_goes() {
        let bar = |name| node(Role::Toolbar, name).holding([node(Role::Button, "Styles (F11)")]);
        assert_eq!(
            printed([node(Role::Window, "W").holding([bar("Styles"), bar("Text")])]),
            "e1 window \"W\"\n  e2 button \"Styles (F11)\"\n  e3 toolbar \"Text\"\n    e4 button \"Styles (F11)\""
        );
    }

    #[test]
    fn layout_boxes_go_and_named_groups_stay() {
        let boxed = node(Role::Generic, "").holding([node(Role::Group, "").holding([node(Role::Button, "A")])]);
        let group = node(Role::Group, "Options").holding([node(Role::Button, "B")]);
        assert_eq!(
            printed([node(Role::Window, "W").holding([boxed, group])]),
            "e1 window \"W\"\n  e2 button \"A\"\n  e3 group \"Options\"\n    e4 button \"B\""
        );
    }
}
