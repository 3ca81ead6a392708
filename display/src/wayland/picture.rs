//! One picture of the screen from those of its monitors, each of which may be turned and scaled.

use wayland_client::protocol::wl_output::Transform;

use crate::capture::{Canvas, resize};
use crate::{Rect, Result};

pub struct Picture {
    area: Rect,
    pixels: Vec<u8>,
}

impl Picture {
    pub fn black(area: Rect) -> Self {
        Self { area, pixels: vec![0; area.width as usize * area.height as usize * 4] }
    }

    pub fn canvas(&mut self) -> Canvas<'_> {
        Canvas { pixels: &mut self.pixels, width: self.area.width as u32, height: self.area.height as u32 }
    }

    /// Adds what a monitor at `place` shows.
    pub fn paste(&mut self, shown: Canvas, transform: Transform, place: Rect) -> Result<()> {
        let Some(shared) = place.intersect(self.area) else { return Ok(()) };
        let mut turned = (transform != Transform::Normal).then(|| upright(&shown, transform));
        let shown = turned.as_mut().map_or(shown, Self::canvas);
        let (width, height) = (place.width as u32, place.height as u32);
        let scaled =
            ((shown.width, shown.height) != (width, height)).then(|| resize(&shown, width, height)).transpose()?;
        let source = scaled.as_deref().unwrap_or(shown.pixels);
        let row = |of: Rect, y: i32| {
            let start = ((y - of.y) as usize * of.width as usize + (shared.x - of.x) as usize) * 4;
            start..start + shared.width as usize * 4
        };
        for y in shared.y..shared.bottom() {
            self.pixels[row(self.area, y)].copy_from_slice(&source[row(place, y)]);
        }
        Ok(())
    }
}

/// A monitor's own pixels, as the person in front of it sees them.
fn upright(shown: &Canvas, transform: Transform) -> Picture {
    // The protocol counts quarter turns, and adds four for a mirror image.
    let (turns, is_mirrored) = (u32::from(transform) % 4, u32::from(transform) >= 4);
    let (width, height) = if turns % 2 == 1 { (shown.height, shown.width) } else { (shown.width, shown.height) };
    let source = |x: u32, y: u32| {
        let x = if is_mirrored { width - 1 - x } else { x };
        let (x, y) = match turns {
            0 => (x, y),
            1 => (y, width - 1 - x),
            2 => (width - 1 - x, height - 1 - y),
            _ => (height - 1 - y, x),
        };
        &shown.pixels[(y as usize * shown.width as usize + x as usize) * 4..][..4]
    };
    let pixels = (0..height).flat_map(|y| (0..width).flat_map(move |x| source(x, y))).copied().collect();
    Picture { area: Rect::new(0, 0, width as i32, height as i32), pixels }
}
