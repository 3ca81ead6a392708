//! Saving files: private to their owner, whole or not at all, and never over another file.

use std::fs::DirBuilder;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use tempfile::{NamedTempFile, TempPath};

use crate::command::Caller;
use crate::error::{Code, Error, Result};

const SHARED_DIRECTORY: &str = "/data/computer-screenshots";

/// Saves to `out`, or else under the time in milliseconds. Returns the absolute path.
pub fn save_capture(caller: &Caller, out: Option<&Path>, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let absolute = |path: &Path| caller.directory.join(path).components().collect::<PathBuf>();
    if let Some(path) = out.map(absolute) {
        let file = write_in(path.parent().unwrap_or(&path), bytes).map_err(|error| cannot_save(&path, &error))?;
        return match file.persist_noclobber(&path) {
            Ok(_) => Ok(path),
            Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Err(Code::Invalid
                .because(format!("{} already exists", path.display()))
                .with_hint("choose another name, or remove it first")),
            Err(refused) => Err(cannot_save(&path, &refused.error)),
        };
    }
    let save_in = |directory: PathBuf| {
        save_by_time(&directory, extension, bytes).map_err(|error| cannot_save(&directory, &error))
    };
    match caller.variable("A11Y_CLI_SCREENSHOT_DIR") {
        Some(directory) => save_in(absolute(Path::new(directory))),
        None => save_in(SHARED_DIRECTORY.into()).or_else(|_| save_in(caller.data_home().join("a11y-cli/screenshots"))),
    }
}

pub fn make_private_directory(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)
}

fn write_in(directory: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    make_private_directory(directory)?;
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// For a file of our own, which a reader sees either as it was or as it is to be.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(write_in(path.parent().unwrap_or(path), bytes)?.persist(path).map(drop)?)
}

pub fn persist_as_first_free(mut file: TempPath, paths: impl Iterator<Item = PathBuf>) -> io::Result<PathBuf> {
    for path in paths {
        match file.persist_noclobber(&path) {
            Ok(()) => return Ok(path),
            Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => file = refused.path,
            Err(refused) => return Err(refused.error),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

fn save_by_time(directory: &Path, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let paths = (now..).map(|milliseconds| directory.join(format!("{milliseconds}.{extension}")));
    persist_as_first_free(write_in(directory, bytes)?.into_temp_path(), paths)
}

fn cannot_save(path: &Path, error: &io::Error) -> Error {
    Code::Unavailable
        .because(format!("nothing could be saved at {}: {error}", path.display()))
        .with_hint("use --out FILE, or set A11Y_CLI_SCREENSHOT_DIR")
}
