//! One accessible object, and how a call reaches it.

use std::rc::Rc;
use std::sync::Arc;

use a11y_display::Point;
use enumflags2::BitFlags;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};
use zbus::{Connection, Message};

use super::ahead::{Ahead, Query};
use super::link::{Answer, Call, CallError};
use super::{App, SpiRole, SpiState};
use crate::tree::{ElementId, Part};

pub(super) const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";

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

    pub(super) fn decode<T: DeserializeOwned + Type>(&self, reply: Message) -> Answer<T> {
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

    pub(super) fn decode_variant<T: TryFrom<OwnedValue>>(&self, reply: Message) -> Answer<T> {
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

    pub(super) async fn query(&self, query: Query) -> Answer<Message> {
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
}
