//! Reading pixels from the root window.

use x11rb::connection::Connection;
use x11rb::protocol::shm::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder, VisualClass};

use super::{Server, X11, optional};
use crate::backend::Pixels;
use crate::capture::{Canvas, PixelFormat, SharedMemory};
use crate::{Error, Rect, Result, lock};

impl Pixels for X11 {
    fn read_pixel(&self) -> Result<()> {
        self.refuse_xwayland()?;
        self.server.conn.get_image(ImageFormat::Z_PIXMAP, self.server.root, 0, 0, 1, 1, !0)?.reply()?;
        Ok(())
    }

    fn with_pixels(&self, screen: Rect, area: Rect, work: &mut dyn FnMut(Canvas) -> Result<()>) -> Result<()> {
        self.refuse_xwayland()?;
        lock(&self.grabber).with_pixels(&self.server, screen, area, work)
    }
}

struct Segment {
    id: u32,
    memory: SharedMemory,
}

impl Segment {
    /// `None` if the server will not share memory with us.
    fn attach(server: &Server, len: usize) -> Result<Option<Self>> {
        let version = server.conn.shm_query_version()?.reply()?;
        if (version.major_version, version.minor_version) < (1, 2) {
            return Ok(None);
        }
        let (id, (memory, file)) = (server.conn.generate_id()?, SharedMemory::new(len)?);
        let attached = optional(server.conn.shm_attach_fd(id, file, false)?.check())?;
        Ok(attached.map(|()| Self { id, memory }))
    }
}

/// Keeps the shared segment between screenshots; a new one costs several times a whole grab.
#[derive(Default)]
pub struct Grabber {
    segment: Option<Segment>,
}

impl Grabber {
    fn with_pixels<T>(
        &mut self,
        server: &Server,
        screen: Rect,
        area: Rect,
        work: impl FnOnce(Canvas) -> Result<T>,
    ) -> Result<T> {
        let format = format_of(server).ok_or(Error::Unsupported("a screenshot at this colour depth"))?;
        self.fit(server, format.stride(screen.width as usize) * screen.height as usize)?;
        let (conn, root) = (&server.conn, server.root);
        let (x, y, width, height) = (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
        let finish = |raw: &mut [u8]| {
            let raw = &mut raw[..format.stride(width.into()) * usize::from(height)];
            let mut converted = format.convert(raw, width.into());
            let pixels = converted.as_deref_mut().unwrap_or(raw);
            work(Canvas { pixels, width: width.into(), height: height.into() })
        };
        let layout = ImageFormat::Z_PIXMAP;
        let Some(segment) = &mut self.segment else {
            return finish(&mut conn.get_image(layout, root, x, y, width, height, !0)?.reply()?.data);
        };
        conn.shm_get_image(root, x, y, width, height, !0, layout.into(), segment.id, 0)?.reply()?;
        let outcome = finish(segment.memory.bytes());
        segment.memory.rest();
        outcome
    }

    /// Follows the screen's size.
    fn fit(&mut self, server: &Server, len: usize) -> Result<()> {
        if let Some(old) = self.segment.take_if(|segment| segment.memory.len != len) {
            server.conn.shm_detach(old.id)?;
        }
        if self.segment.is_none() && server.extensions.shm {
            self.segment = Segment::attach(server, len)?;
        }
        Ok(())
    }
}

/// `None` for a screen with a palette.
fn format_of(server: &Server) -> Option<PixelFormat> {
    let setup = server.conn.setup();
    let screen = setup.roots.iter().find(|screen| screen.root == server.root)?;
    let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
    let visual = visuals.find(|visual| visual.visual_id == screen.root_visual)?;
    let format = setup.pixmap_formats.iter().find(|format| format.depth == screen.root_depth)?;
    (visual.class == VisualClass::TRUE_COLOR && format.bits_per_pixel >= 8).then_some(PixelFormat {
        bytes_per_pixel: usize::from(format.bits_per_pixel / 8),
        row_alignment: usize::from(format.scanline_pad / 8),
        big_endian: setup.image_byte_order == ImageOrder::MSB_FIRST,
        masks: [visual.blue_mask, visual.green_mask, visual.red_mask],
    })
}
