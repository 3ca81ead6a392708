//! A private desktop, and the binary run against it with nothing in its environment but what a test gives.

#[cfg(feature = "wayland")]
mod compositor;
mod controls;
mod helper;
mod reply;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub use a11y_test_support::*;
#[cfg(feature = "wayland")]
pub use compositor::Compositor;
pub use controls::{Controls, Toolkit, fixture, serve};
pub use helper::Helper;
pub use reply::{Reply, assert_has, assert_lacks};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_a11y-cli");

pub struct Desktop {
    pub number: Reservation,
    /// Commands go to this, if there is one, and the number is left unused.
    #[cfg(feature = "wayland")]
    pub compositor: Option<Compositor>,
    home: TempDir,
}

impl Desktop {
    /// A display number with nothing running on it yet.
    pub fn reserved() -> Self {
        let number = Reservation::new();
        for leftover in ["refs", "tabs", "daemon.log"] {
            let _ = std::fs::remove_file(number.name.state_dir().unwrap().join(leftover));
        }
        Self {
            number,
            #[cfg(feature = "wayland")]
            compositor: None,
            home: TempDir::new().unwrap(),
        }
    }

    pub fn start() -> Self {
        Self::of_size("1280x800")
    }

    pub fn of_size(size: &str) -> Self {
        let desktop = Self::reserved();
        desktop.ok(&["display", "up", "--display", &desktop.number.name.to_string(), "--size", size]);
        desktop
    }

    /// A path in the test's own home, which is also its working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home.path()).env("DISPLAY", self.number.name.to_string());
        command
            .env("HOME", self.home.path())
            .env("A11Y_CLI_SCREENSHOT_DIR", "shots")
            .env("GSETTINGS_BACKEND", "memory");
        #[cfg(feature = "wayland")]
        self.compositor.iter().for_each(|compositor| compositor.admit(&mut command));
        command
    }

    /// The command, to be given more environment before [`Reply::of`] runs it. A loaded machine gets time.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        if !arguments.contains(&"--timeout") {
            command.args(["--timeout", "60000"]);
        }
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Reply {
        Reply::of(&mut self.command(arguments))
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Reply {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Reply::new(format!("{arguments:?}"), child.wait_with_output().unwrap())
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> serde_json::Value {
        self.run(&[&["--json"], arguments].concat()).json()
    }

    /// The ref on the first line of a snapshot that has `wanted` in it, once there is one.
    #[track_caller]
    pub fn reference(&self, wanted: &str) -> String {
        ref_in(&await_some(|| Some(self.ok(&["snapshot"])).filter(|snapshot| snapshot.contains(wanted))), wanted)
    }

    /// Every process that came of the test's commands, known by the home that it inherited.
    pub fn processes(&self) -> Vec<u32> {
        let wanted = format!("HOME={}", self.home.path().display());
        let has_home = |pid: &u32| {
            let environ = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
            environ.split(|&byte| byte == 0).any(|variable| variable == wanted.as_bytes())
        };
        let pids =
            std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(has_home).collect()
    }

    /// Keeps the browser to loopback.
    pub fn configure_browser(&self, more: &str) {
        let path = self.path(".config/a11y-cli/config.toml");
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, std::fs::read_to_string(fixture("web/config.toml")).unwrap() + more).unwrap();
    }

    pub fn browser_profile(&self) -> PathBuf {
        self.path(".local/share/a11y-cli/profiles").join(self.number.name.to_string().replace(':', "display-"))
    }

    pub fn browser_pid(&self) -> u32 {
        let lock = std::fs::read_link(self.browser_profile().join("SingletonLock")).unwrap();
        lock.to_str().unwrap().rsplit('-').next().unwrap().parse().unwrap()
    }

    pub fn daemon_pid(&self) -> u32 {
        let name = self.number.name.clone();
        #[cfg(feature = "wayland")]
        let name = self.compositor.as_ref().map_or(name, Compositor::name);
        std::fs::read_to_string(name.state_dir().unwrap().join("daemon.pid")).unwrap().trim().parse().unwrap()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "The desktop at the failure:\n{}",
                self.run(&["snapshot", "--bounds", "--timeout", "5000"]).stdout
            );
        }
    }
}

/// The last ref that comes before, or at the start of, `wanted` on its line.
#[track_caller]
pub fn ref_in(reply: &str, wanted: &str) -> String {
    let is_ref =
        |word: &&str| word.strip_prefix('e').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let found = reply.lines().find_map(|line| line[..line.find(wanted)?].split_whitespace().rfind(is_ref));
    found.unwrap_or_else(|| panic!("no ref for {wanted:?} in:\n{reply}")).to_owned()
}
