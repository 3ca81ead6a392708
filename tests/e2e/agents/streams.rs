//! Output that nobody reads, and input that makes no sense.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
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

#[test]
fn every_request_is_answered_however_it_is_spoilt_and_nothing_else_is() {
    let desktop = Desktop::reserved();
    let long = format!(r#"{{"jsonrpc":"2.0","id":7,"method":"ping","params":{{"a":"{}"}}}}"#, "a".repeat(16 << 20));
    let cases = [
        ("not JSON", json!([null, -32700])),
        (r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"\ud83d"},"id":2}"#, json!([2, -32700])),
        (r#"{"jsonrpc":"1.0","id":"3","method":"ping"}"#, json!(["3", -32600])),
        (r#"{"jsonrpc":"2.0","id":4}"#, json!([4, -32600])),
        (r#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":[]}"#, json!([5, -32600])),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, json!([null, -32600])),
        (r#"[{"jsonrpc":"2.0","id":6,"method":"ping"}]"#, json!([null, -32600])),
        (&long, json!([7, -32600])),
        (r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":5}"#, Value::Null),
        (r#"{"jsonrpc":"2.0","method":"$/other"}"#, Value::Null),
        (r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"an echo"}}"#, Value::Null),
        (r#"{"id":8,"result":null}"#, Value::Null),
        (r#"{"jsonrpc":"2.0","id":"with no line end","method":"ping"}"#, json!(["with no line end", null])),
    ];
    let (lines, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let stray = r#"{"jsonrpc":"2.0","id":0,"result":{}}"#;
    fs::write(desktop.path("input"), format!("\u{feff}{stray}\n{HELLO}{}", lines.join("\n"))).unwrap();
    let printed = Reply::of(desktop.command(&["mcp"]).stdin(File::open(desktop.path("input")).unwrap())).ok();
    let messages = printed.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    let answers: Vec<_> = messages.map(|message| json!([message["id"], message["error"]["code"]])).collect();
    assert_eq!(answers, Vec::from_iter(expected.into_iter().filter(|answer| !answer.is_null())));
}
