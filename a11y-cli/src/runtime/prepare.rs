//! `display prepare`: installing what is missing with the system's package manager.

use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use a11y_display::Process;

use super::needs::{self, Manager, Need};
use crate::command::{Caller, Report};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::programs;

const MANAGERS: [(Manager, &str); 3] = [(Manager::Apt, "apt-get"), (Manager::Dnf, "dnf"), (Manager::Apk, "apk")];

struct Step {
    title: &'static str,
    words: Vec<&'static str>,
}

pub fn prepare(caller: &Caller, dry_run: bool, deadline: Deadline) -> Result<Report> {
    let lacking = needs::missing(caller);
    let missing = needs::names(&lacking);
    if lacking.is_empty() {
        return Ok(Report::Prepared { missing, commands: Vec::new(), installed: false });
    }
    let (manager, _) =
        MANAGERS.into_iter().find(|(_, name)| programs::find(caller, name).is_some()).ok_or_else(|| {
            Code::Unsupported
                .because("there is no apt-get, dnf or apk to install with")
                .with_hint(format!("install these another way: {}", missing.join(", ")))
        })?;
    let mut steps = steps(manager, &lacking);
    if !rustix::process::geteuid().is_root() {
        if !dry_run && programs::find(caller, "sudo").is_none() {
            return Err(Code::Unavailable
                .because("installing needs root, and there is no sudo")
                .with_hint("run it as root; --dry-run prints the commands"));
        }
        // With nobody to ask, a password prompt must fail and not wait.
        let sudo: &[_] = if dry_run || io::stdin().is_terminal() { &["sudo"] } else { &["sudo", "-n"] };
        steps.iter_mut().for_each(|step| step.words = [sudo, &step.words].concat());
    }
    let commands = steps.iter().map(Step::line).collect();
    if dry_run {
        return Ok(Report::Prepared { missing, commands, installed: false });
    }
    for (number, step) in (1..).zip(&steps) {
        let _ = writeln!(io::stderr(), "[{number}/{}] {}", steps.len(), step.title);
        step.run(caller, deadline)?;
    }
    match needs::names(&needs::missing(caller)).join(", ") {
        left if left.is_empty() => Ok(Report::Prepared { missing, commands, installed: true }),
        left => Err(Code::NoEffect
            .because(format!("the packages were installed, but these are still missing: {left}"))
            .with_hint("check PATH and XDG_DATA_DIRS, or install them another way")),
    }
}

fn steps(manager: Manager, needs: &[&Need]) -> Vec<Step> {
    let install = match manager {
        Manager::Apt => "env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends",
        Manager::Dnf => "dnf install -y --setopt=install_weak_deps=False",
        Manager::Apk => "apk add --no-cache",
    };
    let packages: Vec<_> = needs.iter().flat_map(|need| need.packages(manager)).collect();
    let mut steps = Vec::new();
    if manager == Manager::Apt {
        steps.push(Step { title: "Updating the package lists", words: vec!["apt-get", "update"] });
    }
    if !packages.is_empty() {
        steps.push(Step { title: "Installing packages", words: install.split(' ').chain(packages).collect() });
    }
    if manager == Manager::Apt && needs.iter().any(|need| need.is_novnc()) {
        steps.push(Step { title: "Unpacking noVNC", words: vec!["sh", "-c", include_str!("unpack-novnc.sh")] });
    }
    steps
}

impl Step {
    /// The words are all our own, and only a script among them needs quotes.
    fn line(&self) -> String {
        let quoted = |word: &&str| match word.contains(' ') {
            true => format!("'{}'", word.trim_end().replace('\'', r"'\''")),
            false => word.to_string(),
        };
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// The package manager's own progress goes to standard error.
    fn run(&self, caller: &Caller, deadline: Deadline) -> Result<()> {
        let failed = |code: Code, how: String| {
            code.because(format!("{} {how}", self.title.to_lowercase()))
                .with_hint("its own message is on standard error; --dry-run prints the commands")
        };
        let mut command = Command::new(self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::null()).stdout(io::stderr());
        let child = command.env("PATH", caller.variable("PATH").unwrap_or(programs::USUAL_PATH)).spawn();
        let mut child = child.map_err(|error| failed(Code::Unavailable, format!("could not start: {error}")))?;
        let (process, (sender, exit)) = (Process::of(child.id()), mpsc::channel());
        std::thread::spawn(move || sender.send(child.wait()));
        match exit.recv_timeout(deadline.share(0.95).remaining()) {
            Ok(Ok(status)) if status.success() => Ok(()),
            Ok(Ok(status)) => Err(failed(Code::Unavailable, format!("failed ({status})"))),
            Ok(Err(error)) => Err(failed(Code::Unavailable, format!("failed: {error}"))),
            Err(_) => {
                let _ = Process::end_all(process.as_slice(), deadline.remaining(), deadline.instant());
                Err(failed(Code::Timeout, "took too long".into()))
            }
        }
    }
}
