//! Setting a slider, a spin button or a combo box.

use super::{BY_ACCESSIBILITY, BY_KEYBOARD, Subject, no_route};
use crate::command::Route;
use crate::desktop::atspi::{Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::Words;
use crate::desktop::read::number;
use crate::error::{Code, Result};
use crate::surface::Outcome;
use crate::tree::{Role, State, fold};

impl Subject<'_> {
    pub(super) async fn select_without_opening(&mut self, options: &[String]) -> Result<Outcome> {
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
            // A browser reports the value late, and pressing on from an old one would overshoot.
            self.eventually(async || Ok((slider.value().await? - before).abs() > expected.unwrap_or(0.0))).await?;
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
}
