//! Scrolling: by a distance, or until an element is in view.

use super::{BY_ACCESSIBILITY, BY_POINTER, Subject, no_route};
use crate::desktop::atspi::{Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::gtk;
use crate::desktop::read::Placement;
use crate::desktop::scrollbar;
use crate::error::Result;
use crate::surface::Outcome;
use crate::tree::{Node, Role, State};
use a11y_display::{Direction, Point, Rect};
use futures_util::future::try_join_all;

const SCROLL_ANYWHERE: u32 = 6;
/// Scroll positions tried before an element counts as out of reach.
const MOST_ATTEMPTS: usize = 400;

impl Subject<'_> {
    pub async fn scroll(&mut self, direction: Direction, amount: u32) -> Result<Outcome> {
        let scale = self.frame().await?.map_or(1.0, |(_, placement)| placement.scale);
        let distance = f64::from(amount) / scale;
        if let Some(object) = self.may_use_accessibility().filter(|_| self.quirks.scrollbars_in_pixels) {
            let axis = if matches!(direction, Direction::Up | Direction::Down) {
                SpiState::Vertical
            } else {
                SpiState::Horizontal
            };
            for pane in object.ancestors().await? {
                if pane.role().await.optional()? == Some(SpiRole::ScrollPane)
                    && let Some(bar) = scrollbar::of_pane(&pane, axis).await?
                {
                    self.bring_forward().await?;
                    let sign = if matches!(direction, Direction::Up | Direction::Left) { -1.0 } else { 1.0 };
                    bar.set_value(self.window_count()?, bar.value().await? + sign * distance).await?;
                    return Ok(BY_ACCESSIBILITY);
                }
            }
        }
        if let Err(no_route) = self.aim().await? {
            return Ok(no_route);
        }
        let Some(at) = self.node().bounds.map(|bounds| self.wheel_point(bounds)).transpose()?.flatten() else {
            return Ok(no_route("the wheel would change its value; scroll what holds it"));
        };
        self.desktop.display.wheel(
            at,
            direction,
            (distance / f64::from(self.quirks.wheel_step)).round().max(1.0) as u32,
        )?;
        Ok(BY_POINTER)
    }

    pub(super) async fn scroll_to(&mut self) -> Result<bool> {
        let Some(object) = self.object.clone() else { return Ok(false) };
        if self.element.entry().in_sheet() {
            // A sheet's scroll bars reach only as far as its contents, and its cursor goes anywhere.
            self.refuse_if_editing().await?;
            return self.move_cursor_to(&object).await;
        }
        if self.quirks.scrolls_itself {
            return Ok(object.call(Interface::Component, "ScrollTo", &SCROLL_ANYWHERE).await.or_default()?);
        }
        let Some((_, placement)) = self.frame().await? else { return Ok(false) };
        let mut panes = Vec::new();
        for ancestor in object.ancestors().await? {
            if self.quirks.every_box_clips || ancestor.role().await.optional()? == Some(SpiRole::ScrollPane) {
                panes.push(ancestor);
            }
        }
        let mut moved = self.quirks.recycles_rows && self.approach_row(panes.first()).await?;
        if self.quirks.every_box_clips {
            for pane in &panes {
                moved |= self.turn_wheel(&object, pane, placement).await?;
            }
        } else {
            // From the outside in: GTK 3 gives no position for anything in a pane that is itself out of view.
            for (index, pane) in panes.iter().enumerate().rev() {
                moved |=
                    self.move_scrollbars(index.checked_sub(1).map_or(&object, |inner| &panes[inner]), pane).await?;
            }
        }
        Ok(moved)
    }

    /// A recycled row has no position until it is in view, so its distance is counted in rows.
    async fn approach_row(&self, pane: Option<&Object>) -> Result<bool> {
        let path = self.element.path();
        let (Some(pane), Some(row)) = (pane, path.iter().rfind(|node| node.role.is_row())) else { return Ok(false) };
        let (Some(row), Some(bar)) =
            (self.desktop.object_of(&row.id).await?, scrollbar::of_pane(pane, SpiState::Vertical).await?)
        else {
            return Ok(false);
        };
        let list = row.parent().await?;
        for attempt in 0..8 {
            let rows = list.children().await?;
            let extents = try_join_all(rows.iter().map(gtk::extents_if_drawn)).await?;
            let in_view: Vec<(usize, Rect)> =
                extents.into_iter().enumerate().filter_map(|(at, extents)| Some((at, extents?))).collect();
            let (Some(wanted), [(first, top), .., (last, bottom)]) =
                (rows.iter().position(|other| other.path == row.path), &in_view[..])
            else {
                break;
            };
            if (*first..=*last).contains(&wanted) {
                return Ok(attempt > 0);
            }
            let pitch = f64::from(bottom.y - top.y) / (last - first) as f64;
            bar.set_value(0, bar.value().await? + pitch * (wanted as f64 - (first + last) as f64 / 2.0)).await?;
            self.eventually(async || Ok(gtk::extents_if_drawn(&rows[*first]).await? != Some(*top))).await?;
        }
        Ok(false)
    }

    async fn move_scrollbars(&self, object: &Object, pane: &Object) -> Result<bool> {
        let Some(view) = pane
            .extents()
            .await
            .optional()?
            .and_then(|view| Placement::IDENTITY.to_screen(view))
            .filter(|view| !view.is_empty())
        else {
            return Ok(false);
        };
        // A table's header hides the top of the pane.
        let view = if self.element.entry().table.is_some() && view.height > 100 {
            Rect { y: view.y + 32, height: view.height - 32, ..view }
        } else {
            view
        };
        let (across, down) = (
            scrollbar::of_pane(pane, SpiState::Horizontal).await?,
            scrollbar::of_pane(pane, SpiState::Vertical).await?,
        );
        let Some(sweeper) = down.as_ref().or(across.as_ref()) else { return Ok(false) };
        let (low, high) = sweeper.value_range().await?;
        let guess = match (self.element.entry().row, object.parent().await.optional()?) {
            (Some(row), Some(table)) if table.offers(Interface::Table).await? => {
                high * f64::from(row) / f64::from(table.table_size().await?.0.max(1))
            }
            _ => sweeper.value().await?,
        };
        // With no position to go by, look a page at a time, outwards from the guess.
        let page = f64::from(view.height) * 0.8;
        let outwards = (0..MOST_ATTEMPTS as i32)
            .map(|turn| guess + page * f64::from(if turn % 2 == 0 { -turn / 2 } else { turn / 2 + 1 }));
        let mut sweep = outwards.filter(|value| (low - page..high + page).contains(value));
        let windows = self.window_count()?;
        let mut moved = false;
        let mut last_offset = None;
        loop {
            let extents = object.extents().await.optional()?.and_then(|extents| Placement::IDENTITY.to_screen(extents));
            match extents.filter(|extents| !extents.is_empty()).map(|extents| overhangs(extents, view)) {
                Some(offset) if offset == Point::default() || last_offset.replace(offset) == Some(offset) => {
                    return Ok(moved);
                }
                Some(offset) => {
                    for (bar, offset) in [(&across, offset.x), (&down, offset.y)] {
                        if let Some(bar) = bar.as_ref().filter(|_| offset != 0) {
                            bar.set_value(windows, bar.value().await? + f64::from(offset)).await?;
                        }
                    }
                    self.eventually_briefly(async || Ok(object.extents().await.ok() != extents)).await;
                }
                None => match sweep.next() {
                    Some(value) => drop(sweeper.set_value(windows, value.clamp(low, high)).await?),
                    None => return Ok(false),
                },
            }
            moved = true;
        }
    }

    /// For a toolkit that hides its scroll bars but says where things are.
    async fn turn_wheel(&self, object: &Object, pane: &Object, placement: Placement) -> Result<bool> {
        let area_of = async |object: &Object| {
            Ok::<_, crate::error::Error>(
                object
                    .extents()
                    .await
                    .optional()?
                    .and_then(|extents| placement.to_screen(extents))
                    .filter(|area| !area.is_empty()),
            )
        };
        let Some(view) = area_of(pane).await? else { return Ok(false) };
        let header = self
            .element
            .entry()
            .table
            .and_then(|table| table.children.first())
            .filter(|row| row.index.is_none())
            .and_then(|row| row.bounds);
        let view = header.and_then(|header| view.intersect(Rect { y: header.bottom(), ..view })).unwrap_or(view);
        let mut step = f64::from(self.quirks.wheel_step) * placement.scale;
        let mut moved = false;
        for _ in 0..24 {
            let Some(before) = area_of(object).await? else { break };
            let (offset, direction) = match overhangs(before, view) {
                Point { y, .. } if y.abs() > before.height / 3 => {
                    (y, if y > 0 { Direction::Down } else { Direction::Up })
                }
                Point { x, .. } if x.abs() > before.width / 2 => {
                    (x, if x > 0 { Direction::Right } else { Direction::Left })
                }
                _ => break,
            };
            let Some(at) = self.wheel_point(view)? else { break };
            // The first turn is short, and measures a notch.
            let notches = (f64::from(offset.abs()) / step).ceil().clamp(1.0, if moved { 1000.0 } else { 2.0 }) as u32;
            self.desktop.display.wheel(at, direction, notches)?;
            self.catch_up().await;
            self.eventually_briefly(async || Ok(area_of(object).await.ok().flatten() != Some(before))).await;
            let Some(after) = area_of(object).await?.filter(|after| *after != before) else { break };
            step = f64::from((after.x - before.x).abs() + (after.y - before.y).abs()) / f64::from(notches);
            moved = true;
        }
        Ok(moved)
    }

    /// A point in `area` where the wheel scrolls, and changes no value.
    pub fn wheel_point(&self, area: Rect) -> Result<Option<Point>> {
        let Some(area) = area.intersect(self.desktop.display.screen()?).filter(|_| !self.node().is(State::Unplaced))
        else {
            return Ok(None);
        };
        let takes_wheel = |node: &&Node| {
            matches!(node.role, Role::Slider | Role::Spinbutton | Role::Tab)
                || node.role == Role::Combobox && !node.is(State::Expanded)
        };
        let hazards: Vec<Rect> =
            self.element.path()[0].descendants().filter(takes_wheel).filter_map(|node| node.bounds).collect();
        let is_safe = |point: &Point| !hazards.iter().any(|hazard| hazard.contains(*point));
        // The margin stays free of controls however far the contents move under it.
        let is_crowded = hazards.iter().any(|hazard| hazard.intersect(area).is_some()) && !self.node().role.is_window();
        let margin = Point { x: area.x + 2, y: area.center().y };
        Ok(if is_crowded { [margin, area.center()] } else { [area.center(), margin] }.into_iter().find(is_safe))
    }
}

/// How far `inner` is outside `outer`, along one axis. Zero if it fits, or fills it.
fn overhang(inner: (i32, i32), outer: (i32, i32)) -> i32 {
    let (before, after) = (inner.0 - outer.0, inner.1 - outer.1);
    if before < 0 && after < 0 {
        before.max(after)
    } else if before > 0 && after > 0 {
        before.min(after)
    } else {
        0
    }
}

fn overhangs(inner: Rect, outer: Rect) -> Point {
    Point {
        x: overhang((inner.x, inner.right()), (outer.x, outer.right())),
        y: overhang((inner.y, inner.bottom()), (outer.y, outer.bottom())),
    }
}
