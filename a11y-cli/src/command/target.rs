//! How a command says which element, and which text.

use std::fmt;
use std::str::FromStr;

use a11y_display::Point;
use clap::Args;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::tree::{CellRange, Ref, Role};

/// A ref, and perhaps cells of the table that it stands for: `e3`, `e40:B7`, `e40:A1:C20`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub reference: Ref,
    pub cells: Option<CellRange>,
}

impl FromStr for Handle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (reference, cells) =
            text.split_once(':').map_or((text, None), |(reference, cells)| (reference, Some(cells)));
        Ok(Self { reference: reference.parse()?, cells: cells.map(str::parse).transpose()? })
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.reference)?;
        self.cells.map_or(Ok(()), |cells| write!(f, ":{cells}"))
    }
}

a11y_display::serde_as_string!(Handle);

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Ref(Handle),
    Point(Point),
    Named { name: String, role: Option<Role> },
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(if text.contains(',') { Self::Point(text.parse()?) } else { Self::Ref(text.parse()?) })
    }
}

/// A target, and the point to use if the element has no usable route.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    pub target: Target,
    pub fallback: Option<Point>,
}

impl From<Target> for Aim {
    fn from(target: Target) -> Self {
        Self { target, fallback: None }
    }
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct TargetFlags {
    /// The target's ref
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<Handle>,
    /// The target's name; must match exactly one element
    #[arg(long, value_name = "TEXT", conflicts_with = "reference", allow_hyphen_values = true)]
    pub name: Option<String>,
    /// Narrows --name to one role
    #[arg(long, requires = "name")]
    pub role: Option<Role>,
    /// A point: the target, or with a ref the fallback for when the ref has no usable route
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    pub at: Option<Point>,
}

impl TargetFlags {
    /// Splits positional words into the target, unless a flag gave it, and the `operands` that follow.
    pub fn aim<'w>(&self, words: &'w [String], operands: usize) -> Result<(Option<Aim>, &'w [String])> {
        let named = self.name.clone().map(|name| Target::Named { name, role: self.role });
        let (target, rest) = match (self.reference.map(Target::Ref).or(named), words.split_first()) {
            (None, Some((first, rest))) if self.at.is_none() || words.len() > operands => (Some(first.parse()?), rest),
            (flagged, _) => (flagged, words),
        };
        let aim = match target {
            Some(Target::Point(_)) if self.at.is_some() => {
                return Err(Code::Invalid.because("two points were given as the target"));
            }
            Some(Target::Named { name, .. }) if name.trim().is_empty() => {
                return Err(Code::Invalid.because("--name is empty"));
            }
            Some(target) => Some(Aim { target, fallback: self.at }),
            None => self.at.map(|point| Target::Point(point).into()),
        };
        Ok((aim, rest))
    }
}

#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct TextInput {
    /// The text; may be empty or start with a dash
    #[arg(long = "text", id = "text_flag", value_name = "TEXT", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Take the text from standard input, exactly as it comes
    #[arg(long, conflicts_with = "text_flag")]
    pub stdin: bool,
    /// Keep the text out of the reply
    #[arg(long)]
    pub secret: bool,
}

impl TextInput {
    /// How many positional words it still needs.
    pub fn operands(&self) -> usize {
        usize::from(self.text.is_none())
    }

    pub fn resolve(&self, words: &[String]) -> Result<String> {
        let text = match (&self.text, words) {
            (Some(text), []) | (None, [text]) => text,
            (None, []) => return Err(Code::Invalid.because("no text was given; use \"\" for none")),
            _ => return Err(Code::Invalid.because("more than one text was given; quote text that has spaces")),
        };
        if text.contains('\0') {
            return Err(Code::Invalid.because("the text has a NUL character in it"));
        }
        Ok(text.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_target_is_refused_or_reads_back_as_itself() {
        let pieces =
            ["e", "E", "@", "ref=", "0", "3", "99999999999999999999", ":", ":", "B7", "XFD", ",", "-", " ", "é"];
        let mut random = fastrand::Rng::with_seed(17);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
            match text.parse::<Target>() {
                Ok(Target::Ref(handle)) => {
                    assert_eq!(handle.to_string().parse::<Handle>().unwrap(), handle, "{text:?}")
                }
                Ok(Target::Point(point)) => assert_eq!(point.to_string().parse::<Point>().unwrap(), point, "{text:?}"),
                Ok(named) => panic!("{text:?} became {named:?}"),
                Err(error) => {
                    assert_eq!(error.code, Code::Invalid, "{text:?}");
                    continue;
                }
            }
            accepted += 1;
        }
        assert!(accepted > 500, "{accepted}");
    }
}
