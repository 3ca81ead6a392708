//! The event thread: it tells listeners about windows and wakes callers that wait on a condition.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Instant;

use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask};

use super::{Atoms, Conn, Server, Worker, next_event, words};
use crate::{Error, Event, Result, lock};

type Listener = Arc<dyn Fn(Event) + Send + Sync>;

#[derive(Default)]
struct State {
    /// Counts batches of events, so that a waiter cannot miss one.
    generation: u64,
    disconnected: bool,
    listeners: Vec<Listener>,
    last_ping: u32,
    /// Pings in flight, and whether each was answered.
    pings: HashMap<u32, bool>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct Events {
    shared: Arc<Shared>,
    _thread: Worker,
}

impl Events {
    pub fn start(server: &Server) -> Result<Self> {
        let conn = server.another_connection()?;
        let setup = server.conn.setup();
        let shared = Arc::<Shared>::default();
        let watcher = Watcher {
            shared: shared.clone(),
            root: server.root,
            atoms: server.atoms,
            own_ids: setup.resource_id_base..=setup.resource_id_base | setup.resource_id_mask,
        };
        let mask = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        select(&conn, server.root, mask)?;
        watcher.watch_clients(&conn)?;
        for child in conn.query_tree(server.root)?.reply()?.children {
            watch(&conn, child)?;
        }
        conn.get_input_focus()?.reply()?;
        let thread = Worker::spawn("x11-events", conn, move |conn| watcher.run(conn))?;
        Ok(Self { shared, _thread: thread })
    }

    pub fn listen(&self, listener: Box<dyn Fn(Event) + Send + Sync>) {
        let mut state = lock(&self.shared.state);
        if state.disconnected {
            drop(state);
            listener(Event::Disconnected);
        } else {
            state.listeners.push(listener.into());
        }
    }

    /// Tests `condition` now and after every event. False if the deadline comes first.
    pub fn wait_until(&self, deadline: Instant, mut condition: impl FnMut() -> Result<bool>) -> Result<bool> {
        loop {
            let seen = lock(&self.shared.state).generation;
            if condition()? {
                return Ok(true);
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(false);
            };
            let unchanged = |state: &mut State| state.generation == seen && !state.disconnected;
            let woken = self.shared.changed.wait_timeout_while(lock(&self.shared.state), left, unchanged);
            if woken.unwrap_or_else(PoisonError::into_inner).0.disconnected {
                return Err(Error::Disconnected("the server closed it".into()));
            }
        }
    }

    pub fn expect_pong(&self) -> PendingPing<'_> {
        let mut state = lock(&self.shared.state);
        // Every process sees every answer, so each counts from a different start.
        let token = state.last_ping.max(std::process::id() << 10).wrapping_add(1);
        state.last_ping = token;
        state.pings.insert(token, false);
        PendingPing { shared: &self.shared, token }
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        // Hanging up is not news to the listeners.
        let listeners = std::mem::take(&mut lock(&self.shared.state).listeners);
        drop(listeners);
    }
}

pub struct PendingPing<'e> {
    shared: &'e Shared,
    pub token: u32,
}

impl PendingPing<'_> {
    pub fn answered(&self) -> bool {
        lock(&self.shared.state).pings[&self.token]
    }
}

impl Drop for PendingPing<'_> {
    fn drop(&mut self) {
        lock(&self.shared.state).pings.remove(&self.token);
    }
}

struct Watcher {
    shared: Arc<Shared>,
    root: u32,
    atoms: Atoms,
    /// The main connection's windows, which are no news.
    own_ids: std::ops::RangeInclusive<u32>,
}

impl Watcher {
    fn run(&self, conn: &Conn) {
        // A stopped server may be continued, so only a lost connection ends the watch.
        while matches!(self.read_batch(conn), Ok(()) | Err(Error::ServerSilent)) {}
        self.announce(Some(Event::Disconnected));
    }

    fn read_batch(&self, conn: &Conn) -> Result<()> {
        let mut news = false;
        let mut next = next_event(conn, None)?;
        while let Some(event) = next {
            news |= self.handle(conn, event)?;
            next = conn.poll_for_event()?;
        }
        self.announce(news.then_some(Event::Windows));
        Ok(())
    }

    fn announce(&self, event: Option<Event>) {
        let mut state = lock(&self.shared.state);
        state.generation += 1;
        state.disconnected = event == Some(Event::Disconnected);
        let listeners = state.listeners.clone();
        drop(state);
        self.shared.changed.notify_all();
        if let Some(event) = event {
            listeners.iter().for_each(|listener| listener(event));
        }
    }

    /// Whether the event changes what `windows` returns.
    fn handle(&self, conn: &Conn, event: XEvent) -> Result<bool> {
        let atoms = &self.atoms;
        Ok(match event {
            XEvent::MapNotify(event) => watch(conn, event.window).map(|()| true)?,
            XEvent::ConfigureNotify(event) => !self.own_ids.contains(&event.window),
            XEvent::UnmapNotify(_) | XEvent::CirculateNotify(_) | XEvent::FocusIn(_) => true,
            XEvent::PropertyNotify(event) if event.atom == atoms._NET_CLIENT_LIST => {
                self.watch_clients(conn).map(|()| true)?
            }
            XEvent::PropertyNotify(event) => [
                atoms._NET_ACTIVE_WINDOW,
                atoms._NET_WM_NAME,
                atoms._NET_WM_STATE,
                atoms._NET_FRAME_EXTENTS,
                atoms._GTK_FRAME_EXTENTS,
                atoms.WM_STATE,
                AtomEnum::WM_NAME.into(),
            ]
            .contains(&event.atom),
            XEvent::ClientMessage(event) => {
                let [protocol, token, ..] = event.data.as_data32();
                if event.type_ == atoms.WM_PROTOCOLS && protocol == atoms._NET_WM_PING {
                    lock(&self.shared.state).pings.entry(token).and_modify(|answered| *answered = true);
                }
                false
            }
            _ => false,
        })
    }

    fn watch_clients(&self, conn: &Conn) -> Result<()> {
        let list = self.atoms._NET_CLIENT_LIST;
        for client in words(conn.get_property(false, self.root, list, AtomEnum::WINDOW, 0, 4096)?)? {
            watch(conn, client)?;
        }
        // Listeners look after this, so a change is either seen then or announced later.
        conn.get_input_focus()?.reply()?;
        Ok(())
    }
}

fn watch(conn: &Conn, window: u32) -> Result<()> {
    select(conn, window, EventMask::PROPERTY_CHANGE | EventMask::FOCUS_CHANGE | EventMask::STRUCTURE_NOTIFY)
}

fn select(conn: &Conn, window: u32, mask: EventMask) -> Result<()> {
    conn.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(mask))?;
    Ok(())
}
