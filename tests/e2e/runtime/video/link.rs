//! A forwarded port, as a container or a tunnel has, whose UDP side can be made bad.

use std::net::{Shutdown, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread::spawn;
use std::time::{Duration, Instant};

/// Where the viewer listens. The browser is given the same port of 127.0.0.1.
pub const FAR: &str = "127.0.0.3";

#[derive(Clone, Copy, PartialEq)]
pub enum Udp {
    Blocked,
    /// Towards the browser, drops what exceeds a megabit a second, and one in fifty of the rest.
    Poor,
}

/// When all that was admitted would have gone.
struct Bucket(Instant);

impl Bucket {
    fn admits(&mut self, bytes: usize) -> bool {
        let has_room = self.0 < Instant::now() + Duration::from_millis(200);
        if has_room {
            self.0 = self.0.max(Instant::now()) + Duration::from_micros(8 * bytes as u64);
        }
        has_room
    }
}

pub struct Link(Arc<Mutex<Udp>>);

impl Link {
    /// Its threads end with the test's process.
    pub fn forward(port: u16, udp: Udp) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect((FAR, port)) else { continue };
                for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                    spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write)));
                }
            }
        });
        let link = Self(Arc::new(Mutex::new(udp)));
        let (socket, udp) = (UdpSocket::bind(("127.0.0.1", port)).unwrap(), link.0.clone());
        spawn(move || {
            let (viewer, mut browser) = (format!("{FAR}:{port}").parse().unwrap(), None);
            let (mut packet, mut chance) = ([0; 2048], fastrand::Rng::with_seed(1));
            let mut bucket = Bucket(Instant::now());
            while let Ok((length, from)) = socket.recv_from(&mut packet) {
                let to = if from == viewer { browser } else { Some(viewer) };
                browser = Some(from).filter(|&from| from != viewer).or(browser);
                let passes = match *udp.lock().unwrap() {
                    Udp::Blocked => false,
                    Udp::Poor => from != viewer || (bucket.admits(length) && chance.u8(..50) > 0),
                };
                if let Some(to) = to.filter(|_| passes) {
                    let _ = socket.send_to(&packet[..length], to);
                }
            }
        });
        link
    }

    pub fn set(&self, udp: Udp) {
        *self.0.lock().unwrap() = udp;
    }
}
