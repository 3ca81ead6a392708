//! The virtual keyboard and pointer that real input comes from.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_keyboard::KeymapFormat;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;

use super::Wayland;
use super::keymap::Keymap;
use super::link::{Link, State};
use crate::backend::Backend;
use crate::input::Typist;
use crate::{Error, Point, Result, lock};

const PURPOSE: &str = "real input";
/// For the focused app to start listening to devices that are new to the seat.
const PATIENCE_FOR_NEW_DEVICES: Duration = Duration::from_millis(500);

pub struct Devices {
    pub keyboard: ZwpVirtualKeyboardV1,
    pub pointer: ZwlrVirtualPointerV1,
    pub keymap: Mutex<Keymap>,
    /// Where we last put the pointer. Wayland does not say where it is.
    pub position: Mutex<Option<Point>>,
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

    pub fn load(&self, keymap: Keymap) -> Result<()> {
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
}

/// Milliseconds on the clock that real devices use.
pub fn now() -> u32 {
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
}

delegate_noop!(State: ignore WlSeat);
delegate_noop!(State: ZwpVirtualKeyboardManagerV1);
delegate_noop!(State: ZwpVirtualKeyboardV1);
delegate_noop!(State: ZwlrVirtualPointerManagerV1);
delegate_noop!(State: ZwlrVirtualPointerV1);
