//! Reading pixels through wlr-screencopy.

use std::os::fd::AsFd;

use wayland_client::protocol::wl_buffer::WlBuffer;
use wayland_client::protocol::wl_output::Transform;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_shm_pool::WlShmPool;
use wayland_client::{Connection, Dispatch, QueueHandle, WEnum, delegate_noop};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{Event, Flags, ZwlrScreencopyFrameV1};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use super::Wayland;
use super::link::{Link, State};
use super::outputs::Output;
use super::picture::Picture;
use crate::backend::{Backend, Pixels};
use crate::capture::{Canvas, PixelFormat, SharedMemory};
use crate::{Error, Rect, Result, lock};

const PURPOSE: &str = "a screenshot";

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    format: WEnum<Format>,
    width: u32,
    height: u32,
    stride: u32,
}

/// The capture in progress.
#[derive(Default)]
pub struct Frame {
    shape: Option<Shape>,
    is_upside_down: bool,
    succeeded: Option<bool>,
}

/// Kept between screenshots; a new one costs several times a whole copy.
struct Buffer {
    shape: Shape,
    memory: SharedMemory,
    proxy: WlBuffer,
}

impl Pixels for Wayland {
    fn read_pixel(&self) -> Result<()> {
        let screen = self.screen()?;
        self.with_pixels(screen, screen, &mut |_| Ok(()))
    }

    fn with_pixels(&self, _: Rect, area: Rect, work: &mut dyn FnMut(Canvas) -> Result<()>) -> Result<()> {
        let mut camera = lock(&self.camera);
        let camera = match &mut *camera {
            Some(camera) => camera,
            none => none.insert(Camera::new(Link::over(self.address.open()?, self.address.timeout)?)?),
        };
        let layout = camera.link.layout()?;
        let area = Rect { x: area.x + layout.x, y: area.y + layout.y, ..area };
        let mut whole = Picture::black(area);
        for output in camera.link.state.outputs.clone() {
            if output.area.intersect(area).is_some() {
                camera.shoot(&output, |canvas, transform| whole.paste(canvas, transform, output.area))?;
            }
        }
        work(whole.canvas())
    }
}

/// It has a connection of its own, so that nothing else waits for the monitor's next frame.
pub struct Camera {
    link: Link,
    manager: ZwlrScreencopyManagerV1,
    shm: WlShm,
    buffer: Option<Buffer>,
}

impl Camera {
    fn new(link: Link) -> Result<Self> {
        Ok(Self { manager: link.bind(PURPOSE)?, shm: link.bind(PURPOSE)?, buffer: None, link })
    }

    fn shoot(&mut self, output: &Output, work: impl FnOnce(Canvas, Transform) -> Result<()>) -> Result<()> {
        let frame = self.manager.capture_output(0, &output.proxy, &self.link.handle, ());
        self.link.state.frame = Frame::default();
        let copied = self.copy(&frame);
        frame.destroy();
        let mut buffer = copied?;
        let Shape { format, width, height, stride } = buffer.shape;
        let format = pixel_format(format, stride).ok_or(Error::Unsupported("a screenshot at this colour depth"))?;
        let raw = buffer.memory.bytes();
        let mut converted = format.convert(raw, width as usize);
        let pixels = converted.as_deref_mut().unwrap_or(raw);
        if self.link.state.frame.is_upside_down {
            pixels.reverse();
            for row in pixels.chunks_exact_mut(width as usize * 4) {
                row.reverse();
            }
        }
        let outcome = work(Canvas { pixels, width, height }, output.transform);
        self.buffer.insert(buffer).memory.rest();
        outcome
    }

    fn copy(&mut self, frame: &ZwlrScreencopyFrameV1) -> Result<Buffer> {
        let refused = || Error::Refused("a copy of the screen, as it does while a monitor is off".into());
        self.link.await_answer(|state| state.frame.shape.is_some() || state.frame.succeeded.is_some())?;
        let shape = self.link.state.frame.shape.ok_or_else(refused)?;
        let buffer = self.buffer.take().filter(|buffer| buffer.shape == shape);
        let buffer = buffer.map_or_else(|| self.allocate(shape), Ok)?;
        frame.copy(&buffer.proxy);
        self.link.await_answer(|state| state.frame.succeeded.is_some())?;
        (self.link.state.frame.succeeded == Some(true)).then_some(buffer).ok_or_else(refused)
    }

    fn allocate(&self, shape: Shape) -> Result<Buffer> {
        let format = shape.format.into_result().map_err(|_| Error::Unsupported("a screenshot at this colour depth"))?;
        let (memory, file) = SharedMemory::new(shape.stride as usize * shape.height as usize)?;
        let pool = self.shm.create_pool(file.as_fd(), memory.len as i32, &self.link.handle, ());
        let [width, height, stride] = [shape.width, shape.height, shape.stride].map(u32::cast_signed);
        let proxy = pool.create_buffer(0, width, height, stride, format, &self.link.handle, ());
        pool.destroy();
        Ok(Buffer { shape, memory, proxy })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.proxy.destroy();
    }
}

fn pixel_format(format: WEnum<Format>, stride: u32) -> Option<PixelFormat> {
    let (bytes_per_pixel, masks) = match format.into_result().ok()? {
        Format::Xrgb8888 | Format::Argb8888 => (4, [0xff, 0xff00, 0xff_0000]),
        Format::Xbgr8888 | Format::Abgr8888 => (4, [0xff_0000, 0xff00, 0xff]),
        Format::Xrgb2101010 | Format::Argb2101010 => (4, [0x3ff, 0xf_fc00, 0x3ff0_0000]),
        Format::Xbgr2101010 | Format::Abgr2101010 => (4, [0x3ff0_0000, 0xf_fc00, 0x3ff]),
        Format::Bgr888 => (3, [0xff_0000, 0xff00, 0xff]),
        _ => return None,
    };
    Some(PixelFormat { bytes_per_pixel, row_alignment: stride as usize, big_endian: false, masks })
}

impl Dispatch<ZwlrScreencopyFrameV1, ()> for State {
    fn event(
        state: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let frame = &mut state.frame;
        match event {
            Event::Buffer { format, width, height, stride } => {
                frame.shape = Some(Shape { format, width, height, stride })
            }
            Event::Flags { flags: WEnum::Value(flags) } => frame.is_upside_down = flags.contains(Flags::YInvert),
            Event::Ready { .. } => frame.succeeded = Some(true),
            Event::Failed => frame.succeeded = Some(false),
            _ => {}
        }
    }
}

delegate_noop!(State: ZwlrScreencopyManagerV1);
delegate_noop!(State: WlShmPool);
delegate_noop!(State: ignore WlShm);
delegate_noop!(State: ignore WlBuffer);
