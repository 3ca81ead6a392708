//! Each verb's routes to an element, in the order that they are tried.

use a11y_display::{Button, Direction, Point};

use super::{BY_ACCESSIBILITY, BY_KEYBOARD, BY_POINTER, Subject, no_route};
use crate::command::{Route, Verb};
use crate::desktop::atspi::{Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::Words;
use crate::desktop::read::number;
use crate::desktop::scrollbar;
use crate::error::{Code, Result};
use crate::surface::{Outcome, Place};
use crate::tree::{Role, State, fold, quote};

/// Names of actions that may stand for a click when the caller insists on accessibility.
const FORCED_CLICK_ACTIONS: &[&str] =
    &["click", "press", "toggle", "jump", "check", "uncheck", "select", "switch", "open", "showmenu", "dodefault"];

impl Subject<'_> {
    pub async fn perform(mut self, verb: &Verb, destination: Option<&Place>) -> Result<Outcome> {
        if !matches!(verb, Verb::ScrollIntoView) {
            self.refuse_if_behind_modal()?;
        }
        match verb {
            _ if verb.is_plain_click() => self.click().await,
            Verb::Fill(text) => self.fill(text).await,
            Verb::Type(_) | Verb::Key(_) => match self.focus_for_keys().await? {
                Outcome::Done(_) => self.desktop.keyboard_verb(verb, self.deadline).await,
                no_route => Ok(no_route),
            },
            Verb::Focus => self.focus().await,
            Verb::SetValue(value) => self.set_value(*value).await,
            Verb::Select(options) => self.select_without_opening(options).await,
            Verb::Action(name) => self.named_action(name).await,
            Verb::Scroll { direction, amount } => self.scroll(*direction, *amount).await,
            Verb::ScrollIntoView => {
                self.bring_forward().await?;
                let route = if self.quirks.every_box_clips { BY_POINTER } else { BY_ACCESSIBILITY };
                Ok(if self.reveal().await? { route } else { no_route("it is on a hidden page, or nothing scrolls it") })
            }
            Verb::Drag(_) => self.drag(destination).await,
            _ => self.by_pointer(verb).await,
        }
    }

    pub fn may_use_accessibility(&self) -> Option<Object> {
        self.object.clone().filter(|_| self.via != Some(Route::Pointer))
    }

    /// A point for real input, unless the caller has ruled that out.
    pub async fn aim(&mut self) -> Result<Result<Point, Outcome>> {
        if self.via == Some(Route::Accessibility) {
            return Ok(Err(no_route("the app offers no accessibility route for that")));
        }
        Ok(self.reach().await?.map_err(Outcome::NoRoute))
    }

    pub async fn by_pointer(&mut self, verb: &Verb) -> Result<Outcome> {
        match self.aim().await? {
            Ok(point) => self.desktop.pointer_verb(verb, point, self.deadline).await,
            Err(no_route) => Ok(no_route),
        }
    }

    async fn click(&mut self) -> Result<Outcome> {
        let (node, is_forced) = (self.node(), self.via == Some(Route::Accessibility));
        if is_forced && node.is(State::Editable) {
            return self.focus().await;
        }
        // Menus are filled and enabled as they open, and a field's or row's own action submits or opens it.
        let is_pressed_like =
            matches!(node.role, Role::Button | Role::Link | Role::Checkbox | Role::Radio | Role::Switch);
        let names = match () {
            _ if is_forced => FORCED_CLICK_ACTIONS,
            _ if is_pressed_like => self.quirks.click_actions,
            _ => &[],
        };
        if let Some(index) = self.find_action(names).await? {
            if is_forced {
                self.bring_forward().await?;
            } else {
                // What a person could not click must not be pressed either. A hidden page is no obstacle.
                drop(self.reach().await?);
            }
            if self.run_action(index).await? {
                return Ok(BY_ACCESSIBILITY);
            }
        }
        self.by_pointer(&Verb::CLICK).await
    }

    async fn find_action(&self, wanted: &[&str]) -> Result<Option<i32>> {
        let Some(object) = self.may_use_accessibility().filter(|_| !wanted.is_empty()) else { return Ok(None) };
        let names = object.action_names().await?;
        Ok(wanted
            .iter()
            .find_map(|wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
            .map(|index| index as i32))
    }

    async fn run_action(&self, index: i32) -> Result<bool> {
        let Some(object) = &self.object else { return Ok(false) };
        let taken = self.taken(object.command(self.window_count()?, Interface::Action, "DoAction", &index)).await;
        if taken && matches!(self.node().role, Role::Button | Role::Link | Role::Tab) {
            self.deadline.within(self.quirks.press_delay).reached().await;
            self.desktop.head_start.set(self.quirks.press_delay);
        }
        Ok(taken)
    }

    async fn named_action(&mut self, name: &str) -> Result<Outcome> {
        if let Some(expand) =
            [("expand", true), ("collapse", false)].iter().find(|(known, _)| name.eq_ignore_ascii_case(known))
        {
            return self.set_expanded(expand.1).await;
        }
        let Some(index) = self.find_action(&[name]).await? else {
            let offered = match &self.object {
                Some(object) => object.action_names().await?,
                None => Vec::new(),
            };
            let offered: Vec<String> = offered.iter().filter(|name| !name.is_empty()).map(|name| quote(name)).collect();
            return Err(Code::NotFound
                .because(format!("it has no action {}; it has: {}", quote(name), offered.join(", ")))
                .with_hint("`inspect` lists an element's actions"));
        };
        // The pointer does the same as these, without the risk that makes a toolkit's actions unsafe.
        if self.via.is_none()
            && self.quirks.click_actions.is_empty()
            && ["click", "press"].iter().any(|click| name.eq_ignore_ascii_case(click))
        {
            return self.click().await;
        }
        self.bring_forward().await?;
        Ok(if self.run_action(index).await? { BY_ACCESSIBILITY } else { no_route("the app refused the action") })
    }

    async fn set_expanded(&mut self, expand: bool) -> Result<Outcome> {
        let node = self.node().clone();
        if node.is(State::Expanded) == expand {
            return Ok(BY_ACCESSIBILITY);
        }
        if !node.role.is_row() && !node.role.is_cell() {
            // The entry of an editable combo box would take a click in its middle.
            return match (node.role, node.children.iter().any(|part| part.is(State::Editable)), self.aim().await?) {
                (Role::Combobox, true, Ok(point)) => {
                    let arrow = self.node().bounds.map_or(point, |bounds| Point {
                        x: bounds.right() - bounds.height.min(20) / 2,
                        y: bounds.center().y,
                    });
                    self.desktop.pointer_verb(&Verb::CLICK, arrow, self.deadline).await
                }
                (_, _, Ok(point)) => self.desktop.pointer_verb(&Verb::CLICK, point, self.deadline).await,
                (_, _, Err(_)) => self.click().await,
            };
        }
        if let Some(row) = self.may_use_accessibility().filter(|_| self.quirks.recycles_rows) {
            // The row's expander has the action.
            self.object = row.child(0).await.optional()?.or(Some(row));
        }
        if let Some(index) = self.find_action(&["expand or contract", "listitem.toggle-expand"]).await? {
            self.bring_forward().await?;
            if self.run_action(index).await? {
                return Ok(BY_ACCESSIBILITY);
            }
        }
        if let no_route @ Outcome::NoRoute(_) = self.by_pointer(&Verb::CLICK).await? {
            return Ok(no_route);
        }
        self.catch_up().await;
        // The click itself may have done it, and then an arrow key would move on to another row.
        if !self.refresh().await? || self.node().is(State::Expanded) == expand {
            return Ok(BY_POINTER);
        }
        let keys = if self.quirks.scrollbars_in_pixels { ["plus", "minus"] } else { ["Right", "Left"] };
        self.desktop.press_named(&[keys[usize::from(!expand)]], self.deadline).await?;
        Ok(BY_KEYBOARD)
    }

    async fn select_without_opening(&mut self, options: &[String]) -> Result<Outcome> {
        let not_offered = no_route("the app offers no accessibility route for that");
        let is_offered = self.quirks.selects_without_opening
            && self.node().role == Role::Combobox
            && !self.node().is(State::Expanded);
        let (Some(combobox), [option], true) = (self.may_use_accessibility(), options, is_offered) else {
            return Ok(not_offered);
        };
        let Some(list) = combobox.child(0).await.optional()? else { return Ok(not_offered) };
        if !combobox.offers(Interface::Selection).await? || list.role().await? != SpiRole::Menu {
            return Ok(not_offered);
        }
        let mut found = Vec::new();
        for (index, entry) in (0..).zip(list.children().await?) {
            if fold(&entry.name().await.or_default()?) == fold(option)
                && entry.states().await?.contains(SpiState::Sensitive)
            {
                found.push(index);
            }
        }
        // Anything but one plain match is left to the open list, which can say what is wrong.
        let [index]: [i32; 1] = match found.try_into() {
            Ok(only) => only,
            Err(_) => return Ok(not_offered),
        };
        self.bring_forward().await?;
        Ok(if self.taken(combobox.command(self.window_count()?, Interface::Selection, "SelectChild", &index)).await {
            BY_ACCESSIBILITY
        } else {
            not_offered
        })
    }

    pub async fn set_value(&mut self, value: f64) -> Result<Outcome> {
        let Some(object) = self.object.clone() else { return Ok(no_route("it has no value")) };
        let range = object.value_range().await.optional()?.filter(|(low, high)| low < high);
        if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&value)) {
            return Err(Code::Invalid
                .because(format!("{value} is outside its range of {} to {}", number(low), number(high)))
                .with_hint("give a value in that range"));
        }
        // A value set from outside reaches neither a Qt slider's user signals nor a page's input events in Firefox.
        let tells_the_app = !self.quirks.every_box_clips && self.quirks.words != Words::TextOnly;
        if self.via == Some(Route::Accessibility) || self.via.is_none() && tells_the_app {
            self.bring_forward().await?;
            if self.taken(object.set_value(self.window_count()?, value)).await {
                return Ok(BY_ACCESSIBILITY);
            }
        }
        if self.node().role == Role::Spinbutton {
            let outcome = self.replace_by_typing(&number(value)).await?;
            if matches!(outcome, Outcome::Done(_)) {
                // Leaving the field commits it. Enter would too, and would also submit its dialog.
                self.desktop.press_named(&["Tab", "shift+Tab"], self.deadline).await?;
            }
            return Ok(outcome);
        }
        self.slide(&object, value, range).await
    }

    /// Steps a slider with the arrow keys, measuring what each does.
    async fn slide(&mut self, slider: &Object, wanted: f64, range: Option<(f64, f64)>) -> Result<Outcome> {
        if let no_route @ Outcome::NoRoute(_) = self.focus().await? {
            return Ok(no_route);
        }
        let is_vertical = slider.states().await?.contains(SpiState::Vertical);
        let mut keys = if is_vertical { ["Up", "Down"] } else { ["Right", "Left"] };
        let mut step: Option<f64> = None;
        let mut has_swapped = false;
        for _ in 0..12 {
            let before = slider.value().await?;
            let presses = step.map_or(1.0, |step| ((wanted - before).abs() / step).round().min(2000.0)) as usize;
            if presses == 0 || before == wanted {
                break;
            }
            self.desktop.press_named(&vec![keys[usize::from(wanted < before)]; presses], self.deadline).await?;
            self.catch_up().await;
            let expected = step.map(|step| step * presses as f64 * 0.999);
            self.eventually_briefly(async || Ok((slider.value().await? - before).abs() > expected.unwrap_or(0.0)))
                .await;
            let moved = slider.value().await? - before;
            let is_stuck_at_end = moved == 0.0 && range.is_some_and(|(low, high)| before == low || before == high);
            if (moved * (wanted - before) < 0.0 || is_stuck_at_end) && !std::mem::replace(&mut has_swapped, true) {
                keys.reverse();
            } else if moved == 0.0 {
                break;
            }
            step = step.or(Some(moved.abs()).filter(|step| *step > 0.0));
        }
        Ok(BY_KEYBOARD)
    }

    async fn scroll(&mut self, direction: Direction, amount: u32) -> Result<Outcome> {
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

    async fn drag(&mut self, destination: Option<&Place>) -> Result<Outcome> {
        let from = match self.aim().await? {
            Ok(from) => from,
            Err(no_route) => return Ok(no_route),
        };
        // Reaching the start may have scrolled or covered the end.
        let destination = match destination {
            Some(Place::Element(element)) => {
                let mut end = Subject::new(self.desktop, element, None, self.deadline).await?;
                end.refresh().await?.then_some(Place::Element(end.element))
            }
            other => other.cloned(),
        };
        match self.desktop.drop_point(destination.as_ref(), self.deadline).await? {
            Some(to) => self.desktop.drag(from, to, self.deadline).await,
            None => Ok(no_route("the two ends cannot be seen at once; use mouse down, scroll and mouse up")),
        }
    }

    /// Focuses a button without pressing it: the pointer goes down on it and comes up elsewhere.
    pub async fn focus_by_pointer(&mut self) -> Result<Outcome> {
        let node = self.node();
        if !node.role.is_toggle() && !matches!(node.role, Role::Button | Role::Link) {
            return self.by_pointer(&Verb::CLICK).await;
        }
        let from = match self.aim().await? {
            Ok(from) => from,
            Err(no_route) => return Ok(no_route),
        };
        let display = &self.desktop.display;
        let away = self.node().bounds.map_or(from, |bounds| Point {
            x: from.x,
            y: if bounds.y > 60 { bounds.y - 40 } else { bounds.bottom() + 40 },
        });
        self.deadline.within(self.desktop.double_click_risk(from)).reached().await;
        display.move_pointer(from)?;
        display.button(Button::Left, true)?;
        let moved = display.move_pointer(away);
        display.button(Button::Left, false)?;
        moved?;
        Ok(BY_POINTER)
    }
}
