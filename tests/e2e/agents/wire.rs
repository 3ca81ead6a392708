//! Reaching the daemon from another build, and with requests that make no sense.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};

use super::*;

#[test]
fn a_server_whose_file_has_been_replaced_still_starts_a_daemon() {
    let desktop = Desktop::start();
    let installed = desktop.path("a11y-cli");
    let install = || output(desktop.program("install").arg(BINARY).arg(&installed));
    install();
    let mut host = Host::of(desktop.program(installed.to_str().unwrap()).args(["--timeout", "60000", "mcp"]));
    install();
    host.act(json!({"action": "clipboard_set", "text": "upgraded"}));
    assert_eq!(output(desktop.program("xclip").args(["-o", "-selection", "clipboard"])), "upgraded");
}

#[test]
fn a_daemon_that_is_needed_stays_for_a_request_that_it_does_not_know() {
    let desktop = Desktop::start();
    let socket = desktop.number.name.state_dir().unwrap().join("daemon.sock");
    let request = json!({"build": [[99, 0, 0], 0, 0], "request": {"command": "Newer", "json": true}});
    let answer = || {
        let mut connection = UnixStream::connect(&socket).unwrap();
        writeln!(connection, "{request}").unwrap();
        BufReader::new(connection).lines().next().unwrap().unwrap()
    };
    desktop.ok(&["handoff", "start"]);
    assert_has(&answer(), &["nothing was done", "unavailable"]);
    desktop.ok(&["handoff", "cancel"]);
    assert_eq!(answer(), r#""Leaving""#);
}

/// What the command line sends for a command, caught before there is a daemon.
fn request_for(desktop: &Desktop, socket: &std::path::Path, command: &[&str]) -> Value {
    let listener = UnixListener::bind(socket).unwrap();
    let client = Process::spawn(&mut desktop.command(command));
    let (connection, _) = listener.accept().unwrap();
    let line = BufReader::new(&connection).lines().next().unwrap().unwrap();
    fs::remove_file(socket).unwrap();
    drop(client);
    serde_json::from_str(&line).unwrap()
}

fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
    let odd = json!([null, true, 0, -1, u32::MAX, u64::MAX, 0.5, "", "e1:", "é,", [], [""], {}]);
    let inner = match &mut *value {
        Value::Object(fields) => random.choice(fields.values_mut()),
        Value::Array(items) => random.choice(items.iter_mut()),
        _ => None,
    };
    match inner {
        Some(inner) if random.u8(..12) > 0 => spoil(inner, random),
        _ => *value = random.choice(odd.as_array().unwrap()).unwrap().clone(),
    }
}

#[test]
fn the_daemon_answers_every_spoilt_request_and_stays_up() {
    let desktop = Desktop::start();
    let state = desktop.number.name.state_dir().unwrap();
    let socket = state.join("daemon.sock");
    // None names a program or an address, which spoiling could turn into another.
    let commands: [&[&str]; 6] = [
        &["snapshot", "--limit", "5", "--max-bytes", "300"],
        &["find", "a"],
        &["wait", "1", "--window", "a"],
        &["scroll", "5,5", "--direction", "up", "--no-wait"],
        &["text", "e1:A1:B2"],
        &["window", "move", "e1", "1,2"],
    ];
    let requests = commands.map(|command| request_for(&desktop, &socket, command));
    desktop.ok(&["windows"]);
    let daemon = desktop.daemon_pid();

    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..400 {
        let mut envelope = random.choice(&requests).unwrap().clone();
        let request = &mut envelope["request"];
        request["timeout"] = json!({"secs": 0, "nanos": 50_000_000});
        spoil(
            &mut request[random.choice(["command", "command", "command", "caller", "timeout"]).unwrap()],
            &mut random,
        );
        let mut line = envelope.to_string().into_bytes();
        line.truncate(if random.u8(..8) == 0 { random.usize(1..line.len()) } else { line.len() });
        line.push(b'\n');
        let mut connection = UnixStream::connect(&socket).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        connection.write_all(&line).unwrap();
        let mut answer = String::new();
        connection.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with(r#"{"Reply":"#), "{answer:?} for {}", String::from_utf8_lossy(&line));
    }
    UnixStream::connect(&socket).unwrap().shutdown(Shutdown::Both).unwrap();
    desktop.ok(&["windows"]);
    assert_eq!(desktop.daemon_pid(), daemon);
}
