//! The Chrome DevTools Protocol: its transports, its calls and the messages that we use.

mod connection;
pub mod events;
mod json;
pub mod methods;
mod transport;

pub use connection::{CdpError, Connection, Relay, Session};
pub use json::parse;
pub use transport::Transport;

/// A request, by the name that it goes under and the type of its answer.
pub trait Method: serde::Serialize {
    const NAME: &str;
    type Output: serde::de::DeserializeOwned;
}

/// Declares requests: `"name" Type { fields } -> Output;`.
macro_rules! requests {
    ($($(#[$attribute:meta])* $name:literal $type:ident {
        $($(#[$field_attribute:meta])* $field:ident: $kind:ty),* $(,)?
    } -> $output:ty;)*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $type { $($(#[$field_attribute])* pub $field: $kind),* }

        impl $crate::browser::cdp::Method for $type {
            const NAME: &str = $name;
            type Output = $output;
        }
    )*};
}
pub(super) use requests;
