//! Who may have anything at all from the viewer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::Viewer;

/// The secret is in the URL, so the URL goes nowhere; and no other page may frame this one.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub async fn guard(State(viewer): State<Arc<Viewer>>, request: Request, next: Next) -> Response {
    match refusal(&viewer, &request) {
        Some(reason) => (StatusCode::FORBIDDEN, HEADERS, reason).into_response(),
        None => (HEADERS, next.run(request).await).into_response(),
    }
}

fn refusal(viewer: &Viewer, request: &Request) -> Option<&'static str> {
    let value = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = value(header::HOST).unwrap_or_default();
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host));
    let secret = request.uri().path().split('/').nth(1).unwrap_or_default();
    if !host.parse().is_ok_and(|host| is_allowed(&host, &viewer.hosts)) {
        Some("This host name is not allowed. See `a11y-cli display view --allow-host`.\n")
    } else if !value(header::ORIGIN).is_none_or(is_own) {
        Some("Other sites may not use this page.\n")
    } else if !bool::from(secret.as_bytes().ct_eq(viewer.secret.as_bytes())) {
        Some("This link is wrong or out of date. `a11y-cli display view` prints the right one.\n")
    } else {
        None
    }
}

/// Another site can point a name of its own at us, but not an address. Tunnels change the port.
fn is_allowed(authority: &Authority, allowed: &[String]) -> bool {
    let host = authority.host();
    host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || allowed.iter().map(String::as_str).chain(["localhost"]).any(|name| name.eq_ignore_ascii_case(host))
}
