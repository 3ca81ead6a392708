//! Passes that name a control from what is inside it.

use crate::tree::{Node, Role, State};

/// Tool items keep their tooltip on a box round the button.
pub fn pass_tooltip_to_only_control(node: &mut Node) {
    if let (Role::Generic | Role::Group, [only]) = (node.role, node.children.as_mut_slice())
        && only.role.is_control()
        && only.name.is_empty()
    {
        only.name = std::mem::take(if node.name.is_empty() { &mut node.fallback_name } else { &mut node.name });
    }
}

/// A menu button is a button round a button. The inner one takes the clicks.
pub fn merge_wrapped_control(node: &mut Node) {
    let wraps = |inner: &Node| {
        inner.role == node.role && (inner.name.is_empty() || node.name.is_empty() || inner.name == node.name)
    };
    if node.role == Role::Button
        && let Some(at) = node.children.iter().position(wraps)
    {
        let mut inner = node.children.remove(at);
        if inner.name.is_empty() {
            inner.name = std::mem::take(&mut node.name);
            inner.fallback_name = std::mem::take(&mut node.fallback_name);
        }
        inner.states |= node.states;
        inner.children.append(&mut node.children);
        *node = inner;
    }
}

/// A combo box is one control, whatever button and label it is built from. An entry inside it stays.
pub fn fold_combobox_parts(node: &mut Node) {
    if node.role != Role::Combobox {
        return;
    }
    for part in std::mem::take(&mut node.children) {
        match part.role {
            Role::Button | Role::Text | Role::Img => {
                node.states |= part.states & State::Focused;
                if node.value.is_none() && !part.name.is_empty() && part.name != node.name {
                    node.value = Some(part.name);
                }
                node.children.extend(part.children);
            }
            // Some show their choice as a list of one.
            Role::Listbox if !part.states.intersects(State::Popup | State::Hidden) && part.children.len() == 1 => {
                node.value.get_or_insert_with(|| part.children[0].name.clone());
            }
            _ => node.children.push(part),
        }
    }
    if node.children.iter().any(|part| part.role == Role::Textbox) {
        node.value = None;
    }
}

pub fn name_from_content(node: &mut Node) {
    let is_plain = |child: &Node| {
        matches!(child.role, Role::Text | Role::Img) && !child.is_interactive() && child.children.is_empty()
    };
    let is_clickable_text = node.is(State::Clickable) && node.children.iter().all(is_plain);
    if !node.role.is_named_by_content() && !is_clickable_text {
        return;
    }
    if node.name.is_empty() {
        let has_text = node.children.iter().any(|child| child.role == Role::Text);
        let parts = node.children.iter().filter(|child| is_plain(child) && (child.role == Role::Text || !has_text));
        node.name = parts.map(|child| child.name.as_str()).collect::<Vec<_>>().join(" ");
    }
    let name = &node.name;
    node.children.retain(|child| !is_plain(child) || child.role == Role::Text && !name.contains(&child.name));
}

pub fn name_from_tooltip(node: &mut Node) {
    if node.name.trim().is_empty() && (node.is_interactive() || node.role == Role::Img) {
        node.name = std::mem::take(&mut node.fallback_name);
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{node, printed, text};
    use crate::tree::{Node, Role};

    fn with_tooltip(node: Node, tooltip: &str) -> Node {
        Node { fallback_name: tooltip.into(), ..node }
    }

    #[test]
    fn a_tool_item_names_its_button() {
        let item = with_tooltip(node(Role::Generic, ""), "Styles").holding([node(Role::Button, "")]);
        assert_eq!(printed([node(Role::Toolbar, "").holding([item])]), "e1 toolbar\n  e2 button \"Styles\"");
    }

    #[test]
    fn a_button_round_a_button_is_one() {
        assert_eq!(printed([node(Role::Button, "More").holding([node(Role::Button, "")])]), "e1 button \"More\"");
    }

    #[test]
    fn a_combo_box_shows_its_choice_as_its_value() {
        let combo = node(Role::Combobox, "Fruit").holding([node(Role::Button, "").holding([text("Apple")])]);
        assert_eq!(printed([combo]), "e1 combobox \"Fruit\" =\"Apple\"");
    }

    #[test]
    fn content_names_a_control_and_the_controls_in_it_stay() {
        let tab = node(Role::Tab, "").holding([node(Role::Img, "icon"), text("Notes"), node(Role::Button, "Close")]);
        assert_eq!(printed([tab]), "e1 tab \"Notes\"\n  e2 button \"Close\"");
    }

    #[test]
    fn a_tooltip_names_only_an_unnamed_control() {
        let buttons =
            [with_tooltip(node(Role::Button, ""), "Next"), with_tooltip(node(Role::Button, "Save"), "Save the tab")];
        assert_eq!(printed(buttons), "e1 button \"Next\"\ne2 button \"Save\"");
    }
}
