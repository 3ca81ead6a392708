//! What a back end provides, so that observing and acting are written once for all of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use a11y_display::Point;

use crate::command::{Route, Verb};
use crate::deadline::Deadline;
use crate::error::Result;
use crate::tree::{CellRange, ElementId, Entry, Node, path_to};

/// Which windows get their contents read. The others are one line each.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Those that a person can see.
    Visible,
    /// Those of the app with this name, and no others are listed.
    App(String),
    /// Those of the app that owns this element.
    Around(ElementId),
    Nothing,
}

/// Which hidden pages, closed menus and scrolled-out rows are read too.
#[derive(Clone, Debug, PartialEq)]
pub enum Hidden {
    None,
    Under(ElementId),
    All,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub scope: Scope,
    pub hidden: Hidden,
    /// Where hidden things are read, how many rows of each huge table.
    pub most_rows: u32,
    /// How many bytes will be shown, where a long page may be cut to that.
    pub room: Option<usize>,
    /// A table that is read at these cells, and not where it is scrolled to.
    pub cells: Option<(ElementId, CellRange)>,
    /// A spreadsheet's cells are left unread.
    pub controls_only: bool,
    /// If given, any window that is not one of these is read too.
    pub old_windows: Option<Vec<ElementId>>,
    /// Only this element matters: what is in it, the boxes round it, the whole of any row that it is in, and whatever
    /// is open over it. The rest may be left out.
    pub only: Option<ElementId>,
    /// Only what has this text in it matters. Other rows may be left out.
    pub sought: String,
}

impl From<Scope> for Reading {
    fn from(scope: Scope) -> Self {
        Self {
            scope,
            hidden: Hidden::None,
            most_rows: 0,
            room: None,
            cells: None,
            controls_only: false,
            old_windows: None,
            only: None,
            sought: String::new(),
        }
    }
}

/// The pruned result of a reading.
#[derive(Debug, Default)]
pub struct Sight {
    pub roots: Vec<Node>,
    /// What is missing and why, in our own words.
    pub remarks: Vec<String>,
}

impl Sight {
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.roots.iter().flat_map(Node::descendants)
    }

    pub fn get(&self, id: &ElementId) -> Option<&Node> {
        self.nodes().find(|node| node.id == *id)
    }
}

/// An element as it was just read, with its surroundings.
#[derive(Clone, Debug)]
pub struct Located {
    pub sight: Rc<Sight>,
    id: ElementId,
}

impl Located {
    pub fn new(sight: &Rc<Sight>, id: &ElementId) -> Option<Self> {
        sight.get(id).map(|_| Self { sight: sight.clone(), id: id.clone() })
    }

    /// Another element of the same sight.
    pub fn relative(&self, node: &Node) -> Self {
        Self { sight: self.sight.clone(), id: node.id.clone() }
    }

    pub fn id(&self) -> &ElementId {
        &self.id
    }

    /// From its window down to itself.
    pub fn path(&self) -> Vec<&Node> {
        path_to(&self.sight.roots, &|node| node.id == self.id).expect("it was found in this sight")
    }

    pub fn entry(&self) -> Entry<'_> {
        Entry::at_end_of(&self.path()).expect("a path holds at least its end")
    }

    pub fn node(&self) -> &Node {
        self.entry().node
    }
}

/// Where an action is carried out.
#[derive(Clone, Debug)]
pub enum Place {
    Element(Located),
    Point(Point),
    /// Wherever the keyboard focus or the pointer is, given what was just seen.
    Current(Rc<Sight>),
}

/// One thing for a back end to do.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub verb: &'a Verb,
    pub place: &'a Place,
    /// Where a drag ends.
    pub destination: Option<&'a Place>,
    pub via: Option<Route>,
    pub deadline: Deadline,
}

#[derive(Debug)]
pub enum Outcome {
    Done(Route),
    /// Nothing was sent, for this reason, so another way may be tried.
    NoRoute(String),
}

/// What `inspect` adds to an element's line.
#[derive(Debug, Default)]
pub struct Details {
    pub actions: Vec<String>,
    pub facts: BTreeMap<&'static str, String>,
}

/// Something with elements that can be read and acted on: the desktop, or a browser tab.
pub(crate) trait Surface {
    /// A subscription to signs of change. It starts before an action, so that none is missed.
    type Watch;

    async fn read(&self, reading: &Reading, deadline: Deadline) -> Result<Sight>;

    /// The scope that takes input at this point or, with no point, keys. Refuses a point that is out of bounds.
    fn scope_at(&self, point: Option<Point>) -> Result<Scope>;

    /// The whole text of an element whose value a reading may have cut.
    async fn full_value(&self, node: &Node) -> Result<Option<String>>;

    async fn details(&self, element: &Located) -> Result<Details>;

    /// Sends the input, and never twice. An error means that trying another way would be wrong.
    ///
    /// `watch` is the one that will wait for its effect.
    async fn perform(&self, step: Step<'_>, watch: &Self::Watch) -> Result<Outcome>;

    async fn watch(&self, scope: &Scope) -> Self::Watch;

    /// Returns at the next sign of change, or at the deadline.
    async fn changed(&self, watch: &mut Self::Watch, deadline: Deadline);

    /// Waits until the interface has finished responding. False if it was still changing.
    async fn settle(&self, watch: &mut Self::Watch, deadline: Deadline) -> bool;

    /// Gives more time to a step that has shown no effect yet. False if its kind has no late ones.
    async fn await_late_effect(&self, _watch: &mut Self::Watch, _deadline: Deadline) -> bool {
        false
    }
}
