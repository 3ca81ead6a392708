//! Windows, input, screenshots and the clipboard of a Linux desktop, and a private desktop to use
//! them on.
//!
//! The library is synchronous, every wait is bounded, and no X11 or Wayland type appears in its interface.

mod backend;
mod bar;
mod capture;
mod display;
mod error;
mod geometry;
mod input;
mod keys;
mod manage;
mod name;
mod paths;
mod process;
pub mod runtime;
pub mod session;
mod socket;
pub mod vnc;
#[cfg(feature = "wayland")]
mod wayland;
mod window;
mod x11;

pub use bar::{Bar, BarText};
#[cfg(feature = "damage")]
pub use capture::ScreenChanges;
pub use capture::{Format, Label, Shot, ShotOptions, label_png};
pub use display::{CLIPBOARD_LIMIT, Display};
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Margins, Point, Rect, Size};
pub use input::{Button, Direction};
pub use keys::{Chord, Key, Modifiers, NamedKey};
pub use name::DisplayName;
pub use process::{Process, Stat};
pub use runtime::{Running, UpOptions};
pub use session::Session;
pub use window::{Event, Pong, Window, WindowId, WindowKind};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex whose data stays valid when a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Implements serde for a type through its `Display` and `FromStr`.
#[macro_export]
macro_rules! serde_as_string {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                let text = String::deserialize(input)?;
                text.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
