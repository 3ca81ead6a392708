//! The one UDP port that all peers share.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::net::UdpSocket;
use tokio::sync::broadcast;

/// A browser sends only handshakes and reports, which fit a packet.
const LONGEST_DATAGRAM: usize = 2048;
const BACKLOG: usize = 256;

#[derive(Clone)]
pub struct Datagram {
    pub source: SocketAddr,
    pub bytes: Arc<[u8]>,
}

pub struct Port {
    socket: UdpSocket,
    pub number: u16,
    arrivals: broadcast::Sender<Datagram>,
}

/// One peer's copy of all that arrives. Only the peer can tell what is meant for it.
pub struct Inbox(broadcast::Receiver<Datagram>);

impl Port {
    pub async fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address).await?;
        Ok(Self { number: socket.local_addr()?.port(), socket, arrivals: broadcast::Sender::new(BACKLOG) })
    }

    pub fn inbox(&self) -> Inbox {
        Inbox(self.arrivals.subscribe())
    }

    /// Whichever peer is waiting reads the socket for all of them. Safe to cancel.
    pub async fn receive(&self, inbox: &mut Inbox) -> Datagram {
        let mut buffer = [0; LONGEST_DATAGRAM];
        loop {
            tokio::select! {
                biased;
                arrival = inbox.0.recv() => if let Ok(datagram) = arrival {
                    return datagram;
                },
                read = self.socket.recv_from(&mut buffer) => if let Ok((length, source)) = read {
                    // A socket on `[::]` gives IPv4 addresses in IPv6's form, which ICE would echo back.
                    let source = SocketAddr::new(source.ip().to_canonical(), source.port());
                    let _ = self.arrivals.send(Datagram { source, bytes: buffer[..length].into() });
                },
            }
        }
    }

    /// A packet that cannot be sent counts as lost, which WebRTC mends.
    pub async fn send(&self, bytes: &[u8], to: SocketAddr) {
        let _ = self.socket.send_to(bytes, to).await;
    }
}
