//! Where a download goes, and under what name.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::command::Caller;
use crate::files;

/// In bytes. The rest of a file system's 255 is for the extension, and the number that keeps names apart.
const LONGEST_STEM: usize = 200;
const LONGEST_EXTENSION: usize = 16;

pub fn directory_for(caller: &Caller) -> PathBuf {
    let chosen = caller.variable("A11Y_CLI_DOWNLOAD_DIR").map(PathBuf::from).or_else(|| users_own(caller));
    caller.directory.join(chosen.unwrap_or_else(|| caller.home().join("Downloads"))).components().collect()
}

/// Each line of user-dirs.dirs is a shell assignment of an absolute path, or of one that starts with `$HOME`.
fn users_own(caller: &Caller) -> Option<PathBuf> {
    let lines = shlex::split(&fs::read_to_string(caller.config_home().join("user-dirs.dirs")).ok()?)?;
    let path = lines.iter().rev().find_map(|line| line.strip_prefix("XDG_DOWNLOAD_DIR="))?;
    let path = caller.home().join(path.strip_prefix("$HOME").map_or(path, |rest| rest.trim_start_matches('/')));
    // The home directory itself means that there is none, and is no place for a page's files.
    (path != caller.home()).then_some(path)
}

/// One visible entry of a directory, which no command takes for an option and no terminal for a command.
pub fn safe_name(suggested: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = suggested.replace(|c: char| c.is_control() || c == '/' || c == '\\' || reorders(c), "_");
    let name = name.trim_start_matches(|c: char| c == '.' || c == '-' || c.is_whitespace()).trim_end();
    let (stem, extension) = split(if name.is_empty() { "download" } else { name });
    let fitting = stem.char_indices().take_while(|(at, _)| *at < LONGEST_STEM);
    fitting.map(|(_, c)| c).chain(extension.chars()).collect()
}

fn split(name: &str) -> (&str, &str) {
    let dot = name.rfind(".tar.").or(name.rfind('.')).filter(|dot| name.len() - dot <= LONGEST_EXTENSION);
    name.split_at(dot.unwrap_or(name.len()))
}

/// The file appears whole, private to its owner, and never over another. If that fails it stays where it was.
pub fn move_into(source: &Path, directory: &Path, name: &str) -> io::Result<PathBuf> {
    files::make_private_directory(directory)?;
    fs::set_permissions(source, Permissions::from_mode(0o600))?;
    let (stem, extension) = split(name);
    let names = || [name.to_owned()].into_iter().chain((1..).map(|number| format!("{stem} ({number}){extension}")));
    let settle = |file| files::persist_as_first_free(file, names().map(|name| directory.join(name)));
    let mut original = TempPath::try_from_path(source)?;
    original.disable_cleanup(true);
    match settle(original) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let mut copy = NamedTempFile::new_in(directory)?;
            io::copy(&mut File::open(source)?, copy.as_file_mut())?;
            settle(copy.into_temp_path()).inspect(|_| drop(fs::remove_file(source)))
        }
        moved => moved,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_new_visible_file_in_the_directory() {
        let (mut random, home) = (fastrand::Rng::with_seed(6), tempfile::tempdir().unwrap());
        let (source, directory) = (home.path().join("staged"), home.path().join("to"));
        let long = "长".repeat(90);
        let pieces = ["..", "/", ".", "-", " ", "\0", "\n", "\\", "\u{202e}", "a", ".tar.gz", &long];
        for count in 1..300 {
            let suggested: String = (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).collect();
            fs::write(&source, &suggested).unwrap();
            let path = move_into(&source, &directory, &safe_name(&suggested)).unwrap();
            let name = path.strip_prefix(&directory).unwrap().to_str().unwrap();
            assert!(!name.starts_with(['.', '-', ' ']) && !name.contains(['/', '\n', '\u{202e}']), "{name:?}");
            assert_eq!(fs::read_to_string(path).unwrap(), suggested);
            assert_eq!(fs::read_dir(&directory).unwrap().count(), count);
        }
    }

    #[test]
    fn a_file_moves_to_another_file_system_and_keeps_its_extension() {
        let (from, to) = (tempfile::tempdir_in("/dev/shm").unwrap(), tempfile::tempdir().unwrap());
        let source = from.path().join("staged");
        for expected in ["a.tar.gz", "a (1).tar.gz"] {
            fs::write(&source, expected).unwrap();
            assert_eq!(move_into(&source, to.path(), "a.tar.gz").unwrap(), to.path().join(expected));
            assert_eq!(fs::read_to_string(to.path().join(expected)).unwrap(), expected);
        }
        assert!(!source.exists());
    }

    #[test]
    fn the_users_own_directory_counts_unless_it_is_their_home() {
        let home = tempfile::tempdir().unwrap();
        let environment = ["HOME", "XDG_CONFIG_HOME"].map(|name| (name.into(), home.path().display().to_string()));
        let caller = Caller { environment: environment.into(), ..Caller::default() };
        for (value, expected) in [("$HOME/下 载", "下 载"), ("$HOME/", "Downloads"), ("/srv/in", "/srv/in")] {
            let text = format!("# It's edited\r\nXDG_DOWNLOAD_DIR=\"{value}\"\nXDG_MUSIC_DIR=\"$HOME\"\n");
            fs::write(home.path().join("user-dirs.dirs"), text).unwrap();
            assert_eq!(directory_for(&caller), home.path().join(expected));
        }
    }
}
