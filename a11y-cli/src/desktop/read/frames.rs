//! Which window each of an app's top-level objects is. AT-SPI does not say.

use std::rc::Rc;

use a11y_display::{Rect, Window, WindowKind};
use futures_util::future::try_join_all;

use super::Placement;
use crate::desktop::atspi::{Answer, App, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::{Presence, Words};

/// Pixels by which a frame and its window may differ in size: a border, or rounding at a scale.
const SIZE_TOLERANCE: f64 = 44.0;
const WIDEST_SHADOW: i32 = 80;

#[derive(Clone)]
pub struct Frame {
    pub object: Object,
    pub role: SpiRole,
    pub name: String,
    pub is_modal: bool,
    pub is_active: bool,
    pub extents: Rect,
}

impl Frame {
    pub async fn read(object: Object) -> Answer<Option<Self>> {
        let Some(states) = object.states().await.optional()? else { return Ok(None) };
        let says_if_shown = object.app.quirks().presence != Presence::ContainsItself;
        if says_if_shown && !states.intersects(SpiState::Showing | SpiState::Iconified | SpiState::Visible) {
            return Ok(None);
        }
        let facts = tokio::try_join!(object.role(), object.name(), object.extents()).optional()?;
        Ok(facts.map(|(role, name, extents)| Self {
            object,
            role,
            name,
            extents,
            is_modal: states.contains(SpiState::Modal),
            is_active: states.contains(SpiState::Active),
        }))
    }

    /// A menu, list or tooltip, as far as the app's own word goes.
    pub fn is_popup(&self) -> bool {
        self.name.is_empty() && self.role == SpiRole::Window
            || matches!(self.role, SpiRole::PopupMenu | SpiRole::Menu | SpiRole::List | SpiRole::ToolTip)
    }

    /// The same for a frame that has no window. Chromium's menus and bubbles pass for ordinary frames,
    /// as do its lists of suggestions, which claim to show when they do not.
    pub async fn is_open_popup(&self) -> Answer<bool> {
        if self.object.app.quirks().words != Words::TextAndChildren {
            return Ok(self.is_popup() && self.role != SpiRole::ToolTip && !self.extents.is_empty());
        }
        let first_part = async { self.object.child(0).await?.role().await };
        Ok(!self.name.is_empty() || first_part.await.optional()? == Some(SpiRole::MenuBar))
    }

    pub fn placement(&self, window: &Window) -> (Placement, f64) {
        Placement::of_frame(self.extents, window, self.object.app.quirks().coordinates != 0)
    }

    fn fits_with_shadow(&self, window: &Window) -> bool {
        let spare = [self.extents.width - window.client.width, self.extents.height - window.client.height];
        spare.iter().all(|spare| (0..=2 * WIDEST_SHADOW).contains(spare))
    }

    /// How well it fits the window; `None` if it cannot be that window.
    fn likeness(&self, window: &Window, same_process: bool) -> Option<u8> {
        let (placement, size_error) = self.placement(window);
        let same_title = !self.name.is_empty()
            && (window.title == self.name || self.name.starts_with(&window.title) && !window.title.is_empty());
        let same_size = size_error <= SIZE_TOLERANCE;
        let same_place = same_size && !window.isolated && placement.offset() <= SIZE_TOLERANCE / 4.0;
        let is_plausible = match window.kind {
            _ if !same_process => same_title && same_size,
            _ if window.isolated => same_title || !self.is_popup() && (same_size || self.fits_with_shadow(window)),
            WindowKind::Popup | WindowKind::Tooltip => same_place,
            _ => same_title || same_place || same_size && self.object.app.quirks().coordinates != 0,
        };
        is_plausible.then(|| {
            4 * u8::from(same_title)
                + 3 * u8::from(same_place)
                + 2 * u8::from(same_size)
                + u8::from(self.is_active == window.active)
        })
    }
}

pub async fn list(app: &Rc<App>) -> Answer<Vec<Frame>> {
    list_with(app, |frame| frame).await
}

pub async fn list_with(app: &Rc<App>, prepare: impl FnMut(Object) -> Object) -> Answer<Vec<Frame>> {
    let objects = Object::root(app).children().await.or_default()?;
    Ok(try_join_all(objects.into_iter().map(prepare).map(Frame::read)).await?.into_iter().flatten().collect())
}

/// Pairs frames with windows, best fit first. A tie is left unpaired: a guess could click the wrong window.
pub fn pair<'w>(app: &App, frames: &[Frame], windows: &[&'w Window]) -> Vec<(Frame, &'w Window)> {
    let mut known = app.frame_windows.borrow_mut();
    known.retain(|path, id| {
        frames.iter().any(|frame| frame.object.path == *path) && windows.iter().any(|window| window.id == *id)
    });
    loop {
        let free_frames = frames.iter().filter(|frame| !known.contains_key(&frame.object.path));
        let free_windows = || windows.iter().filter(|window| !known.values().any(|id| *id == window.id));
        let fits: Vec<(u8, &Frame, &Window)> = free_frames
            .flat_map(|frame| {
                free_windows()
                    .filter_map(move |window| Some((frame.likeness(window, window.pid == app.pid)?, frame, *window)))
            })
            .collect();
        let is_unrivalled = |(likeness, frame, window): &&(u8, &Frame, &Window)| {
            fits.iter()
                .filter(|other| {
                    other.0 >= *likeness && (other.1.object.path == frame.object.path || other.2.id == window.id)
                })
                .count()
                == 1
        };
        let Some((_, frame, window)) = fits.iter().find(is_unrivalled) else { break };
        known.insert(frame.object.path.clone(), window.id);
    }
    let window_of = |frame: &Frame| windows.iter().find(|window| known.get(&frame.object.path) == Some(&window.id));
    let pairs = frames.iter().filter_map(|frame| Some((frame.clone(), *window_of(frame)?))).collect();
    // A popup's window may be used again for another popup.
    known.retain(|_, id| {
        windows.iter().any(|window| window.id == *id && !matches!(window.kind, WindowKind::Popup | WindowKind::Tooltip))
    });
    pairs
}

/// The popup window that an object fills.
pub fn pair_popup<'w>(frame: Frame, popups: &[&'w Window]) -> Option<(Frame, &'w Window)> {
    let window = popups.iter().find(|popup| frame.likeness(popup, true).is_some())?;
    Some((frame, window))
}
