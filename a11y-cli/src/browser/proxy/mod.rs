//! Sending our own browser through a proxy, and switching that while it runs.
//!
//! The browser takes no credentials for a proxy and CDP cannot change one. So it is pointed at a relay, by an
//! extension that is loaded when a proxy is first used and that also gives the relay its secret.

mod bypass;
mod relay;
mod server;
mod setting;
mod switch;
mod upstream;

use std::cell::RefCell;

use url::Url;

use self::relay::Relay;
use self::server::Server;
pub use self::setting::{Setting, VARIABLES};
use crate::error::{Code, Error, Result};

/// Of a plain HTTP message. A site may set each of its cookies in a header of its own.
const MOST_HEADERS: usize = 500;
/// How the browser reports a connection that the relay has closed unanswered.
const RELAY_ERRORS: [&str; 3] = ["net::ERR_EMPTY_RESPONSE", "net::ERR_TUNNEL_", "net::ERR_CONNECTION_"];

/// The proxy of one run of the browser.
#[derive(Default)]
pub struct Proxy {
    setting: RefCell<Setting>,
    /// Only while the proxy is on.
    relay: RefCell<Option<Relay>>,
    /// Its id, once it is loaded.
    extension: RefCell<Option<String>>,
    /// What the browser was started with.
    pub arguments: Vec<String>,
}

async fn start_relay(server: &Server) -> Result<Relay> {
    let started = Relay::start(server.clone()).await;
    started.map_err(|error| Code::Unavailable.because(format!("the proxy's relay could not start: {error}")))
}

impl Proxy {
    /// For a browser that is about to start. Its arguments keep it from going direct before the extension is loaded.
    pub async fn new(setting: Setting) -> Result<Self> {
        let mut proxy = Self::default();
        if let Some(server) = setting.active() {
            let relay = start_relay(server).await?;
            proxy.arguments = vec![format!("--proxy-server=127.0.0.1:{}", relay.port)];
            proxy.relay.replace(Some(relay));
        }
        proxy.setting.replace(setting);
        Ok(proxy)
    }

    pub fn setting(&self) -> Setting {
        self.setting.borrow().clone()
    }

    pub fn stop(&self) {
        self.relay.take();
    }

    /// The proxy's part in the browser's failure to load a URL, if it had one.
    pub fn blame(&self, url: &str, failure: &str) -> Option<Error> {
        RELAY_ERRORS.iter().find(|error| failure.starts_with(*error))?;
        let fault = self.relay.borrow().as_ref()?.fault_for(Url::parse(url).ok()?.host_str()?)?;
        let blamed = Code::NotFound.because(format!("nothing was loaded, because {fault}"));
        Some(blamed.with_hint("check the address, or change the proxy with `browser proxy set URL`"))
    }
}
