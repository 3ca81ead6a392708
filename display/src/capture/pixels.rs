//! From a server's layout of pixels to a canvas's.

pub struct PixelFormat {
    pub bytes_per_pixel: usize,
    pub row_alignment: usize,
    pub big_endian: bool,
    /// Blue, green, red.
    pub masks: [u32; 3],
}

impl PixelFormat {
    pub fn stride(&self, width: usize) -> usize {
        (width * self.bytes_per_pixel).next_multiple_of(self.row_alignment)
    }

    /// The pixels as a canvas wants them, or `None` if they already are.
    pub fn convert(&self, raw: &[u8], width: usize) -> Option<Vec<u8>> {
        if self.bytes_per_pixel == 4
            && self.stride(width) == width * 4
            && !self.big_endian
            && self.masks == [0xff, 0xff00, 0xff_0000]
        {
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
