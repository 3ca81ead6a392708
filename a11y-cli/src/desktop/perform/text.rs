//! Focusing a field and putting text in it.

use a11y_display::{Button, Point};

use super::unplaced::NO_PLACE;
use super::{BY_ACCESSIBILITY, BY_KEYBOARD, BY_POINTER, Subject, no_route};
use crate::command::{Route, Verb};
use crate::desktop::atspi::{Interface, Optional, SpiState};
use crate::desktop::quirks::{SetText, Words};
use crate::desktop::read::whole_text;
use crate::error::{Code, Result};
use crate::surface::Outcome;
use crate::tree::{Node, Role, State};

/// Pixels, which is more than any padding that its bounds leave out.
const CLEAR_OF_BUTTON: i32 = 40;

impl Subject<'_> {
    /// Gives it the keyboard focus, and makes sure that it has it.
    pub async fn focus(&mut self) -> Result<Outcome> {
        let had_focus = self.window.active && self.node().descendants().any(|node| node.is(State::Focused));
        if !had_focus {
            self.dismiss_other_menus().await?;
        }
        self.bring_forward().await?;
        self.need_active_window()?;
        let Some(object) = self.object.clone().filter(|_| !had_focus) else { return Ok(BY_ACCESSIBILITY) };
        if self.element.entry().in_sheet() && self.via != Some(Route::Pointer) {
            self.refuse_if_editing().await?;
            return Ok(if self.move_cursor_to(&object).await? {
                BY_ACCESSIBILITY
            } else {
                no_route("the cursor did not move to the cell")
            });
        }
        let parts: Vec<Node> = self.node().descendants().take(8).cloned().collect();
        let (desktop, is_cell) = (self.desktop, self.node().role.is_cell());
        let has_focus = async || {
            for part in &parts {
                if let Ok(Some(part)) = desktop.object_of(&part.id).await
                    && part.states().await.or_default()?.contains(SpiState::Focused)
                {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let can_grab = self.quirks.grabs_focus && self.via != Some(Route::Pointer);
        if can_grab
            && self.taken(object.command(self.window_count()?, Interface::Component, "GrabFocus", &())).await
            && self.eventually(&has_focus).await?
        {
            return Ok(BY_ACCESSIBILITY);
        }
        let outcome = self.focus_by_pointer().await?;
        if !matches!(outcome, Outcome::Done(_)) || is_cell {
            return Ok(outcome);
        }
        self.catch_up().await;
        if self.eventually_briefly(&has_focus).await {
            return Ok(outcome);
        }
        // A GTK 4 entry built from parts gives the focus to one that it does not expose, so that nothing seems to have it.
        let is_nowhere = !self.quirks.grabs_focus
            && self.refresh().await?
            && self.node().is(State::Editable)
            && !self.element.path()[0].descendants().any(|node| node.is(State::Focused));
        if !is_nowhere && !self.eventually(&has_focus).await? {
            return Err(Code::NoEffect
                .because("it would not take the keyboard focus, so no keys were sent:")
                .naming([self.node()]));
        }
        Ok(outcome)
    }

    /// Focuses a button without pressing it: the pointer goes down on it and comes up elsewhere.
    async fn focus_by_pointer(&mut self) -> Result<Outcome> {
        let node = self.node();
        if node.is(State::Unplaced) {
            return Ok(no_route(NO_PLACE));
        }
        if !node.role.is_toggle() && !matches!(node.role, Role::Button | Role::Link) {
            return self.by_pointer(&Verb::CLICK).await;
        }
        let from = match self.aim().await? {
            Ok(from) => from,
            Err(no_route) => return Ok(no_route),
        };
        let display = &self.desktop.display;
        // Downwards where there is room: GTK 4's menu bar takes the focus as soon as the pointer is over it.
        let room = display.screen()?.bottom() - CLEAR_OF_BUTTON;
        let away = self.node().bounds.map_or(from, |bounds| Point {
            x: from.x,
            y: if bounds.bottom() < room { bounds.bottom() + CLEAR_OF_BUTTON } else { bounds.y - CLEAR_OF_BUTTON },
        });
        self.deadline.within(self.desktop.double_click_risk(from)).reached().await;
        display.move_pointer(from)?;
        display.button(Button::Left, true)?;
        let moved = display.move_pointer(away);
        display.button(Button::Left, false)?;
        moved?;
        Ok(BY_POINTER)
    }

    /// Focus selects a field's whole text, which the first key would wipe out. Keys go on from its end instead.
    pub async fn focus_for_keys(&mut self) -> Result<Outcome> {
        self.enter_field().await?;
        let was_focused = self.node().is(State::Focused);
        let outcome = self.focus().await?;
        if let (Outcome::Done(_), false, true, Some(object)) =
            (&outcome, was_focused, self.node().is(State::Editable), &self.object)
        {
            let end = object.character_count().await.or_default()?;
            if end > 0 && self.quirks.words == Words::Labels {
                self.taken(object.command(self.window_count()?, Interface::Text, "SetCaretOffset", &end)).await;
            } else if end > 0 {
                self.desktop
                    .press_named(&[if self.node().is(State::Multiline) { "ctrl+End" } else { "End" }], self.deadline)
                    .await?;
            }
        }
        Ok(outcome)
    }

    /// Text for a combo box goes to the entry inside it.
    async fn enter_field(&mut self) -> Result<()> {
        let node = self.node();
        if let Some(entry) =
            node.children.iter().find(|part| part.is(State::Editable)).filter(|_| node.role == Role::Combobox)
        {
            *self = self.relative(entry).await?;
        }
        Ok(())
    }

    pub async fn fill(&mut self, text: &str) -> Result<Outcome> {
        if self.element.entry().in_sheet() {
            return self.fill_cells(text).await;
        }
        self.enter_field().await?;
        let node = self.node().clone();
        if let (Role::Spinbutton, Ok(value)) = (node.role, text.trim().parse()) {
            return self.set_value(value).await;
        }
        if !node.is(State::Editable) {
            let way = match node.role {
                Role::Combobox => "use select",
                Role::Textbox => "use type",
                _ => "double-click it to edit it, then fill the field that opens",
            };
            return Ok(Outcome::NoRoute(format!("its text cannot be replaced; {way}")));
        }
        let tells_the_app = self.quirks.set_text == SetText::All
            || self.quirks.set_text == SetText::MultilineOnly && node.is(State::Multiline);
        if let Some(object) = self.may_use_accessibility().filter(|_| tells_the_app || self.via.is_some())
            && object.offers(Interface::EditableText).await?
        {
            // The focus is for the keys that usually follow. The text can be set without it.
            let via = self.via.take();
            match self.focus().await {
                Err(error) if !matches!(error.code, Code::NoEffect | Code::Unsupported) => return Err(error),
                _ => self.via = via,
            }
            let windows = self.window_count()?;
            if self.taken(object.command(windows, Interface::EditableText, "SetTextContents", &text)).await {
                if let Some(end) = object.character_count().await.optional()? {
                    self.taken(object.command(windows, Interface::Text, "SetCaretOffset", &end)).await;
                }
                return Ok(BY_ACCESSIBILITY);
            }
        }
        if self.via == Some(Route::Accessibility) {
            return Ok(no_route("the app does not let its text be set through accessibility"));
        }
        self.replace_by_typing(text).await
    }

    pub async fn replace_by_typing(&mut self, text: &str) -> Result<Outcome> {
        let is_multiline = self.node().is(State::Multiline);
        let in_page = self.quirks.words != Words::Labels;
        if text.contains('\t') && (in_page || !is_multiline) {
            return Ok(no_route("the text has a tab in it, and typing that here would move the focus"));
        }
        if !in_page && self.element.path().iter().any(|node| node.role == Role::Document) {
            return Ok(no_route("select-all here would take the whole document"));
        }
        if let no_route @ Outcome::NoRoute(_) = self.focus().await? {
            return Ok(no_route);
        }
        let (desktop, deadline) = (self.desktop, self.deadline);
        desktop
            .press_named(
                if text.is_empty() || text.starts_with('\n') { &["ctrl+a", "BackSpace"] } else { &["ctrl+a"] },
                deadline,
            )
            .await?;
        for (count, line) in text.split('\n').enumerate() {
            if count > 0 {
                // Plain Enter sends the message in many pages' editors.
                desktop.press_named(&[if in_page { "shift+Enter" } else { "Enter" }], deadline).await?;
            }
            desktop.type_text(line, deadline).await?;
        }
        self.drop_completion(text).await?;
        Ok(BY_KEYBOARD)
    }

    /// Deletes what the field has added, selected, after the text typed.
    async fn drop_completion(&self, typed: &str) -> Result<()> {
        let Some(object) = self
            .object
            .as_ref()
            .filter(|_| !self.node().states.intersects(State::Multiline | State::Password) && !typed.is_empty())
        else {
            return Ok(());
        };
        self.catch_up().await;
        let text = whole_text(object, 0).await.or_default()?;
        if text.len() > typed.len()
            && text.starts_with(typed)
            && object.call::<i32>(Interface::Text, "GetNSelections", &()).await.or_default()? > 0
        {
            self.desktop.press_named(&["Delete"], self.deadline).await?;
        }
        Ok(())
    }
}
