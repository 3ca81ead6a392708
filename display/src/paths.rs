//! Directories that only their owner can enter, and the X server's well-known files.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub fn uid() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn user_dir() -> PathBuf {
    format!("/tmp/a11y-cli-{}", uid()).into()
}

pub fn x_socket(number: u16) -> PathBuf {
    format!("/tmp/.X11-unix/X{number}").into()
}

pub fn x_lock(number: u16) -> PathBuf {
    format!("/tmp/.X{number}-lock").into()
}

/// Whether `dir` exists. Anyone can plant a name in /tmp, so one that is not private is an error.
pub fn exists_private(dir: &Path) -> Result<bool> {
    match fs::symlink_metadata(dir) {
        Ok(meta) if meta.is_dir() && meta.uid() == uid() && meta.mode() & 0o077 == 0 => Ok(true),
        Ok(_) => Err(Error::UnsafeDirectory(dir.to_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::file(dir)(error)),
    }
}

pub fn ensure_private(dir: &Path) -> Result<()> {
    if exists_private(dir)? {
        return Ok(());
    }
    match DirBuilder::new().mode(0o700).create(dir) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => exists_private(dir).map(drop),
        created => created.map_err(Error::file(dir)),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_open_directories_are_refused() {
        let temp = tempfile::tempdir().unwrap();
        let (dir, link) = (temp.path().join("dir"), temp.path().join("link"));
        ensure_private(&dir).unwrap();
        ensure_private(&dir).unwrap();
        symlink(&dir, &link).unwrap();
        assert!(matches!(ensure_private(&link), Err(Error::UnsafeDirectory(_))));
        fs::set_permissions(&dir, fs::Permissions::from_mode(0o750)).unwrap();
        assert!(matches!(ensure_private(&dir), Err(Error::UnsafeDirectory(_))));
    }
}
