//! The proxy that the browser sees: on loopback, behind a secret, and passing everything to the user's.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use http_body_util::{Either, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::header::{HeaderValue, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use super::server::Server;
use super::upstream::{Fault, basic};

/// The relay answers for it, which shows that the browser uses the relay.
pub const OWN_HOST: &str = "a11y-cli.invalid";
pub const USER: &str = "a11y-cli";
/// Besides tunnels, and above what the browser opens to one proxy.
const MOST_CONNECTIONS: usize = 256;
const MOST_FAULTS: usize = 64;
const PATIENCE_FOR_REQUEST: Duration = Duration::from_secs(20);
const TUNNEL_BUFFER: usize = 64 << 10;

type Answer = Response<Either<Incoming, Empty<Bytes>>>;

/// It stops listening, and ends its connections, when dropped.
pub struct Relay {
    pub port: u16,
    pub secret: String,
    shared: Rc<Shared>,
    listening: JoinHandle<()>,
}

struct Shared {
    authorization: HeaderValue,
    /// Each connection ends when this changes.
    server: watch::Sender<Server>,
    /// The latest first, by the host that was asked for.
    faults: RefCell<VecDeque<(String, String)>>,
}

impl Relay {
    pub async fn start(server: Server) -> io::Result<Self> {
        let secret = a11y_display::runtime::new_secret().map_err(io::Error::other)?;
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (authorization, server) = (basic(USER, &secret), watch::Sender::new(server));
        let shared = Rc::new(Shared { authorization, server, faults: RefCell::default() });
        let port = listener.local_addr()?.port();
        Ok(Self { port, secret, listening: tokio::task::spawn_local(shared.clone().listen(listener)), shared })
    }

    pub fn redirect(&self, server: &Server) {
        if *self.shared.server.borrow() != *server {
            self.shared.server.send_replace(server.clone());
        }
    }

    /// Why the last request for a host failed, if it did.
    pub fn fault_for(&self, host: &str) -> Option<String> {
        self.shared.faults.borrow().iter().find(|(asked, _)| asked == host).map(|(_, fault)| fault.clone())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listening.abort();
        self.shared.server.send_modify(|_| {});
    }
}

fn bare(status: StatusCode) -> Answer {
    let mut answer = Response::new(Either::Right(Empty::new()));
    *answer.status_mut() = status;
    answer
}

impl Shared {
    async fn listen(self: Rc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                    Ok((socket, _)) => drop(connections.spawn_local(self.clone().serve(socket))),
                    // The port must not come free for another program while the browser uses it.
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                },
                Some(_) = connections.join_next() => {}
            }
        }
    }

    async fn serve(self: Rc<Self>, socket: TcpStream) {
        let _ = socket.set_nodelay(true);
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(PATIENCE_FOR_REQUEST).max_headers(super::MOST_HEADERS);
        http.preserve_header_case(true).auto_date_header(false);
        let service = hyper::service::service_fn(|request| self.answer(request));
        let mut server = self.server.subscribe();
        tokio::select! {
            _ = http.serve_connection(TokioIo::new(socket), service).with_upgrades() => {}
            _ = server.changed() => {}
        }
    }

    /// An error closes the connection unanswered, so that the browser never shows it as the site's page.
    async fn answer(&self, mut request: Request<Incoming>) -> Result<Answer, Fault> {
        let given = request.headers_mut().remove(PROXY_AUTHORIZATION);
        if !given.is_some_and(|given| given.as_bytes().ct_eq(self.authorization.as_bytes()).into()) {
            let mut challenge = bare(StatusCode::PROXY_AUTHENTICATION_REQUIRED);
            challenge.headers_mut().insert(PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"a11y-cli\""));
            return Ok(challenge);
        }
        let host = request.uri().host().unwrap_or(OWN_HOST).to_owned();
        if host == OWN_HOST {
            return Ok(bare(StatusCode::NO_CONTENT));
        }
        let (server, mut changes) = (self.server.borrow().clone(), self.server.subscribe());
        let answer = match *request.method() {
            Method::CONNECT => server.tunnel(request.uri()).await.map(|mut far| {
                tokio::task::spawn_local(async move {
                    let Ok(mut near) = hyper::upgrade::on(request).await.map(TokioIo::new) else { return };
                    let copying =
                        tokio::io::copy_bidirectional_with_sizes(&mut near, &mut far, TUNNEL_BUFFER, TUNNEL_BUFFER);
                    tokio::select! { _ = copying => {}, _ = changes.changed() => {} }
                });
                bare(StatusCode::OK)
            }),
            _ => server.forward(request).await.map(|response| response.map(Either::Left)),
        };
        let mut faults = self.faults.borrow_mut();
        faults.retain(|(asked, _)| *asked != host);
        if let Err(fault) = &answer {
            faults.push_front((host, format!("the proxy at {} {fault}", server.address())));
            faults.truncate(MOST_FAULTS);
        }
        answer
    }
}
