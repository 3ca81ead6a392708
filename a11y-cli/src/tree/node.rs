//! An element of an interface, and what makes it the same element next time.

use std::sync::Arc;

use a11y_display::{Rect, WindowId};

use super::{CellAddress, Role, State, States};

/// The live object behind a node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ElementId {
    /// A top-level window. X gives a closed window's id to later clients, so the process counts too.
    Window { id: WindowId, pid: Option<u32> },
    /// An AT-SPI object, or a part of one that has no lasting object of its own.
    Accessible { app: Arc<str>, path: Arc<str>, part: Part },
    /// A DOM node of one document in a browser tab. No other document ever has the same number.
    Web { tab: u64, document: u64, node: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// The stretch of the object's text that starts at this offset.
    Text(u32),
    /// The page that a tab shows.
    Page,
    /// The row of a table that this cell starts.
    RowOfCell,
    Row(u32),
    Cell(CellAddress),
}

/// What a ref stands for: the object and, inside a list or table, the content of its row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub id: ElementId,
    pub row_content: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub id: ElementId,
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub states: States,
    /// The part that can be seen, in screen pixels.
    pub bounds: Option<Rect>,
    /// A tooltip or placeholder, to name it by if nothing else does.
    pub fallback_name: String,
    /// The label that gave it its name.
    pub label: Option<ElementId>,
    /// What is missing from it and why. Our own words, never the app's.
    pub note: Option<String>,
    /// A row's place in its table or a cell's in its row, from 0.
    pub index: Option<u32>,
    /// A hash of the text of the row that it is in; 0 outside rows. Set by pruning.
    pub row_content: u64,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(id: ElementId, role: Role) -> Self {
        Self {
            id,
            role,
            name: String::new(),
            value: None,
            states: States::empty(),
            bounds: None,
            fallback_name: String::new(),
            label: None,
            note: None,
            index: None,
            row_content: 0,
            children: Vec::new(),
        }
    }

    pub fn is(&self, state: State) -> bool {
        self.states.contains(state)
    }

    pub fn identity(&self) -> Identity {
        Identity { id: self.id.clone(), row_content: self.row_content }
    }

    /// Whether this is its whole name, give or take case and punctuation.
    pub fn is_named(&self, name: &str) -> bool {
        super::fold(&self.name) == super::fold(name)
    }

    pub fn is_interactive(&self) -> bool {
        self.role.is_control() || self.states.intersects(State::Clickable | State::Selectable)
    }

    /// Whether a check box, switch or toggle button is on.
    pub fn is_on(&self) -> bool {
        self.states.intersects(State::Checked | State::Pressed)
    }

    /// This node and everything in it, in reading order.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for child in &mut self.children {
            child.for_each_mut(visit);
        }
    }
}

/// The nodes from a root down to the first one that is `wanted`.
pub fn path_to<'a>(roots: &'a [Node], wanted: &impl Fn(&Node) -> bool) -> Option<Vec<&'a Node>> {
    roots.iter().find_map(|node| {
        let mut path = if wanted(node) { Vec::new() } else { path_to(&node.children, wanted)? };
        path.insert(0, node);
        Some(path)
    })
}
