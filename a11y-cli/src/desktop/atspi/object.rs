//! The calls that can be made on one accessible object.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use a11y_display::{Point, Rect};
use enumflags2::BitFlags;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};
use zbus::{Connection, Message};

use super::ahead::{Ahead, Query};
use super::link::{Answer, Call, CallError, Optional};
use super::{App, SpiRole, SpiState};
use crate::tree::{ElementId, Part};

pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
/// Firefox puts this after each character that takes two of its offsets.
pub const PADDING: char = '\u{feff}';
const LABELLED_BY: u32 = 2;
const CONTROLLER_FOR: u32 = 3;
const GRANULARITY_LINE: u32 = 3;
/// Of parents. A longer one is a circle.
const LONGEST_CHAIN: usize = 256;

pub type SpiStates = BitFlags<SpiState>;
pub(super) type Reference = (String, OwnedObjectPath);

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(prefix = "org.a11y.atspi.")]
pub enum Interface {
    Accessible,
    Action,
    Application,
    Cache,
    Component,
    EditableText,
    Hyperlink,
    Hypertext,
    Selection,
    Table,
    TableCell,
    Text,
    Value,
}

#[derive(Clone)]
pub struct Object {
    pub app: Rc<App>,
    /// The object path. An object embedded from another process has that process's bus name in front.
    pub path: Arc<str>,
    /// During a reading, the questions that were sent early. Its children inherit them.
    pub ahead: Option<Rc<Ahead>>,
}

pub(super) fn states_from(words: &[u32]) -> SpiStates {
    BitFlags::from_bits_truncate(words.iter().take(2).rev().fold(0, |bits, word| bits << 32 | u64::from(*word)))
}

pub(super) fn role_from(number: u32) -> SpiRole {
    // A toggle button that can be checked is what older toolkits call a switch.
    const SWITCH: u32 = 130;
    if number == SWITCH { SpiRole::ToggleButton } else { SpiRole::try_from(number).unwrap_or(SpiRole::Extended) }
}

impl Object {
    pub fn new(app: &Rc<App>, path: Arc<str>) -> Self {
        Self { app: app.clone(), path, ahead: None }
    }

    pub fn root(app: &Rc<App>) -> Self {
        Self::new(app, ROOT.into())
    }

    pub fn id(&self, part: Part) -> ElementId {
        ElementId::Accessible { app: self.app.name().clone(), path: self.path.clone(), part }
    }

    pub(super) fn referenced(&self, (owner, path): &Reference) -> Option<Self> {
        let is_ours = owner.is_empty() || **self.app.name() == *owner;
        (path.as_str() != NULL)
            .then(|| Self::new(&self.app, if is_ours { path.as_str().into() } else { format!("{owner}{path}").into() }))
    }

    async fn send(
        &self,
        over: &Connection,
        interface: &'static str,
        member: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<Message> {
        let link = &self.app.link;
        match self.path.split_at(self.path.find('/').unwrap_or(0)) {
            ("", path) => link.call(over, Call { destination: &link.name, path, interface, member }, body).await,
            (destination, path) => link.call(&link.bus, Call { destination, path, interface, member }, body).await,
        }
    }

    fn decode<T: DeserializeOwned + Type>(&self, reply: Message) -> Answer<T> {
        reply.body().deserialize().map_err(|_| self.app.link.fault())
    }

    pub(super) async fn call_raw(
        &self,
        interface: Interface,
        member: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<Message> {
        self.send(self.app.connection(), interface.into(), member, body).await
    }

    pub async fn call<T: DeserializeOwned + Type>(
        &self,
        interface: Interface,
        member: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<T> {
        self.decode(self.call_raw(interface, member, body).await?)
    }

    pub async fn property<T: TryFrom<OwnedValue>>(&self, interface: Interface, name: &'static str) -> Answer<T> {
        self.decode_variant(self.get(interface, name).await?)
    }

    async fn get(&self, interface: Interface, name: &'static str) -> Answer<Message> {
        self.send(self.app.connection(), PROPERTIES, "Get", &(<&str>::from(interface), name)).await
    }

    fn decode_variant<T: TryFrom<OwnedValue>>(&self, reply: Message) -> Answer<T> {
        self.decode::<OwnedValue>(reply)?.try_into().map_err(|_| self.app.link.fault())
    }

    pub(super) async fn send_query(&self, query: Query) -> Answer<Message> {
        let coordinates = self.app.quirks().coordinates;
        match query {
            Query::States => self.call_raw(Interface::Accessible, "GetState", &()).await,
            Query::Role => self.call_raw(Interface::Accessible, "GetRole", &()).await,
            Query::Name => self.get(Interface::Accessible, "Name").await,
            Query::Extents => self.call_raw(Interface::Component, "GetExtents", &coordinates).await,
            Query::Children => self.call_raw(Interface::Accessible, "GetChildren", &()).await,
            Query::Contains(Point { x, y }) => {
                self.call_raw(Interface::Component, "Contains", &(x, y, coordinates)).await
            }
        }
    }

    async fn query(&self, query: Query) -> Answer<Message> {
        match self.ahead.as_ref().and_then(|ahead| ahead.take((self.path.clone(), query))) {
            Some(answer) => answer.await.unwrap_or(Err(CallError::Refused)),
            None => Box::pin(self.send_query(query)).await,
        }
    }

    /// A call that runs the app's own handlers. `windows` is how many windows the app has now.
    pub async fn command(
        &self,
        windows: usize,
        interface: Interface,
        member: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<bool> {
        self.decode(self.send(&self.app.action_connection(windows).await, interface.into(), member, body).await?)
    }

    pub async fn set_value(&self, windows: usize, value: f64) -> Answer<bool> {
        let body = (<&str>::from(Interface::Value), "CurrentValue", Value::from(value));
        self.send(&self.app.action_connection(windows).await, PROPERTIES, "Set", &body).await.map(|_| true)
    }

    pub async fn object(
        &self,
        interface: Interface,
        member: &'static str,
        body: &(impl Serialize + DynamicType),
    ) -> Answer<Self> {
        self.referenced(&self.call(interface, member, body).await?).ok_or(CallError::Refused)
    }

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
