//! Display numbers, processes and waits for tests that run side by side.

use std::fmt::Debug;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use a11y_display::{Display, DisplayName, UpOptions, runtime};
use rustix::fs::{FlockOperation, flock};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::ConnectionExt;
use x11rb::x11_utils::Serialize;

/// Generous, because only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn soon() -> Instant {
    Instant::now() + PATIENCE
}

#[track_caller]
pub fn await_eq<T: PartialEq<U> + Debug, U: Debug>(mut read: impl FnMut() -> T, expected: U) {
    let deadline = soon();
    while read() != expected {
        if Instant::now() > deadline {
            return assert_eq!(read(), expected);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn await_some<T>(mut find: impl FnMut() -> Option<T>) -> T {
    let mut found = None;
    await_eq(
        || {
            found = find();
            found.is_some()
        },
        true,
    );
    found.unwrap()
}

pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A process and its descendants, killed on drop.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.process_group(0).stdout(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// A display number that no other test uses. Whatever `up` started on it is stopped on drop.
pub struct Reservation {
    pub name: DisplayName,
    _lock: File,
}

impl Reservation {
    #[expect(clippy::new_without_default, reason = "taking a lock is no default")]
    pub fn new() -> Self {
        let reserve = |number| {
            let lock = File::create(format!("/tmp/a11y-display-test-{number}.lock")).ok()?;
            flock(&lock, FlockOperation::NonBlockingLockExclusive).ok()?;
            let name = DisplayName::local(number);
            // A test that was killed may have left its desktop behind.
            runtime::down(&name, PATIENCE).unwrap();
            let free = !fs::exists(format!("/tmp/.X{number}-lock")).unwrap();
            free.then(|| Self { name, _lock: lock })
        };
        (300..400).find_map(reserve).expect("a free display number")
    }

    pub fn options(&self) -> UpOptions {
        UpOptions { display: Some(self.name.clone()), timeout: PATIENCE, ..UpOptions::default() }
    }

    /// This test again, in a process that has only `DISPLAY` and in which [`in_child`] holds.
    pub fn rerun(&self) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
        command.env_clear().env("IN_CHILD", self.name.to_string()).env("DISPLAY", self.name.to_string());
        command
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let _ = runtime::down(&self.name, PATIENCE);
    }
}

/// The test's display, in a process started by [`Reservation::rerun`].
pub fn in_child() -> Option<DisplayName> {
    Some(std::env::var("IN_CHILD").ok()?.parse().unwrap())
}

pub fn connect(name: &DisplayName) -> Display {
    Display::connect_with_timeout(name, PATIENCE).unwrap()
}

/// A figure from `/proc/PID/status`, such as `VmHWM`, in bytes.
pub fn memory_of(pid: u32, figure: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(figure)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() << 10
}

/// The keys and buttons that are down.
pub fn held_input(name: &DisplayName) -> Vec<String> {
    let (conn, screen) = x11rb::connect(Some(&name.to_string())).unwrap();
    let keys = conn.query_keymap().unwrap().reply().unwrap().keys;
    let mask = u16::from(conn.query_pointer(conn.setup().roots[screen].root).unwrap().reply().unwrap().mask);
    let keys = (0..256).filter(|code| keys[code / 8] >> (code % 8) & 1 == 1).map(|code| format!("key {code}"));
    keys.chain((1..=5).filter(|button| mask >> (7 + button) & 1 == 1).map(|button| format!("button {button}")))
        .collect()
}

/// RandR's SetScreenSize, spelled out because nothing else needs x11rb's bindings for it.
pub fn resize_screen(name: &DisplayName, width: u16, height: u16) {
    let (conn, _) = x11rb::connect(Some(&name.to_string())).unwrap();
    let randr = conn.extension_information("RANDR").unwrap().unwrap().major_opcode;
    let millimetres = (300u32, 200u32);
    let mut request = (randr, 7u8, 5u16, conn.setup().roots[0].root, width, height).serialize();
    millimetres.serialize_into(&mut request);
    let sent = conn.send_request_without_reply(&[std::io::IoSlice::new(&request)], Vec::new());
    sent.unwrap().check().unwrap();
}
