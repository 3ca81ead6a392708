//! Events of the virtual pointer.

use std::time::Duration;

use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};

use super::Wayland;
use super::devices::now;
use crate::backend::{Backend, Pointer};
use crate::{Button, Direction, Error, Point, Result, lock};

/// Toolkits take this much movement of an axis for one notch of a wheel.
const NOTCH: f64 = 10.0;
/// A compositor drops an app that lets events pile up, so many notches go in few events.
const MOST_WHEEL_EVENTS: u32 = 50;

impl Pointer for Wayland {
    fn position(&self) -> Result<Point> {
        lock(&self.devices()?.position).ok_or(Error::Unsupported("finding the pointer before it has been moved"))
    }

    fn send_motion(&self, to: Point) -> Result<()> {
        let (devices, screen) = (self.devices()?, self.screen()?);
        // A quarter of the way into the pixel, so that no rounding leaves it.
        let [x, y, width, height] = [to.x, to.y, screen.width, screen.height].map(|length| length as u32 * 4);
        devices.pointer.motion_absolute(now(), x + 1, y + 1, width, height);
        devices.pointer.frame();
        *lock(&devices.position) = Some(to);
        Ok(())
    }

    fn send_button(&self, button: Button, down: bool) -> Result<()> {
        // The kernel's BTN_LEFT and those after it.
        let code = match button {
            Button::Left => 0x110,
            Button::Right => 0x111,
            Button::Middle => 0x112,
            Button::Back => 0x113,
            Button::Forward => 0x114,
        };
        let pointer = &self.devices()?.pointer;
        pointer.button(now(), code, if down { ButtonState::Pressed } else { ButtonState::Released });
        pointer.frame();
        Ok(())
    }

    fn send_wheel(&self, direction: Direction, notches: u32) -> Result<()> {
        let (axis, sign) = match direction {
            Direction::Up => (Axis::VerticalScroll, -1),
            Direction::Down => (Axis::VerticalScroll, 1),
            Direction::Left => (Axis::HorizontalScroll, -1),
            Direction::Right => (Axis::HorizontalScroll, 1),
        };
        let (pointer, events) = (&self.devices()?.pointer, notches.min(MOST_WHEEL_EVENTS));
        for event in 0..events {
            let steps = sign * ((notches + event) / events).cast_signed();
            pointer.axis_discrete(now(), axis, f64::from(steps) * NOTCH, steps);
            pointer.axis_source(AxisSource::Wheel);
            pointer.frame();
        }
        Ok(())
    }

    fn send_pause(&self, _: Point, milliseconds: u32) -> Result<()> {
        self.sync().map(|()| std::thread::sleep(Duration::from_millis(milliseconds.into())))
    }

    fn await_delivery(&self) -> Result<()> {
        self.sync()
    }
}
