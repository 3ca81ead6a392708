//! Labels on a picture that something else has taken.

use std::io::{self, Cursor};

use super::{Canvas, Format, Label, annotate, encode};
use crate::{Error, Rect, Result};

/// Draws labels on a PNG that shows `area`, at any scale.
pub fn label_png(png: &[u8], labels: &[Label], area: Rect, format: Format) -> Result<Vec<u8>> {
    let decode = || {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut samples = vec![0; reader.output_buffer_size().ok_or(io::ErrorKind::OutOfMemory)?];
        let frame = reader.next_frame(&mut samples)?;
        let to_bgrx = |pixel: &[u8]| match *pixel {
            [red, green, blue, ..] => [blue, green, red, 0],
            _ => [pixel[0]; 4],
        };
        let pixels: Vec<u8> = samples.chunks_exact(frame.color_type.samples()).flat_map(to_bgrx).collect();
        Ok((pixels, frame.width, frame.height))
    };
    let (mut pixels, width, height) = decode().map_err(Error::io("decode the screenshot"))?;
    let mut canvas = Canvas { pixels: &mut pixels, width, height };
    annotate::draw(&mut canvas, labels, area, f64::from(width) / f64::from(area.width));
    encode::encode(&canvas, format)
}
