//! One page's WebRTC session.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use serde::Serialize;
use str0m::bwe::{Bitrate, BweKind};
use str0m::change::SdpOffer;
use str0m::format::Codec;
use str0m::media::{MediaTime, Mid};
use str0m::net::{Protocol, Receive};
use str0m::rtp::Extension;
use str0m::{Candidate, Event, IceConnectionState, Input, Output, Rtc};
use tokio::time::{sleep_until, timeout};

use super::film::{Cut, Frame, Seat};
use super::pace::{LARGE_BYTES, time_to_send};
use super::port::{Datagram, Port};
use super::{Failure, Video};
use crate::resident;

/// For the offer, then for the connection, and for each message to be taken.
const PATIENCE: Duration = Duration::from_secs(15);
const FIRST_ESTIMATE: Bitrate = Bitrate::mbps(2);
/// More than is ever sent for long. It lets a large frame through without delay.
const WANTED: Bitrate = Bitrate::mbps(20);
/// The link is probed for that rate, and timers are kept exactly, until this long after a large frame has gone.
const BUSY: Duration = Duration::from_secs(3);
/// At other times, the library's timers would wake us hundreds of times a second to send padding.
const DOZE: Duration = Duration::from_millis(200);
/// A browser repeats its request for a key frame while that is still on its way.
const ANSWERING: Duration = Duration::from_secs(2);
const RESENDABLE_PACKETS: usize = 4096;
const RESENDABLE_FOR: Duration = Duration::from_secs(5);
/// Constrained Baseline, as the encoder writes it.
const PROFILE: u32 = 0x42e01f;

/// What the page is told.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Signal {
    Answer { sdp: String, port: u16 },
    Pointer { x: i32, y: i32 },
}

struct Peer {
    rtc: Rtc,
    /// Stands for our address. Forwarding hides the real one from us, so the page puts in the host that it reached.
    local: SocketAddr,
    track: Option<Mid>,
    seat: Option<Seat>,
    bitrate: Bitrate,
    began: Instant,
    busy_until: Instant,
    last_frame: Instant,
    last_timer: Instant,
    last_request: Instant,
}

/// Until the page, the link or the screen goes away.
pub async fn serve(mut page: WebSocket, video: &Video) -> Result<(), Failure> {
    let Ok(Some(Ok(Message::Text(offer)))) = timeout(PATIENCE, page.recv()).await else { return Ok(()) };
    let offer = SdpOffer::from_sdp_string(&offer).map_err(|error| Failure::Offer(error.to_string()))?;
    let port = video.port().await?;
    let mut inbox = port.inbox();
    let mut peer = Peer::new(port.number)?;
    let sdp = peer.rtc.sdp_api().accept_offer(offer)?.to_sdp_string();
    peer.tell(&mut page, Signal::Answer { sdp, port: port.number }).await;
    loop {
        let next_timer = peer.flush(&port, video).await?;
        if !peer.rtc.is_alive() {
            return Ok(());
        }
        let connect_by = peer.began + PATIENCE;
        let is_waiting = peer.seat.is_none();
        tokio::select! {
            message = page.recv() => if !matches!(message, Some(Ok(Message::Ping(_) | Message::Pong(_)))) {
                return Ok(());
            },
            () = sleep_until(connect_by.into()), if is_waiting => return Ok(()),
            () = sleep_until(next_timer.into()) => peer.tick()?,
            datagram = port.receive(&mut inbox) => peer.receive(&datagram)?,
            cut = async { peer.seat.as_mut()?.next().await }, if !is_waiting => match cut {
                Some(Cut::Frame(frame)) => peer.send(frame)?,
                Some(Cut::Pointer(at)) => peer.tell(&mut page, Signal::Pointer { x: at.x, y: at.y }).await,
                None => return Ok(()),
            },
        }
    }
}

impl Peer {
    fn new(port: u16) -> Result<Self, Failure> {
        // A lite agent only answers, so nothing is sent to any address that has not proved itself.
        let mut config = Rtc::builder()
            .set_ice_lite(true)
            .clear_codecs()
            .set_extension(5, Extension::PlayoutDelay)
            .enable_bwe(Some(FIRST_ESTIMATE));
        config.codec_config().add_h264(108.into(), Some(109.into()), true, PROFILE);
        let (began, local) = (Instant::now(), (Ipv4Addr::LOCALHOST, port).into());
        let mut rtc = config.build(began);
        rtc.add_local_candidate(Candidate::host(local, Protocol::Udp).map_err(str0m::RtcError::from)?);
        rtc.bwe().set_bitrate(Bitrate::ZERO, WANTED);
        Ok(Self {
            rtc,
            local,
            track: None,
            seat: None,
            bitrate: FIRST_ESTIMATE,
            began,
            busy_until: began + BUSY,
            last_frame: began,
            last_timer: began,
            last_request: began,
        })
    }

    async fn tell(&mut self, page: &mut WebSocket, signal: Signal) {
        if !matches!(timeout(PATIENCE, page.send(Message::text(resident::argument(&signal)))).await, Ok(Ok(()))) {
            self.rtc.disconnect();
        }
    }

    /// Sends what is due, and says when more will be.
    async fn flush(&mut self, port: &Port, video: &Video) -> Result<Instant, Failure> {
        loop {
            match self.rtc.poll_output()? {
                Output::Timeout(next) => return Ok(self.wake_for(next)),
                Output::Transmit(packet) => port.send(&packet.contents, packet.destination).await,
                Output::Event(event) => self.notice(event, video),
            }
        }
    }

    fn wake_for(&self, timer: Instant) -> Instant {
        let is_quiet = self.seat.is_some() && self.last_timer > self.busy_until.max(self.last_frame + DOZE);
        if is_quiet { timer.max(self.last_timer + DOZE) } else { timer }
    }

    fn tick(&mut self) -> Result<(), Failure> {
        self.last_timer = Instant::now();
        Ok(self.rtc.handle_input(Input::Timeout(self.last_timer))?)
    }

    fn notice(&mut self, event: Event, video: &Video) {
        match event {
            Event::MediaAdded(media) => {
                self.track = Some(media.mid);
                // By default resends are capped at a share of recent traffic, and a still screen has none.
                if let Some(stream) = self.rtc.direct_api().stream_tx_by_mid(media.mid, None) {
                    stream.set_rtx_cache(RESENDABLE_PACKETS, RESENDABLE_FOR, None);
                }
            }
            Event::Connected => self.seat = Some(video.film.join(self.bitrate.as_u64())),
            Event::IceConnectionStateChange(IceConnectionState::Disconnected) if self.seat.is_some() => {
                self.rtc.disconnect();
            }
            Event::KeyframeRequest(_) if self.last_request.elapsed() > ANSWERING => {
                self.last_request = Instant::now();
                self.seat.iter().for_each(Seat::ask_for_key_frame);
            }
            Event::EgressBitrateEstimate(BweKind::Twcc { estimate, .. }) => {
                self.bitrate = estimate;
                self.seat.iter().for_each(|seat| seat.set_bitrate(estimate.as_u64()));
            }
            _ => {}
        }
    }

    fn receive(&mut self, datagram: &Datagram) -> Result<(), Failure> {
        let Ok(packet) = Receive::new(Protocol::Udp, datagram.source, self.local, &datagram.bytes) else {
            return Ok(());
        };
        let input = Input::Receive(Instant::now(), packet);
        if self.rtc.accepts(&input) {
            self.rtc.handle_input(input)?;
        }
        Ok(())
    }

    fn send(&mut self, frame: Frame) -> Result<(), Failure> {
        if frame.bytes.len() >= LARGE_BYTES {
            let sent_by = frame.taken + time_to_send(frame.bytes.len(), self.bitrate.as_u64());
            self.busy_until = self.busy_until.max(sent_by + BUSY);
        }
        self.last_frame = Instant::now();
        let wanted = if frame.taken < self.busy_until { WANTED } else { Bitrate::ZERO };
        self.rtc.bwe().set_bitrate(Bitrate::ZERO, wanted);
        let unusable = || Failure::Offer("it takes no H.264 video".into());
        let writer = self.track.and_then(|track| self.rtc.writer(track)).ok_or_else(unusable)?;
        let format = writer.payload_params().find(|format| format.spec().codec == Codec::H264);
        let payload_type = format.ok_or_else(unusable)?.pt();
        let time = MediaTime::from(frame.taken.saturating_duration_since(self.began));
        // Each frame is to be shown at once, rather than smoothly.
        let writer = writer.playout_delay(MediaTime::ZERO, MediaTime::ZERO);
        Ok(writer.write(payload_type, frame.taken, time, frame.bytes)?)
    }
}
