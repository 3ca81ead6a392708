//! Handing the desktop, or a tab, to a person.

use std::fmt;
use std::time::Duration;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::USUAL_TIMEOUT;
use crate::error::{Code, Result};
use crate::tree::quote;

/// Under the minute after which many agent hosts give up on a call. The wait can be resumed.
pub const HANDOFF_TIMEOUT: Duration = Duration::from_secs(50);
/// Characters. The bar has to hold them all.
const LONGEST_REASON: usize = 500;

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[command(defer = true)]
pub enum HandoffCommand {
    /// Ask a person to take the whole desktop; input is refused until they press Done
    Start(Reason),
    /// Say whether a person has control
    Status,
    /// Wait for the person to press Done
    Wait,
    /// Give control back, as the Done button does
    Done,
    /// Withdraw the request
    Cancel,
}

impl HandoffCommand {
    pub fn default_timeout(&self) -> Duration {
        if matches!(self, Self::Wait) { HANDOFF_TIMEOUT } else { USUAL_TIMEOUT }
    }
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct HandToUser {
    #[command(flatten)]
    pub reason: Reason,
    /// Return at once; `handoff wait` waits later
    #[arg(long)]
    pub no_wait: bool,
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Reason {
    /// What the person is asked to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Reason {
    /// As one line, if one was given.
    pub fn text(&self) -> Result<Option<String>> {
        let words = self.reason.iter().flat_map(|text| text.split(|c: char| c.is_whitespace() || c.is_control()));
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        match line.chars().count() {
            0 => Ok(None),
            1..=LONGEST_REASON => Ok(Some(line)),
            length => Err(Code::Limit
                .because(format!("the reason has {length} characters, and the limit is {LONGEST_REASON}"))
                .with_hint("say in a sentence or two what the person should do")),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HandoffStatus {
    /// Nobody has been asked.
    #[default]
    None,
    Pending,
    Done,
    Cancelled,
}

#[derive(Debug, Default, Serialize)]
pub struct HandoffReply {
    pub status: HandoffStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewer_url: Option<String>,
    /// Nothing on the screen shows the request.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_bar: bool,
    #[serde(flatten)]
    pub page: Option<ReturnedPage>,
}

/// A tab as the person has left it. Its URL and title are among the tab's facts.
#[derive(Debug, Serialize)]
pub struct ReturnedPage {
    pub text: String,
    pub still_blocked: bool,
    #[serde(skip)]
    pub heading: String,
}

impl fmt::Display for HandoffReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, &self.page) {
            (HandoffStatus::None, _) => f.write_str("none: nobody has been asked to take control"),
            (HandoffStatus::Cancelled, _) => f.write_str("cancelled: the request was withdrawn"),
            (HandoffStatus::Done, None) => f.write_str("done: the person has given control back"),
            (HandoffStatus::Done, Some(page)) => {
                let verdict = if page.still_blocked { "still blocked" } else { "not blocked" };
                write!(f, "done, {verdict}: {}\n{}", page.heading, page.text)
            }
            (HandoffStatus::Pending, _) => {
                let reason = self.reason.as_deref().map(|reason| format!(" for {}", quote(reason))).unwrap_or_default();
                write!(f, "pending: the person has control{reason}\n# `handoff wait` waits for their Done")?;
                match &self.viewer_url {
                    Some(url) => write!(f, "\n# they can use the desktop at {url}"),
                    None if self.no_bar => f.write_str(
                        "\n# this display has no bar: tell them yourself, and that `a11y-cli handoff done` ends it",
                    ),
                    None => f.write_str("\n# `display view` gives them a link to the desktop"),
                }
            }
        }
    }
}
