//! Starting, finding and stopping desktops.

use std::fs;
use std::process::Command;
use std::thread;

use a11y_display::{DisplayName, Error, ErrorKind, Session, runtime, vnc};
use rustix::process::{Pid, Signal, kill_process};
use x11rb::protocol::xproto::{AccessControl, ConnectionExt};

use crate::harness::{
    Desktop, PATIENCE, Process, Reservation, await_eq, await_some, connect, in_child, output, signal,
};

/// The pid and name of each process that inherited this desktop's environment.
fn processes(display: &DisplayName) -> Vec<(u32, String)> {
    let wanted = format!("XDG_RUNTIME_DIR={}/run", display.state_dir().unwrap().display());
    let describe = |entry: fs::DirEntry| {
        let environ = fs::read(entry.path().join("environ")).ok()?;
        environ.split(|&byte| byte == 0).find(|&variable| variable == wanted.as_bytes())?;
        let name = fs::read_to_string(entry.path().join("comm")).ok()?;
        Some((entry.file_name().to_str()?.parse().ok()?, name.trim().to_owned()))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

fn ask_bus(bus: &str, question: &str) -> String {
    output(Command::new("dbus-send").args([&format!("--bus={bus}"), "--print-reply"]).args(question.split(' ')))
}

fn registered_apps(session: &Session) -> usize {
    let question =
        "--dest=org.a11y.atspi.Registry /org/a11y/atspi/accessible/root org.a11y.atspi.Accessible.GetChildren";
    ask_bus(&session.accessibility_buses[0], question).matches("object path").count()
}

#[test]
fn up_is_safe_concurrently_and_down_leaves_nothing() {
    let number = Reservation::new();
    let (name, options) = (&number.name, number.options());
    let refs = name.state_dir().unwrap().join("refs");
    fs::write(&refs, "7").unwrap();
    let outcomes = thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| runtime::up(&options).unwrap())).map(|up| up.join().unwrap())
    });
    assert_eq!(outcomes.iter().filter(|running| !running.already_running).count(), 1);
    assert!(outcomes.iter().all(|running| running.size == options.size));
    assert!(runtime::started_displays().unwrap().contains(name));
    let display = connect(name);
    assert!(display.has_window_manager().unwrap() && display.check_input().is_ok());

    let question = "--dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.GetAll string:org.a11y.Status";
    let status = ask_bus(&Session::find(&display).session_bus.unwrap(), question);
    let words: Vec<_> =
        status.split_whitespace().filter(|word| word.contains("Enabled") || ["true", "false"].contains(word)).collect();
    assert_eq!(words, ["\"IsEnabled\"", "true", "\"ScreenReaderEnabled\"", "false"]);

    let server = vnc::Server::find(name).unwrap();
    server.greet(PATIENCE).unwrap();
    let vnc::Address::Unix(vnc) = server.address else { panic!("VNC is on TCP") };
    let tcp =
        ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default()).concat();
    for (pid, program) in processes(name) {
        for descriptor in fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten() {
            let target = fs::read_link(descriptor.path()).unwrap_or_default().display().to_string();
            let inode = target.strip_prefix("socket:[").map(|inode| inode.trim_end_matches(']'));
            assert!(tcp.lines().all(|line| line.split_whitespace().nth(9) != inode), "{program} uses TCP");
        }
    }

    assert!(runtime::down(name, PATIENCE).unwrap());
    assert_eq!(processes(name), []);
    assert!(!vnc.exists() && !fs::exists(format!("/tmp/.X11-unix/X{}", name.number())).unwrap());
    assert!(!runtime::down(name, PATIENCE).unwrap());
    fs::remove_file(refs).unwrap();
}

#[test]
fn up_recovers_from_any_part_being_killed() {
    let number = Reservation::new();
    runtime::up(&number.options()).unwrap();
    for part in ["openbox", "at-spi2-registr", "dbus-daemon", "Xvnc", ""] {
        let victims: Vec<_> = processes(&number.name).into_iter().filter(|(_, name)| name.starts_with(part)).collect();
        assert!(!victims.is_empty(), "{part}");
        for &(pid, _) in &victims {
            // One may already have followed another out.
            let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
        }
        let running = |pid| fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
        await_eq(|| victims.iter().any(|(pid, _)| running(pid)), false);
        let running = runtime::up(&number.options()).unwrap();
        assert_eq!(running.already_running, !"Xvnc".starts_with(part), "{part}");
        let display = connect(&number.name);
        assert!(display.has_window_manager().unwrap(), "{part}");
        assert_eq!(registered_apps(&Session::find(&display)), 0, "{part}");
    }
}

#[test]
fn down_ends_parts_that_are_stopped() {
    let desktop = Desktop::start();
    processes(&desktop.number.name).iter().for_each(|&(pid, _)| signal(pid, Signal::STOP));
    assert!(runtime::down(&desktop.number.name, PATIENCE).unwrap());
    assert_eq!(processes(&desktop.number.name), []);
}

#[test]
fn every_toolkit_joins_the_accessibility_bus() {
    let desktop = Desktop::start();
    let (session, mut apps) = (Session::find(&desktop.display), Vec::new());
    for toolkit in ["qt6", "qt5", "gtk3", "gtk4"] {
        apps.push(desktop.launch(toolkit));
        await_eq(|| registered_apps(&session), apps.len());
    }
}

#[test]
fn only_the_owner_is_admitted_without_a_cookie() {
    let desktop = Desktop::start();
    let (conn, _) = x11rb::connect(Some(&desktop.number.name.to_string())).unwrap();
    let rules = conn.list_hosts().unwrap().reply().unwrap();
    assert_eq!(rules.mode, AccessControl::ENABLE);
    let admitted: Vec<_> = rules.hosts.into_iter().map(|host| host.address).collect();
    assert_eq!(admitted, [format!("localuser\0#{}", rustix::process::geteuid().as_raw()).into_bytes()]);
}

#[test]
fn the_users_own_cookie_is_found_without_xauthority() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x100123456789abcdef").unwrap();
    let desktop = Desktop::xvfb("640x480x24", &["-auth", file.path().to_str().unwrap()]);
    assert!(x11rb::connect(Some(&desktop.number.name.to_string())).is_err());
    let app = desktop.launch("xterm");
    desktop.type_text("in");
    app.await_text("in");
}

#[test]
fn xvfb_stands_in_for_xvnc() {
    if let Some(display) = in_child() {
        assert_eq!(DisplayName::discover().unwrap().as_ref(), Some(&display));
        let options = runtime::UpOptions { display: Some(display), timeout: PATIENCE, ..Default::default() };
        let outcome = runtime::up(&options).map(|_| "up".to_owned());
        return println!("<{}>", outcome.unwrap_or_else(|error| error.to_string()));
    }
    let (number, path) = (Reservation::new(), tempfile::tempdir().unwrap());
    let up_with = |programs: &[&str]| {
        for program in programs {
            std::os::unix::fs::symlink(format!("/usr/bin/{program}"), path.path().join(program)).unwrap();
        }
        output(number.rerun().env("PATH", path.path()))
    };
    assert!(up_with(&["dbus-daemon", "dbus-send", "openbox"]).contains("<Xvnc is not installed"));
    assert_eq!(processes(&number.name), []);
    assert!(up_with(&["Xvfb"]).contains("<up>"));
    assert!(connect(&number.name).has_window_manager().unwrap());
    assert!(vnc::Server::find(&number.name).is_none());
}

#[test]
fn a_foreign_display_is_left_alone_and_its_own_buses_are_found() {
    if let Some(name) = in_child() {
        return println!("<{:?}>", Session::find(&connect(&name)).session_bus);
    }
    let foreign = Desktop::xvfb("640x480x24", &[]);
    assert!(matches!(runtime::up(&foreign.number.options()), Err(Error::DisplayTaken(_))));
    assert!(!runtime::down(&foreign.number.name, PATIENCE).unwrap());

    let ours = Desktop::start();
    let stray = Session::find(&ours.display).session_bus.unwrap();
    let found = || output(foreign.number.rerun().env("DBUS_SESSION_BUS_ADDRESS", &stray));
    assert!(found().contains("<None>"));

    let _session = Process::spawn(foreign.command("dbus-run-session").arg("openbox"));
    let bus = await_some(|| Session::find(&foreign.display).session_bus);
    assert!(bus != stray && found().contains(&bus));
    let address = ask_bus(&bus, "--dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress");
    assert!(address.contains(&await_some(|| { Session::find(&foreign.display).accessibility_buses.pop() })));
}

#[test]
fn a_missing_display_is_unavailable() {
    let error = a11y_display::Display::connect(&Reservation::new().name).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().ends_with("no X server is running there"));
}
