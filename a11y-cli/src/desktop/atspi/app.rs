//! One application on the bus, and the connections held to it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use a11y_display::WindowId;
use tokio::sync::OnceCell;
use zbus::Connection;

use super::ahead::Question;
use super::link::{Answer, CallError, Link, Optional};
use super::object::{Interface, Object};
use crate::deadline::Deadline;
use crate::desktop::process;
use crate::desktop::quirks::{self, Quirks};
use crate::desktop::read::Whereabouts;
use crate::tree::Role;

const PATIENCE_FOR_PEER: Duration = Duration::from_secs(2);
/// Of the objects that announced themselves as showing. A menu is among the last few.
const MOST_ANNOUNCED: usize = 32;

pub struct Profile {
    pub title: String,
    pub toolkit: String,
    pub quirks: &'static Quirks,
    peer_address: String,
    /// Opened once and held: the app never frees a peer connection, and slows with each.
    peer: Option<Connection>,
}

pub struct App {
    pub(super) link: Link,
    pub pid: Option<u32>,
    profile: OnceCell<Profile>,
    /// For calls that run the app's handlers, each with the app's number of windows when it was last used.
    action_connections: RefCell<Vec<(Connection, usize)>>,
    /// Which window each frame turned out to be. That never changes.
    pub frame_windows: RefCell<HashMap<Arc<str>, WindowId>>,
    /// Qt's context menus are in nobody's list of children, and are known only from their events.
    announced: RefCell<VecDeque<Arc<str>>>,
    /// Whether fetching the whole cache has been cheaper than asking object by object.
    pub bulk_pays: Cell<bool>,
    /// What the last reading of each frame asked first.
    pub questions: RefCell<HashMap<Arc<str>, Vec<Question>>>,
    pub whereabouts: RefCell<Whereabouts>,
    /// The roles that it has been asked about before, so that a lazy browser has filled in its answers.
    pub roles_read: RefCell<HashSet<Role>>,
}

impl App {
    pub(super) fn new(bus: Connection, name: Arc<str>, pid: Option<u32>) -> Rc<Self> {
        Rc::new(Self {
            link: Link::new(bus, name),
            pid,
            profile: OnceCell::new(),
            action_connections: RefCell::default(),
            frame_windows: RefCell::default(),
            announced: RefCell::default(),
            bulk_pays: Cell::new(true),
            questions: RefCell::default(),
            whereabouts: RefCell::default(),
            roles_read: RefCell::default(),
        })
    }

    pub fn name(&self) -> &Arc<str> {
        &self.link.name
    }

    /// How many of its answers so far never came, were too large or had the wrong form.
    pub fn faults(&self) -> u32 {
        self.link.faults.get()
    }

    /// What it calls itself, once it has been asked.
    pub fn title(&self) -> Option<&str> {
        self.profile.get().map(|profile| profile.title.as_str())
    }

    /// The connection for reading: the app's own socket if it has one, else the bus.
    pub(super) fn connection(&self) -> &Connection {
        self.profile.get().and_then(|profile| profile.peer.as_ref()).unwrap_or(&self.link.bus)
    }

    /// Only meaningful once [`App::profile`] has succeeded, as it has for any object that was read.
    pub fn quirks(&self) -> &'static Quirks {
        self.profile.get().map_or(&quirks::STANDARD, |profile| profile.quirks)
    }

    /// Learns what the app is on first use, and refuses at once if it cannot answer.
    pub async fn profile(self: &Rc<Self>) -> Answer<&Profile> {
        if self.pid.is_some_and(process::is_stopped) {
            return Err(CallError::Silent);
        }
        self.link.await_recovery(Duration::from_millis(5)).await;
        self.profile.get_or_try_init(|| self.introduce()).await
    }

    async fn introduce(self: &Rc<Self>) -> Answer<Profile> {
        let root = Object::root(self);
        let (title, toolkit, version) = tokio::join!(
            root.name(),
            root.property::<String>(Interface::Application, "ToolkitName"),
            root.property::<String>(Interface::Application, "Version"),
        );
        let (title, toolkit, version) = (title?, toolkit.or_default()?, version.or_default()?);
        let quirks = quirks::of(&toolkit, &version, &title);
        let peer_address: String = match quirks.peer_socket {
            true => root.call(Interface::Application, "GetApplicationBusAddress", &()).await.or_default()?,
            false => String::new(),
        };
        Ok(Profile {
            title,
            toolkit: format!("{toolkit} {version}"),
            quirks,
            peer: open_peer(&peer_address).await,
            peer_address,
        })
    }

    /// A connection that no handler is blocking.
    ///
    /// The bridge runs a handler inside the connection's own dispatch. If it opens a modal dialog,
    /// that connection must stay open and silent until the dialog has gone.
    pub(super) async fn action_connection(&self, windows: usize) -> Connection {
        if let Some((free, used_with)) =
            self.action_connections.borrow_mut().iter_mut().find(|(_, used_with)| *used_with >= windows)
        {
            *used_with = windows;
            return free.clone();
        }
        let address =
            self.profile.get().filter(|profile| profile.peer.is_some()).map_or("", |profile| &profile.peer_address);
        let Some(opened) = open_peer(address).await else { return self.link.bus.clone() };
        self.action_connections.borrow_mut().push((opened.clone(), windows));
        opened
    }

    pub(super) fn announce(&self, path: &str) {
        self.forget_announced(path);
        let mut announced = self.announced.borrow_mut();
        announced.push_front(path.into());
        announced.truncate(MOST_ANNOUNCED);
    }

    pub fn forget_announced(&self, path: &str) {
        self.announced.borrow_mut().retain(|known| **known != *path);
    }

    /// Oldest first, so that a menu comes before its submenus.
    pub fn announced(self: &Rc<Self>) -> Vec<Object> {
        self.announced.borrow().iter().rev().map(|path| Object::new(self, path.clone())).collect()
    }
}

/// A sandboxed app's socket, or another user's, cannot be reached. The bus serves then.
async fn open_peer(address: &str) -> Option<Connection> {
    let builder = zbus::connection::Builder::address(address.starts_with("unix:").then_some(address)?).ok()?;
    Deadline::after(PATIENCE_FOR_PEER).run(builder.p2p().build()).await?.ok()
}
