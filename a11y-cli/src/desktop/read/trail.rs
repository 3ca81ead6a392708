//! The way from a window down to one element, so that it can be read without the rest of its app.
//!
//! Earlier readings only suggest the way. Each step of it is checked against the parent's live children.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::tree::{ElementId, Node, Role};

/// Past this many objects, an app's are forgotten, which costs one whole reading.
const MOST_REMEMBERED: usize = 20_000;

/// Where an app's objects were when they were last read.
#[derive(Default)]
pub struct Whereabouts(HashMap<Arc<str>, Position>);

struct Position {
    /// `None` directly under a window.
    parent: Option<Arc<str>>,
    /// How many nodes it held, itself included.
    size: usize,
}

pub struct Trail {
    steps: HashSet<Arc<str>>,
    end: Arc<str>,
    /// About how many objects there are to read.
    pub length: usize,
}

impl Whereabouts {
    /// Takes windows as they were read, before any pruning.
    pub fn note(&mut self, windows: &[Node]) {
        if self.0.len() > MOST_REMEMBERED {
            self.0 = HashMap::new();
        }
        for window in windows {
            self.note_under(None, window);
        }
    }

    fn note_under(&mut self, parent: Option<&Arc<str>>, node: &Node) -> usize {
        let own = path_of(&node.id).filter(|path| Some(*path) != parent);
        let size = 1 + node.children.iter().map(|child| self.note_under(own.or(parent), child)).sum::<usize>();
        if let Some(path) = own.filter(|_| self.0.len() <= MOST_REMEMBERED) {
            self.0.insert(path.clone(), Position { parent: parent.cloned(), size });
        }
        size
    }

    pub fn trail_to(&self, id: &ElementId) -> Option<Trail> {
        let end = path_of(id)?.clone();
        let mut position = self.0.get(&end)?;
        let (size, mut steps) = (position.size, HashSet::from([end.clone()]));
        // Readings of different times can add up to a circle.
        while let Some(parent) = position.parent.as_ref().filter(|parent| steps.insert(Arc::clone(parent))) {
            position = self.0.get(parent)?;
        }
        Some(Trail { length: steps.len() + size, steps, end })
    }
}

impl Trail {
    pub fn passes(&self, path: &str) -> bool {
        self.steps.contains(path)
    }

    /// Whether only the next step is needed of this object. A row or a control gets its meaning from all its parts.
    pub fn goes_through(&self, path: &str, role: Role) -> bool {
        let only_holds = matches!(
            role,
            Role::Generic | Role::Group | Role::Toolbar | Role::Tablist | Role::Tab | Role::Tabpanel | Role::Document
        );
        only_holds && *self.end != *path
    }
}

fn path_of(id: &ElementId) -> Option<&Arc<str>> {
    if let ElementId::Accessible { path, .. } = id { Some(path) } else { None }
}
