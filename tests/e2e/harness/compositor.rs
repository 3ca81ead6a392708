//! A headless Wayland compositor with software rendering, and a session bus for the apps on it.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use a11y_display::DisplayName;
use tempfile::TempDir;

use super::{Desktop, PATIENCE, Process, await_eq, await_some, output, soon};

/// Sway refuses to run as root. Its clients may be anyone who can reach its socket.
const NOBODY: u32 = 65534;
const SOCKET: &str = "wayland-1";

pub struct Compositor {
    pub process: Process,
    _bus: Process,
    runtime: TempDir,
}

impl Compositor {
    fn start(program: &str, arguments: &[&str], config: &str) -> Self {
        let runtime = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp").unwrap();
        let directory = runtime.path();
        std::fs::write(directory.join("config"), config).unwrap();
        let command = |program| {
            let mut command = Command::new(program);
            command.env_clear().current_dir(directory).env("PATH", "/usr/bin:/bin").env("GSETTINGS_BACKEND", "memory");
            command.env("HOME", directory).env("XDG_RUNTIME_DIR", directory);
            command
        };
        let address = format!("--address=unix:path={}/bus", directory.display());
        let bus = Process::spawn(command("dbus-daemon").args(["--session", "--nofork", &address]));
        let mut compositor = command(program);
        compositor.args(arguments).envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
        if rustix::process::geteuid().is_root() {
            for path in [directory, &directory.join("config")] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            compositor.uid(NOBODY).gid(NOBODY);
        }
        let started = Self { process: Process::spawn(&mut compositor), _bus: bus, runtime };
        for socket in ["bus", SOCKET] {
            await_eq(|| UnixStream::connect(started.runtime.path().join(socket)).is_ok(), true);
        }
        started
    }

    /// `config` adds lines to sway's.
    pub fn sway(config: &str) -> Self {
        let config = format!("output HEADLESS-1 resolution 1280x800\nswaybg_command -\nswaynag_command -\n{config}\n");
        let xwayland = if config.contains("xwayland") { "" } else { "xwayland disable\n" };
        let sway = Self::start("sway", &["--unsupported-gpu", "--config", "config"], &format!("{xwayland}{config}"));
        await_eq(|| UnixStream::connect(sway.ipc_socket()).is_ok(), true);
        sway.swaymsg("nop");
        sway
    }

    /// It has none of the protocols for input and screenshots, and no IPC.
    pub fn weston() -> Self {
        let arguments = ["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--use-pixman", "--no-config"];
        Self::start("weston", &[&arguments[..], &["--idle-time=0", "--socket", SOCKET]].concat(), "")
    }

    pub fn name(&self) -> DisplayName {
        self.runtime.path().join(SOCKET).to_str().unwrap().parse().unwrap()
    }

    pub fn ipc_socket(&self) -> PathBuf {
        let uid = self.runtime.path().metadata().unwrap().uid();
        self.runtime.path().join(format!("sway-ipc.{uid}.{}.sock", self.process.0.id()))
    }

    /// What sway says of its windows.
    pub fn tree(&self) -> String {
        self.swaymsg("--type=get_tree")
    }

    pub fn swaymsg(&self, message: &str) -> String {
        output(Command::new("swaymsg").arg("--socket").arg(self.ipc_socket()).arg(message))
    }

    /// The name of sway's Xwayland, once it admits the test's user as well as its own.
    pub fn x_display(&self) -> String {
        let user = output(Command::new("id").arg("-un"));
        self.swaymsg(&format!("exec xhost +si:localuser:{} && printenv DISPLAY >x-display", user.trim()));
        let written = || std::fs::read_to_string(self.runtime.path().join("x-display")).ok();
        await_some(|| Some(written()?.strip_suffix('\n')?.to_owned()))
    }

    /// Gives a command what a terminal in the session would have.
    pub fn admit(&self, command: &mut Command) {
        command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", SOCKET).env("XDG_RUNTIME_DIR", self.runtime.path());
        command.env("GSK_RENDERER", "cairo");
    }
}

impl Drop for Compositor {
    fn drop(&mut self) {
        // Asked to end, it takes its X socket and lock away.
        let running = a11y_display::Process::of(self.process.0.id());
        let _ = a11y_display::Process::end_all(running.as_slice(), PATIENCE, soon());
        let _ = self.name().existing_state_dir().map(std::fs::remove_dir_all);
    }
}

impl Desktop {
    pub fn under(compositor: Compositor) -> Self {
        let mut desktop = Self::reserved();
        desktop.compositor = Some(compositor);
        desktop
    }
}
