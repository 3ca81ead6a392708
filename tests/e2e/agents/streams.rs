//! Output that nobody reads, and input that makes no sense.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;

use super::*;

const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
"#;

#[test]
fn a_closed_output_ends_quietly_and_a_full_one_is_a_failure() {
    let desktop = Desktop::start();
    fs::write(desktop.path("steps"), "clipboard set kept").unwrap();
    for command in [
        &["guide"][..],
        &["--help"],
        &["windows"],
        &["batch"],
        &["call", "computer_observe", r#"{"observe":"windows"}"#],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let reply =
            Reply::of(desktop.command(command).stdin(File::open(desktop.path("steps")).unwrap()).stdout(writer));
        assert_eq!((reply.status, reply.stderr.as_str()), (0, ""), "{command:?}");
    }
    assert_eq!(desktop.ok(&["clipboard", "get"]), "kept");
    let full = File::options().write(true).open("/dev/full").unwrap();
    assert!(Reply::of(desktop.command(&["windows"]).stdout(full)).fails("unavailable").contains("has run"));

    let mut server = Process(desktop.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut input = server.0.stdin.take().unwrap();
    input.write_all(HELLO.as_bytes()).unwrap();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    writeln!(input, r#"{{"jsonrpc":"2.0","id":2,"method":"tools/list"}}"#).unwrap();
    drop(input);
    assert!(await_some(|| server.0.try_wait().unwrap()).success());
}

#[test]
fn the_server_prints_only_messages_and_outlives_bad_ones() {
    let desktop = Desktop::reserved();
    let mut server = desktop.command(&["--json", "mcp"]);
    server.env("RUST_LOG", "trace").env("A11Y_CLI_JSON", "1");
    let input = format!(
        "{HELLO}not JSON\n\n{}\n{}\n{}\r\n",
        r#"{"jsonrpc":"2.0","id":2,"method":"no/such"}"#,
        r#"{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"computer_observe"}}"#,
        r#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#,
    );
    fs::write(desktop.path("input"), input).unwrap();
    let printed = Reply::of(server.stdin(File::open(desktop.path("input")).unwrap())).ok();
    let messages: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let answer = |id: Value| messages.iter().find(|message| message["id"] == id).expect(&printed);
    assert!(messages.iter().all(|message| message["jsonrpc"] == "2.0"));
    assert_eq!(answer(json!(1))["result"]["protocolVersion"], "2025-06-18");
    assert_eq!(answer(json!(2))["error"]["code"], -32601);
    assert_eq!(answer(json!(3))["result"]["isError"], true);
    assert_eq!(answer(json!("last"))["result"], json!({}));
    assert_eq!(desktop.run_with_input(&["mcp"], "").ok(), "");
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
