//! The ten tools, for `mcp` and `call`. A call becomes the words of a command, so the command's
//! definition is all that says what it takes. `dialect` has the names that differ.

mod arguments;
mod catalogue;
mod dialect;
mod rewrite;
mod schema;
#[cfg(test)]
mod tests;
mod translate;
mod verb;

use std::sync::OnceLock;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

pub use self::arguments::{is_blank, scalar};
pub use self::catalogue::TOOLS;
use self::verb::Verb;
use crate::batch::{Batch, Step};
use crate::command::Rendered;
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::link::Link;

/// Of a picture that is put into a reply. Models' APIs take no more than 5 MB of base64.
const LARGEST_PICTURE: usize = 3_750_000;

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    /// The argument that names the verb, where one does.
    pub choice: Option<&'static str>,
    pub effect: Effect,
    verbs: OnceLock<Vec<Verb>>,
}

/// The most that a tool can do to its surroundings.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    Adds,
    Any,
}

pub enum Work {
    Step { step: Box<Step>, wants_picture: bool },
    Batch { batch: Batch, timeout: Option<Duration> },
}

pub struct Answer {
    pub reply: Rendered,
    pub picture: Option<Picture>,
}

#[derive(Serialize)]
pub struct Picture {
    /// In base64.
    pub data: String,
    pub mime_type: &'static str,
}

impl Tool {
    pub fn named(name: &str) -> Result<&'static Self> {
        TOOLS.iter().find(|tool| tool.name == arguments::fold(name)).ok_or_else(|| {
            let names: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
            Code::Invalid.because(format!("there is no tool {name:?}; there are {}", names.join(", ")))
        })
    }

    /// The verbs under the names that callers are told.
    pub fn listed(&self) -> impl Iterator<Item = &Verb> {
        self.verbs().iter().filter(|verb| verb.is_listed)
    }

    /// `timeout` is for a call that gives none.
    pub fn call(&self, link: &Link, arguments: Map<String, Value>, timeout: Option<Duration>) -> Answer {
        let answer = self.translate(arguments).and_then(|work| match work {
            Work::Batch { batch, timeout: own } => Ok((batch.run(link, own.or(timeout)), None)),
            Work::Step { step, wants_picture } => {
                let limit = step.job.common.timeout().or(timeout).map(Deadline::after);
                let reply = step.run(link, limit);
                let picture = (wants_picture && reply.is_ok()).then(|| Picture::named_in(&reply, link.json));
                Ok((reply, picture.transpose()?))
            }
        });
        let (reply, picture) = answer.unwrap_or_else(|error| (link.render(Err(error)), None));
        Answer { reply, picture }
    }
}

impl Picture {
    fn named_in(reply: &Rendered, json: bool) -> Result<Self> {
        let parsed: Value = serde_json::from_str(&reply.stdout).unwrap_or_default();
        let path = if json { parsed["path"].as_str().unwrap_or_default() } else { &reply.stdout };
        let bytes = std::fs::read(path)
            .map_err(|error| Code::Unavailable.because(format!("{path} was saved, but cannot be read: {error}")))?;
        if bytes.len() > LARGEST_PICTURE {
            let refusal =
                Code::Limit.because(format!("{path} was saved, but its {} bytes are too many to send", bytes.len()));
            return Err(refusal.with_hint("give a smaller max_size, or leave out png"));
        }
        let is_png = imagesize::image_type(&bytes).is_ok_and(|kind| kind == imagesize::ImageType::Png);
        Ok(Self {
            data: data_encoding::BASE64.encode(&bytes),
            mime_type: if is_png { "image/png" } else { "image/jpeg" },
        })
    }
}

/// `call TOOL JSON`.
pub fn call_in_json(link: &Link, name: &str, arguments: &str, timeout: Option<Duration>) -> Result<Rendered> {
    let tool = Tool::named(name)?;
    let arguments = serde_json::from_str(arguments.trim_start_matches('\u{feff}')).map_err(|error| {
        // The parser's own words would quote a value, which may be a password.
        let place = format!("line {} column {}", error.line(), error.column());
        Code::Invalid
            .because(format!("the arguments are not a JSON object: see {place}"))
            .with_hint(r#"give them as one word, such as '{"observe": "snapshot"}'"#)
    })?;
    let Answer { mut reply, picture } = tool.call(link, arguments, timeout);
    if let (Some(picture), Ok(mut json)) = (picture, serde_json::from_str::<Value>(&reply.stdout)) {
        json["image"] = serde_json::json!(picture);
        reply.stdout = json.to_string();
    }
    Ok(reply)
}
