//! Reading pixels from the root window.

use x11rb::connection::Connection;
use x11rb::protocol::shm::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder, VisualClass};

use super::Canvas;
use super::segment::Segment;
use crate::x11::Server;
use crate::{Error, Rect, Result};

/// Keeps the shared segment between screenshots; a new one costs several times a whole grab.
#[derive(Default)]
pub struct Grabber {
    segment: Option<Segment>,
}

impl Grabber {
    pub(super) fn with_pixels<T>(
        &mut self,
        server: &Server,
        screen: Rect,
        area: Rect,
        work: impl FnOnce(Canvas) -> Result<T>,
    ) -> Result<T> {
        let format = PixelFormat::of(server).ok_or(Error::Unsupported("a screenshot at this colour depth"))?;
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
        let outcome = finish(segment.bytes());
        segment.rest();
        outcome
    }

    /// Follows the screen's size.
    fn fit(&mut self, server: &Server, len: usize) -> Result<()> {
        if let Some(old) = self.segment.take_if(|segment| segment.len != len) {
            server.conn.shm_detach(old.id)?;
        }
        if self.segment.is_none() && server.extensions.shm {
            self.segment = Segment::attach(server, len)?;
        }
        Ok(())
    }
}

struct PixelFormat {
    bytes_per_pixel: usize,
    row_alignment: usize,
    big_endian: bool,
    /// Blue, green, red.
    masks: [u32; 3],
}

impl PixelFormat {
    /// `None` for a screen with a palette.
    fn of(server: &Server) -> Option<Self> {
        let setup = server.conn.setup();
        let screen = setup.roots.iter().find(|screen| screen.root == server.root)?;
        let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
        let visual = visuals.find(|visual| visual.visual_id == screen.root_visual)?;
        let format = setup.pixmap_formats.iter().find(|format| format.depth == screen.root_depth)?;
        (visual.class == VisualClass::TRUE_COLOR && format.bits_per_pixel >= 8).then_some(Self {
            bytes_per_pixel: usize::from(format.bits_per_pixel / 8),
            row_alignment: usize::from(format.scanline_pad / 8),
            big_endian: setup.image_byte_order == ImageOrder::MSB_FIRST,
            masks: [visual.blue_mask, visual.green_mask, visual.red_mask],
        })
    }

    fn stride(&self, width: usize) -> usize {
        (width * self.bytes_per_pixel).next_multiple_of(self.row_alignment)
    }

    /// The pixels as a canvas wants them, or `None` if they already are.
    fn convert(&self, raw: &[u8], width: usize) -> Option<Vec<u8>> {
        if self.bytes_per_pixel == 4 && !self.big_endian && self.masks == [0xff, 0xff00, 0xff_0000] {
            return None;
        }
        let rows = raw.chunks_exact(self.stride(width));
        let pixels = rows.flat_map(|row| row.chunks_exact(self.bytes_per_pixel).take(width));
        let converted = pixels.flat_map(|bytes| {
            let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
            let value = if self.big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
            let [blue, green, red] =
                self.masks.map(|mask| (u64::from(value & mask) * 255 / u64::from(mask.max(1))) as u8);
            [blue, green, red, 0]
        });
        Some(converted.collect())
    }
}
