//! Finding the accessibility bus, and the apps that are registered on it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use a11y_display::Session;
use futures_util::future::join_all;
use zbus::Connection;
use zbus::connection::Builder;

use super::events::Events;
use super::link::CallError;
use super::object::Reference;
use super::{App, Interface, Object};
use crate::deadline::Deadline;
use crate::error::{Code, Error, Result};

const REGISTRY: &str = "org.a11y.atspi.Registry";
const PATIENCE: Duration = Duration::from_millis(1500);

pub struct Bus {
    pub(super) connection: Connection,
    pub(super) registry: Rc<App>,
    apps: RefCell<HashMap<Arc<str>, Rc<App>>>,
    pub(super) events: Events,
}

fn unavailable(reason: impl std::fmt::Display) -> Error {
    Code::Unavailable
        .because(format!("there is no accessibility bus: {reason}"))
        .with_hint("coordinates, keys and screenshots still work; `a11y-cli display up` starts a desktop that has one")
}

async fn connect(address: &str) -> zbus::Result<Connection> {
    Builder::address(address)?.build().await
}

async fn ask_session(address: &str) -> zbus::Result<Connection> {
    let session = connect(address).await?;
    let reply =
        session.call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &()).await?;
    connect(&reply.body().deserialize::<String>()?).await
}

impl Bus {
    /// Tries each place that may know the address. Only connecting proves that one is current.
    pub async fn find(session: &Session) -> Result<Self> {
        let search = async {
            let mut reason = "the display names none, and no session bus belongs to it".to_owned();
            for address in &session.accessibility_buses {
                match connect(address).await {
                    Ok(connection) => return Ok(connection),
                    Err(error) => reason = format!("{address} refused ({error})"),
                }
            }
            match &session.session_bus {
                Some(address) => ask_session(address)
                    .await
                    .map_err(|error| format!("the session bus gave none that works ({error})")),
                None => Err(reason),
            }
        };
        let connection = Deadline::after(PATIENCE)
            .run(search)
            .await
            .unwrap_or(Err("it did not answer".into()))
            .map_err(unavailable)?;
        Ok(Self {
            registry: App::new(connection.clone(), REGISTRY.into(), None),
            connection,
            apps: RefCell::default(),
            events: Events::default(),
        })
    }

    /// The bus names of the registered apps. This asks the registry alone.
    pub async fn registered(&self) -> Result<Vec<String>> {
        match Object::root(&self.registry).call::<Vec<Reference>>(Interface::Accessible, "GetChildren", &()).await {
            Ok(roots) => Ok(roots.into_iter().map(|(name, _)| name).collect()),
            Err(CallError::Silent) => Err(unavailable("its registry is not answering")),
            Err(CallError::Refused) => Err(unavailable("its registry cannot be reached")),
        }
    }

    pub async fn apps(&self) -> Result<Vec<Rc<App>>> {
        let mut names = self.registered().await?;
        names.sort();
        names.dedup();
        let apps = join_all(names.iter().map(|name| self.meet(name))).await;
        *self.apps.borrow_mut() = apps.iter().map(|app| (app.name().clone(), app.clone())).collect();
        Ok(apps)
    }

    pub fn app(&self, name: &str) -> Option<Rc<App>> {
        self.apps.borrow().get(name).cloned()
    }

    async fn meet(&self, name: &str) -> Rc<App> {
        if let Some(app) = self.app(name) {
            return app;
        }
        let daemon = "org.freedesktop.DBus";
        let asking = self.connection.call_method(
            Some(daemon),
            "/org/freedesktop/DBus",
            Some(daemon),
            "GetConnectionUnixProcessID",
            &name,
        );
        let pid = Deadline::after(PATIENCE).run(asking).await.and_then(|reply| reply.ok()?.body().deserialize().ok());
        // Another command may have met it meanwhile, and only one may open a peer connection.
        self.apps
            .borrow_mut()
            .entry(name.into())
            .or_insert_with(|| App::new(self.connection.clone(), name.into(), pid))
            .clone()
    }

    /// False once the bus itself has gone, as opposed to its registry.
    pub async fn is_connected(&self) -> bool {
        let daemon = "org.freedesktop.DBus";
        let asking = self.connection.call_method(Some(daemon), "/org/freedesktop/DBus", Some(daemon), "GetId", &());
        !matches!(Deadline::after(Duration::from_millis(100)).run(asking).await, Some(Err(_)))
    }
}
