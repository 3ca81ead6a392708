//! What `inspect` adds to an element's line.

use super::atspi::{Interface, Optional};
use super::{Desktop, read};
use crate::error::Result;
use crate::surface::{Details, Located};

impl Desktop {
    pub(super) async fn details_of(&self, element: &Located) -> Result<Details> {
        let (node, mut details) = (element.node(), Details::default());
        let window = self.windows()?.into_iter().find(|window| read::id_of(window) == element.path()[0].id);
        let object = self.object_of(&node.id).await?;
        let app = match (&object, &window) {
            (Some(object), _) => Some(object.app.clone()),
            (None, window) => self
                .apps()
                .await
                .unwrap_or_default()
                .into_iter()
                .find(|app| window.as_ref().is_some_and(|window| window.pid == app.pid)),
        };
        details.facts.extend(
            window.iter().flat_map(|window| {
                [("app", window.class.clone()), ("pid", window.pid.unwrap_or_default().to_string())]
            }),
        );
        if let Some(app) = app {
            details.facts.insert("toolkit", app.profile().await?.toolkit.clone());
        }
        let Some(object) = object else { return Ok(details) };
        details.actions = object.action_names().await?;
        details.actions.retain(|name| !name.is_empty());
        details.facts.insert("native_role", object.role().await?.name().to_owned());
        details.facts.extend(
            object.description().await.optional()?.filter(|text| !text.is_empty()).map(|text| ("description", text)),
        );
        if !node.role.is_cell() && node.value.is_some() && object.offers(Interface::Value).await? {
            details.facts.extend(
                object
                    .value_range()
                    .await
                    .optional()?
                    .map(|(low, high)| ("range", format!("{} to {}", read::number(low), read::number(high)))),
            );
        }
        if node.role.is_cell() {
            // LibreOffice escapes a formula's separators, and then cuts it off at the first one.
            let formula = object.attributes().await.or_default()?.remove("Formula");
            details.facts.extend(
                formula
                    .filter(|formula| !formula.is_empty() && !formula.contains('\\'))
                    .map(|formula| ("formula", format!("={formula}"))),
            );
        }
        Ok(details)
    }
}
