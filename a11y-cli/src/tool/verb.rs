//! A command as a tool offers it, read off its definition.

use std::any::TypeId;

use clap::{Arg, Command};

use super::arguments::fold;
use super::dialect;

#[derive(Clone)]
pub struct Verb {
    pub name: String,
    /// One that has been given another name still answers to its own.
    pub is_listed: bool,
    /// The command's words, and any flags that the verb's name stands for.
    pub words: Vec<String>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub spelling: Spelling,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Switch,
    Integer,
    Text,
    Choice(Vec<String>),
    List,
}

#[derive(Clone)]
pub enum Spelling {
    Flag {
        long: String,
        /// As the parser's complaints show it.
        shown: String,
        default: Option<String>,
    },
    /// A positional word.
    Operand,
    /// `dialect` turns it into the others.
    Dialect,
}

/// A tool has no standard input, and its front end chooses the reply's form.
const NOT_FOR_TOOLS: [&str; 3] = ["help", "json", "stdin"];

fn choices(argument: &Arg) -> Vec<String> {
    argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect()
}

/// A command that needs no further word, and the words that name it.
pub struct Runnable<'c> {
    command: &'c Command,
    pub words: Vec<String>,
}

impl<'c> Runnable<'c> {
    /// Every one under a command that has been built.
    pub fn all_in(parent: &'c Command, parents: &[String]) -> Vec<Self> {
        let mut all = Vec::new();
        for command in parent.get_subcommands() {
            let words = [parents, &[command.get_name().to_owned()]].concat();
            // `mouse down|up|move` is three.
            let modes = command.get_positionals().next().map(choices).unwrap_or_default();
            if modes.is_empty() && !command.is_subcommand_required_set() {
                all.push(Self { command, words: words.clone() });
            }
            all.extend(modes.into_iter().map(|mode| Self { command, words: [&words[..], &[mode]].concat() }));
            all.extend(Self::all_in(command, &words));
        }
        all
    }

    pub fn path(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

impl Verb {
    pub fn new(runnable: &Runnable) -> Self {
        let (command, path) = (runnable.command, &runnable.path()[..]);
        let (shared, own): (Vec<_>, Vec<_>) = command.get_arguments().partition(|flag| flag.is_global_set());
        let flags: Vec<_> = own.into_iter().chain(shared).filter_map(Parameter::for_flag).collect();
        // TARGET, REF and TEXT have flags that say the same.
        let has_no_flag = |word: &Arg| {
            let name = word.get_value_names().and_then(<[_]>::first).map(|name| fold(name));
            let name = name.map(|name| if name == "target" { "ref".into() } else { name });
            choices(word).is_empty() && !flags.iter().any(|flag| Some(&flag.name) == name.as_ref())
        };
        let own = path.strip_prefix(&["browser"]).unwrap_or(path);
        let name = fold(&own.strip_prefix(&["remote"]).unwrap_or(own).join("_"));
        let parameters = dialect::parameters(path, command.get_positionals().any(has_no_flag), flags);
        Self { name, is_listed: true, words: runnable.words.clone(), parameters }
    }

    pub fn path(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).take_while(|word| !word.starts_with('-')).collect()
    }

    pub fn spelling(&self) -> String {
        self.words.join(" ")
    }

    pub fn takes(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }
}

impl Parameter {
    fn for_flag(flag: &Arg) -> Option<Self> {
        let long = flag.get_long().filter(|long| !NOT_FOR_TOOLS.contains(long) && !flag.is_hide_set())?;
        let integers = [TypeId::of::<u8>(), TypeId::of::<u16>(), TypeId::of::<u32>(), TypeId::of::<u64>()];
        let kind = match choices(flag) {
            _ if !flag.get_action().takes_values() => Kind::Switch,
            _ if matches!(flag.get_action(), clap::ArgAction::Append) => Kind::List,
            _ if integers.iter().any(|integer| flag.get_value_parser().type_id() == *integer) => Kind::Integer,
            choices if choices.is_empty() => Kind::Text,
            choices => Kind::Choice(choices),
        };
        let default = flag.get_default_values().first().map(|value| value.display().to_string());
        Some(Self {
            name: if long == "tab" { "tab_id".into() } else { fold(long) },
            kind,
            spelling: Spelling::Flag { long: long.to_owned(), shown: flag.to_string(), default },
        })
    }
}
