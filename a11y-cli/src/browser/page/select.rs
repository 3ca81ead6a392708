//! From a CSS selector to its elements: in the page and its shadow roots, or else in its frames.

use std::rc::Rc;

use super::read::Wish;
use super::{Element, Page};
use crate::browser::scripts::Match;
use crate::browser::world::World;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::tree::{ElementId, Role, State, quote};

/// Each is read on its own.
const MOST_LISTED: usize = 5;

impl Page {
    /// In each document, those that are shown if any are.
    async fn matches(&self, selector: &str, deadline: Deadline) -> Result<Vec<Element>> {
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
        Ok(found)
    }

    pub async fn select(&self, selector: &str, deadline: Deadline) -> Result<ElementId> {
        match &self.matches(selector, deadline).await?[..] {
            [] => Err(Code::NotFound.because(format!("nothing matches {}", quote(selector)))),
            [only] => Ok(self.id_of(&only.world, only.node)),
            found => {
                let mut nodes = Vec::new();
                for element in found.iter().take(MOST_LISTED) {
                    nodes.extend(self.node_for(element.clone(), deadline).await?);
                }
                let complaint = format!("{} elements match {}, among them:", found.len(), quote(selector));
                Err(Code::Ambiguous.because(complaint).naming(&nodes))
            }
        }
    }

    pub async fn shows_match(&self, selector: &str, deadline: Deadline) -> Result<bool> {
        let mut firsts = self.matches(selector, deadline).await?;
        firsts.dedup_by_key(|element| element.world.number);
        for element in firsts {
            if self.node_for(element, deadline).await?.is_some_and(|node| !node.is(State::Hidden)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
