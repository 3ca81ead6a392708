//! Scaling and compressing a canvas.

use std::io::{self, Write};

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

use super::{Canvas, Format};
use crate::{Error, Result};

const JPEG_QUALITY: f32 = 80.0;

/// Once glibc has freed one block of several megabytes, it keeps later ones resident for good,
/// unless its threshold for mapping them separately is fixed.
fn release_large_blocks_when_freed() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this takes no pointer, and only tunes the allocator under its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

pub fn resize(canvas: &Canvas, width: u32, height: u32) -> Result<Vec<u8>> {
    release_large_blocks_when_freed();
    let resize = || {
        let source = ImageRef::new(canvas.width, canvas.height, canvas.pixels, PixelType::U8x4);
        let mut target = Image::new(width, height, PixelType::U8x4);
        // Hamming keeps small text sharp at the price of bilinear. The fourth byte is no alpha.
        let filter = ResizeAlg::Convolution(FilterType::Hamming);
        let options = ResizeOptions::new().resize_alg(filter).use_alpha(false);
        Resizer::new().resize(&source.map_err(io::Error::other)?, &mut target, &options).map_err(io::Error::other)?;
        Ok(target.into_vec())
    };
    resize().map_err(Error::io("scale the screenshot"))
}

pub fn encode(canvas: &Canvas, format: Format) -> Result<Vec<u8>> {
    let encoded = match format {
        Format::Jpeg => jpeg(canvas),
        Format::Png => png(canvas),
    };
    encoded.map_err(Error::io("encode the screenshot"))
}

fn jpeg(canvas: &Canvas) -> io::Result<Vec<u8>> {
    let mut settings = mozjpeg::Compress::new(mozjpeg::ColorSpace::JCS_EXT_BGRX);
    settings.set_fastest_defaults();
    settings.set_size(canvas.width as usize, canvas.height as usize);
    settings.set_quality(JPEG_QUALITY);
    let mut encoder = settings.start_compress(Vec::new())?;
    encoder.write_scanlines(canvas.pixels)?;
    encoder.finish()
}

fn png(canvas: &Canvas) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.width, canvas.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    // Row by row, so that no second copy of the screen is held.
    let mut rgb = vec![0; canvas.width as usize * 3];
    for row in canvas.pixels.chunks_exact(canvas.width as usize * 4) {
        for (to, from) in rgb.chunks_exact_mut(3).zip(row.chunks_exact(4)) {
            to.copy_from_slice(&[from[2], from[1], from[0]]);
        }
        stream.write_all(&rgb)?;
    }
    stream.finish()?;
    writer.finish()?;
    Ok(bytes)
}
