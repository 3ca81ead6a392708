//! Chromium, with Electron, and Firefox.

use std::time::Duration;

use a11y_display::Rect;

use super::{Presence, Quirks, STANDARD, SetText, Words};

pub const CHROMIUM: Quirks = Quirks {
    peer_socket: true,
    presence: Presence::ShowingAndVisible,
    words: Words::TextAndChildren,
    ordered_children: true,
    true_hit_test: true,
    click_actions: &["press", "click", "jump", "check", "uncheck"],
    set_text: SetText::None,
    scrolls_itself: true,
    wheel_step: 120,
    // Pages report their changes from another process, in batches.
    event_lag: Duration::from_millis(160),
    ..STANDARD
};

pub const FIREFOX: Quirks =
    Quirks { words: Words::TextOnly, fills_in_lazily: true, event_lag: Duration::from_millis(60), ..CHROMIUM };

/// Chromium gives its own interface in logical pixels and, in some releases, its pages in the screen's.
/// A page fills the box that holds it, so it is then too wide by the scale.
pub fn is_in_device_pixels(page: Rect, holder: Rect, scale: f64) -> bool {
    scale != 1.0 && (f64::from(page.width) - f64::from(holder.width) * scale).abs() <= scale
}
