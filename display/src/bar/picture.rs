//! The bar's pixels, with its text in the system's fonts.

use cosmic_text::{Align, Attrs, Buffer, Color, FontSystem, Metrics, Shaping, SwashCache, Weight};

use super::BarText;
use crate::{Error, Point, Rect, Result};

type Rgb = [u8; 3];

const BACKGROUND: Rgb = [255, 214, 102];
const INK: Rgb = [28, 24, 12];
const BUTTON: Rgb = [24, 80, 190];
const BUTTON_INK: Rgb = [255, 255, 255];

const FONT_SIZE: f32 = 16.0;
const LINE: i32 = 22;
const MARGIN: i32 = 12;
const BUTTON_WIDTH: i32 = 110;
const BUTTON_HEIGHT: i32 = 34;
/// Keeps the bar from taking over a narrow screen.
const MOST_LINES: usize = 8;

pub struct Picture {
    pub width: u16,
    pub height: u16,
    pub pixels: Vec<Rgb>,
    pub button: Rect,
}

pub struct Painter {
    pub text: BarText,
    fonts: FontSystem,
}

impl Painter {
    pub fn new(text: BarText) -> Result<Self> {
        let fonts = FontSystem::new();
        if fonts.db().is_empty() {
            return Err(Error::NotInstalled { program: "a font", package: "fonts-dejavu-core" });
        }
        Ok(Self { text, fonts })
    }

    pub fn paint(&mut self, width: u16) -> Picture {
        let left = i32::from(width) - MARGIN - BUTTON_WIDTH;
        let (room, fonts) = (left - 2 * MARGIN, &mut self.fonts);
        let mut heading = lay_out(fonts, &self.text.heading, Weight::BOLD, Align::Left, room);
        let mut message = lay_out(fonts, &self.text.message, Weight::NORMAL, Align::Left, room);
        let mut label = lay_out(fonts, &self.text.button, Weight::BOLD, Align::Center, BUTTON_WIDTH);
        let height_of = |text: &Buffer| text.layout_runs().take(MOST_LINES).count() as i32 * LINE;
        let height = height_of(&heading) + height_of(&message) + MARGIN;

        let button = Rect::new(left, (height - BUTTON_HEIGHT) / 2, BUTTON_WIDTH, BUTTON_HEIGHT);
        let points = (0..height).flat_map(|y| (0..width).map(move |x| Point::new(x.into(), y)));
        let pixels = points.map(|point| if button.contains(point) { BUTTON } else { BACKGROUND }).collect();
        let mut picture = Picture { width, height: height as u16, pixels, button };
        let below_heading = MARGIN / 2 + height_of(&heading);
        picture.write(fonts, &mut heading, Point::new(MARGIN, MARGIN / 2), INK);
        picture.write(fonts, &mut message, Point::new(MARGIN, below_heading), INK);
        picture.write(fonts, &mut label, Point::new(left, (height - LINE) / 2), BUTTON_INK);
        picture
    }
}

fn lay_out(fonts: &mut FontSystem, text: &str, weight: Weight, align: Align, width: i32) -> Buffer {
    let mut buffer = Buffer::new_empty(Metrics::new(FONT_SIZE, LINE as f32));
    buffer.set_size(Some(width as f32), None);
    buffer.set_text(text, &Attrs::new().weight(weight), Shaping::Advanced, Some(align));
    buffer.shape_until_scroll(fonts, false);
    buffer
}

impl Picture {
    fn write(&mut self, fonts: &mut FontSystem, text: &mut Buffer, at: Point, [red, green, blue]: Rgb) {
        let bounds = Rect::new(0, 0, self.width.into(), self.height.into());
        text.draw(fonts, &mut SwashCache::new(), Color::rgb(red, green, blue), |x, y, _, _, ink| {
            let point = Point::new(at.x + x, at.y + y);
            if bounds.contains(point) {
                let cover = u16::from(ink.a());
                let pixel = &mut self.pixels[(point.y * bounds.width + point.x) as usize];
                for (under, over) in pixel.iter_mut().zip(ink.as_rgba()) {
                    *under = ((u16::from(over) * cover + u16::from(*under) * (255 - cover)) / 255) as u8;
                }
            }
        });
    }
}
