//! The clipboard's text, through wlr-data-control, which needs no window with the focus.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle, delegate_noop, event_created_child};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_device_v1::{
    self as device, ZwlrDataControlDeviceV1 as Device,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager;
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_offer_v1::{
    self as offer, ZwlrDataControlOfferV1 as Offer,
};
use wayland_protocols_wlr::data_control::v1::client::zwlr_data_control_source_v1::{
    self as source, ZwlrDataControlSourceV1 as Source,
};

use super::Wayland;
use super::link::{Link, State};
use crate::backend::Clipboard;
use crate::socket::{Worker, ready};
use crate::{CLIPBOARD_LIMIT, Error, Result, lock};

const PURPOSE: &str = "the clipboard";
/// The best first.
const TEXT_TYPES: [&str; 3] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain"];
const PATIENCE_FOR_READER: Duration = Duration::from_secs(30);

/// The types in which an offer can be had.
type Types = Mutex<Vec<String>>;

#[derive(Default)]
pub struct Selection {
    offer: Option<Offer>,
    /// Another app has taken the clipboard from us.
    is_lost: bool,
}

impl Wayland {
    fn clipboard_link(&self) -> Result<(Link, Manager, Device)> {
        let link = Link::over(self.address.open()?, self.address.timeout)?;
        let manager: Manager = link.bind(PURPOSE)?;
        let device = manager.get_data_device(&link.bind::<WlSeat>(PURPOSE)?, &link.handle, ());
        Ok((link, manager, device))
    }
}

impl Clipboard for Wayland {
    fn clipboard_text(&self, deadline: Instant) -> Result<Option<String>> {
        let (mut link, ..) = self.clipboard_link()?;
        link.sync()?;
        let Some(offer) = link.state.selection.offer.take() else { return Ok(None) };
        let is_offered =
            |kind: &&str| offer.data::<Types>().is_some_and(|types| lock(types).iter().any(|it| it == kind));
        let Some(kind) = TEXT_TYPES.into_iter().find(is_offered) else { return Ok(None) };
        let failed = || Error::io("read the clipboard");
        let (mut reader, writer) = io::pipe().map_err(failed())?;
        offer.receive(kind.into(), writer.as_fd());
        link.sync()?;
        drop(writer);
        let (mut bytes, mut piece) = (Vec::new(), [0; 1 << 16]);
        while bytes.len() <= CLIPBOARD_LIMIT {
            if Instant::now() > deadline || !ready(&reader, PollFlags::IN, Some(deadline)).map_err(failed())? {
                return Err(Error::Timeout("the clipboard's owner"));
            }
            match reader.read(&mut piece).map_err(failed())? {
                0 => return Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
                length => bytes.extend(&piece[..length]),
            }
        }
        Err(Error::ClipboardTooLarge(CLIPBOARD_LIMIT))
    }

    fn set_clipboard_text(&self, text: String) -> Result<()> {
        let mut owner = lock(&self.clipboard);
        let (mut link, manager, device) = self.clipboard_link()?;
        let source = manager.create_data_source(&link.handle, Arc::<str>::from(text));
        TEXT_TYPES.into_iter().for_each(|kind| source.offer(kind.into()));
        device.set_selection(Some(&source));
        link.sync()?;
        let socket = link.socket();
        *owner = Some(Worker::serving("wayland-clipboard", socket, move || {
            _ = link.wait_until(None, |state| state.selection.is_lost)
        })?);
        Ok(())
    }
}

fn hand_over(text: &str, pipe: OwnedFd) -> io::Result<()> {
    rustix::io::ioctl_fionbio(&pipe, true)?;
    let (mut pipe, mut rest, deadline) = (File::from(pipe), text.as_bytes(), Instant::now() + PATIENCE_FOR_READER);
    while !rest.is_empty() && ready(&pipe, PollFlags::OUT, Some(deadline))? {
        rest = &rest[pipe.write(rest)?..];
    }
    Ok(())
}

impl Dispatch<Source, Arc<str>> for State {
    fn event(
        state: &mut Self,
        _: &Source,
        event: source::Event,
        text: &Arc<str>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let text = text.clone();
        match event {
            // A slow reader must not hold up the next.
            source::Event::Send { fd, .. } => drop(std::thread::Builder::new().spawn(move || hand_over(&text, fd))),
            source::Event::Cancelled => state.selection.is_lost = true,
            _ => {}
        }
    }
}

impl Dispatch<Device, ()> for State {
    fn event(state: &mut Self, _: &Device, event: device::Event, (): &(), _: &Connection, _: &QueueHandle<Self>) {
        if let device::Event::Selection { id } = event {
            state.selection.offer = id;
        }
    }

    event_created_child!(State, Device, [device::EVT_DATA_OFFER_OPCODE => (Offer, Types::default())]);
}

impl Dispatch<Offer, Types> for State {
    fn event(_: &mut Self, _: &Offer, event: offer::Event, types: &Types, _: &Connection, _: &QueueHandle<Self>) {
        if let offer::Event::Offer { mime_type } = event {
            lock(types).push(mime_type);
        }
    }
}

delegate_noop!(State: Manager);
