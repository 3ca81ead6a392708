//! Short ways to build trees and read them back in tests.

use std::sync::atomic::{AtomicU32, Ordering};

use a11y_display::Rect;

use super::{Budget, ElementId, Node, Part, Printer, RefTable, Role, Seen, State, outline, prune};

pub fn node(role: Role, name: &str) -> Node {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let path = format!("/{}", NEXT.fetch_add(1, Ordering::Relaxed));
    let id = ElementId::Accessible { app: ":1.1".into(), path: path.into(), part: Part::Whole };
    Node { name: name.into(), ..Node::new(id, role) }
}

pub fn text(content: &str) -> Node {
    node(Role::Text, content)
}

pub fn row(index: u32, cells: &[&str]) -> Node {
    let cells = cells.iter().zip(0..).map(|(text, column)| Node { index: Some(column), ..node(Role::Cell, text) });
    Node { index: Some(index), ..node(Role::Row, "").holding(cells) }
}

impl Node {
    pub fn holding(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn at(self, x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { bounds: Some(Rect { x, y, width, height }), ..self }
    }

    pub fn with(mut self, state: State) -> Self {
        self.states |= state;
        self
    }

    pub fn valued(self, value: &str) -> Self {
        Self { value: Some(value.into()), ..self }
    }
}

/// The snapshot of these nodes, pruned, with refs from e1.
pub fn printed(nodes: impl IntoIterator<Item = Node>) -> String {
    let roots = prune(nodes.into_iter().collect());
    let (mut refs, mut seen) = (RefTable::starting_at(1), Seen::default());
    Printer::new(&mut refs, &mut seen, Budget::default()).snapshot(&outline(&roots), "snapshot").lines
}
