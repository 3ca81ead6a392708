//! The picture as WebRTC video. The page keeps RFB for all else, and for the picture whenever this fails.

mod encoder;
mod film;
mod pace;
mod peer;
mod port;

use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use axum::extract::ws::WebSocketUpgrade;
use axum::http::StatusCode;
use axum::routing::{MethodRouter, get};
use tokio::sync::Mutex;

use self::film::Film;
use self::port::Port;
use super::{Options, has_video};

const MOST_PEERS: usize = 16;
const LONGEST_OFFER: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("UDP {0} cannot be used: {1}")]
    Port(SocketAddr, std::io::Error),
    #[error("{MOST_PEERS} pages have it already")]
    Full,
    #[error("the page's offer is not usable: {0}")]
    Offer(String),
    #[error("WebRTC failed: {0}")]
    Rtc(#[from] str0m::RtcError),
    #[error("the encoder failed: {0}")]
    Encoder(#[from] openh264::Error),
    #[error(transparent)]
    Display(#[from] a11y_display::Error),
}

impl Failure {
    fn log(self) {
        tracing::warn!("no video, because {self}");
    }
}

struct Video {
    address: SocketAddr,
    /// Its peers own it, so that it closes with the last of them.
    port: Mutex<Weak<Port>>,
    film: Arc<Film>,
}

impl Video {
    async fn port(&self) -> Result<Arc<Port>, Failure> {
        let mut slot = self.port.lock().await;
        if slot.strong_count() >= MOST_PEERS {
            return Err(Failure::Full);
        }
        if let Some(port) = slot.upgrade() {
            return Ok(port);
        }
        let port = Arc::new(Port::open(self.address).await.map_err(|error| Failure::Port(self.address, error))?);
        *slot = Arc::downgrade(&port);
        Ok(port)
    }
}

/// A WebSocket on which the page makes its offer. The video lasts as long as that stays open.
pub fn route<S: Clone + Send + Sync + 'static>(options: &Options) -> MethodRouter<S> {
    let (display, address) = (options.display.clone(), (options.listen.ip(), options.udp_port.unwrap_or(0)).into());
    let video = Arc::new(Video { address, port: Mutex::default(), film: Arc::new(Film::of(display.clone())) });
    get(async move |upgrade: WebSocketUpgrade| {
        let serve = async move |page| peer::serve(page, &video).await.unwrap_or_else(Failure::log);
        has_video(&display)
            .then(|| upgrade.max_message_size(LONGEST_OFFER).on_upgrade(serve))
            .ok_or(StatusCode::NOT_FOUND)
    })
}
