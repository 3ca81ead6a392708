//! A node's name and value. Each role asks only what it needs.

use super::walk::{Visit, Walk};
use super::{roles, text};
use crate::desktop::atspi::{Answer, CallError, Interface, Object, Optional, SpiRole, SpiState};
use crate::desktop::quirks::{Words, gtk};
use crate::tree::{Node, Part, Role, State};

impl Walk<'_> {
    pub(super) async fn reported_name(&self, visit: &Visit<'_>) -> Answer<String> {
        match visit.facts {
            Some(facts) => Ok(facts.name.clone()),
            None => visit.object.name().await.or_default(),
        }
    }

    async fn own_name(&self, visit: &Visit<'_>) -> Answer<String> {
        let name = self.reported_name(visit).await?;
        let is_class = self.quirks.class_as_name && gtk::is_class_name(&name);
        Ok(if is_class { String::new() } else { name })
    }

    pub(super) async fn name_and_value(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let (object, role) = (&visit.object, node.role);
        let is_novel_control = visit.spi_role == SpiRole::Extended && visit.spi_states.contains(SpiState::Focusable);
        let name = async {
            // A page names its rows and cells after what is in them, which is read anyway.
            if matches!(role, Role::Generic | Role::Paragraph) && !is_novel_control
                || self.in_page(visit) && (role == Role::Row || role.is_cell())
            {
                Ok(String::new())
            } else {
                self.own_name(visit).await
            }
        };
        let is_clickable = async {
            let may_listen = self.in_page(visit)
                && matches!(
                    role,
                    Role::Generic | Role::Group | Role::Paragraph | Role::Img | Role::ListItem | Role::Row
                );
            Ok(may_listen && object.action_name(0).await.or_default()? == "click")
        };
        let (name, is_clickable, ()) = tokio::try_join!(name, is_clickable, self.read_value(visit, node))?;
        node.name = if role.takes_label() { name.trim_end_matches([':', '：', ' ']).to_owned() } else { name };
        node.states.set(State::Clickable, is_clickable || is_novel_control);

        if role == Role::Combobox && self.quirks.combobox_named_by_value {
            // GTK 3 names a choice that has an icon after the icon.
            if node.name.ends_with("-symbolic") {
                node.name.clear();
            }
            node.value.get_or_insert_with(|| node.name.clone());
            if node.value.as_ref() == Some(&node.name) {
                node.name.clear();
            }
        }
        if role == Role::Text
            && self.quirks.words == Words::Labels
            && (node.name.is_empty() || self.quirks.shifted_widgets)
            && object.offers(Interface::Text).await?
        {
            node.name = text::start_of(object).await.or_default()?;
        }
        if role.takes_label() && !self.in_page(visit) && (node.name.is_empty() || role == Role::Combobox) {
            self.name_from_relation(object, node).await?;
        }
        if node.name.is_empty()
            && (role.is_control() || role == Role::Img || visit.spi_states.contains(SpiState::HasTooltip))
        {
            node.fallback_name = match visit.facts {
                Some(facts) => facts.description.clone(),
                None => object.description().await.or_default()?,
            };
            if role == Role::Slider && node.fallback_name.parse::<f64>().is_ok() {
                node.fallback_name.clear();
            }
            if role == Role::Textbox && node.fallback_name.is_empty() {
                let mut attributes = object.attributes().await.or_default()?;
                node.fallback_name =
                    attributes.remove("placeholder-text").or(attributes.remove("placeholder")).unwrap_or_default();
            }
        }
        self.limits.cut_text_of(node);
        Ok(())
    }

    async fn name_from_relation(&self, object: &Object, node: &mut Node) -> Answer<()> {
        let Some(label) = object.label().await? else { return Ok(()) };
        let name = match self.bulk.get(&label) {
            Some(facts) => facts.name.clone(),
            None => label.name().await.or_default()?,
        };
        let is_class = self.quirks.class_as_name && gtk::is_class_name(&name);
        if !name.trim().is_empty() && !is_class {
            node.name = name.trim_end_matches([':', '：', ' ']).to_owned();
            node.label = Some(label.id(Part::Whole));
        }
        Ok(())
    }

    async fn read_value(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let object = &visit.object;
        match node.role {
            Role::Textbox => self.read_field(visit, node).await?,
            Role::Combobox if node.is(State::Editable) => self.read_field(visit, node).await?,
            Role::Combobox => node.value = self.current_choice(visit).await.optional()?,
            Role::Slider | Role::Spinbutton | Role::Progressbar | Role::Meter => {
                node.value = object.value().await.optional()?.map(roles::number)
            }
            _ => {}
        }
        Ok(())
    }

    async fn current_choice(&self, visit: &Visit<'_>) -> Answer<String> {
        let object = &visit.object;
        if self.quirks.words == Words::Labels {
            return match self.quirks.selects_without_opening && object.offers(Interface::Selection).await? {
                true => object.object(Interface::Selection, "GetSelectedChild", &0).await?.name().await,
                false => Err(CallError::Refused),
            };
        }
        // A browser keeps the choice in a list inside the box or, for one made of plain elements, as its text.
        match object.child(0).await.optional()? {
            Some(list) if list.offers(Interface::Selection).await? => {
                list.object(Interface::Selection, "GetSelectedChild", &0).await?.name().await
            }
            _ => Ok(text::start_of(object).await?.replace(text::EMBEDDED, "").trim().to_owned()),
        }
    }
}
