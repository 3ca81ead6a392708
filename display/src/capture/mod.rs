//! Screenshots: grab, scale, label, encode.

mod annotate;
mod blank;
mod encode;
#[cfg(feature = "damage")]
mod live;
mod pixels;
mod relabel;
mod segment;

use serde::{Deserialize, Serialize};

#[cfg(feature = "wayland")]
pub use self::encode::resize;
#[cfg(feature = "damage")]
pub use self::live::ScreenChanges;
pub use self::pixels::PixelFormat;
pub use self::relabel::label_png;
pub use self::segment::SharedMemory;
use crate::{Display, Error, Point, Rect, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Jpeg,
    Png,
}

/// A box to draw, in screen pixels, and the ASCII text of its tag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub text: String,
    pub bounds: Rect,
}

#[derive(Clone, Debug, Default)]
pub struct ShotOptions {
    /// The whole screen if `None`.
    pub region: Option<Rect>,
    /// The most pixels on the image's longer side. An image is never enlarged.
    pub max_size: Option<u32>,
    pub format: Format,
    pub labels: Vec<Label>,
}

#[derive(Clone, Debug)]
pub struct Shot {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// Image pixels per screen pixel.
    pub scale: f64,
    /// Where the image's top left corner is on the screen.
    pub origin: Point,
    /// Whether part of the region was off the screen.
    pub clipped: bool,
}

/// Rows of pixels with no padding, four bytes each: blue, green, red, unused.
pub struct Canvas<'p> {
    pub pixels: &'p mut [u8],
    pub width: u32,
    pub height: u32,
}

impl Display {
    /// Proves that the screen can be read, without the cost of a screenshot.
    pub fn read_pixel(&self) -> Result<()> {
        self.backend.read_pixel()
    }

    /// Captures what a person would see, popups included and the pointer left out.
    pub fn screenshot(&self, options: &ShotOptions) -> Result<Shot> {
        let max_size = options.max_size.unwrap_or(u32::MAX);
        Error::check_range("the image's maximum size", max_size, 1, u32::MAX.into())?;
        let screen = self.screen()?;
        let region = options.region.unwrap_or(screen);
        let area = region.intersect(screen).ok_or(Error::EmptyRegion { region, screen })?;
        let origin = Point::new(area.x, area.y);
        let scale = (f64::from(max_size) / f64::from(area.width.max(area.height))).min(1.0);
        let [width, height] = [area.width, area.height].map(|side| (f64::from(side) * scale).round().max(1.0) as u32);

        let mut bytes = Vec::new();
        self.backend.with_pixels(screen, area, &mut |full| {
            let mut reduced;
            let mut canvas = if scale < 1.0 {
                reduced = encode::resize(&full, width, height)?;
                Canvas { pixels: &mut reduced, width, height }
            } else {
                full
            };
            annotate::draw(&mut canvas, &options.labels, area, scale);
            encode::encode(&canvas, options.format).map(|encoded| bytes = encoded)
        })?;
        Ok(Shot { bytes, width, height, scale, origin, clipped: area != region })
    }
}
