//! Telling which parts of the screen have nothing drawn in them.

use crate::{Display, Rect, Result};

impl Display {
    /// For each area, whether it is wholly on screen and all of one colour.
    pub fn are_blank(&self, areas: &[Rect]) -> Result<Vec<bool>> {
        let screen = self.screen()?;
        let mut answers = Vec::new();
        self.backend.with_pixels(screen, screen, &mut |canvas| {
            let is_blank = |area: &Rect| {
                let line = |y: i32| {
                    let start = (y as usize * canvas.width as usize + area.x as usize) * 4;
                    &canvas.pixels[start..start + area.width as usize * 4]
                };
                area.intersect(screen) == Some(*area) && {
                    let first = line(area.y);
                    first[4..] == first[..first.len() - 4] && (area.y..area.bottom()).all(|y| line(y) == first)
                }
            };
            answers.extend(areas.iter().map(is_blank));
            Ok(())
        })?;
        Ok(answers)
    }
}
