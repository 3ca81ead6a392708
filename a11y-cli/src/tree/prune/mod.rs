//! From what a toolkit reports to what a person would say is there, in small named passes.

mod labels;
mod layout;
mod names;
mod rows;

use super::{Node, Role, State};

/// Each pass sees one node, whose children have already been through them all.
const PASSES: &[fn(&mut Node)] = &[
    layout::join_inline_text,
    layout::drop_decoration,
    names::pass_tooltip_to_only_control,
    layout::flatten_layout_boxes,
    names::merge_wrapped_control,
    names::fold_combobox_parts,
    names::name_from_content,
    names::name_from_tooltip,
    labels::name_from_label_beside,
    labels::drop_repeated_labels,
    rows::fold_cell_text,
];

pub fn prune(roots: Vec<Node>) -> Vec<Node> {
    let mut roots = roots;
    for root in &mut roots {
        apply_passes(root);
        labels::drop_related_labels(root);
        rows::stamp_row_content(root, 0);
    }
    roots
}

fn apply_passes(node: &mut Node) {
    node.children.iter_mut().for_each(apply_passes);
    for pass in PASSES {
        pass(node);
    }
}

/// What a pruned element says, without roles or refs: a line per element, tabs between cells.
pub fn plain_text(node: &Node) -> String {
    let separator = match node.role {
        Role::Row => return node.children.iter().map(plain_text).collect::<Vec<_>>().join("\t"),
        role if role.is_cell() => " ",
        _ => "\n",
    };
    let is_caption = node.role.is_collection() || node.role.is_cell() && node.value.is_some();
    let own = [(!is_caption).then(|| node.name.clone()), node.value.clone().filter(|_| !node.is(State::Password))];
    let parts = own.into_iter().flatten().chain(node.children.iter().map(plain_text));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
