//! Moving, clicking and scrolling.

use std::str::FromStr;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Chord, Display, Error, Point, Result};

/// Milliseconds. Chromium takes two presses with one timestamp for the same press.
const BETWEEN_CLICKS: u32 = 10;

/// How long a click with a borrowed key held waits for the app.
const HOLD_PATIENCE: Duration = Duration::from_secs(2);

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
    /// Its number in X and RFB.
    pub(crate) fn code(self) -> u8 {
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
    /// X and RFB report the wheel as four buttons.
    pub(crate) fn code(self) -> u8 {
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
            _ => Err(Error::parse(text, "a button: left, middle, right, back or forward")),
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
        self.backend.position()
    }

    pub fn move_pointer(&self, to: Point) -> Result<()> {
        let _turn = self.begin_input()?;
        self.check_on_screen(to)?;
        self.backend.send_motion(to)?;
        self.backend.sync()
    }

    /// Presses or releases a button where the pointer is. It stays down between calls.
    pub fn button(&self, button: Button, down: bool) -> Result<()> {
        let mut held = self.begin_input()?;
        if down {
            held.buttons.insert(button);
        } else {
            held.buttons.remove(&button);
        }
        self.backend.send_button(button, down)?;
        self.backend.await_delivery()
    }

    /// Moves, then makes the buttons match an RFB mask. Each wheel bit that is set turns one notch.
    pub fn pointer_event(&self, at: Point, mask: u8) -> Result<()> {
        let is_set = |code: u8| mask & 1 << (code - 1) != 0;
        self.move_pointer(at)?;
        for button in [Button::Left, Button::Middle, Button::Right, Button::Back] {
            let is_down = self.begin_input()?.buttons.contains(&button);
            if is_down != is_set(button.code()) {
                self.button(button, !is_down)?;
            }
        }
        let directions = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
        directions.into_iter().filter(|way| is_set(way.code())).try_for_each(|way| self.wheel(at, way, 1))
    }

    /// Clicks `count` times in quick succession, with the keys of `hold` down.
    pub fn click(&self, at: Point, button: Button, count: u8, hold: Option<&Chord>) -> Result<()> {
        Error::check_range("the number of clicks", count, 1, u8::MAX.into())?;
        let mut held = self.begin_input()?;
        self.check_on_screen(at)?;
        held.buttons.remove(&button);
        self.backend.send_motion(at)?;
        let clicks = || {
            for earlier in 0..count {
                if earlier > 0 {
                    self.backend.send_pause(at, BETWEEN_CLICKS)?;
                }
                self.backend.send_button(button, true)?;
                self.backend.send_button(button, false)?;
            }
            // The app sees the modifiers of the moment when the manager lets each press through.
            (0..count).try_for_each(|_| self.backend.await_delivery())
        };
        match hold {
            Some(chord) => self.holding(chord, Instant::now() + HOLD_PATIENCE, clicks),
            None => clicks(),
        }
    }

    pub fn wheel(&self, at: Point, direction: Direction, notches: u32) -> Result<()> {
        Error::check_range("the number of wheel notches", notches, 0, 10_000)?;
        let _turn = self.begin_input()?;
        self.check_on_screen(at)?;
        self.backend.send_motion(at)?;
        self.backend.send_wheel(direction, notches)?;
        self.backend.await_delivery()
    }

    pub(super) fn check_on_screen(&self, point: Point) -> Result<()> {
        let screen = self.screen()?;
        screen.contains(point).then_some(()).ok_or(Error::OffScreen { point, screen })
    }
}
