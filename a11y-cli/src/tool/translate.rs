//! From a call's arguments to the words of its command.
//!
//! A flag and its value are one word, and positional words follow `--`, so no text is ever read as a flag.

use std::time::Duration;

use serde_json::{Map, Value};

use super::arguments::{Arguments, fold, is_blank};
use super::rewrite::{self, Extras};
use super::verb::{Kind, Parameter, Spelling, Verb};
use super::{TOOLS, Tool, Work};
use crate::batch::{Batch, Side, Step};
use crate::command::LONGEST_TIMEOUT;
use crate::error::{Code, Error, Result};

impl Tool {
    pub fn translate(&self, arguments: Map<String, Value>) -> Result<Work> {
        let mut arguments = Arguments(arguments);
        self.check_names(&arguments)?;
        let verb = self.verb_for(&mut arguments)?;
        self.drop_unused(verb, &mut arguments)?;
        if verb.name == "batch" {
            return self.batch(arguments);
        }
        let Extras { mut flags, prelude, wants_picture } = rewrite::rewrite(verb, &mut arguments)?;
        let mut operands = Vec::new();
        for parameter in &verb.parameters {
            match &parameter.spelling {
                Spelling::Operand => operands.extend(parameter.operands(&mut arguments)?),
                Spelling::Flag { long, .. } => {
                    // Empty text is something to enter, and only there.
                    let may_be_empty = long == "text" && verb.takes("secret") && operands.is_empty();
                    flags.extend(parameter.flags(long, may_be_empty, &mut arguments)?);
                }
                Spelling::Dialect => {}
            }
        }
        let has_target =
            flags.iter().any(|flag| ["--ref=", "--name=", "--selector="].iter().any(|to| flag.starts_with(to)));
        let has_point = flags.iter().any(|flag| flag.starts_with("--at="));
        let words = [&verb.words[..], &flags, &["--".into()], &operands].concat();
        let step = Step::new(words, prelude).map_err(|error| verb.reword(error))?;
        // The command line takes its first word for the target, and `value` must not be taken so.
        let aim = step.job.command.action().and_then(|action| action.aim);
        if !has_target && aim.is_some_and(|aim| !has_point || aim.fallback.is_some()) {
            return Err(verb.reword(Code::Invalid.because("no target was given")));
        }
        Ok(Work::Step { step: Box::new(step), wants_picture })
    }

    fn check_names(&self, arguments: &Arguments) -> Result<()> {
        let known = || self.parameters().map(|parameter| parameter.name.as_str()).chain(self.choice);
        let Some(unknown) = arguments.0.keys().find(|name| !known().any(|known| known == *name)) else { return Ok(()) };
        let likeness = |name: &&str| strsim::jaro(name, &fold(unknown));
        let nearest = known().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.75);
        let all = std::collections::BTreeSet::from_iter(known()).into_iter().collect::<Vec<_>>().join(", ");
        let hint = nearest.map_or(format!("it has {all}"), |name| format!("did you mean `{name}`?"));
        Err(Code::Invalid.because(format!("{} has no argument {unknown:?}", self.name)).with_hint(hint))
    }

    fn verb_for(&self, arguments: &mut Arguments) -> Result<&Verb> {
        let name = match self.choice {
            Some(choice) => arguments.text(choice)?.or(arguments.has("steps").then(|| "batch".into())),
            None => Some(rewrite::implied_verb(self, arguments)?.to_owned()),
        };
        let answers = |verb: &&Verb| Some(&verb.name) == name.as_deref().map(fold).as_ref();
        self.verbs().iter().find(answers).ok_or_else(|| {
            let choice = self.choice.unwrap_or_default();
            let complaint =
                name.as_ref().map_or(format!("needs `{choice}`"), |name| format!("has no {choice} {name:?}"));
            let others = TOOLS.iter().filter(|tool| tool.verbs().iter().any(|verb| answers(&verb)));
            let others: Vec<_> = others.map(|tool| tool.name).collect();
            let own: Vec<_> = self.listed().map(|verb| verb.name.as_str()).collect();
            let hint = match others[..] {
                [] => format!("it has {}", own.join(", ")),
                _ => format!("use {}", others.join(" or ")),
            };
            Code::Invalid.because(format!("{} {complaint}", self.name)).with_hint(hint)
        })
    }

    /// Some models fill in every argument. One that says something must not be passed over.
    fn drop_unused(&self, verb: &Verb, arguments: &mut Arguments) -> Result<()> {
        let says_nothing = |name: &str, value: &Value| {
            self.parameters().any(|parameter| parameter.name == name && parameter.is_left_alone_by(value))
        };
        arguments.0.retain(|name, value| verb.takes(name) || !says_nothing(name, value));
        match arguments.0.keys().find(|name| !verb.takes(name)) {
            Some(name) => Err(verb.reword(Code::Invalid.because(format!("{} takes no `{name}`", verb.name)))),
            None => Ok(()),
        }
    }

    fn batch(&self, mut arguments: Arguments) -> Result<Work> {
        let side = if self.name == "browser_action" { Side::Browser } else { Side::Computer };
        let timeout = match arguments.integer("timeout")?.map(u64::try_from) {
            None | Some(Ok(0)) => None,
            Some(Ok(timeout @ ..=LONGEST_TIMEOUT)) => Some(Duration::from_millis(timeout)),
            Some(_) => return Err(Code::Invalid.because(format!("`timeout` is not in 1..={LONGEST_TIMEOUT}"))),
        };
        let steps = arguments.0.remove("steps").unwrap_or_default();
        let batch = match steps.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(steps) {
            Value::Array(items) => Batch::from_items(items, side)?,
            Value::String(text) => Batch::from_lines(&text, side)?,
            _ => return Err(Code::Invalid.because("batch needs `steps`, a list of commands")),
        };
        Ok(Work::Batch { batch, timeout })
    }
}

impl Parameter {
    fn is_left_alone_by(&self, value: &Value) -> bool {
        let Ok(text) = super::scalar("", value.clone()) else { return is_blank(value) };
        let is_default = matches!(&self.spelling, Spelling::Flag { default: Some(default), .. } if *default == text);
        is_default
            || matches!((&self.kind, text.as_str()), (_, "") | (Kind::Switch, "false") | (Kind::Integer, "0" | "0.0"))
    }

    fn operands(&self, arguments: &mut Arguments) -> Result<Vec<String>> {
        let name = self.name.as_str();
        Ok(match self.kind {
            Kind::Integer => Vec::from_iter(arguments.integer(name)?.map(|number| number.to_string())),
            Kind::List => arguments.list(name)?,
            _ if arguments.0.get(name).is_some_and(Value::is_array) => arguments.list(name)?,
            _ => Vec::from_iter(arguments.text(name)?),
        })
    }

    fn flags(&self, long: &str, may_be_empty: bool, arguments: &mut Arguments) -> Result<Vec<String>> {
        let name = self.name.as_str();
        let values = match self.kind {
            Kind::Switch => {
                return Ok(Vec::from_iter((arguments.switch(name)? == Some(true)).then(|| format!("--{long}"))));
            }
            Kind::Integer => {
                Vec::from_iter(arguments.integer(name)?.filter(|&number| number != 0).map(|n| n.to_string()))
            }
            Kind::List => arguments.list(name)?,
            _ if may_be_empty => Vec::from_iter(arguments.exact_text(name)?),
            _ => Vec::from_iter(arguments.text(name)?),
        };
        Ok(values.iter().map(|value| format!("--{long}={value}")).collect())
    }
}

impl Verb {
    /// Puts a complaint about a command line in the terms of the call.
    fn reword(&self, mut error: Error) -> Error {
        for parameter in &self.parameters {
            if let Spelling::Flag { shown, .. } = &parameter.spelling {
                error.message = error.message.replace(shown, &parameter.name);
            }
        }
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        error.with_hint(format!("{} takes {}", self.name, names.join(", ")))
    }
}
