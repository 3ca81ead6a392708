//! A tab as a surface, for the length of one command.

mod capture;
mod drag;
mod evaluate;
mod extract;
mod halt;
mod keyboard;
mod perform;
mod pointer;
mod read;
mod scroll;
mod select;
mod settle;
mod transfer;
mod values;
mod wall;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use a11y_display::Point;

pub use self::pointer::Pointer;
pub use self::settle::Watch;
use super::cdp::{CdpError, Method};
use super::ledger::Ledger;
use super::scripts::{GetFacts, GetValue, NodeId};
use super::tab::Tab;
use super::world::World;
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};
use crate::surface::{Details, Located, Outcome, Reading, Scope, Sight, Step, Surface};
use crate::tree::{ElementId, Node, State};

/// The attributes that `inspect` shows.
const FACTS: [&str; 9] = ["tag", "id", "class", "type", "href", "src", "placeholder", "min", "max"];
/// One stuck frame must not keep the rest of the page from being read.
const PATIENCE_FOR_FRAME: Duration = Duration::from_secs(3);

pub struct Page {
    pub tab: Rc<Tab>,
    ledger: Rc<Ledger>,
    /// What the reply should say besides the changes.
    pub notices: RefCell<Vec<String>>,
    /// The frame that took the last input, if it was not the top one.
    acted_in: RefCell<Option<Rc<World>>>,
    pub notices_walls: Cell<bool>,
    has_looked_for_wall: Cell<bool>,
    /// What was seen may then be too little to hold changes against.
    has_read_one_element: Cell<bool>,
}

/// A node and its document.
#[derive(Clone)]
struct Element {
    world: Rc<World>,
    node: NodeId,
}

fn page_has_gone() -> Error {
    Code::StaleRef.because("the page has just been replaced by another")
}

impl Page {
    pub fn new(tab: Rc<Tab>, ledger: Rc<Ledger>) -> Self {
        let (notices, acted_in, has_looked_for_wall, has_read_one_element) = Default::default();
        Self {
            tab,
            ledger,
            notices,
            acted_in,
            notices_walls: Cell::new(true),
            has_looked_for_wall,
            has_read_one_element,
        }
    }

    fn id_of(&self, world: &World, node: NodeId) -> ElementId {
        ElementId::Web { tab: self.tab.id.0, document: world.number, node }
    }

    fn element(&self, id: &ElementId) -> Result<Element> {
        let ElementId::Web { document, node, .. } = *id else { return Err(page_has_gone()) };
        let world = self.tab.worlds.borrow().values().find(|world| world.number == document).cloned();
        Ok(Element { world: world.ok_or_else(page_has_gone)?, node })
    }

    async fn top(&self) -> Result<Rc<World>> {
        self.world(self.tab.target.clone(), None).await
    }

    /// The document in an iframe element.
    async fn inside(&self, parent: &Rc<World>, node: NodeId) -> Result<Rc<World>> {
        let entering = async {
            let frame = self.tab.unless_stopped(parent.frame_in(node)).await??;
            self.world(frame, Some((parent.clone(), node))).await
        };
        entering.await.inspect_err(|_| parent.forget_frame_in(node))
    }

    /// `None` if the frame cannot be read in time.
    async fn in_frame<T>(
        &self,
        parent: &Rc<World>,
        node: NodeId,
        deadline: Deadline,
        read: impl AsyncFnOnce(Rc<World>) -> Result<T>,
    ) -> Option<T> {
        let reading = async { read(self.inside(parent, node).await?).await };
        deadline.share(0.5).within(PATIENCE_FOR_FRAME).run(reading).await?.ok()
    }

    async fn world(&self, frame: String, parent: Option<(Rc<World>, NodeId)>) -> Result<Rc<World>> {
        loop {
            if let Some(world) = self.tab.worlds.borrow().get(&frame) {
                return Ok(world.clone());
            }
            let shared = parent.as_ref().map_or(&self.tab.session, |(parent, _)| &parent.session);
            let session = self.tab.frame_sessions.borrow().get(&frame).unwrap_or(shared).clone();
            let number = self.ledger.next_document();
            self.tab.entering.borrow_mut().insert(number, frame.clone());
            let entered = self.tab.unless_stopped(World::enter(session, frame.clone(), parent.clone(), number)).await;
            let is_same_document = self.tab.entering.borrow_mut().remove(&number).is_some();
            let world = entered?.map_err(|error| self.failure(error))?;
            // A context's id is unique only in its process, so after a navigation it may have been the page's own.
            if is_same_document {
                return Ok(self.tab.worlds.borrow_mut().entry(frame).or_insert(Rc::new(world)).clone());
            }
        }
    }

    async fn ask<M: Method>(&self, world: &World, request: M) -> Result<M::Output> {
        let answer = self.tab.unless_stopped(async { world.call(request).await }).await?;
        for cut in world.cuts.take() {
            if !self.notices.borrow().contains(&cut) {
                self.notices.borrow_mut().push(cut);
            }
        }
        answer.map_err(|error| {
            let is_listed = self.tab.worlds.borrow().get(&world.frame).is_some_and(|it| it.number == world.number);
            if matches!(error, CdpError::Gone) && is_listed {
                self.tab.forget_frame(&world.frame);
            }
            self.failure(error)
        })
    }

    fn failure(&self, error: CdpError) -> Error {
        match error {
            CdpError::Gone => self.tab.obstacle().unwrap_or_else(page_has_gone),
            error => error.into(),
        }
    }

    /// Runs something that only looks, and runs it again if a navigation takes the page from under it.
    async fn looking<T>(&self, deadline: Deadline, look: impl AsyncFn(Rc<World>) -> Result<T>) -> Result<T> {
        /// Enough for a chain of redirects by script.
        const TRIES: usize = 10;
        let trying = async {
            for _ in 1..TRIES {
                match async { look(self.top().await?).await }.await {
                    Err(error) if error.code == Code::StaleRef => {}
                    seen => return seen,
                }
            }
            look(self.top().await?).await
        };
        deadline.share(0.9).run(trying).await.unwrap_or_else(|| Err(self.tab.unresponsive()))
    }
}

impl Surface for Page {
    type Watch = Watch;

    async fn read(&self, reading: &Reading, deadline: Deadline) -> Result<Sight> {
        self.read_page(reading, deadline).await
    }

    /// A tab is one scope. Whether a point is in its viewport is checked when input is sent there.
    fn scope_at(&self, _: Option<Point>) -> Result<Scope> {
        Ok(Scope::Nothing)
    }

    async fn full_value(&self, node: &Node) -> Result<Option<String>> {
        if !node.is(State::Partial) || !node.role.is_field() {
            return Ok(node.value.clone());
        }
        let element = self.element(&node.id)?;
        self.ask(&element.world, GetValue { node: element.node }).await
    }

    async fn details(&self, element: &Located) -> Result<Details> {
        let Element { world, node } = self.element(element.id())?;
        let mut attributes = self.ask(&world, GetFacts { node }).await?.attributes;
        let facts = FACTS.into_iter().filter_map(|name| Some((name, attributes.remove(name)?))).collect();
        let opens = element.node().states.intersects(State::Expanded | State::Collapsed);
        let actions = ["click", "expand", "collapse"][..if opens { 3 } else { 1 }].iter().map(|&name| name.into());
        Ok(Details { actions: actions.collect(), facts })
    }

    async fn perform(&self, step: Step<'_>, _: &Watch) -> Result<Outcome> {
        self.carry_out(step).await
    }

    async fn watch(&self, _: &Scope) -> Watch {
        Watch::of(&self.tab)
    }

    async fn changed(&self, _: &mut Watch, deadline: Deadline) {
        self.await_change(deadline).await;
    }

    async fn settle(&self, watch: &mut Watch, deadline: Deadline) -> bool {
        deadline.run(self.await_quiet(watch)).await.unwrap_or(false)
    }
}
