//! What can be asked of one accessible object.

use std::collections::HashMap;

use a11y_display::{Point, Rect};

use super::ahead::Query;
use super::link::{Answer, CallError, Optional};
use super::object::{ROOT, Reference, role_from, states_from};
use super::{Interface, Object, SpiRole, SpiStates};

/// Firefox puts this after each character that takes two of its offsets.
pub const PADDING: char = '\u{feff}';
const LABELLED_BY: u32 = 2;
const CONTROLLER_FOR: u32 = 3;
const GRANULARITY_LINE: u32 = 3;
/// Of parents. A longer one is a circle.
const LONGEST_CHAIN: usize = 256;

impl Object {
    pub async fn states(&self) -> Answer<SpiStates> {
        Ok(states_from(&self.decode::<Vec<u32>>(self.query(Query::States).await?)?))
    }

    pub async fn role(&self) -> Answer<SpiRole> {
        self.decode(self.query(Query::Role).await?).map(role_from)
    }

    pub async fn name(&self) -> Answer<String> {
        self.decode_variant(self.query(Query::Name).await?)
    }

    pub async fn description(&self) -> Answer<String> {
        self.property(Interface::Accessible, "Description").await
    }

    pub async fn attributes(&self) -> Answer<HashMap<String, String>> {
        self.call(Interface::Accessible, "GetAttributes", &()).await
    }

    pub async fn offers(&self, interface: Interface) -> Answer<bool> {
        let names: Vec<String> = self.call(Interface::Accessible, "GetInterfaces", &()).await.or_default()?;
        Ok(names.iter().any(|name| name == <&str>::from(interface)))
    }

    pub async fn child_count(&self) -> Answer<i32> {
        self.property(Interface::Accessible, "ChildCount").await
    }

    /// Never for an object that manages its descendants: a spreadsheet would list two billion.
    pub async fn children(&self) -> Answer<Vec<Self>> {
        let references: Vec<Reference> = self.decode(self.query(Query::Children).await?)?;
        let children = references.iter().filter_map(|reference| self.referenced(reference));
        Ok(children.map(|child| Self { ahead: self.ahead.clone(), ..child }).collect())
    }

    pub async fn child(&self, index: i32) -> Answer<Self> {
        self.object(Interface::Accessible, "GetChildAtIndex", &index).await
    }

    pub async fn index_in_parent(&self) -> Answer<i32> {
        self.call(Interface::Accessible, "GetIndexInParent", &()).await
    }

    pub async fn parent(&self) -> Answer<Self> {
        self.referenced(&self.property(Interface::Accessible, "Parent").await?).ok_or(CallError::Refused)
    }

    /// Nearest first, up to but without the application.
    pub async fn ancestors(&self) -> Answer<Vec<Self>> {
        Ok(self.ancestors_below(ROOT).await?.0)
    }

    /// Whether it is `outer`, or inside it.
    pub async fn is_within(&self, outer: &Self) -> Answer<bool> {
        Ok(self.path == outer.path || self.ancestors_below(&outer.path).await?.1)
    }

    /// With whether the chain came to `top`.
    async fn ancestors_below(&self, top: &str) -> Answer<(Vec<Self>, bool)> {
        let mut chain: Vec<Self> = Vec::new();
        while let Some(parent) = chain.last().unwrap_or(self).parent().await.optional()? {
            if *parent.path == *top || &*parent.path == ROOT || chain.len() > LONGEST_CHAIN {
                return Ok((chain, *parent.path == *top));
            }
            chain.push(parent);
        }
        Ok((chain, false))
    }

    /// Never for a spreadsheet's cell, where it scans every formula.
    async fn related(&self, relation: u32) -> Answer<Option<Self>> {
        let relations: Vec<(u32, Vec<Reference>)> =
            self.call(Interface::Accessible, "GetRelationSet", &()).await.or_default()?;
        let targets = relations.iter().filter(|(kind, _)| *kind == relation).flat_map(|(_, targets)| targets);
        Ok(targets.filter_map(|reference| self.referenced(reference)).find(|target| target.path != self.path))
    }

    pub async fn label(&self) -> Answer<Option<Self>> {
        self.related(LABELLED_BY).await
    }

    /// The page that a tab shows.
    pub async fn controlled(&self) -> Answer<Option<Self>> {
        self.related(CONTROLLER_FOR).await
    }

    /// In the toolkit's own coordinates.
    pub async fn extents(&self) -> Answer<Rect> {
        let (x, y, width, height) = self.decode(self.query(Query::Extents).await?)?;
        Ok(Rect { x, y, width, height })
    }

    pub async fn contains(&self, point: Point) -> Answer<bool> {
        self.decode(self.query(Query::Contains(point)).await?)
    }

    pub async fn at_point(&self, point: Point) -> Answer<Self> {
        self.object(Interface::Component, "GetAccessibleAtPoint", &(point.x, point.y, self.app.quirks().coordinates))
            .await
    }

    pub async fn character_count(&self) -> Answer<i32> {
        self.property(Interface::Text, "CharacterCount").await
    }

    /// `end` must be a real offset: GTK 4 gives nothing for -1.
    pub async fn text(&self, start: i32, end: i32) -> Answer<String> {
        Ok(self.padded_text(start, end).await?.replace(PADDING, ""))
    }

    /// The text with one character for each offset.
    pub async fn padded_text(&self, start: i32, end: i32) -> Answer<String> {
        if end == start { Ok(String::new()) } else { self.call(Interface::Text, "GetText", &(start, end)).await }
    }

    /// The first line as it is drawn, mask and all.
    pub async fn drawn_line(&self) -> Answer<String> {
        self.call::<(String, i32, i32)>(Interface::Text, "GetStringAtOffset", &(0, GRANULARITY_LINE))
            .await
            .map(|(line, ..)| line)
    }

    pub async fn value(&self) -> Answer<f64> {
        self.property(Interface::Value, "CurrentValue").await
    }

    pub async fn value_range(&self) -> Answer<(f64, f64)> {
        tokio::try_join!(
            self.property(Interface::Value, "MinimumValue"),
            self.property(Interface::Value, "MaximumValue")
        )
    }

    /// The untranslated name, which `GetActions` does not give.
    pub async fn action_name(&self, index: i32) -> Answer<String> {
        self.call(Interface::Action, "GetName", &index).await
    }

    pub async fn action_names(&self) -> Answer<Vec<String>> {
        let mut names = Vec::new();
        if self.offers(Interface::Action).await? {
            for index in 0..self.property::<i32>(Interface::Action, "NActions").await.or_default()?.min(64) {
                names.push(self.action_name(index).await.or_default()?);
            }
        }
        Ok(names)
    }

    pub async fn cell(&self, row: u32, column: u32) -> Answer<Self> {
        self.object(Interface::Table, "GetAccessibleAt", &(row.cast_signed(), column.cast_signed())).await
    }

    /// Rows and columns.
    pub async fn table_size(&self) -> Answer<(u32, u32)> {
        let (rows, columns): (i32, i32) =
            tokio::try_join!(self.property(Interface::Table, "NRows"), self.property(Interface::Table, "NColumns"))?;
        Ok((rows.max(0).cast_unsigned(), columns.max(0).cast_unsigned()))
    }
}
