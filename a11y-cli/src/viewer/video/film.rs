//! The thread that captures and encodes the screen, once for all who watch, and only while they do.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use a11y_display::{Display, DisplayName, Point, ScreenChanges};
use tokio::sync::mpsc;

use super::Failure;
use super::encoder::{Encoder, Picture};
use super::pace::Pace;

/// How often a still screen's pointer and audience are looked at.
const GLANCE: Duration = Duration::from_millis(100);
/// A peer that falls this many cuts behind is let go.
const BACKLOG: usize = 128;

#[derive(Clone)]
pub struct Frame {
    pub bytes: Arc<[u8]>,
    pub taken: Instant,
}

#[derive(Clone)]
pub enum Cut {
    Frame(Frame),
    /// The picture has no pointer, since whoever has control sees their own.
    Pointer(Point),
}

struct Wishes {
    bitrate: AtomicU64,
    key_frame: AtomicBool,
}

/// A place in the audience.
pub struct Seat {
    wishes: Arc<Wishes>,
    cuts: mpsc::Receiver<Cut>,
}

impl Seat {
    /// `None` once the film has failed.
    pub async fn next(&mut self) -> Option<Cut> {
        self.cuts.recv().await
    }

    pub fn ask_for_key_frame(&self) {
        self.wishes.key_frame.store(true, Relaxed);
    }

    pub fn set_bitrate(&self, bits_per_second: u64) {
        self.wishes.bitrate.store(bits_per_second, Relaxed);
    }
}

struct Watcher {
    wishes: Arc<Wishes>,
    cuts: mpsc::Sender<Cut>,
    pointer: Option<Point>,
}

pub struct Film {
    display: DisplayName,
    /// `Some` for as long as the thread runs.
    audience: Mutex<Option<Vec<Watcher>>>,
}

impl Film {
    pub fn of(display: DisplayName) -> Self {
        Self { display, audience: Mutex::default() }
    }

    pub fn join(self: &Arc<Self>, bitrate: u64) -> Seat {
        let wishes = Arc::new(Wishes { bitrate: bitrate.into(), key_frame: true.into() });
        let (sender, cuts) = mpsc::channel(BACKLOG);
        let start = || {
            let film = self.clone();
            std::thread::spawn(move || {
                if let Err(failure) = film.run() {
                    failure.log();
                    *film.audience() = None;
                }
            });
            Vec::new()
        };
        self.audience().get_or_insert_with(start).push(Watcher { wishes: wishes.clone(), cuts: sender, pointer: None });
        Seat { wishes, cuts }
    }

    fn audience(&self) -> MutexGuard<'_, Option<Vec<Watcher>>> {
        self.audience.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self) -> Result<(), Failure> {
        let (display, changes) = (Display::connect(&self.display)?, ScreenChanges::watch(&self.display)?);
        let (mut picture, mut encoder) = (Picture::default(), Encoder::default());
        let (mut pace, mut is_stale) = (Pace::new(Instant::now()), true);
        while let Some((bitrate, wants_key_frame)) = self.attend(display.pointer()?) {
            if wants_key_frame {
                pace.ask_for_key_frame();
            }
            if let Some(busy) = pace.busy_for(Instant::now(), bitrate) {
                std::thread::sleep(busy.min(GLANCE));
                continue;
            }
            let patience = if is_stale { Duration::ZERO } else { GLANCE };
            is_stale |= changes.wait(Instant::now() + patience)?;
            let taken = Instant::now();
            let Some(mut plan) = pace.plan(taken, is_stale) else { continue };
            if std::mem::take(&mut is_stale) {
                display.with_frame(|pixels, size| picture.read(pixels, size))?;
            }
            let bytes: Arc<[u8]> = loop {
                let bytes = encoder.encode(&picture, plan.quantiser, plan.is_key)?;
                match plan.rougher(bytes.len(), bitrate) {
                    Some(rougher) => plan = rougher,
                    None => break bytes.into(),
                }
            };
            pace.sent(plan, taken, bytes.len(), bitrate);
            let cut = Cut::Frame(Frame { bytes, taken });
            if let Some(audience) = &mut *self.audience() {
                audience.retain(|watcher| watcher.cuts.try_send(cut.clone()).is_ok());
            }
        }
        Ok(())
    }

    /// Shows everyone the pointer. Gives the slowest link's rate and whether a key frame is wanted, or `None` to stop.
    fn attend(&self, pointer: Point) -> Option<(u64, bool)> {
        let mut slot = self.audience();
        let audience = slot.as_mut()?;
        audience.retain_mut(|watcher| match watcher.pointer.replace(pointer) {
            Some(known) if known == pointer => !watcher.cuts.is_closed(),
            _ => watcher.cuts.try_send(Cut::Pointer(pointer)).is_ok(),
        });
        let asking = audience.iter().filter(|watcher| watcher.wishes.key_frame.swap(false, Relaxed)).count();
        let slowest = audience.iter().map(|watcher| watcher.wishes.bitrate.load(Relaxed)).min();
        if slowest.is_none() {
            *slot = None;
        }
        Some((slowest?, asking > 0))
    }
}
