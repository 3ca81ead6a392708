//! Code-driven sessions beside our own commands.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

/// The status with which an endpoint answers a WebSocket handshake.
fn handshake(address: &str, path: &str) -> std::io::Result<String> {
    let mut socket = TcpStream::connect(address)?;
    let headers = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                   Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    socket.write_all(format!("GET /{path} HTTP/1.1\r\nHost: {address}\r\n{headers}\r\n\r\n").as_bytes())?;
    let mut start = [0; 12];
    socket.read_exact(&mut start)?;
    Ok(String::from_utf8_lossy(&start[9..]).into())
}

#[test]
fn playwright_shares_the_browser_for_as_long_as_its_endpoint_is_open() {
    let (web, page) = Web::showing("<input id=name aria-label=Name><button onclick='log.push(1)'>Go</button>");
    let session = web.json(&["remote", "create"]);
    let (id, endpoint) = (session["session_id"].as_str().unwrap(), session["ws_endpoint"].as_str().unwrap());
    let (address, secret) = endpoint.strip_prefix("ws://").unwrap().split_once('/').unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    for wrong in ["", "json/version", &secret[1..], &"0".repeat(secret.len())] {
        assert_eq!(handshake(address, wrong).unwrap(), "403");
    }

    let mut playwright = web.playwright("drive", endpoint, &web.url("index.html"));
    assert_eq!(playwright.line(), "ready");
    assert_has(&web.ok(&["snapshot"]), &["=\"from Playwright\"", "new tab t2", "from outside"]);
    web.ok(&["click", &ref_in(&page, "button")]);
    assert_eq!(web.json(&["remote", "status"])["sessions"][0]["connections"], 1);

    web.run(&["remote", "close", "other"]).fails("not_found");
    web.ok(&["remote", "close", id]);
    assert_eq!(playwright.line(), "cut off");
    assert!(handshake(address, secret).is_err());
    web.ok(&["click", &ref_in(&page, "button")]);
    assert_eq!(web.log(), "1 1");
    // Nothing of its session is left to hold up a new tab.
    assert_has(&web.ok(&["open", &web.url("index.html")]), &["button \"Go\""]);
}
