//! Interfaces as plain data: nodes, pruning, refs, diffs and the text form. No I/O.

mod cell;
mod diff;
mod line;
mod node;
mod order;
mod outline;
mod printer;
mod prune;
mod refs;
mod role;
mod search;
mod state;
#[cfg(test)]
pub(crate) mod testing;

pub use cell::{CellAddress, CellRange};
pub use diff::diff;
pub use line::{MASK, quote, quote_up_to};
pub use node::{ElementId, Identity, Node, Part, path_to};
pub use order::sort_for_reading;
pub use outline::{Entry, outline};
pub use printer::{Budget, Item, Page, Printer};
pub use prune::{plain_text, prune};
pub use refs::{Appearance, Known, Ref, RefTable, Seen};
pub use role::Role;
pub use search::{best_named, fold, matches};
pub use state::{State, States};
