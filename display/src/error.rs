//! The library's one error type.

use std::io;
use std::path::{Path, PathBuf};

use crate::{DisplayName, Point, Rect, WindowId};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    Unavailable,
    Invalid,
    Timeout,
    Unsupported,
    Limit,
    NotFound,
    Interrupted,
    Io,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{text:?} is not {expected}")]
    Parse { text: String, expected: &'static str },
    #[error("{0:?} is not the name of a key")]
    UnknownKey(String),
    #[error("the control character {0:?} cannot be typed")]
    Untypable(char),
    #[error("the point {point} is outside the {}x{} screen", screen.width, screen.height)]
    OffScreen { point: Point, screen: Rect },
    #[error("the region {region} covers no part of the {}x{} screen", screen.width, screen.height)]
    EmptyRegion { region: Rect, screen: Rect },
    #[error("{what} must be between {min} and {max}")]
    OutOfRange { what: &'static str, min: i64, max: i64 },
    #[error("DISPLAY is not set and several desktops are running: {}", list(.0))]
    SeveralDisplays(Vec<DisplayName>),
    #[error("display {0} belongs to another X server")]
    DisplayTaken(DisplayName),
    #[error("the desktop on {0} has been stopped")]
    Stopped(DisplayName),
    #[error("cannot connect to display {display}: {reason}")]
    Connect { display: DisplayName, reason: String },
    #[error("display {display} does not admit this user: {reason}")]
    NotAdmitted { display: DisplayName, reason: String },
    #[error("the display server does not answer")]
    ServerSilent,
    #[error("the connection to the display server was lost: {0}")]
    Disconnected(String),
    #[error("the display server refused a request: {0}")]
    Refused(String),
    #[error("{program} is not installed (Debian package {package})")]
    NotInstalled { program: &'static str, package: &'static str },
    #[error("{part} did not start: {reason}")]
    StartFailed { part: &'static str, reason: String },
    #[error("{0} is not supported by this display")]
    Unsupported(&'static str),
    #[error("this is a Wayland session, and this a11y-cli was built without the `wayland` feature")]
    BuiltWithoutWayland,
    #[error("this is Xwayland, whose input and screenshots do not reach Wayland windows")]
    Xwayland,
    #[error("the compositor lacks {protocol}, which {purpose} needs")]
    MissingProtocol { protocol: &'static str, purpose: &'static str },
    #[error("the compositor does not tell where its windows are: it has no sway IPC socket")]
    NoPositions,
    #[error("window {0} no longer exists")]
    NoWindow(WindowId),
    #[error("timed out waiting for {0}")]
    Timeout(&'static str),
    #[error("typing timed out after {typed} of {total} characters")]
    TypingTimedOut { typed: usize, total: usize },
    #[error("typing was cancelled after {typed} of {total} characters")]
    TypingCancelled { typed: usize, total: usize },
    #[error("typing stopped after {typed} of {total} characters, because another window took the focus")]
    FocusMoved { typed: usize, total: usize },
    #[error("the keyboard layout lacks {0} and has no spare keycode to borrow for it")]
    NoSpareKeycode(String),
    #[error("the clipboard text is larger than the limit of {0} bytes")]
    ClipboardTooLarge(usize),
    #[error("{} is not a directory that only this user can enter", .0.display())]
    UnsafeDirectory(PathBuf),
    #[error("cannot use {}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("cannot {action}: {source}")]
    Io { action: &'static str, source: io::Error },
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Parse { .. }
            | Self::UnknownKey(_)
            | Self::Untypable(_)
            | Self::OffScreen { .. }
            | Self::EmptyRegion { .. }
            | Self::OutOfRange { .. }
            | Self::SeveralDisplays(_)
            | Self::DisplayTaken(_) => ErrorKind::Invalid,
            Self::Connect { .. }
            | Self::NotAdmitted { .. }
            | Self::Stopped(_)
            | Self::BuiltWithoutWayland
            | Self::ServerSilent
            | Self::Disconnected(_)
            | Self::NotInstalled { .. }
            | Self::StartFailed { .. } => ErrorKind::Unavailable,
            Self::Unsupported(_) | Self::Xwayland | Self::MissingProtocol { .. } | Self::NoPositions => {
                ErrorKind::Unsupported
            }
            Self::NoWindow(_) => ErrorKind::NotFound,
            Self::FocusMoved { .. } => ErrorKind::Interrupted,
            Self::Timeout(_) | Self::TypingTimedOut { .. } | Self::TypingCancelled { .. } => ErrorKind::Timeout,
            Self::NoSpareKeycode(_) | Self::ClipboardTooLarge(_) => ErrorKind::Limit,
            Self::Refused(_) | Self::UnsafeDirectory(_) | Self::File { .. } | Self::Io { .. } => ErrorKind::Io,
        }
    }

    pub(crate) fn parse(text: &str, expected: &'static str) -> Self {
        let text = text.to_owned();
        Self::Parse { text, expected }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }

    pub(crate) fn io(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, source }
    }

    pub(crate) fn check_range(what: &'static str, value: impl Into<i64>, min: i64, max: i64) -> Result<()> {
        let inside = (min..=max).contains(&value.into());
        inside.then_some(()).ok_or(Self::OutOfRange { what, min, max })
    }
}

fn list(displays: &[DisplayName]) -> String {
    let names: Vec<_> = displays.iter().map(ToString::to_string).collect();
    names.join(", ")
}
