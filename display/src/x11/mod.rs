//! The X11 connection, and windows seen through it.

pub mod authority;
mod control;
mod describe;
mod events;
mod messages;
mod server;
mod socket;
mod stack;

pub use events::Events;
pub use server::{Atoms, Server, latin1, optional, words};
pub use socket::{Conn, Worker, connect, connect_unix, local_socket, next_event, server_pid};
