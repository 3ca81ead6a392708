//! From a toolkit's coordinates to screen pixels.

use a11y_display::{Point, Rect, Window};

/// Beyond this an extent is a toolkit's way of saying "nowhere".
const FARTHEST: i32 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where the toolkit's origin is on the screen.
    x: f64,
    y: f64,
    pub scale: f64,
}

impl Placement {
    pub const IDENTITY: Self = Self { x: 0.0, y: 0.0, scale: 1.0 };

    /// No toolkit reports its scale, so it comes from comparing a frame with its X window.
    /// Also gives how many pixels the sizes then disagree by.
    pub fn of_frame(frame: Rect, window: &Window, is_window_relative: bool) -> (Self, f64) {
        if frame.width <= 0 || frame.height <= 0 {
            return (Self::IDENTITY, f64::INFINITY);
        }
        // Toolkits differ on whether decorations and shadows are part of the frame.
        let content = window.client.intersect(window.frame).unwrap_or(window.client);
        let fits = [content, window.client, window.frame].map(|area| Self::fit(frame, area, is_window_relative));
        fits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are three")
    }

    fn fit(frame: Rect, area: Rect, whole_scale: bool) -> (Self, f64) {
        let ratio = f64::from(area.width) / f64::from(frame.width);
        let scale = if whole_scale { ratio.round().max(1.0) } else { ((ratio * 20.0).round() / 20.0).max(0.5) };
        let spare = |area: i32, frame: i32| f64::from(area) - scale * f64::from(frame);
        let (spare_x, spare_y) = (spare(area.width, frame.width), spare(area.height, frame.height));
        // What is spare is a border, the same on each side.
        let placement = Self {
            x: f64::from(area.x) + (spare_x / 2.0).floor() - scale * f64::from(frame.x),
            y: f64::from(area.y) + (spare_y / 2.0).floor() - scale * f64::from(frame.y),
            scale,
        };
        (placement, spare_x.abs() + spare_y.abs())
    }

    /// For a frame that is not its tile's size: a smaller one is centred, and a larger one is cut off.
    pub fn in_tile(frame: Rect, tile: Rect) -> Self {
        let origin = |tile: i32, spare: i32, frame: i32| f64::from(tile + spare.max(0) / 2) - f64::from(frame);
        Self {
            x: origin(tile.x, tile.width - frame.width, frame.x),
            y: origin(tile.y, tile.height - frame.height, frame.y),
            scale: 1.0,
        }
    }

    /// How far the frame's reported position is from the window's.
    pub fn offset(self) -> f64 {
        self.x.abs() + self.y.abs()
    }

    /// `None` for the values that stand for "not on screen".
    pub fn to_screen(self, extents: Rect) -> Option<Rect> {
        let is_real = [extents.x, extents.y].iter().all(|at| (-FARTHEST..FARTHEST).contains(at))
            && [extents.width, extents.height].iter().all(|length| (0..FARTHEST).contains(length));
        let scaled = |length: i32| f64::from(length) * self.scale;
        is_real.then(|| Rect {
            x: (self.x + scaled(extents.x)).round() as i32,
            y: (self.y + scaled(extents.y)).round() as i32,
            width: scaled(extents.width).round() as i32,
            height: scaled(extents.height).round() as i32,
        })
    }

    pub fn to_toolkit(self, point: Point) -> Point {
        Point {
            x: ((f64::from(point.x) - self.x) / self.scale) as i32,
            y: ((f64::from(point.y) - self.y) / self.scale) as i32,
        }
    }

    /// The same, for extents that are off by `shift`.
    pub fn shifted(self, shift: Point) -> Self {
        Self { x: self.x + f64::from(shift.x) * self.scale, y: self.y + f64::from(shift.y) * self.scale, ..self }
    }
}

#[cfg(test)]
mod tests {
    use a11y_display::{WindowId, WindowKind};

    use super::*;

    fn window(client: Rect, frame: Rect) -> Window {
        let (title, class) = Default::default();
        Window {
            id: WindowId(1),
            pid: None,
            title,
            class,
            kind: WindowKind::Normal,
            client,
            frame,
            shadow: None,
            isolated: false,
            active: true,
            minimized: false,
            maximized: false,
            modal: false,
            transient_for: None,
        }
    }

    #[test]
    fn a_frame_in_logical_pixels_is_scaled() {
        let window = window(Rect::new(102, 140, 1800, 1000), Rect::new(100, 100, 1804, 1050));
        let (placement, error) = Placement::of_frame(Rect::new(51, 70, 900, 500), &window, false);
        assert_eq!((placement.to_screen(Rect::new(61, 80, 10, 10)), error), (Some(Rect::new(122, 160, 20, 20)), 0.0));
    }

    #[test]
    fn a_window_relative_frame_starts_inside_the_shadow() {
        let window = window(Rect::new(386, 288, 428, 341), Rect::new(400, 300, 400, 300));
        let (placement, _) = Placement::of_frame(Rect::new(0, 0, 400, 300), &window, true);
        assert_eq!(placement.to_screen(Rect::new(5, 5, 10, 10)), Some(Rect::new(405, 305, 10, 10)));
    }

    #[test]
    fn sentinel_extents_are_nowhere() {
        for extents in [Rect::new(i32::MIN, i32::MIN, 80, 24), Rect::new(-1, -1, -1, -1)] {
            assert_eq!(Placement::IDENTITY.to_screen(extents), None);
        }
    }
}
