//! From what the script reports in each frame to one pruned tree.

use std::collections::HashMap;
use std::rc::Rc;

use a11y_display::Rect;
use futures_util::future::join_all;

use super::{Element, Page};
use crate::browser::scripts::{FrameBox, Item, NodeId, Read, Rows};
use crate::browser::tab::Health;
use crate::browser::world::World;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::surface::{Hidden, Reading, Scope, Sight};
use crate::tree::{ElementId, Node, State, States, prune};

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
    /// The listeners that are known already will do.
    skips_listeners: bool,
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
        let alone = reading.only.as_ref().filter(|&id| reading.scope == Scope::Around(id.clone()));
        let common = Read {
            room: room.filter(|_| !hidden),
            fills_room,
            hidden,
            sought: reading.sought.clone(),
            ..Read::default()
        };
        let wish = Wish { common, target: under.clone().or(target), under, rows, skips_listeners: false };
        let sight = match alone {
            Some(id) => self.look_at_one(id, wish, deadline).await,
            None => self.look(&wish, deadline).await,
        };
        match sight {
            // Nothing is left to see, and that is a change like any other.
            Err(_) if self.tab.health() == Health::Closed => Ok(Sight::default()),
            sight => sight,
        }
    }

    /// Reads as little as gives the same line for the element as a reading of the page would.
    async fn look_at_one(&self, id: &ElementId, mut wish: Wish, deadline: Deadline) -> Result<Sight> {
        self.has_read_one_element.set(true);
        // Listing the listeners takes longer than all the rest.
        (wish.common.only_target, wish.skips_listeners) = (true, true);
        let sight = self.look(&wish, deadline).await?;
        let node = sight.get(id);
        let may_take_label = node.is_some_and(|node| node.name.is_empty() && node.role.takes_label());
        if !may_take_label && node.is_some_and(|node| node.role.is_control() && node.children.is_empty()) {
            return Ok(sight);
        }
        (wish.common.only_target, wish.skips_listeners) = (!may_take_label, false);
        self.look(&wish, deadline).await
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
        } else if wish.skips_listeners {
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
            let placement = placement.of(frame, clip_of(frame.id));
            let read = async |inner| Box::pin(self.read_frame(&inner, &wish, placement, deadline)).await;
            (frame.id, self.in_frame(world, frame.id, deadline, read).await)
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
