//! Reading a batch: each step as typed in a shell, as a JSON array of words, or as a tool call.

use serde_json::{Map, Value};

use super::{Batch, Step};
use crate::error::{Code, Error, Result};
use crate::tool::{self, Tool, Work};

const MOST_STEPS: usize = 1000;

/// What a step means when it does not say `browser`, or name its tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Computer,
    Browser,
}

fn invalid(complaint: impl Into<String>) -> Error {
    Code::Invalid.because(complaint)
}

impl Batch {
    pub fn from_text(text: &str) -> Result<Self> {
        Self::from_lines(text, Side::Computer)
    }

    pub fn from_lines(text: &str, side: Side) -> Result<Self> {
        if text.contains('\0') {
            return Err(invalid("the batch has a NUL character in it").with_hint("save it as UTF-8"));
        }
        match serde_json::from_str::<Vec<Value>>(text) {
            Ok(items) if items.first().is_some_and(is_whole_step) => Self::from_items(items, side),
            _ => Self::checked(text.replace("\r\n", "\n").split(['\n', '\r']).map(Value::from), side, "line"),
        }
    }

    pub fn from_items(items: Vec<Value>, side: Side) -> Result<Self> {
        Self::checked(items.into_iter(), side, "step")
    }

    fn checked(items: impl Iterator<Item = Value>, side: Side, unit: &str) -> Result<Self> {
        let mut steps = Vec::new();
        for (at, item) in items.enumerate() {
            steps.extend(step(item, side).map_err(|mut error| {
                error.message = format!("nothing was run, because of {unit} {}: {}", at + 1, error.message);
                error
            })?);
            if steps.len() > MOST_STEPS {
                return Err(Code::Limit.because(format!("nothing was run: a batch has at most {MOST_STEPS} steps")));
            }
        }
        if steps.is_empty() {
            return Err(invalid("the batch has no commands").with_hint("give one a line, such as `click e3`"));
        }
        Ok(Self(steps))
    }
}

/// Tells a JSON array of steps from one of a single step's words.
fn is_whole_step(first: &Value) -> bool {
    first.as_str().is_none_or(|text| text.split_whitespace().count() > 1)
}

/// `None` for a blank line or a comment.
fn step(item: Value, side: Side) -> Result<Option<Step>> {
    match item {
        Value::String(line) => match line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}') {
            json if json.starts_with(['[', '{']) => {
                step(serde_json::from_str(json).map_err(|error| invalid(format!("it is not JSON: {error}")))?, side)
            }
            line if line.contains('\u{a0}') => from_words(split(line)?, side)
                .map_err(|error| error.with_hint("the line has a no-break space, which does not part words")),
            line => from_words(split(line)?, side),
        },
        Value::Array(words) => {
            from_words(words.into_iter().map(|word| tool::scalar("a word", word)).collect::<Result<_>>()?, side)
        }
        Value::Object(call) => from_call(call, side).map(Some),
        other => Err(invalid(format!("{other} is not a command"))),
    }
}

/// Splits as a shell does, and refuses what a shell would take for a second command.
fn split(line: &str) -> Result<Vec<String>> {
    let unclosed = || {
        invalid("a quote is not closed, or it ends in a backslash")
            .with_hint(r#"for text of several lines, use JSON: ["fill", "e3", "one\ntwo"]"#)
    };
    let words = shlex::split(line).ok_or_else(unclosed)?;
    let is_bare = |operator: &&str| line.split_whitespace().any(|word| word == *operator);
    let is_word = |operator: &&str| words.iter().any(|word| word == operator);
    match ["&&", "||", "|", ";"].into_iter().filter(is_word).find(is_bare) {
        Some(operator) => {
            Err(invalid(format!("a batch is not a shell, and has no {operator}")).with_hint("give one command a line"))
        }
        None => Ok(words),
    }
}

fn from_words(mut words: Vec<String>, side: Side) -> Result<Option<Step>> {
    if words.first().is_some_and(|first| first == env!("CARGO_PKG_NAME")) {
        words.remove(0);
    }
    let Some(first) = words.first() else { return Ok(None) };
    if side == Side::Browser && first != "browser" {
        words.insert(0, "browser".into());
    }
    Step::new(words, None).map(Some)
}

fn from_call(mut call: Map<String, Value>, side: Side) -> Result<Step> {
    let name = match (call.remove("tool"), side, call.contains_key("observe")) {
        (Some(name), ..) => tool::scalar("`tool`", name)?,
        (None, Side::Computer, true) => "computer_observe".into(),
        (None, Side::Computer, false) => "computer_action".into(),
        (None, Side::Browser, true) => "browser_observe".into(),
        (None, Side::Browser, false) => "browser_action".into(),
    };
    if let Some(Value::Object(arguments)) = call.get("arguments").cloned() {
        call.remove("arguments");
        call.extend(arguments);
    }
    if call.get("steps").is_some_and(|steps| !tool::is_blank(steps)) {
        return Err(invalid("a batch cannot hold another"));
    }
    match Tool::named(&name)?.translate(call)? {
        Work::Step { step, wants_picture: false } => Ok(*step),
        _ => Err(invalid("a batch gives a screenshot's path, never the `image`")),
    }
}
