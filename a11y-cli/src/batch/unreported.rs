//! The daemon's side of a batch: how things stood before its actions, and the one list of changes at its end.

use crate::browser::{Browsers, tab_of};
use crate::client::Client;
use crate::command::TabId;
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::surface::{Reading, Sight, Surface};
use crate::tree::{Budget, ElementId, Node, Page, diff};

#[derive(Clone, Default)]
pub struct Unreported(Vec<Touched>);

/// The desktop, or one tab.
#[derive(Clone)]
struct Touched {
    tab: Option<TabId>,
    before: Vec<Node>,
    /// One for each app that was acted on.
    readings: Vec<Reading>,
}

fn tab_in(sight: &Sight) -> Option<TabId> {
    tab_of(&sight.roots.first()?.id)
}

/// An action reads only its own app, and lists the other windows as one line each. Gives such lines the
/// contents that another reading has, and says whether there were any.
fn fill_in(windows: &mut [Node], other: &[Node]) -> bool {
    let mut has_grown = false;
    for window in windows.iter_mut().filter(|window| window.children.is_empty()) {
        if let Some(read) = other.iter().find(|read| read.id == window.id && !read.children.is_empty()) {
            (window.children, has_grown) = (read.children.clone(), true);
        }
    }
    has_grown
}

impl Unreported {
    pub fn note(&mut self, reading: &Reading, before: &Sight) {
        let tab = tab_in(before);
        match self.0.iter_mut().find(|touched| touched.tab == tab) {
            Some(touched) => {
                if fill_in(&mut touched.before, &before.roots) {
                    touched.readings.push(reading.clone());
                }
            }
            None => self.0.push(Touched { tab, before: before.roots.clone(), readings: vec![reading.clone()] }),
        }
    }

    /// Whether it knows how things stood around this element.
    pub fn has_read(&self, id: &ElementId) -> bool {
        self.0
            .iter()
            .flat_map(|touched| &touched.before)
            .flat_map(|window| &window.children)
            .flat_map(Node::descendants)
            .any(|node| node.id == *id)
    }

    pub fn discard(&mut self, shown: &Sight) {
        self.0.retain(|touched| touched.tab != tab_in(shown));
    }
}

impl Touched {
    async fn read_again(&self, surface: &impl Surface, deadline: Deadline) -> Result<Sight, String> {
        let mut whole = Sight::default();
        for reading in &self.readings {
            let sight = surface.read(reading, deadline).await.map_err(|error| error.message)?;
            let earlier = std::mem::replace(&mut whole, sight);
            fill_in(&mut whole.roots, &earlier.roots);
            let missing = earlier.remarks.into_iter().filter(|remark| !whole.remarks.contains(remark));
            whole.remarks = missing.chain(whole.remarks.clone()).collect();
        }
        Ok(whole)
    }
}

/// Empty if the batch did not act, or has been shown a snapshot since.
pub async fn changes(desktop: &Desktop, browsers: &Browsers, client: &Client, deadline: Deadline) -> Page {
    let Unreported(all) = client.unreported.as_ref().map(|unreported| unreported.take()).unwrap_or_default();
    let (mut pairs, mut remarks) = (Vec::new(), Vec::new());
    for touched in &all {
        let after = match touched.tab.map(|tab| browsers.surface(tab)) {
            None => touched.read_again(desktop, deadline).await,
            Some(Some(page)) => touched.read_again(&page, deadline).await,
            Some(None) => Err("it has closed".into()),
        };
        match after {
            Ok(after) => pairs.push((&touched.before, after)),
            Err(reason) => {
                let place = touched.tab.map_or("the desktop".into(), |tab| tab.to_string());
                remarks.push(format!("what changed in {place} could not be read: {reason}"));
            }
        }
    }
    let mut page = Page::default();
    if !pairs.is_empty() {
        let changes: Vec<_> = pairs.iter().flat_map(|(before, after)| diff(before, &after.roots)).collect();
        page = client.print(Budget::default(), |printer| printer.changes(&changes, "take a snapshot"));
    }
    pairs.iter().flat_map(|(_, after)| &after.remarks).chain(&remarks).for_each(|remark| page.remark(remark));
    page
}
