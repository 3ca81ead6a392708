//! AT-SPI on the wire: the bus, the apps on it, their objects and their events.
//!
//! These are plain zbus calls. A proxy would fetch all properties at once, which crashes Qt, and
//! closed enums would fail a whole reply over one role or state from a newer toolkit.

mod ahead;
mod app;
mod bulk;
mod bus;
mod calls;
mod events;
mod link;
mod object;

pub use ahead::Ahead;
pub use app::App;
pub use bulk::{Bulk, Facts};
pub use bus::Bus;
pub use calls::PADDING;
pub use events::Signal;
pub use link::{Answer, CallError, Optional};
pub use object::{Interface, Object, SpiStates};

pub use atspi_common::{Role as SpiRole, State as SpiState};
