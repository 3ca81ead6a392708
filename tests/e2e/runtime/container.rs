//! Namespaces with their own /tmp, pids and sockets, in which `:99` and PID 1 are the test's to use.

use std::process::Command;

use super::*;

/// The binary may itself be under /tmp, so it is opened before that is covered.
const SETUP: &str = r#"exec 3<"$0"; mount -t tmpfs tmpfs /tmp; cd /tmp; cat <&3 >a11y-cli; chmod +x a11y-cli
exec 3<&-; exec "$@""#;
const ENVIRONMENT: [(&str, &str); 3] =
    [("PATH", "/tmp:/usr/bin:/bin"), ("HOME", "/tmp"), ("GSETTINGS_BACKEND", "memory")];

pub struct Container {
    pub outer: Process,
    /// Its PID 1, as seen from outside.
    pub init: u32,
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

impl Container {
    pub fn start(init: &[&str]) -> Self {
        let mut command = Command::new("unshare");
        command.args(["--mount", "--net", "--pid", "--kill-child", "--mount-proc"]);
        command.args((!is_root()).then_some("--map-root-user")).env_clear().envs(ENVIRONMENT);
        let outer = Process::spawn(command.args(["sh", "-ec", SETUP, BINARY]).args(init));
        let children = format!("/proc/{0}/task/{0}/children", outer.0.id());
        let init_pid: u32 = await_some(|| fs::read_to_string(&children).ok()?.trim().parse().ok());
        await_eq(|| fs::read_to_string(format!("/proc/{init_pid}/comm")).unwrap(), format!("{}\n", init[0]));
        Self { outer, init: init_pid }
    }

    /// A command whose further arguments are a program to run inside.
    pub fn enter(&self) -> Command {
        let mut command = Command::new("nsenter");
        command.args(["--target", &self.init.to_string(), "--mount", "--net", "--pid", "--root", "--wd"]);
        if !is_root() {
            command.args(["--user", "--preserve-credentials"]);
        }
        command
    }

    /// Runs a line of shell inside.
    pub fn run(&self, script: &str) -> Reply {
        let patient = format!("a11y() {{ a11y-cli --timeout 60000 \"$@\"; }}; {script}");
        Reply::of(self.enter().args(["sh", "-ec", &patient]).env_clear().envs(ENVIRONMENT))
    }
}
