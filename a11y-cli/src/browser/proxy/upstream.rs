//! Connections and requests through the user's proxy. It resolves every name, and nothing here goes round it.

use std::time::Duration;

use data_encoding::BASE64;
use http_body_util::Empty;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;

use super::server::Server;
use crate::command::ProxyKind;
use crate::deadline::Deadline;

/// Within a navigation's own time, so that its error names the proxy.
const PATIENCE_FOR_CONNECTION: Duration = Duration::from_secs(20);

/// Each completes "the proxy at HOST:PORT".
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot be reached: {0}")]
    Unreachable(#[from] std::io::Error),
    #[error("did not answer in time")]
    Silent,
    #[error("did not accept the user name and password, or wants them")]
    Credentials,
    #[error("refused the connection with status {0}")]
    Refused(StatusCode),
    #[error("gave no usable answer: {0}")]
    Http(#[from] hyper::Error),
    #[error("did not connect: {0}")]
    Socks(tokio_socks::Error),
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<S: AsyncRead + AsyncWrite + Unpin> Stream for S {}

pub fn basic(user: &str, password: &str) -> HeaderValue {
    let encoded = BASE64.encode(format!("{user}:{password}").as_bytes());
    HeaderValue::try_from(format!("Basic {encoded}")).expect("Base64 is fit for a header")
}

async fn in_time<T>(connecting: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    Deadline::after(PATIENCE_FOR_CONNECTION).run(connecting).await.unwrap_or(Err(Fault::Silent))
}

async fn send<B>(stream: TcpStream, request: Request<B>) -> Result<Response<Incoming>, Fault>
where
    B: Body<Data = Bytes, Error: std::error::Error + Send + Sync> + 'static,
{
    let mut client = hyper::client::conn::http1::Builder::new();
    client.preserve_header_case(true).title_case_headers(true).ignore_invalid_headers_in_responses(true);
    client.allow_obsolete_multiline_headers_in_responses(true).max_headers(super::MOST_HEADERS);
    let (mut sender, connection) = client.handshake(TokioIo::new(stream)).await?;
    tokio::task::spawn_local(connection.with_upgrades());
    match sender.send_request(request).await? {
        // The browser would take it for the relay's own.
        response if response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED => Err(Fault::Credentials),
        response => Ok(response),
    }
}

impl Server {
    async fn connect(&self) -> Result<TcpStream, Fault> {
        let stream = TcpStream::connect(self.address()).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    async fn socks_to(&self, place: &Uri) -> Result<TcpStream, Fault> {
        use tokio_socks::Error::{AuthorizationRequired, NoAcceptableAuthMethods, PasswordAuthFailure};
        let target = (place.host().unwrap_or_default().trim_matches(['[', ']']), place.port_u16().unwrap_or(80));
        let socket = self.connect().await?;
        let connected = if self.user.is_empty() {
            Socks5Stream::connect_with_socket(socket, target).await
        } else {
            Socks5Stream::connect_with_password_and_socket(socket, target, &self.user, &self.password).await
        };
        connected.map(Socks5Stream::into_inner).map_err(|error| match error {
            AuthorizationRequired | NoAcceptableAuthMethods | PasswordAuthFailure(_) => Fault::Credentials,
            error => Fault::Socks(error),
        })
    }

    fn signed<B>(&self, mut request: Request<B>) -> Request<B> {
        if !self.user.is_empty() {
            request.headers_mut().insert(PROXY_AUTHORIZATION, basic(&self.user, &self.password));
        }
        request
    }

    /// A connection to `host:port`.
    pub async fn tunnel(&self, place: &Uri) -> Result<Box<dyn Stream>, Fault> {
        in_time(async {
            if self.r#type == ProxyKind::Socks5 {
                return Ok(Box::new(self.socks_to(place).await?) as Box<dyn Stream>);
            }
            let request = Request::connect(place).header(HOST, place.to_string()).body(Empty::<Bytes>::new());
            let response =
                send(self.connect().await?, self.signed(request.expect("the browser's URI is whole"))).await?;
            if !response.status().is_success() {
                return Err(Fault::Refused(response.status()));
            }
            Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await?)))
        })
        .await
    }

    /// A plain HTTP request, which many proxies allow no tunnel for.
    pub async fn forward(&self, mut request: Request<Incoming>) -> Result<Response<Incoming>, Fault> {
        request.headers_mut().remove("proxy-connection");
        if self.r#type == ProxyKind::Http {
            return send(in_time(self.connect()).await?, self.signed(request)).await;
        }
        let stream = in_time(self.socks_to(request.uri())).await?;
        *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
        send(stream, request).await
    }
}
