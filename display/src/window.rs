//! Top-level windows as plain data.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Margins, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WindowId(pub u32);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowKind {
    Normal,
    Dialog,
    /// A menu, drop-down list or popover, which the window manager does not handle.
    Popup,
    /// A tooltip, or the icon of a drag in progress.
    Tooltip,
    Dock,
    Desktop,
    /// What an app shows while it starts.
    Splash,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub id: WindowId,
    pub pid: Option<u32>,
    pub title: String,
    pub class: String,
    pub kind: WindowKind,
    /// The app's own window on the screen, including any shadow that it draws.
    pub client: Rect,
    /// What the window visibly covers: with decorations, without the shadow.
    pub frame: Rect,
    /// The part of `client` that is shadow.
    pub shadow: Option<Margins>,
    /// The app does not know where the window is, and the display lists none of its popups.
    pub isolated: bool,
    pub active: bool,
    /// Minimised, or on another workspace.
    pub minimized: bool,
    pub maximized: bool,
    pub modal: bool,
    pub transient_for: Option<WindowId>,
}

/// The outcome of [`Display::ping`](crate::Display::ping).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pong {
    /// The app has read every event that was sent before the ping.
    Answered,
    /// The window does not take pings.
    Unsupported,
    /// No answer came by the deadline.
    Silent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A window appeared, went, moved, was restacked or renamed, or the focus changed.
    Windows,
    /// The display has gone. No event follows.
    Disconnected,
}
