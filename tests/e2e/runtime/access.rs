//! Who can reach a desktop, and how.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use super::*;

const NOBODY: u32 = 65534;

/// The addresses on which the test's processes listen, as /proc writes them.
fn listeners(desktop: &Desktop) -> Vec<String> {
    let descriptors = |pid| fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let open: Vec<_> =
        desktop.processes().into_iter().flat_map(descriptors).flat_map(|fd| fd.path().read_link()).collect();
    let tables =
        ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default()).concat();
    let rows = tables.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let ours = rows.filter(|row| row[3] == "0A" && open.contains(&format!("socket:[{}]", row[9]).into()));
    ours.map(|row| row[1].to_owned()).collect()
}

/// The kinds of RFB security that a port offers. None means that the caller is locked out.
fn security_offered(port: u16) -> Vec<u8> {
    let mut socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut greeting = [0; 13];
    socket.read_exact(&mut greeting[..12]).unwrap();
    socket.write_all(b"RFB 003.008\n").unwrap();
    socket.read_exact(&mut greeting[12..]).unwrap();
    let mut kinds = vec![0; greeting[12].into()];
    socket.read_exact(&mut kinds).unwrap();
    kinds
}

#[test]
fn by_default_nothing_listens_on_tcp_and_another_user_gets_in_nowhere() {
    let desktop = Desktop::start();
    desktop.ok(&["launch", "mousepad"]);
    assert_eq!(listeners(&desktop), [""; 0]);
    let url = desktop.ok(&["display", "view"]);
    let secret = url.split('/').nth(3).unwrap();
    assert!(matches!(&listeners(&desktop)[..], [viewer] if viewer.starts_with("0100007F:")));
    for pid in desktop.processes() {
        assert!(!fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default().contains(secret));
    }
    assert!(!desktop.ok(&["display", "status"]).contains(secret));

    let state = desktop.number.name.state_dir().unwrap();
    assert!([&*state, state.parent().unwrap()].iter().all(|dir| dir.metadata().unwrap().mode() & 0o077 == 0));
    let bus = fs::read_dir(state.join("run/at-spi")).unwrap().next().unwrap().unwrap().path();
    let connect = |path: &std::path::Path| {
        let script = "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])";
        vec!["/usr/bin/python3".into(), "-c".into(), script.into(), path.display().to_string()]
    };
    let mut attempts = [state.join("run/vnc"), state.join("run/bus"), bus, state.join("daemon.sock")]
        .map(|path| connect(&path))
        .to_vec();
    attempts.push(vec!["cat".into(), state.join("viewer.json").display().to_string()]);
    attempts.push(vec!["xdpyinfo".into()]);
    for attempt in attempts {
        let mut command = desktop.program(&attempt[0]);
        Reply::of(command.args(&attempt[1..]).current_dir("/")).ok();
        // Only root can become someone else. For other users, the modes above are the evidence.
        if rustix::process::geteuid().is_root() {
            let refusal = Reply::of(command.uid(NOBODY).gid(NOBODY)).stderr;
            assert!(refusal.contains("Permission denied") || refusal.contains("Authorization required"), "{refusal}");
        }
    }
}

#[test]
fn vnc_on_tcp_has_a_password_that_outlasts_a_restart() {
    let desktop = Desktop::reserved();
    let port = own_port(&desktop);
    let up = desktop.json(&["display", "up", "--vnc-listen", &format!("127.0.0.1:{port}")]);
    assert_eq!(up["vnc_password"].as_str().unwrap().len(), 8);
    signal(pid_of(&desktop, "x_server"), rustix::process::Signal::KILL);
    assert_eq!(desktop.json(&["display", "up"])["vnc_password"], up["vnc_password"]);
    assert_eq!(listeners(&desktop), [format!("0100007F:{port:04X}")]);
    assert_eq!(security_offered(port), [2]);

    // Xvnc locks out an address after five visits that do not log in.
    for _ in 0..8 {
        assert_eq!(desktop.json(&["probe"])["vnc_available"], true);
    }
    let log = fs::read_to_string(desktop.number.name.state_dir().unwrap().join("run/Xvnc.log")).unwrap();
    assert!(!log.contains("blacklisted") && !log.contains("accepted"), "{log}");
}

#[test]
fn vnc_with_no_password_takes_a_flag_and_a_loopback_address() {
    let desktop = Desktop::reserved();
    let port = own_port(&desktop);
    desktop.run(&["display", "up", "--vnc-listen", &format!("0.0.0.0:{port}"), "--vnc-no-password"]).fails("invalid");
    let up = ["display", "up", "--vnc-listen", &port.to_string(), "--vnc-no-password"];
    let occupant = TcpListener::bind(("127.0.0.1", port)).unwrap();
    assert!(desktop.run(&up).fails("unavailable").contains("already in use"));
    drop(occupant);
    assert!(desktop.ok(&up).ends_with(&format!("\nvnc 127.0.0.1:{port} with no password")));
    assert_eq!(security_offered(port), [1]);
}
