//! Each verb's routes to an element, in the order that they are tried.

use a11y_display::Point;

use super::reveal::is_in_view;
use super::{BY_ACCESSIBILITY, BY_KEYBOARD, BY_POINTER, Subject, no_route};
use crate::command::{Route, Verb};
use crate::desktop::atspi::{Interface, Object, Optional};
use crate::desktop::quirks::Presence;
use crate::error::{Code, Result};
use crate::surface::{Outcome, Place};
use crate::tree::{Role, State, quote};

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
            Err(_) if verb.is_plain_click() && self.node().is(State::Unplaced) => self.click_by_keys().await,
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
                // What covers it would stop a person, so it stops an action too. Only GTK 4 ignores one on a hidden page.
            } else if let (Err(reason), Presence::ContainsItself) = (self.reach().await?, self.quirks.presence)
                && !(self.node().is(State::Unplaced) && is_in_view(self.node()))
            {
                return Ok(Outcome::NoRoute(reason));
            }
            if self.run_action(index).await? {
                return Ok(BY_ACCESSIBILITY);
            }
        }
        if self.select_scrolled_out_tab().await? {
            return Ok(BY_ACCESSIBILITY);
        }
        self.by_pointer(&Verb::CLICK).await
    }

    /// A bar with too many tabs shows some, and the arrows that lead to the rest are not exposed.
    pub(super) async fn select_scrolled_out_tab(&mut self) -> Result<bool> {
        let is_one = matches!(self.element.path()[..], [.., bar, tab] if tab.role == Role::Tab && is_in_view(bar) && !is_in_view(tab));
        let Some(tab) = self.may_use_accessibility().filter(|_| is_one && self.quirks.selects_without_opening) else {
            return Ok(false);
        };
        let (bar, index) = tokio::try_join!(tab.parent(), tab.index_in_parent())?;
        self.dismiss_other_menus().await?;
        self.bring_forward().await?;
        Ok(self.taken(bar.command(self.window_count()?, Interface::Selection, "SelectChild", &index)).await)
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
        Ok(self.taken(object.command(self.window_count()?, Interface::Action, "DoAction", &index)).await)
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
}
