//! One resident process per user and display. It holds what must outlive a call: refs, peer
//! connections, the capture segment and the clipboard.

mod answer;
mod connect;
mod dispatch;
mod journal;
mod serve;
mod tether;
mod wire;

pub use connect::{find, send, stop};
pub use journal::recent;
pub use serve::serve;
pub use tether::{Cancel, Lease, Tether};
pub use wire::Request;
