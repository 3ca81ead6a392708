//! What commands answer, and its text and JSON forms.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;

use a11y_display::Point;
use serde::{Deserialize, Serialize};

use super::{BrowserReply, HandoffReply, InBrowser, Report, Route};
use crate::error::{Code, Error};
use crate::tree::{Item, Page, quote};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Page(Page),
    Acted(Acted),
    Text { text: String },
    Inspection(Inspection),
    Image(Image),
    Done { action: String },
    Report(Report),
    Handoff(HandoffReply),
    Browser(BrowserReply),
    InBrowser(Box<InBrowser>),
    Failure(Failure),
}

#[derive(Debug, Serialize)]
pub struct Acted {
    pub action: String,
    /// The element acted on, or the one that received the keys.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<Route>,
    /// Anything that happened otherwise than asked, such as the fallback point being used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub changes: String,
    /// The first line of the text form, between `ok` and the note.
    #[serde(skip)]
    pub summary: String,
}

#[derive(Debug, Serialize)]
pub struct Inspection {
    #[serde(skip)]
    pub line: String,
    #[serde(flatten)]
    pub item: Item,
    pub actions: Vec<String>,
    #[serde(flatten)]
    pub details: BTreeMap<&'static str, String>,
}

#[derive(Debug, Serialize)]
pub struct Image {
    pub path: PathBuf,
    pub width: u32,
    pub height: u32,
    /// Image pixels per screen pixel.
    pub scale: f64,
    /// The screen point at the image's top left corner.
    pub origin: Point,
    /// Whether part of what was asked for lies off screen.
    pub clipped: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: String,
    pub code: Code,
    pub hint: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { hint: error.hint().to_owned(), code: error.code, error: error.message }
    }
}

/// A reply as the caller's process prints it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rendered {
    pub stdout: String,
    pub stderr: String,
    pub exit_status: u8,
}

impl Rendered {
    pub fn text(stdout: impl Into<String>) -> Self {
        Self { stdout: stdout.into(), ..Self::default() }
    }

    pub fn is_ok(&self) -> bool {
        self.exit_status == 0
    }

    /// Gives the exit status, which is a failure too if the reply was lost.
    pub fn print(&self) -> u8 {
        let write = |text: &str, to: &mut dyn Write| match text {
            "" => Ok(()),
            _ => to.write_all(format!("{text}\n").as_bytes()),
        };
        let written = write(&self.stdout, &mut io::stdout());
        let _ = write(&self.stderr, &mut io::stderr());
        // A reader that has closed its pipe has had all that it wants.
        let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) else {
            return self.exit_status;
        };
        let lost =
            Code::Unavailable.because(format!("the command has run, but its reply could not be written: {error}"));
        Reply::Failure(lost.with_hint("take a snapshot before repeating it").into()).render(false).print()
    }
}

impl Reply {
    fn exit_status(&self) -> u8 {
        match self {
            Self::Failure(failure) => failure.code.exit_status(),
            Self::Report(report) if !report.is_ok() => Code::Unavailable.exit_status(),
            Self::InBrowser(outer) => outer.reply.exit_status(),
            _ => 0,
        }
    }

    pub fn render(&self, json: bool) -> Rendered {
        let rendered = Rendered { exit_status: self.exit_status(), ..Rendered::default() };
        match self {
            _ if json => Rendered { stdout: self.to_json(), ..rendered },
            Self::InBrowser(outer) => outer.render_text(),
            Self::Failure(_) => Rendered { stderr: self.to_string(), ..rendered },
            Self::Image(image) => Rendered { stdout: self.to_string(), stderr: image.mapping(), ..rendered },
            _ => Rendered { stdout: self.to_string(), ..rendered },
        }
    }

    fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct WithOk<'a> {
            ok: bool,
            #[serde(flatten)]
            reply: &'a Reply,
            #[serde(flatten)]
            inner: Option<&'a Reply>,
        }
        let inner = if let Self::InBrowser(outer) = self { Some(&outer.reply) } else { None };
        serde_json::to_string(&WithOk { ok: self.exit_status() == 0, reply: self, inner })
            .expect("replies hold only text and numbers")
    }
}

impl Image {
    /// How to get from the picture to the screen, when they differ. Standard output is the path alone.
    fn mapping(&self) -> String {
        if self.scale == 1.0 && self.origin == Point::default() && !self.clipped {
            return String::new();
        }
        let clipped = if self.clipped { ", clipped to the screen" } else { "" };
        format!(
            "{}x{}{clipped}; screen point = {} + image point / {:.4}",
            self.width, self.height, self.origin, self.scale
        )
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(page) => f.write_str(&page.lines),
            Self::Acted(acted) => {
                write!(f, "ok {}", acted.summary)?;
                acted.note.iter().try_for_each(|note| write!(f, " ({note})"))?;
                if acted.changes.is_empty() { Ok(()) } else { write!(f, "\n{}", acted.changes) }
            }
            Self::Text { text } => f.write_str(text),
            Self::Inspection(inspection) => {
                let actions: Vec<String> = inspection.actions.iter().map(|action| quote(action)).collect();
                write!(
                    f,
                    "{}\nbounds: {}\ncenter: {}\nactions: {}",
                    inspection.line,
                    inspection.item.bounds,
                    inspection.item.center,
                    actions.join(" ")
                )?;
                inspection.details.iter().try_for_each(|(key, value)| write!(f, "\n{key}: {}", quote(value)))
            }
            Self::Image(image) => write!(f, "{}", image.path.display()),
            Self::Done { action } => write!(f, "ok {action}"),
            Self::Report(report) => report.fmt(f),
            Self::Handoff(reply) => reply.fmt(f),
            Self::Browser(reply) => reply.fmt(f),
            Self::InBrowser(outer) => outer.reply.fmt(f),
            Self::Failure(failure) => write!(f, "error {}: {}\nhint: {}", failure.code, failure.error, failure.hint),
        }
    }
}
