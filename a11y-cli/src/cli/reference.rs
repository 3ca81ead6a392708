//! docs/reference.md, from the same definitions as the command line.

use clap::{Arg, Command};

use crate::tool::TOOLS;

const INTRODUCTION: &str = "# Reference

Every command and tool, with its arguments. `a11y-cli reference >docs/reference.md` writes this page from their
definitions. [commands.md](commands.md) and [agents.md](agents.md) explain them.

## Commands";

pub fn page(root: Command) -> String {
    let mut root = root.disable_help_subcommand(true).disable_help_flag(true).disable_version_flag(true);
    root.build();
    let mut sections = vec![INTRODUCTION.to_owned(), table(root.get_arguments())];
    root.get_subcommands().for_each(|command| describe(command, "", &root, &root, &mut sections));
    sections.push("## Tools".into());
    for tool in TOOLS.iter() {
        let rows = tool.listed().map(|verb| {
            let names: Vec<_> = verb.parameters.iter().map(|parameter| format!("`{}`", parameter.name)).collect();
            format!("\n| {} | `{}` | {} |", verb.name, verb.spelling(), names.join(" "))
        });
        let choice = tool.choice.map_or("Case".into(), |name| format!("`{name}`"));
        let heading = format!("### {}\n\n{}\n\n| {choice} | Runs | Arguments |\n|---|---|---|", tool.name, tool.about);
        sections.push(heading + &rows.collect::<String>());
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n\n")
}

fn describe(command: &Command, parents: &str, parent: &Command, root: &Command, sections: &mut Vec<String>) {
    if command.is_hide_set() {
        return;
    }
    let path = format!("{parents}{}", command.get_name());
    sections.push(format!("### {path}\n\n{}.", command.get_about().unwrap_or_default()));
    let is_inherited =
        |argument: &Arg| argument.is_global_set() && parent.get_arguments().any(|known| known == argument);
    sections.push(table(command.get_arguments().filter(|argument| !is_inherited(argument))));
    let is_shared = |inner: &&Command| {
        root.find_subcommand(inner.get_name()).is_some_and(|outer| outer.get_about() == inner.get_about())
    };
    let (shared, own): (Vec<_>, Vec<_>) = command.get_subcommands().partition(is_shared);
    if !shared.is_empty() {
        let names: Vec<_> = shared.iter().map(|shared| format!("`{}`", shared.get_name())).collect();
        sections.push(format!("These go under `{path}` too: {}.", names.join(", ")));
    }
    own.into_iter().for_each(|inner| describe(inner, &format!("{path} "), command, root, sections));
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let rows: String = arguments.filter(|argument| !argument.is_hide_set()).map(row).collect();
    if rows.is_empty() { rows } else { format!("| Argument | Meaning |\n|---|---|{rows}") }
}

fn row(argument: &Arg) -> String {
    let choices: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let value = argument.get_action().takes_values().then(|| match argument.get_value_names() {
        Some([name, ..]) if choices.is_empty() => name.to_string(),
        _ => choices.join("|"),
    });
    let words: Vec<_> = argument.get_long().map(|long| format!("--{long}")).into_iter().chain(value).collect();
    let more = if matches!(argument.get_action(), clap::ArgAction::Append) { "..." } else { "" };
    let default = argument
        .get_default_values()
        .first()
        .filter(|_| argument.get_action().takes_values())
        .map(|value| format!(" [default: {}]", value.display()));
    let meaning = format!("{}{}", argument.get_help().unwrap_or_default(), default.unwrap_or_default());
    format!("\n| `{}{more}` | {} |", words.join(" ").replace('|', "\\|"), meaning.replace('|', "\\|"))
}
