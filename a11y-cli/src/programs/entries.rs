//! Desktop entries, by which an app has the name that a person knows it by.

use std::path::{Path, PathBuf};

use crate::command::Caller;

/// The `Exec` line of the first entry with this file name or `Name`.
pub fn exec_of(caller: &Caller, name: &str) -> Option<String> {
    desktop_entries(caller).find_map(|path| exec_if_named(&path, name))
}

fn desktop_entries(caller: &Caller) -> impl Iterator<Item = PathBuf> {
    caller.data_dirs().flat_map(|directory| {
        let mut paths: Vec<PathBuf> = std::fs::read_dir(directory.join("applications"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "desktop"));
        paths.sort();
        paths
    })
}

fn exec_if_named(path: &Path, wanted: &str) -> Option<String> {
    let entry = freedesktop_entry_parser::parse_entry(path).ok()?;
    let value = |key| entry.get("Desktop Entry", key)?.first();
    let names = [path.file_name()?.to_str(), path.file_stem()?.to_str(), value("Name").map(String::as_str)];
    let is_named = names.into_iter().flatten().any(|name| name.to_lowercase() == wanted.to_lowercase());
    value("Exec").filter(|_| is_named && value("Hidden").is_none_or(|hidden| hidden != "true")).cloned()
}

/// The arguments go where the entry puts its files, or else at the end.
pub fn expand_exec(exec: &str, arguments: &[String]) -> Option<Vec<String>> {
    let mut arguments = arguments.iter().cloned();
    let mut words = Vec::new();
    for word in shlex::split(exec)? {
        match word.as_str() {
            "%f" | "%F" | "%u" | "%U" => words.extend(&mut arguments),
            "%i" | "%c" | "%k" => {}
            _ => words.push(word.replace("%%", "%")),
        }
    }
    (!words.is_empty()).then(|| words.into_iter().chain(arguments).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_replace_an_entrys_field_code_and_stay_text() {
        let arguments = ["a b; rm %U".to_owned()];
        assert_eq!(expand_exec("\"my app\" %i %U --calc", &arguments).unwrap(), ["my app", "a b; rm %U", "--calc"]);
        assert_eq!(expand_exec("app 100%%", &arguments).unwrap(), ["app", "100%", "a b; rm %U"]);
    }
}
