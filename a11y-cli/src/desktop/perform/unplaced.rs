//! Clicking what has no known place on the screen: keys move the highlight to it, and then choose it.

use futures_util::FutureExt;

use super::{BY_KEYBOARD, Subject, no_route};
use crate::command::Route;
use crate::desktop::atspi::{Answer, Interface, Object, SpiRole, SpiState};
use crate::desktop::quirks::Words;
use crate::error::{Code, Result};
use crate::surface::Outcome;
use crate::tree::{Role, State};

pub const NO_PLACE: &str =
    "the compositor does not tell where it is on the screen, so the pointer cannot be aimed at it";

impl Subject<'_> {
    pub(super) async fn click_by_keys(&mut self) -> Result<Outcome> {
        let role = self.node().role;
        let is_pressed =
            role.is_toggle() && !role.is_menu_entry() || matches!(role, Role::Button | Role::Link | Role::Combobox);
        let is_chosen = role.is_menu_entry() || role == Role::Option && self.is_in_popup();
        let may_press_keys = self.via != Some(Route::Accessibility) && self.desktop.display.check_input().is_ok();
        let (Some(object), true) = (self.object.clone(), may_press_keys && (is_pressed || is_chosen)) else {
            return Err(Code::Unsupported
                .because(NO_PLACE)
                .with_hint("try `--via accessibility`, or take a screenshot and act by coordinates or keys"));
        };
        self.bring_forward().await?;
        self.need_active_window()?;
        let is_reached = if self.is_in_popup() {
            self.close_deeper_menus().await?;
            self.move_highlight(&object, if is_chosen { "Down" } else { "Tab" }).await?
        } else {
            is_pressed && self.grab_focus(&object).await?
        };
        if !is_reached {
            return Ok(no_route(&format!("{NO_PLACE}, and keys did not reach it")));
        }
        self.desktop
            .press_named(&[if is_chosen || role == Role::Link { "Enter" } else { "space" }], self.deadline)
            .await?;
        Ok(BY_KEYBOARD)
    }

    /// Where windows cannot be raised, keys must not go to another.
    pub(super) fn need_active_window(&self) -> Result<()> {
        if self.window.active || self.is_in_popup() {
            return Ok(());
        }
        let complaint = "its window does not have the keyboard focus, and this compositor cannot be asked to move that";
        Err(Code::Unsupported.because(complaint).with_hint("take a screenshot and click the window by coordinates"))
    }

    async fn grab_focus(&self, object: &Object) -> Result<bool> {
        Ok(self.quirks.grabs_focus
            && self.taken(object.command(self.window_count()?, Interface::Component, "GrabFocus", &())).await
            && self.eventually(async || is_highlighted(object).await).await?)
    }

    /// Keys go to the innermost menu that is open.
    async fn close_deeper_menus(&mut self) -> Result<()> {
        let holder = self.element.path().into_iter().rev().skip(1).find(|node| node.is(State::Popup)).cloned();
        let open = holder.iter().flat_map(|menu| menu.descendants().skip(1)).filter(|node| node.is(State::Popup));
        let mut innermost_first: Vec<_> = open.filter(|node| node.role == Role::Menu).collect();
        innermost_first.reverse();
        for menu in innermost_first {
            // In a menu that has no highlight, Left would move along the menu bar instead.
            if menu.descendants().skip(1).any(|entry| entry.states.intersects(State::Focused | State::Selected)) {
                self.desktop.press_named(&["Left"], self.deadline).await?;
            }
        }
        self.catch_up().await;
        Ok(())
    }

    /// Presses `step` until the app says that the highlight is on it. False once every entry has had its turn.
    async fn move_highlight(&self, object: &Object, step: &str) -> Result<bool> {
        let path = self.element.path();
        let entries = path.iter().find(|node| node.is(State::Popup)).map_or(0, |popup| popup.descendants().count());
        // A list does not wrap round as a menu does.
        let start = (self.node().role == Role::Option).then_some("Home");
        let lag = || self.deadline.within(self.quirks.event_lag).reached();
        // The app's word may trail the keys, and Enter would then take the next entry.
        let has_arrived =
            async || Answer::Ok(is_highlighted(object).await? && lag().then(|()| is_highlighted(object)).await?);
        for key in start.into_iter().chain(std::iter::repeat_n(step, entries + 1)) {
            if has_arrived().await? {
                return Ok(true);
            }
            self.desktop.press_named(&[key], self.deadline).await?;
            self.catch_up().await;
            // A page's list is in another process, and there is no second round in which to make up for a miss.
            if start.is_some() && self.quirks.words != Words::Labels {
                lag().await;
            }
        }
        Ok(has_arrived().await?)
    }
}

/// GTK 3 marks a menu's highlight as a selection. In a list that may be another row than Enter takes.
async fn is_highlighted(object: &Object) -> Answer<bool> {
    let (states, role) = tokio::try_join!(object.states(), object.role())?;
    let is_entry = matches!(role, SpiRole::Menu | SpiRole::MenuItem | SpiRole::CheckMenuItem | SpiRole::RadioMenuItem);
    Ok(states.contains(SpiState::Focused) || is_entry && states.contains(SpiState::Selected))
}
