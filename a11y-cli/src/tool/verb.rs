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

impl Verb {
    /// Every command under a root that has been built.
    pub fn all_in(root: &Command) -> Vec<Self> {
        let mut verbs = Vec::new();
        root.get_subcommands().for_each(|command| Self::collect(command, &[], &mut verbs));
        verbs
    }

    fn collect(command: &Command, parents: &[&str], verbs: &mut Vec<Self>) {
        let path = [parents, &[command.get_name()]].concat();
        if !command.is_subcommand_required_set() {
            // `mouse down|up|move` is three verbs.
            match command.get_positionals().next().map(choices).filter(|choices| !choices.is_empty()) {
                Some(modes) => {
                    verbs.extend(modes.iter().map(|mode| Self::new(command, &[&path[..], &[mode]].concat())))
                }
                None => verbs.push(Self::new(command, &path)),
            }
        }
        command.get_subcommands().for_each(|inner| Self::collect(inner, &path, verbs));
    }

    fn new(command: &Command, path: &[&str]) -> Self {
        let (shared, own): (Vec<_>, Vec<_>) = command.get_arguments().partition(|flag| flag.is_global_set());
        let flags: Vec<_> = own.into_iter().chain(shared).filter_map(Parameter::for_flag).collect();
        // REF and TEXT have flags that say the same.
        let has_no_flag = |word: &Arg| {
            let name = word.get_value_names().and_then(<[_]>::first).map(|name| fold(name));
            choices(word).is_empty() && !flags.iter().any(|flag| Some(&flag.name) == name.as_ref())
        };
        let own = path.strip_prefix(&["browser"]).unwrap_or(path);
        let name = fold(&own.strip_prefix(&["remote"]).unwrap_or(own).join("_"));
        let parameters = dialect::parameters(path, command.get_positionals().any(has_no_flag), flags);
        Self { name, is_listed: true, words: path.iter().map(|&word| word.to_owned()).collect(), parameters }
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
