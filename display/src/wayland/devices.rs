//! Real input, through a virtual keyboard and pointer.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_keyboard::KeymapFormat;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;
use xkeysym::Keysym;

use super::Wayland;
use super::keymap::{self, Keymap, Stroke};
use super::link::{Link, State};
use crate::backend::{Backend, Keys, Pointer};
use crate::input::Typist;
use crate::{Button, Chord, Direction, Error, Key, Point, Result, lock};

const PURPOSE: &str = "real input";
/// Toolkits take this much movement of an axis for one notch of a wheel.
const NOTCH: f64 = 10.0;
/// A compositor drops an app that lets events pile up, so many notches go in few events.
const MOST_WHEEL_EVENTS: u32 = 50;
/// For the focused app to start listening to devices that are new to the seat.
const PATIENCE_FOR_NEW_DEVICES: Duration = Duration::from_millis(500);

pub struct Devices {
    keyboard: ZwpVirtualKeyboardV1,
    pointer: ZwlrVirtualPointerV1,
    keymap: Mutex<Keymap>,
    /// Where we last put the pointer. Wayland does not say where it is.
    position: Mutex<Option<Point>>,
}

impl Devices {
    pub fn check(link: &Link) -> Result<()> {
        link.find::<ZwpVirtualKeyboardManagerV1>(PURPOSE)?;
        link.find::<ZwlrVirtualPointerManagerV1>(PURPOSE)?;
        link.find::<WlSeat>(PURPOSE).map(drop)
    }

    fn plug_in(link: &Link) -> Result<Self> {
        let (keyboards, pointers): (ZwpVirtualKeyboardManagerV1, ZwlrVirtualPointerManagerV1) =
            (link.bind(PURPOSE)?, link.bind(PURPOSE)?);
        let seat: WlSeat = link.bind(PURPOSE)?;
        let devices = Self {
            keyboard: keyboards.create_virtual_keyboard(&seat, &link.handle, ()),
            pointer: pointers.create_virtual_pointer(Some(&seat), &link.handle, ()),
            keymap: Mutex::default(),
            position: Mutex::default(),
        };
        devices.load(Keymap::default()).map(|()| devices)
    }

    fn load(&self, keymap: Keymap) -> Result<()> {
        let text = keymap.text();
        let write = || {
            let mut file = File::from(memfd_create("a11y-keymap", MemfdFlags::CLOEXEC)?);
            file.write_all(text.as_bytes()).map(|()| file)
        };
        let file = write().map_err(Error::io("write a keymap"))?;
        self.keyboard.keymap(KeymapFormat::XkbV1.into(), file.as_fd(), text.len() as u32);
        *lock(&self.keymap) = keymap;
        Ok(())
    }

    /// Runs `inside` with the modifiers and the stroke down. The compositor leaves their state to us.
    fn holding(&self, modifiers: &[Keysym], stroke: Option<Stroke>, inside: &dyn Fn() -> Result<()>) -> Result<()> {
        let shift = stroke.is_some_and(|stroke| stroke.shifted) && !modifiers.contains(&Keysym::Shift_L);
        let modifiers = modifiers.iter().copied().chain(shift.then_some(Keysym::Shift_L)).filter_map(keymap::modifier);
        let keys: Vec<(u32, u32)> = modifiers.chain(stroke.map(|stroke| (stroke.code, 0))).collect();
        let mut mask = 0;
        let mut send = |(code, bit): &(u32, u32), down: bool| {
            self.keyboard.key(now(), *code, down.into());
            if *bit != 0 {
                mask ^= bit;
                self.keyboard.modifiers(mask, 0, 0, 0);
            }
        };
        keys.iter().for_each(|key| send(key, true));
        let outcome = inside();
        keys.iter().rev().for_each(|key| send(key, false));
        outcome
    }
}

/// Milliseconds on the clock that real devices use.
fn now() -> u32 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    (time.tv_sec * 1000 + time.tv_nsec / 1_000_000) as u32
}

impl Wayland {
    pub(super) fn devices(&self) -> Result<&Devices> {
        let link = lock(&self.link);
        if let Some(devices) = self.devices.get() {
            return Ok(devices);
        }
        let plugged = Devices::plug_in(&link)?;
        let devices = self.devices.get_or_init(|| plugged);
        drop(link);
        self.sync()?;
        Typist::new(self).catch_up_with_all(Instant::now() + PATIENCE_FOR_NEW_DEVICES)?;
        Ok(devices)
    }

    /// Strokes for the first of `keys`, and as many more as one keymap has. `None` if the deadline came first.
    fn strokes(&self, typist: &mut Typist, keys: &[Key], deadline: Instant) -> Result<Option<Vec<Stroke>>> {
        let devices = self.devices()?;
        let with = |keymap: &Keymap| keys.iter().map_while(|key| keymap.stroke(*key)).collect::<Vec<_>>();
        if with(&lock(&devices.keymap)).len() < keys.len() {
            // An app on Xwayland would read its earlier keys by the new keymap.
            if !typist.catch_up_with_all(deadline)? {
                return Ok(None);
            }
            devices.load(Keymap::with(keys))?;
        }
        Ok(Some(with(&lock(&devices.keymap))))
    }
}

impl Keys for Wayland {
    fn tap(&self, typist: &mut Typist, batch: &[Key], _: &[Key], deadline: Instant) -> Result<Option<usize>> {
        let (devices, Some(strokes)) = (self.devices()?, self.strokes(typist, batch, deadline)?) else {
            return Ok(None);
        };
        typist.sending(|| strokes.iter().try_for_each(|stroke| devices.holding(&[], Some(*stroke), &|| Ok(()))))?;
        self.sync().map(|()| Some(strokes.len()))
    }

    fn chord(
        &self,
        typist: &mut Typist,
        chord: &Chord,
        deadline: Instant,
        inside: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let strokes = self.strokes(typist, chord.key().as_slice(), deadline)?;
        let stroke = strokes.ok_or(Error::Timeout("the app to read earlier keys"))?.pop();
        let modifiers: Vec<Keysym> = chord.modifiers().keys().map(|(_, keysym)| keysym).collect();
        let outcome = typist.sending(|| self.devices()?.holding(&modifiers, stroke, inside));
        self.sync().and(outcome)
    }

    /// Each keyboard has a keymap of its own.
    fn restore_layout(&self, _: &mut Typist, _: Instant) -> Result<()> {
        Ok(())
    }
}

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

delegate_noop!(State: ignore WlSeat);
delegate_noop!(State: ZwpVirtualKeyboardManagerV1);
delegate_noop!(State: ZwpVirtualKeyboardV1);
delegate_noop!(State: ZwlrVirtualPointerManagerV1);
delegate_noop!(State: ZwlrVirtualPointerV1);
