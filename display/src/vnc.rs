//! Where a display speaks RFB, and proving that it does.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use des::Des;
use des::cipher::{BlockCipherEncrypt, KeyInit};
use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use crate::process::{CommandLine, Stat};
use crate::runtime::Record;
use crate::x11::server_pid;
use crate::{DisplayName, Error, Result};

const FIRST_PORT: u16 = 5900;
/// RFB's numbers for its two basic kinds of security.
const NO_PASSWORD: u8 = 1;
const PASSWORD: u8 = 2;
/// Every VNC server scrambles its password file with this.
const FILE_KEY: [u8; 8] = [23, 82, 107, 6, 35, 78, 88, 7];
/// Xvnc locks out an address that keeps leaving without logging in. This one is nobody else's.
const GREETER: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    /// A port on 127.0.0.1.
    Loopback(u16),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unix(path) => path.display().fmt(f),
            Self::Loopback(port) => write!(f, "127.0.0.1:{port}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Server {
    pub address: Address,
    /// Known only for a desktop of our own.
    pub password: Option<String>,
}

impl Server {
    /// From our record of the desktop, or else from the command line of the Xvnc that serves it.
    pub fn find(display: &DisplayName) -> Option<Self> {
        if let Some(record) = Record::load(display).filter(Record::is_alive) {
            let socket = Some(record.vnc_socket()).filter(|socket| record.has_server() && socket.exists())?;
            return Some(Self { address: Address::Unix(socket), password: record.settings.vnc_password });
        }
        let pid = server_pid(display).filter(|&pid| Stat::of(pid).is_some_and(|x| x.name.ends_with("vnc")))?;
        let command = CommandLine::of(pid)?;
        let address = match (command.option("rfbunixpath"), command.option("rfbport")) {
            (Some(path), _) => Address::Unix(path.into()),
            (None, None | Some("0")) => Address::Loopback(FIRST_PORT.checked_add(display.number)?),
            (None, Some(port)) => Address::Loopback(port.parse().ok()?),
        };
        Some(Self { address, password: None })
    }

    /// Succeeds if the server greets. `timeout` bounds each wait for it.
    pub fn greet(&self, timeout: Duration) -> Result<()> {
        let greeted = self.connect(timeout).and_then(|mut socket| {
            if !read::<12>(&mut socket)?.starts_with(b"RFB ") {
                return Err(io::Error::other("it does not speak RFB"));
            }
            // Only so that the visit is not counted as a failed login.
            let _ = self.log_in(&mut socket);
            Ok(())
        });
        greeted.map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => Error::Timeout("the VNC server's greeting"),
            _ => Error::io("get the VNC server's greeting")(error),
        })
    }

    fn connect(&self, timeout: Duration) -> io::Result<File> {
        let family = if let Address::Unix(_) = self.address { AddressFamily::UNIX } else { AddressFamily::INET };
        let socket = net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
        for direction in [Timeout::Recv, Timeout::Send] {
            set_socket_timeout(&socket, direction, Some(timeout.max(Duration::from_millis(1))))?;
        }
        match &self.address {
            Address::Unix(path) => net::connect(&socket, &SocketAddrUnix::new(path)?)?,
            Address::Loopback(port) => {
                net::bind(&socket, &SocketAddr::from((GREETER, 0)))?;
                net::connect(&socket, &SocketAddr::from((Ipv4Addr::LOCALHOST, *port)))?;
            }
        }
        Ok(socket.into())
    }

    /// Stops short of becoming a viewer, which could disconnect another.
    fn log_in(&self, socket: &mut File) -> io::Result<()> {
        socket.write_all(b"RFB 003.008\n")?;
        let mut offered = vec![0; read::<1>(socket)?[0].into()];
        socket.read_exact(&mut offered)?;
        match &self.password {
            _ if offered.contains(&NO_PASSWORD) => socket.write_all(&[NO_PASSWORD])?,
            Some(password) if offered.contains(&PASSWORD) => {
                socket.write_all(&[PASSWORD])?;
                let challenge = [read(socket)?, read(socket)?];
                socket.write_all(challenge.map(|half| encrypt(padded(password), half)).as_flattened())?;
            }
            _ => return Ok(()),
        }
        read::<4>(socket).map(drop)
    }
}

fn read<const N: usize>(socket: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

/// Eight characters, which is all that RFB uses.
pub(crate) fn password_from(random: [u8; 16]) -> String {
    const ALPHABET: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    random[..8].iter().map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()])).collect()
}

pub(crate) fn password_file(password: &str) -> [u8; 8] {
    encrypt(FILE_KEY, padded(password))
}

fn padded(password: &str) -> [u8; 8] {
    std::array::from_fn(|index| password.as_bytes().get(index).copied().unwrap_or_default())
}

/// DES as VNC has it, with the bits of each byte of the key reversed.
fn encrypt(key: [u8; 8], block: [u8; 8]) -> [u8; 8] {
    let mut block = block.into();
    Des::new(&key.map(u8::reverse_bits).into()).encrypt_block(&mut block);
    block.into()
}
