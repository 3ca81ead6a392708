//! From what the script reports in each frame to one pruned tree.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use a11y_display::Rect;
use futures_util::future::join_all;

use super::{Element, Page};
use crate::browser::scripts::{FrameBox, Item, Match, NodeId, Read, Rows};
use crate::browser::tab::Health;
use crate::browser::world::World;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Reading, Scope, Sight};
use crate::tree::{ElementId, Node, Role, State, States, prune, quote};

/// One stuck frame must not keep the rest of the page from being read.
const PATIENCE_FOR_FRAME: Duration = Duration::from_secs(3);
/// What one pass learns can lead to more, as with one closed shadow root inside another.
const MOST_PASSES: usize = 5;
/// Bytes. Changes are sought in the whole of a page this small, and else in the viewport and around the target.
const ROOM_AROUND_ACTION: usize = 8 << 10;

/// Where a frame's viewport is in the top one.
#[derive(Clone, Copy)]
struct Placement {
    x: f64,
    y: f64,
    scale: f64,
    /// The part that can be seen, or `None` for no part.
    clip: Option<Rect>,
}

impl Placement {
    const TOP: Self = Self { x: 0.0, y: 0.0, scale: 1.0, clip: Some(Rect::new(-1 << 29, -1 << 29, 1 << 30, 1 << 30)) };

    fn place(self, [x, y, width, height]: [f64; 4]) -> Option<Rect> {
        let edges = [self.x + x * self.scale, self.y + y * self.scale, width * self.scale, height * self.scale];
        let [x, y, width, height] = edges.map(|edge| edge.round() as i32);
        Rect::new(x, y, width, height).intersect(self.clip?)
    }

    fn of(self, frame: &FrameBox, clip: Option<Rect>) -> Self {
        Self {
            x: self.x + frame.x * self.scale,
            y: self.y + frame.y * self.scale,
            scale: self.scale * frame.scale,
            clip,
        }
    }
}

/// What is asked of every frame, with the elements that only one of them holds.
#[derive(Clone, Default)]
pub(super) struct Wish {
    pub common: Read,
    target: Option<Element>,
    under: Option<Element>,
    rows: Option<(u64, Rows)>,
}

impl Element {
    /// Itself if it is in this document, or the iframe there that leads to it.
    fn seen_from(&self, world: &World) -> Option<NodeId> {
        if self.world.number == world.number {
            return Some(self.node);
        }
        let (parent, node) = self.world.parent.clone()?;
        Self { world: parent, node }.seen_from(world)
    }
}

impl Wish {
    fn of(&self, world: &World) -> Read {
        let under = self.under.as_ref().filter(|under| under.world.number == world.number);
        Read {
            target: self.target.as_ref().and_then(|target| target.seen_from(world)),
            under: under.map(|under| under.node),
            rows: self.rows.filter(|(document, _)| *document == world.number).map(|(_, rows)| rows),
            ..self.common.clone()
        }
    }
}

impl Page {
    pub(super) async fn read_page(&self, reading: &Reading, deadline: Deadline) -> Result<Sight> {
        let element = |id: &ElementId| self.element(id).ok();
        let hidden = reading.hidden == Hidden::All;
        let (room, target) = match &reading.scope {
            Scope::App(_) => return Err(Code::Invalid.because("--app is for the desktop").with_hint("use --tab")),
            Scope::Visible => (reading.room, None),
            Scope::Around(id) => (Some(ROOM_AROUND_ACTION), element(id)),
            Scope::Nothing => (Some(ROOM_AROUND_ACTION), None),
        };
        let fills_room = reading.scope == Scope::Visible;
        let rows = reading.cells.as_ref().and_then(|(table, cells)| {
            let Element { world, node } = element(table)?;
            Some((world.number, Rows { table: node, first: cells.first.row, last: cells.last.row }))
        });
        let under = if let Hidden::Under(id) = &reading.hidden { element(id) } else { None };
        let common = Read { room: room.filter(|_| !hidden), fills_room, hidden, ..Read::default() };
        match self.look(&Wish { common, target: under.clone().or(target), under, rows }, deadline).await {
            // Nothing is left to see, and that is a change like any other.
            Err(_) if self.tab.health() == Health::Closed => Ok(Sight::default()),
            sight => sight,
        }
    }

    pub(super) async fn look(&self, wish: &Wish, deadline: Deadline) -> Result<Sight> {
        let mut root =
            self.looking(deadline, async |top| self.read_frame(&top, wish, Placement::TOP, deadline).await).await?;
        root.states |= State::Active;
        Ok(Sight { roots: prune(vec![root]), ..Sight::default() })
    }

    async fn read_frame(
        &self,
        world: &Rc<World>,
        wish: &Wish,
        placement: Placement,
        deadline: Deadline,
    ) -> Result<Node> {
        let read = async || self.ask(world, Read { wall: self.notices_walls.get(), ..wish.of(world) }).await;
        let learning = self.tab.unless_stopped(world.learn_listeners());
        // A first reading would be thrown away, since the listeners are all news then.
        let (has_learnt, mut tree) = if world.is_new() {
            learning.await?;
            (false, read().await?)
        } else {
            futures_util::future::try_join(learning, read()).await?
        };
        for pass in 0..MOST_PASSES {
            let has_new_roots = self.tab.unless_stopped(world.learn_closed_roots(tree.unprobed)).await?;
            if !(has_new_roots || has_learnt && pass == 0) {
                break;
            }
            tree = read().await?;
        }
        self.note_wall(world, tree.wall).await;

        let clip_of = |id| placement.place(tree.items.iter().find(|item| item.id == id)?.bounds?);
        let frames = tree.frames.iter().map(async |frame| {
            let mut wish = wish.clone();
            wish.common.room = wish.common.room.filter(|_| !frame.is_whole);
            wish.common.fills_room = false;
            let reading = async {
                let inner = self.inside(world, frame.id).await?;
                Box::pin(self.read_frame(&inner, &wish, placement.of(frame, clip_of(frame.id)), deadline)).await
            };
            (frame.id, deadline.share(0.5).within(PATIENCE_FOR_FRAME).run(reading).await.and_then(Result::ok))
        });
        let mut frames: HashMap<NodeId, Option<Node>> = join_all(frames).await.into_iter().collect();
        if let Some(obstacle) = self.tab.obstacle() {
            return Err(obstacle);
        }

        let mut root = assemble(tree.items.into_iter().map(|item| {
            let (depth, frame) = (item.depth, frames.remove(&item.id));
            let mut node = self.node_of(world, item, placement);
            match frame {
                Some(Some(inner)) => {
                    node.name = if node.name.is_empty() { inner.name } else { node.name };
                    (node.children, node.note) = (inner.children, inner.note);
                    node.states = node.states & !State::Focused | inner.states;
                }
                Some(None) => {
                    (node.note, node.states) =
                        (Some("this frame could not be read".into()), node.states | State::Partial)
                }
                None => {}
            }
            (depth, node)
        }));
        let missing = match (tree.above, tree.below) {
            (true, true) => "above and below",
            (true, false) => "above",
            (false, true) => "below",
            (false, false) => return Ok(root),
        };
        root.states |= State::Partial;
        root.note = Some(format!("more {missing}: use scroll, find or --full"));
        Ok(root)
    }

    fn node_of(&self, world: &World, item: Item, placement: Placement) -> Node {
        let named = |name: &String| States::all().iter().find(|state| <&str>::from(state) == name);
        Node {
            name: item.name,
            value: item.value,
            states: item.states.iter().filter_map(named).collect(),
            bounds: item.bounds.and_then(|bounds| placement.place(bounds)),
            fallback_name: item.hint.unwrap_or_default(),
            index: item.index,
            ..Node::new(self.id_of(world, item.id), item.role)
        }
    }

    /// The node of an element that may be no more than a box.
    pub(super) async fn node_for(&self, element: Element, deadline: Deadline) -> Result<Option<Node>> {
        let id = self.id_of(&element.world, element.node);
        Ok(self.read_page(&Scope::Around(id.clone()).into(), deadline).await?.get(&id).cloned())
    }

    /// The one element that a selector matches: in the page and its shadow roots, or else in its frames.
    pub async fn select(&self, selector: &str, deadline: Deadline) -> Result<ElementId> {
        /// Each is read on its own.
        const MOST_LISTED: usize = 5;
        let matching = async |world: Rc<World>| {
            let nodes = self.ask(&world, Match { selector: selector.into() }).await?;
            let nodes =
                nodes.ok_or_else(|| Code::Invalid.because(format!("{} is not a CSS selector", quote(selector))))?;
            Ok(nodes.into_iter().map(|node| Element { world: world.clone(), node }).collect::<Vec<_>>())
        };
        let mut found = self.looking(deadline, matching).await?;
        if found.is_empty() {
            // Reading is what enters the frames.
            let sight = self.look(&Wish::default(), deadline).await?;
            let frames = sight.nodes().skip(1).filter(|node| node.role == Role::Document && !node.is(State::Partial));
            for Element { world, node } in frames.filter_map(|frame| self.element(&frame.id).ok()) {
                found.extend(matching(self.inside(&world, node).await?).await?);
            }
        }
        match &found[..] {
            [] => Err(Code::NotFound.because(format!("nothing matches {}", quote(selector)))),
            [only] => Ok(self.id_of(&only.world, only.node)),
            _ => {
                let mut nodes = Vec::new();
                for element in found.iter().take(MOST_LISTED) {
                    nodes.extend(self.node_for(element.clone(), deadline).await?);
                }
                let complaint = format!("{} elements match {}, among them:", found.len(), quote(selector));
                Err(Code::Ambiguous.because(complaint).naming(&nodes))
            }
        }
    }
}

/// The tree of nodes that come in document order, the root first, each with its depth.
fn assemble(nodes: impl Iterator<Item = (usize, Node)>) -> Node {
    let mut open: Vec<Node> = Vec::new();
    let close_to = |open: &mut Vec<Node>, depth: usize| {
        while let Some(done) = (open.len() > depth.max(1)).then(|| open.pop()).flatten() {
            open.last_mut().expect("the root stays").children.push(done);
        }
    };
    for (depth, node) in nodes {
        close_to(&mut open, depth);
        open.push(node);
    }
    close_to(&mut open, 1);
    open.pop().expect("the script always reports the document")
}
