//! The one failure type. Callers branch on the code, read the sentence and follow the hint.

use a11y_display::ErrorKind;
use serde::{Deserialize, Serialize};

use crate::tree::Node;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    StaleRef,
    UnknownRef,
    Ambiguous,
    NotFound,
    Disabled,
    Covered,
    NoEffect,
    Unsupported,
    Timeout,
    AppUnresponsive,
    DialogOpen,
    UserHasControl,
    Limit,
    Unavailable,
    Invalid,
}

impl Code {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Invalid => 2,
            Self::Unavailable => 3,
            _ => 1,
        }
    }

    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: None, elements: Vec::new() }
    }

    fn usual_hint(self) -> &'static str {
        match self {
            Self::StaleRef | Self::UnknownRef => "take a new snapshot and use a ref from it",
            Self::Ambiguous => "use the ref of the one that you mean",
            Self::NotFound => "take a snapshot, or use `find` to search what is out of view",
            Self::Disabled => "something else must be done first to enable it",
            Self::Covered => "deal with what is in the way, then try again",
            Self::NoEffect => "take a snapshot to see the present state before trying another way",
            Self::Unsupported => "take a screenshot and act by coordinates or keys",
            Self::Timeout => "take a snapshot before repeating an action; --timeout allows longer",
            Self::AppUnresponsive => "wait for the app to recover, then take a snapshot",
            Self::DialogOpen => "answer the dialog first",
            Self::UserHasControl => "wait until the person is done",
            Self::Limit => "ask for less at a time",
            Self::Unavailable => "`a11y-cli probe` shows what is missing",
            Self::Invalid => "correct the command; --help shows its usage",
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    hint: Option<String>,
    /// Elements that complete the sentence. They get their refs when the reply is written.
    pub elements: Vec<Node>,
}

impl Error {
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn naming<'a>(mut self, elements: impl IntoIterator<Item = &'a Node>) -> Self {
        self.elements.extend(elements.into_iter().cloned());
        self
    }

    pub fn has_own_hint(&self) -> bool {
        self.hint.is_some()
    }

    pub fn hint(&self) -> &str {
        self.hint.as_deref().unwrap_or(self.code.usual_hint())
    }
}

const PRIVATE_DESKTOP: &str = "run `a11y-cli display up`, and set DISPLAY to its desktop";

impl From<a11y_display::Error> for Error {
    fn from(error: a11y_display::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Unavailable | ErrorKind::Io => Code::Unavailable,
            ErrorKind::Invalid => Code::Invalid,
            ErrorKind::Timeout => Code::Timeout,
            ErrorKind::Unsupported => Code::Unsupported,
            ErrorKind::Limit => Code::Limit,
            ErrorKind::NotFound => Code::NotFound,
            ErrorKind::Interrupted => Code::NoEffect,
        };
        let failure = code.because(error.to_string());
        match error {
            a11y_display::Error::NotInstalled { .. } => failure.with_hint("`a11y-cli display prepare` installs it"),
            a11y_display::Error::SeveralDisplays(_) => failure.with_hint("set DISPLAY to the one that you mean"),
            a11y_display::Error::DisplayTaken(_) => failure.with_hint("choose another with --display"),
            a11y_display::Error::BuiltWithoutWayland => {
                failure.with_hint(format!("install the .deb, or build with `--features wayland`; or {PRIVATE_DESKTOP}"))
            }
            a11y_display::Error::Xwayland => {
                failure.with_hint(format!("set WAYLAND_DISPLAY and unset DISPLAY; or {PRIVATE_DESKTOP}"))
            }
            a11y_display::Error::MissingProtocol { .. } | a11y_display::Error::NoPositions => {
                failure.with_hint(format!("act by ref with `--via accessibility`; or {PRIVATE_DESKTOP}"))
            }
            _ => failure,
        }
    }
}
