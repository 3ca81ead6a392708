//! Drawing labelled boxes, with a built-in font.

use font8x8::legacy::BASIC_LEGACY;

use super::{Canvas, Label};
use crate::Rect;

type Colour = [u8; 4];

const WHITE: Colour = [255, 255, 255, 0];

/// Dark enough for white text. Neighbours differ, which ties each tag to its box.
const COLOURS: [Colour; 5] = [[30, 20, 190, 0], [190, 70, 0, 0], [30, 105, 0, 0], [150, 20, 130, 0], [0, 70, 140, 0]];

const GLYPH_WIDTH: i32 = 8;
/// The font's eight rows, stretched to the proportions of ordinary text.
const GLYPH_ROWS: [usize; 11] = [0, 1, 1, 2, 3, 3, 4, 5, 5, 6, 7];
const PADDING: i32 = 2;
const TAG_HEIGHT: i32 = GLYPH_ROWS.len() as i32 + PADDING + 1;

/// Draws on a canvas that shows `area` of the screen at `scale`.
pub fn draw(canvas: &mut Canvas, labels: &[Label], area: Rect, scale: f64) {
    let scaled = |length: i32| (f64::from(length) * scale).round() as i32;
    let visible = labels.iter().filter_map(|label| {
        let Rect { x, y, width, height } = label.bounds.intersect(area)?;
        let bounds = Rect::new(scaled(x - area.x), scaled(y - area.y), scaled(width).max(1), scaled(height).max(1));
        Some((label.text.as_str(), bounds))
    });
    let boxes: Vec<_> = visible.zip(COLOURS.into_iter().cycle()).collect();
    // All outlines come first, so that none crosses a tag.
    for &((_, bounds), colour) in &boxes {
        let inside = Rect::new(bounds.x + 1, bounds.y + 1, bounds.width - 2, bounds.height - 2);
        bounds.subtract(&[inside]).into_iter().for_each(|edge| canvas.fill(edge, colour));
    }
    let mut tags = Vec::new();
    for &((text, bounds), colour) in &boxes {
        let width = text.chars().count() as i32 * GLYPH_WIDTH + 2 * PADDING - 1;
        let tag = place(bounds, width, canvas.bounds(), &tags);
        canvas.fill(tag, colour);
        canvas.write(text, tag.x + PADDING, tag.y + PADDING);
        tags.push(tag);
    }
}

/// The first spot beside or in `target` that no other tag takes, or else the least covered.
fn place(target: Rect, width: i32, image: Rect, taken: &[Rect]) -> Rect {
    let (above, below) = (target.y - TAG_HEIGHT, target.bottom());
    let near = [above, target.y, below - TAG_HEIGHT, below];
    let far = (1..4).flat_map(|ring| [above - ring * TAG_HEIGHT, below + ring * TAG_HEIGHT]);
    let columns = [target.x, target.right() - width, target.x - width, target.right()];
    let spots = near.into_iter().chain(far).flat_map(|y| columns.map(|x| (x, y)));
    let mut best = (i32::MAX, Rect::default());
    for (x, y) in spots {
        let (x, y) = (x.min(image.width - width).max(0), y.min(image.height - TAG_HEIGHT).max(0));
        let spot = Rect::new(x, y, width, TAG_HEIGHT);
        let overlaps = taken.iter().filter_map(|tag| tag.intersect(spot));
        match overlaps.map(|overlap| overlap.width * overlap.height).sum() {
            0 => return spot,
            covered if covered < best.0 => best = (covered, spot),
            _ => {}
        }
    }
    best.1
}

impl Canvas<'_> {
    fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }

    fn fill(&mut self, rect: Rect, colour: Colour) {
        let Some(rect) = rect.intersect(self.bounds()) else {
            return;
        };
        for y in rect.y..rect.bottom() {
            let start = (y as usize * self.width as usize + rect.x as usize) * 4;
            let row = &mut self.pixels[start..start + rect.width as usize * 4];
            row.chunks_exact_mut(4).for_each(|pixel| pixel.copy_from_slice(&colour));
        }
    }

    fn write(&mut self, text: &str, left: i32, top: i32) {
        for (character, x) in text.chars().zip((left..).step_by(GLYPH_WIDTH as usize)) {
            let glyph = BASIC_LEGACY.get(character as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            for (row, y) in GLYPH_ROWS.into_iter().zip(top..) {
                for column in (0..GLYPH_WIDTH).filter(|column| glyph[row] >> column & 1 == 1) {
                    self.fill(Rect::new(x + column, y, 1, 1), WHITE);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_of_crowded_boxes_stay_apart_and_inside_the_image() {
        let image = Rect::new(0, 0, 400, 300);
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (left, top) = (random.i32(0..200), random.i32(0..280));
            let mut tags: Vec<Rect> = Vec::new();
            // A toolbar whose buttons are narrower than their tags.
            for button in 0..10 {
                let tag = place(Rect::new(left + button * 20, top, 20, 20), 35, image, &tags);
                assert_eq!(tag.intersect(image), Some(tag), "seed {seed}");
                assert!(tags.iter().all(|other| other.intersect(tag).is_none()), "seed {seed}");
                tags.push(tag);
            }
        }
    }
}
