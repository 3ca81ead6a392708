//! The cookie that admits a client to an X server.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::server_pid;
use crate::process::CommandLine;
use crate::{DisplayName, paths};

pub const SCHEME: &[u8] = b"MIT-MAGIC-COOKIE-1";

/// An authority file with one cookie, good for any address and display number.
pub fn encode(cookie: &[u8]) -> Vec<u8> {
    let mut entry = vec![0xff, 0xff];
    for field in [b"".as_slice(), b"", SCHEME, cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}

/// The first cookie in an authority file. A server accepts every one in its own file.
fn decode(file: &[u8]) -> Option<&[u8]> {
    let scheme = file.windows(SCHEME.len()).position(|bytes| bytes == SCHEME)?;
    let (length, rest) = file[scheme + SCHEME.len()..].split_first_chunk()?;
    rest.get(..u16::from_be_bytes(*length).into())
}

/// An authority file and its cookie.
pub struct Authority {
    pub path: PathBuf,
    pub cookie: Vec<u8>,
}

impl Authority {
    /// The file that a local server was started with, if it is this user's own.
    ///
    /// This stands in for `XAUTHORITY`, which MCP hosts and container shells do not pass on.
    pub fn of_server(display: &DisplayName) -> Option<Self> {
        let path = PathBuf::from(CommandLine::of(server_pid(display)?)?.option("auth")?);
        let meta = fs::metadata(&path).ok()?;
        if !(path.is_absolute() && meta.is_file() && meta.uid() == paths::uid()) {
            return None;
        }
        let cookie = decode(&fs::read(&path).ok()?)?.to_vec();
        Some(Self { path, cookie })
    }
}
