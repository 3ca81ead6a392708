//! Finding a point at which real input reaches the element and nothing else.

use a11y_display::{Point, Rect};

use std::time::Duration;

use super::Subject;
use super::obstacle::covered_by;
use super::subject::PATIENCE;
use super::unplaced::NO_PLACE;
use crate::desktop::quirks::Words;
use crate::desktop::read::id_of;
use crate::error::{Code, Result};
use crate::surface::Sight;
use crate::tree::{Node, Role, State, path_to};

/// Room to leave between the screen's edge and an element that is brought on to it.
const MARGIN: i32 = 8;
/// Pixels. No expander's title is lower.
const TITLE_LINE: i32 = 16;
const FADE: Duration = Duration::from_millis(300);

impl Subject<'_> {
    /// Raises, opens, scrolls and moves whatever it takes. The inner error is why nothing can reach it.
    pub async fn reach(&mut self) -> Result<Result<Point, String>> {
        self.dismiss_other_menus().await?;
        self.bring_forward().await?;
        if !self.reveal().await? {
            return Ok(Err("it is on a hidden page, or the app does not say where it is".into()));
        }
        if self.node().is(State::Unplaced) {
            return Ok(Err(NO_PLACE.into()));
        }
        self.move_on_screen().await?;
        if !self.is_in_popup() && self.candidates().first().is_some_and(|point| !self.is_own_window_at(*point)) {
            self.raise().await?;
        }
        // Things slide into place, and Chromium's first answer to a hit test is a guess.
        let patience = self.deadline.share(0.5).within(PATIENCE / 3);
        loop {
            match self.uncovered_point().await {
                Err(error) if error.code == Code::Covered && !patience.passed() => drop(self.refresh().await?),
                point => return point.map(Ok),
            }
        }
    }

    /// An open menu takes the next click to close itself, and the click would then do nothing.
    pub async fn dismiss_other_menus(&mut self) -> Result<()> {
        let mut waited_for_fade = false;
        let levels = |menu: &Node| menu.descendants().filter(|node| node.is(State::Popup)).count();
        while let Some(menu) = self.other_open_menu()? {
            // Escape closes one level at a time.
            let one_closed = |sight: &Sight| sight.get(&menu.id).is_none_or(|now| levels(now) < levels(&menu));
            // Escape for a popover that is already fading out would go to its dialog, and cancel that.
            if menu.role == Role::Dialog
                && !std::mem::replace(&mut waited_for_fade, true)
                && self.look_around(FADE, one_closed).await?
            {
                continue;
            }
            self.desktop.press_named(&["Escape"], self.deadline).await?;
            self.catch_up().await;
            if !self.look_around(PATIENCE, one_closed).await? {
                return Err(covered_by(&menu));
            }
        }
        Ok(())
    }

    /// An open menu, list or popover of the same app that this element has no part in.
    fn other_open_menu(&self) -> Result<Option<Node>> {
        let path = self.element.path();
        let in_page =
            |path: &[&Node]| self.quirks.words != Words::Labels && path.iter().any(|node| node.role == Role::Document);
        // A menu bar switches menus by itself.
        if self.is_in_popup() || self.node().role.is_menu_entry() && !in_page(&path) {
            return Ok(None);
        }
        let windows = self.app_windows()?;
        // A page's own menus, and a browser's bubbles, let clicks through.
        let takes_clicks = |node: &Node| {
            node.is(State::Popup)
                && !node.children.is_empty()
                && (node.role != Role::Dialog || self.quirks.words == Words::Labels)
        };
        let own_roots =
            self.element.sight.roots.iter().filter(|root| windows.iter().any(|window| id_of(window) == root.id));
        let mut open = own_roots.filter_map(|root| path_to(std::slice::from_ref(root), &takes_clicks));
        let is_other = |menu: &Vec<&Node>| {
            (!in_page(menu) || menu.iter().any(|node| node.role == Role::Combobox))
                && !menu.iter().skip(1).any(|node| node.id == *self.element.id())
        };
        Ok(open.find(is_other).and_then(|menu| menu.last().copied().cloned()))
    }

    async fn move_on_screen(&mut self) -> Result<()> {
        let screen = self.desktop.display.screen()?;
        let Some(bounds) = self
            .node()
            .bounds
            .filter(|bounds| bounds.intersect(screen).is_none_or(|part| part.width.min(part.height) < 3))
        else {
            return Ok(());
        };
        if self.is_in_popup() {
            return Ok(());
        }
        let into =
            |start: i32, length: i32, room: i32| start.clamp(MARGIN, (room - length - MARGIN).max(MARGIN)) - start;
        let to = Point {
            x: self.window.frame.x + into(bounds.x, bounds.width, screen.width),
            y: self.window.frame.y + into(bounds.y, bounds.height, screen.height),
        };
        let (id, limit) = (self.window.id, self.deadline.share(0.5).instant());
        self.desktop.on_display(move |display| display.move_window(id, to, limit)).await?;
        self.catch_up().await;
        self.look_until(|node| node.bounds.is_some_and(|bounds| bounds.intersect(screen).is_some())).await.map(drop)
    }

    /// Points inside it, the likeliest first.
    fn candidates(&self) -> Vec<Point> {
        let node = self.node();
        let Some(area) =
            node.bounds.zip(self.desktop.display.screen().ok()).and_then(|(bounds, screen)| bounds.intersect(screen))
        else {
            return Vec::new();
        };
        let at =
            |across: i32, down: i32| Point { x: area.x + area.width * across / 8, y: area.y + area.height * down / 8 };
        let mut points =
            vec![area.center(), at(2, 4), at(6, 4), at(4, 2), at(4, 6), at(1, 1), at(7, 1), at(1, 7), at(7, 7)];
        let is_expander = node.role == Role::Button && node.states.intersects(State::Expanded | State::Collapsed);
        if is_expander && self.quirks.words == Words::Labels {
            // It takes clicks only on the arrow and words at its top left, however much room it has or has just had.
            let line = area.height.min(TITLE_LINE);
            points =
                [line / 2, line * 2].map(|x| Point { x: area.x + x.min(area.width - 1), y: area.y + line / 2 }).into();
        } else if matches!(node.role, Role::Checkbox | Role::Radio) {
            // A stretched check box takes clicks only on its box and its words.
            let y = area.center().y;
            points.splice(
                0..0,
                [area.height / 2, area.height * 3 / 2]
                    .into_iter()
                    .filter(|x| *x < area.width)
                    .map(|x| Point { x: area.x + x, y }),
            );
            points.truncate(if area.width > 4 * area.height { 2 } else { points.len() });
        }
        // A row's own buttons, a tab's close button and a tree item's children would take the click themselves.
        let inner: Vec<Rect> = node
            .descendants()
            .skip(1)
            .filter(|inner| inner.is_interactive())
            .filter_map(|inner| inner.bounds)
            .collect();
        points.sort_by_key(|point| {
            (inner.iter().any(|bounds| bounds.contains(*point)), !self.desktop.double_click_risk(*point).is_zero())
        });
        points
    }

    /// Fails with whatever is in the way of the likeliest point.
    pub async fn uncovered_point(&self) -> Result<Point> {
        if self.node().is(State::Unplaced) {
            return Err(Code::Unsupported.because(NO_PLACE));
        }
        let mut first_obstacle = None;
        for point in self.candidates() {
            match self.obstacle_at(point).await? {
                None => return Ok(point),
                obstacle => first_obstacle = first_obstacle.or(obstacle),
            }
        }
        Err(first_obstacle.unwrap_or_else(|| {
            Code::Covered.because("nothing was done, because it is out of view").with_hint("use scroll-into-view first")
        }))
    }
}
