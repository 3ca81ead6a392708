//! The arguments that Act commands share, and reading their positional words.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::target::{Aim, TargetFlags};
use super::{Action, Route, Verb};
use crate::error::{Code, Result};

// What every Act command takes.
#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct On {
    #[command(flatten)]
    pub flags: TargetFlags,
    /// Force a route
    #[arg(long, ignore_case = true)]
    via: Option<Route>,
    /// Skip settling and the list of changes
    #[arg(long)]
    no_wait: bool,
}

// For a command whose only positional word is its target.
#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct At {
    /// A ref such as e3 or e40:B7, or a point such as 120,48
    #[arg(value_name = "TARGET", allow_negative_numbers = true)]
    target: Option<String>,
    #[command(flatten)]
    pub on: On,
}

// For a command that needs more than a target.
#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct With {
    /// The words shown above; a TARGET is a ref such as e3 or e40:B7, or a point such as 120,48
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    words: Vec<String>,
    #[command(flatten)]
    pub on: On,
}

impl On {
    fn action(&self, aim: Option<Aim>, verb: Verb) -> Action {
        Action { verb, aim, via: self.via, no_wait: self.no_wait, secret: false }
    }
}

impl At {
    pub fn optional(&self, verb: Verb) -> Result<Action> {
        match self.on.flags.aim(self.target.as_slice(), 0)? {
            (aim, []) => Ok(self.on.action(aim, verb)),
            (_, [extra, ..]) => Err(Code::Invalid.because(format!("{extra:?} is one argument too many"))),
        }
    }

    pub fn required(&self, verb: Verb) -> Result<Action> {
        aimed(self.optional(verb)?)
    }
}

impl With {
    /// The target comes first, unless a flag gave it, and then about this many `operands`.
    pub fn targeted(&self, operands: usize, verb: impl FnOnce(&[String]) -> Result<Verb>) -> Result<Action> {
        let (aim, rest) = self.on.flags.aim(&self.words, operands)?;
        aimed(self.on.action(aim, verb(rest)?))
    }

    /// All the words are operands, so only a flag can give a target.
    pub fn flagged(&self, verb: impl FnOnce(&[String]) -> Result<Verb>) -> Result<Action> {
        Ok(self.on.action(self.on.flags.aim(&[], 0)?.0, verb(&self.words)?))
    }
}

fn aimed(action: Action) -> Result<Action> {
    match action.aim {
        Some(_) => Ok(action),
        None => Err(Code::Invalid.because("no target was given: name a ref, a point or --name")),
    }
}

pub fn one<'w>(words: &'w [String], what: &str) -> Result<&'w str> {
    match words {
        [word] => Ok(word),
        _ => Err(Code::Invalid.because(format!("one {what} is needed, and {} were given", words.len()))),
    }
}

pub fn some(words: &[String], what: &str) -> Result<Vec<String>> {
    if words.is_empty() || words.iter().any(String::is_empty) {
        return Err(Code::Invalid.because(format!("the {what} is missing or empty")));
    }
    Ok(words.to_vec())
}

pub fn number(word: &str) -> Result<f64> {
    let number = word.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| Code::Invalid.because(format!("{word:?} is not a number such as 12 or 0.5")))
}
