//! What a display server must do. Gestures, typing and screenshots are built on this once, for all of them.

use std::time::Instant;

use crate::capture::Canvas;
use crate::input::Typist;
use crate::{Button, Chord, Direction, Event, Key, Point, Pong, Rect, Result, Size, Window, WindowId};

pub type Listener = Box<dyn Fn(Event) + Send + Sync>;

pub trait Backend: Windows + Control + Pointer + Keys + Pixels + Clipboard + Send + Sync {
    fn screen(&self) -> Result<Rect>;
    fn has_window_manager(&self) -> Result<bool>;
    /// The means by which input reaches every window.
    fn check_input(&self) -> Result<&'static str>;
    /// The server's process, if it is on this machine and in our pid namespace.
    fn server_pid(&self) -> Option<u32>;
    fn on_event(&self, listener: Listener);
    /// Returns once the server has carried out every request so far.
    fn sync(&self) -> Result<()>;
    fn ping(&self, id: WindowId, deadline: Instant) -> Result<Pong>;
    fn as_x11(&self) -> Option<&crate::x11::X11>;
}

pub trait Windows {
    fn check_positions(&self) -> Result<()>;
    fn windows(&self) -> Result<Vec<Window>>;
    fn window_at(&self, point: Point) -> Result<Option<WindowId>>;
    fn focused_window(&self) -> Result<Option<WindowId>>;
    /// The process behind a window, if it can be watched from here.
    fn owner(&self, id: WindowId) -> Result<Option<u32>>;

    fn window(&self, id: WindowId) -> Result<Window> {
        let found = self.windows()?.into_iter().find(|window| window.id == id);
        found.ok_or(crate::Error::NoWindow(id))
    }
}

pub trait Control {
    fn activate(&self, id: WindowId, deadline: Instant) -> Result<()>;
    fn close(&self, id: WindowId) -> Result<()>;
    fn move_window(&self, id: WindowId, to: Point, deadline: Instant) -> Result<()>;
    fn resize_window(&self, id: WindowId, size: Size, deadline: Instant) -> Result<()>;
    fn maximize(&self, id: WindowId, deadline: Instant) -> Result<()>;
    fn minimize(&self, id: WindowId, deadline: Instant) -> Result<()>;
}

/// Events may stay queued until [`Backend::sync`] or [`Pointer::await_delivery`].
pub trait Pointer {
    fn position(&self) -> Result<Point>;
    fn send_motion(&self, to: Point) -> Result<()>;
    fn send_button(&self, button: Button, down: bool) -> Result<()>;
    fn send_wheel(&self, direction: Direction, notches: u32) -> Result<()>;
    /// Holds later events back, with the pointer where it is.
    fn send_pause(&self, at: Point, milliseconds: u32) -> Result<()>;
    /// Returns once no later key or ping can overtake the presses so far.
    fn await_delivery(&self) -> Result<()>;
}

pub trait Keys {
    /// Taps the start of `batch`, and says how many keys that was. `None` if the deadline came first.
    /// `all` is the batch and what follows it.
    fn tap(&self, typist: &mut Typist, batch: &[Key], all: &[Key], deadline: Instant) -> Result<Option<usize>>;
    /// Runs `inside` with the chord held down.
    fn chord(
        &self,
        typist: &mut Typist,
        chord: &Chord,
        deadline: Instant,
        inside: &dyn Fn() -> Result<()>,
    ) -> Result<()>;
    /// Undoes any change to the layout that the person's own keyboard would notice.
    fn restore_layout(&self, typist: &mut Typist, deadline: Instant) -> Result<()>;
}

pub trait Pixels {
    fn read_pixel(&self) -> Result<()>;
    /// Lends `work` the pixels of an area that lies within the screen.
    fn with_pixels(&self, screen: Rect, area: Rect, work: &mut dyn FnMut(Canvas) -> Result<()>) -> Result<()>;
}

pub trait Clipboard {
    fn clipboard_text(&self, deadline: Instant) -> Result<Option<String>>;
    fn set_clipboard_text(&self, text: String) -> Result<()>;
}
