//! Events from apps. They say that something changed, never what is true.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::{Rc, Weak};

use futures_util::StreamExt;
use tokio::sync::OnceCell;
use zbus::message::Type;
use zbus::{MatchRule, Message, MessageStream};

use super::Bus;
use super::link::Call;

/// Between them these cover every toolkit. `mouse:` would make the registry poll the pointer.
const EVENT_CLASSES: [&str; 4] = ["object:", "window:", "document:", "focus:"];

#[derive(Default)]
pub(super) struct Events {
    registered: OnceCell<()>,
}

pub struct Signal {
    pub app: String,
    /// The same for events of one kind from one object.
    pub source: u64,
}

impl Signal {
    fn from_message(message: &Message) -> Option<Self> {
        let header = message.header();
        let source =
            BuildHasherDefault::<DefaultHasher>::new().hash_one((header.sender(), header.path(), header.member()));
        Some(Self { app: header.sender()?.to_string(), source })
    }
}

impl Bus {
    /// Calls `listener` for each event until the task is aborted.
    ///
    /// The bus forwards events only meanwhile, so an app's animation costs nothing while we are idle.
    pub async fn listen(
        self: &Rc<Self>,
        listener: impl Fn(Signal) + 'static,
    ) -> zbus::Result<tokio::task::JoinHandle<()>> {
        self.events.registered.get_or_try_init(|| self.register()).await?;
        let rule = MatchRule::builder().msg_type(Type::Signal).build();
        let mut messages = MessageStream::for_match_rule(rule, &self.connection, None).await?;
        Ok(tokio::task::spawn_local(async move {
            while let Some(Ok(message)) = messages.next().await {
                let is_event =
                    message.header().interface().is_some_and(|name| name.starts_with("org.a11y.atspi.Event."));
                Signal::from_message(&message).filter(|_| is_event).into_iter().for_each(&listener);
            }
        }))
    }

    /// Registering slows every app's key handling a little, so it waits for the first command that needs it.
    async fn register(self: &Rc<Self>) -> zbus::Result<()> {
        let showing = MatchRule::builder()
            .msg_type(Type::Signal)
            .interface("org.a11y.atspi.Event.Object")?
            .member("StateChanged")?
            .arg(0, "showing")?
            .build();
        let messages = MessageStream::for_match_rule(showing, &self.connection, None).await?;
        for class in EVENT_CLASSES {
            let link = &self.registry.link;
            let call = Call {
                destination: &link.name,
                path: "/org/a11y/atspi/registry",
                interface: "org.a11y.atspi.Registry",
                member: "RegisterEvent",
            };
            link.call(&self.connection, call, &(class, Vec::<&str>::new(), ""))
                .await
                .map_err(|_| zbus::Error::Unsupported)?;
        }
        tokio::task::spawn_local(note_what_shows(Rc::downgrade(self), messages));
        Ok(())
    }
}

async fn note_what_shows(bus: Weak<Bus>, mut messages: MessageStream) {
    while let Some(Ok(message)) = messages.next().await {
        let header = message.header();
        let app = bus.upgrade().zip(header.sender()).and_then(|(bus, sender)| bus.app(sender));
        if let Some((app, path)) = app.filter(|app| app.quirks().unlisted_popups).zip(header.path()) {
            app.announce(path);
        }
    }
}
