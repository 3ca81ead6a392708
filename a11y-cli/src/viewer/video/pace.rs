//! When the next frame is due and how fine it is, so that the link is never overfilled and a still screen ends sharp.

use std::time::{Duration, Instant};

/// H.264 quantisers. OpenH264 redraws an unchanged block only if it was coded above 26, and 6 or more above the frame.
const SHARP: u8 = 21;
const MOVING: u8 = 27;
const ROUGH: u8 = 39;
const ROUGHEST: u8 = 51;
const STEP: u8 = 6;

const FRAME: Duration = Duration::from_millis(33);
/// A frame that takes longer than this to send makes the next ones rougher.
const SLOW: Duration = Duration::from_millis(120);
/// A browser gives up on a frame after three seconds, resends included.
const TOO_SLOW: Duration = Duration::from_secs(1);
const SETTLED: Duration = Duration::from_millis(300);
/// Smaller changes, such as a spinner, do not put off the sharpening of all else.
pub const LARGE_BYTES: usize = 2000;
/// A browser that gets no frame for three seconds asks for a key frame. A repeat also shows it that one was lost.
const HEARTBEAT: Duration = Duration::from_secs(2);
const KEY_FRAME_GAP: Duration = Duration::from_secs(1);
/// Of the link. The rest is for headers and resends.
const SHARE: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub quantiser: u8,
    pub is_key: bool,
    is_change: bool,
    is_sharpening: bool,
    /// Whether it may redraw what has not changed, which a rougher frame would only undo.
    refines: bool,
}

impl Plan {
    /// What to send instead, if the frame came out too large for the link. It is sharpened later, in steps.
    pub fn rougher(self, bytes: usize, bitrate: u64) -> Option<Self> {
        let is_too_large = time_to_send(bytes, bitrate) > TOO_SLOW && !self.refines && self.quantiser < ROUGHEST;
        // No later frame may build on the one that is dropped.
        is_too_large.then_some(Self { quantiser: self.quantiser + STEP, is_key: true, ..self })
    }
}

pub struct Pace {
    /// For changes, as the link allows.
    quantiser: u8,
    /// The roughest that any part of the picture may be.
    shown: u8,
    sharpen_at: Instant,
    wants_key_frame: bool,
    key_frame_at: Instant,
    last_time: Instant,
    last_bytes: usize,
    last_quantiser: u8,
}

pub fn time_to_send(bytes: usize, bitrate: u64) -> Duration {
    Duration::from_secs_f64(bytes as f64 * 8.0 / (bitrate.max(1) as f64 * SHARE))
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            quantiser: MOVING,
            shown: SHARP,
            sharpen_at: now,
            wants_key_frame: false,
            key_frame_at: now,
            last_time: now,
            last_bytes: 0,
            last_quantiser: SHARP,
        }
    }

    pub fn ask_for_key_frame(&mut self) {
        self.wants_key_frame = true;
    }

    /// How much longer the last frame holds the link. Changes meanwhile go into one frame.
    pub fn busy_for(&self, now: Instant, bitrate: u64) -> Option<Duration> {
        let free_at = self.last_time + time_to_send(self.last_bytes, bitrate).max(FRAME);
        (now < free_at).then(|| free_at - now)
    }

    pub fn plan(&self, now: Instant, is_change: bool) -> Option<Plan> {
        let is_key = self.wants_key_frame && now >= self.key_frame_at;
        let is_sharpening = self.shown > SHARP && now >= self.sharpen_at && !is_key;
        let quantiser = if is_sharpening {
            self.shown - STEP
        } else if is_key {
            self.quantiser
        } else if is_change {
            self.quantiser.max(self.last_quantiser - STEP)
        } else if now >= self.last_time + HEARTBEAT {
            self.shown
        } else {
            return None;
        };
        let refines = is_sharpening || (!is_key && quantiser < self.last_quantiser);
        Some(Plan { quantiser, is_key, is_change, is_sharpening, refines })
    }

    pub fn sent(&mut self, plan: Plan, now: Instant, bytes: usize, bitrate: u64) {
        let time = time_to_send(bytes, bitrate);
        if plan.is_sharpening || self.shown == SHARP || bytes >= LARGE_BYTES {
            self.sharpen_at = now + time + SETTLED;
        }
        self.shown = if plan.is_sharpening || plan.is_key { plan.quantiser } else { self.shown.max(plan.quantiser) };
        if plan.is_key {
            (self.wants_key_frame, self.key_frame_at) = (false, now + time + KEY_FRAME_GAP);
        } else if plan.is_change && !plan.is_sharpening {
            if time > SLOW {
                self.quantiser = (self.quantiser + STEP).min(ROUGH);
            } else if time < FRAME / 2 {
                self.quantiser = (self.quantiser - STEP).max(MOVING);
            }
        }
        (self.last_time, self.last_bytes, self.last_quantiser) = (now, bytes, plan.quantiser);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(10);

    /// Ten seconds in which every change, if there are any, takes this many bytes. Gives the frames sent.
    fn play(pace: &mut Pace, now: &mut Instant, change: Option<usize>, bitrate: u64) -> Vec<Plan> {
        let frames = (0..1000).filter_map(|_| {
            *now += TICK;
            let plan = pace.plan(*now, change.is_some()).filter(|_| pace.busy_for(*now, bitrate).is_none())?;
            pace.sent(plan, *now, change.unwrap_or(50), bitrate);
            Some(plan)
        });
        frames.collect()
    }

    #[test]
    fn motion_fits_any_link_and_stillness_ends_sharp_and_quiet() {
        let mut chance = fastrand::Rng::with_seed(1);
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        for _ in 0..100 {
            let (bytes, bitrate) = (1 << chance.usize(6..17), 1 << chance.u64(18..26));
            let moving = play(&mut pace, &mut now, Some(bytes), bitrate);
            assert!((moving.len() - 1) * bytes * 8 <= bitrate as usize * 10, "{bytes} bytes at {bitrate}");
            if time_to_send(bytes, bitrate) > SLOW {
                assert_eq!(moving.last().unwrap().quantiser, ROUGH);
            }
            assert_eq!(play(&mut pace, &mut now, None, bitrate).last().unwrap().quantiser, SHARP);
            assert_eq!(play(&mut pace, &mut now, None, bitrate).len(), 5);
        }
    }

    #[test]
    fn a_spinner_does_not_keep_the_picture_rough() {
        let mut now = Instant::now();
        let frames = play(&mut Pace::new(now), &mut now, Some(200), 1 << 20);
        assert!(frames[..15].iter().any(|frame| frame.quantiser == SHARP));
    }

    #[test]
    fn a_frame_too_large_for_the_link_is_made_rougher_but_not_for_ever() {
        let now = Instant::now();
        let plan = Pace::new(now).plan(now, true).unwrap();
        assert_eq!(plan.rougher(300_000, 1 << 24), None);
        let last = std::iter::successors(Some(plan), |plan| plan.rougher(300_000, 1 << 20)).last().unwrap();
        assert_eq!((last.quantiser, last.is_key), (ROUGHEST, true));
    }

    #[test]
    fn each_request_gets_one_key_frame() {
        let mut now = Instant::now();
        let mut pace = Pace::new(now);
        for change in [None, Some(5000)] {
            pace.ask_for_key_frame();
            assert_eq!(play(&mut pace, &mut now, change, 1 << 20).iter().filter(|frame| frame.is_key).count(), 1);
        }
    }
}
