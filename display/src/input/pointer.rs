//! Moving, clicking, scrolling and dragging.

use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, MOTION_NOTIFY_EVENT,
};

use crate::x11::Server;
use crate::{Chord, Display, Error, Point, Result, WindowId};

/// How long a click waits for the window manager to pass it on.
const MANAGER_PATIENCE: Duration = Duration::from_secs(1);

/// How long each stage of a drag waits for an app that is busy.
const APP_PATIENCE: Duration = Duration::from_secs(2);

/// GTK 4 starts no drag-and-drop until the button has been down for 100 ms.
const DRAG_HOLD: Duration = Duration::from_millis(120);

/// Toolkits merge the motion within one frame, so each step of a drag gets a frame of its own.
const DRAG_FRAME: Duration = Duration::from_millis(17);
const DRAG_STEPS: i32 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Button {
    pub(super) fn code(self) -> u8 {
        match self {
            Self::Left => 1,
            Self::Middle => 2,
            Self::Right => 3,
            Self::Back => 8,
            Self::Forward => 9,
        }
    }
}

impl Direction {
    /// X reports the wheel as four buttons.
    fn code(self) -> u8 {
        match self {
            Self::Up => 4,
            Self::Down => 5,
            Self::Left => 6,
            Self::Right => 7,
        }
    }
}

impl FromStr for Button {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "left" | "1" => Ok(Self::Left),
            "middle" | "2" => Ok(Self::Middle),
            "right" | "3" => Ok(Self::Right),
            "back" | "8" => Ok(Self::Back),
            "forward" | "9" => Ok(Self::Forward),
            _ => Err(Error::parse(
                text,
                "a button: left, middle, right, back or forward",
            )),
        }
    }
}

impl FromStr for Direction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "up" => Ok(Self::Up),
            "down" => Ok(Self::Down),
            "left" => Ok(Self::Left),
            "right" => Ok(Self::Right),
            _ => Err(Error::parse(text, "a direction: up, down, left or right")),
        }
    }
}

impl Display {
    pub fn pointer(&self) -> Result<Point> {
        let pointer = self.server.conn.query_pointer(self.server.root)?.reply()?;
        Ok(Point::new(pointer.root_x.into(), pointer.root_y.into()))
    }

    pub fn move_pointer(&self, to: Point) -> Result<()> {
        let _turn = self.begin_input()?;
        self.check_on_screen(to)?;
        self.server.fake_motion(to)?;
        self.server.sync()
    }

    /// Presses or releases a button where the pointer is. It stays down between calls.
    pub fn button(&self, button: Button, down: bool) -> Result<()> {
        let mut held = self.begin_input()?;
        if down {
            held.buttons.insert(button);
        } else {
            held.buttons.remove(&button);
        }
        self.server.fake_button(button.code(), down)?;
        self.await_delivery()
    }

    /// Clicks `count` times in quick succession, with the keys of `hold` down.
    pub fn click(&self, at: Point, button: Button, count: u8, hold: Option<&Chord>) -> Result<()> {
        Error::check_range("the number of clicks", count, 1, u8::MAX.into())?;
        let mut held = self.begin_input()?;
        self.check_on_screen(at)?;
        held.buttons.remove(&button);
        self.server.fake_motion(at)?;
        let clicks = || {
            (0..count).try_for_each(|_| self.server.fake_click(button.code()))?;
            // The app sees the modifiers of the moment when the manager lets each press through.
            (0..count).try_for_each(|_| self.await_delivery())
        };
        match hold {
            Some(chord) => self.holding(chord, Instant::now() + APP_PATIENCE, clicks),
            None => clicks(),
        }
    }

    pub fn wheel(&self, at: Point, direction: Direction, notches: u32) -> Result<()> {
        Error::check_range("the number of wheel notches", notches, 0, 10_000)?;
        let _turn = self.begin_input()?;
        self.check_on_screen(at)?;
        self.server.fake_motion(at)?;
        (0..notches).try_for_each(|_| self.server.fake_click(direction.code()))?;
        self.await_delivery()
    }

    /// Presses at `from`, moves to `to` in steps and releases. The button is up after an error too.
    pub fn drag(&self, from: Point, to: Point, button: Button, deadline: Instant) -> Result<()> {
        let mut held = self.begin_input()?;
        self.check_on_screen(from)?;
        self.check_on_screen(to)?;
        held.buttons.remove(&button);
        let (source, target) = (self.window_at(from)?, self.window_at(to)?);
        self.server.fake_motion(from)?;
        self.server.fake_button(button.code(), true)?;
        let moved = self.drag_along(from, to, [source, target], deadline);
        self.server.fake_button(button.code(), false)?;
        self.server.sync().and(moved)
    }

    fn drag_along(
        &self,
        from: Point,
        to: Point,
        [source, target]: [Option<WindowId>; 2],
        deadline: Instant,
    ) -> Result<()> {
        self.await_delivery()?;
        self.await_apps(&[source], deadline)?;
        thread::sleep(DRAG_HOLD);
        let between = |a: i32, b: i32, step| a + (b - a) * step / DRAG_STEPS;
        // The last point is visited again, for a target that only learnt of the drag on arrival.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS; 2]) {
            self.server.fake_motion(Point::new(
                between(from.x, to.x, step),
                between(from.y, to.y, step),
            ))?;
            self.server.sync()?;
            thread::sleep(DRAG_FRAME);
            // The source tells the target where the pointer is, and drops only once that answered.
            let apps = [source, target, source];
            self.await_apps(&apps[..if step == DRAG_STEPS { 3 } else { 1 }], deadline)?;
        }
        Ok(())
    }

    /// Browsers decide about a drag in other processes, so a ping alone is not enough.
    fn await_apps(&self, windows: &[Option<WindowId>], deadline: Instant) -> Result<()> {
        let never = AtomicBool::new(false);
        for &window in windows.iter().flatten() {
            if self.await_receipt(window, deadline, &never)? {
                self.await_rest(
                    window,
                    true,
                    deadline.min(Instant::now() + APP_PATIENCE),
                    &never,
                )?;
            }
        }
        (Instant::now() < deadline)
            .then_some(())
            .ok_or(Error::Timeout("the app to follow the drag"))
    }

    /// A window manager holds each press back until it has moved the focus. Keys and pings sent
    /// meanwhile would overtake it.
    fn await_delivery(&self) -> Result<()> {
        match self.await_manager(Instant::now() + MANAGER_PATIENCE) {
            Ok(()) | Err(Error::Timeout(_)) => self.server.sync(),
            failed => failed,
        }
    }

    fn check_on_screen(&self, point: Point) -> Result<()> {
        let screen = self.screen()?;
        screen
            .contains(point)
            .then_some(())
            .ok_or(Error::OffScreen { point, screen })
    }
}

impl Server {
    fn fake_motion(&self, to: Point) -> Result<()> {
        self.fake(MOTION_NOTIFY_EVENT, 0, to.x as i16, to.y as i16)
    }

    pub(super) fn fake_button(&self, code: u8, down: bool) -> Result<()> {
        self.fake(
            if down {
                BUTTON_PRESS_EVENT
            } else {
                BUTTON_RELEASE_EVENT
            },
            code,
            0,
            0,
        )
    }

    fn fake_click(&self, code: u8) -> Result<()> {
        self.fake_button(code, true)?;
        self.fake_button(code, false)
    }
}
