//! GTK 4's lists, which keep widgets for only the rows near the view.

use super::walk::{Visit, Walk};
use crate::desktop::atspi::Answer;
use crate::tree::{Node, sort_for_reading};

impl Walk<'_> {
    pub(super) async fn read_recycling_list(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let children = self.list_children(visit, node).await?;
        node.children = self.visit_all(children, visit.inner).await?;
        sort_for_reading(&mut node.children);
        Ok(())
    }
}
