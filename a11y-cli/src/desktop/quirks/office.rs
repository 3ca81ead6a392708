//! LibreOffice, through its GTK 3 plugin.

use std::time::Duration;

use a11y_display::{Point, Rect};

use super::gtk::GTK3;
use super::{Presence, Quirks};
use crate::desktop::atspi::SpiRole;

pub const LIBREOFFICE: Quirks = Quirks {
    // Its cache is mostly closed menus, and takes longer than a walk.
    bulk_cache: false,
    presence: Presence::Showing,
    shifted_widgets: true,
    scrollbars_in_pixels: false,
    // Commands are dispatched, and toolbars updated, from timers.
    event_lag: Duration::from_millis(60),
    ..GTK3
};

/// What to add to an object's extents, given what was added to its parent's.
///
/// LibreOffice's own widgets leave the height of the GTK menu bar out of their positions. They
/// start at a root pane that really fills its parent. GTK widgets embedded further in are right
/// again, and give themselves away by claiming to be exactly where their parent really is.
pub fn shift(role: SpiRole, reported: Rect, parent: Rect, parent_shift: Point) -> Point {
    if role == SpiRole::RootPane && reported.width == parent.width {
        Point { x: parent.x.saturating_sub(reported.x), y: parent.y.saturating_sub(reported.y) }
    } else if (reported.x, reported.y) == (parent.x, parent.y) && matches!(role, SpiRole::Panel | SpiRole::Filler) {
        Point::default()
    } else {
        parent_shift
    }
}
