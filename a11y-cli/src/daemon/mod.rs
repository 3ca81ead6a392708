//! One resident process per user and display. It holds what must outlive a call: refs, peer
//! connections, the capture segment and the clipboard.

mod connect;
mod dispatch;
mod serve;
mod wire;

pub use connect::{send, stop};
pub use serve::serve;
pub use wire::Request;
