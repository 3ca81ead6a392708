//! `display prepare`, against stand-ins for the package managers. `scripts/check-packages` runs the real apt.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// A system with nothing on it but one package manager, which runs `script`, and sudo.
fn prepare(manager: &str, script: &str, arguments: &[&str]) -> Reply {
    let desktop = Desktop::reserved();
    let bin = desktop.path("bin");
    fs::create_dir(&bin).unwrap();
    for (name, script) in [(manager, script), ("sudo", "shift; exec \"$@\"")] {
        fs::write(bin.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = desktop.command(&[&["display", "prepare"], arguments].concat());
    Reply::of(command.env("PATH", &bin).env("XDG_DATA_DIRS", &bin))
}

#[test]
fn a_dry_run_prints_each_managers_command_and_runs_none() {
    for (manager, command) in [
        ("apt-get", "apt-get install -y --no-install-recommends tigervnc-standalone-server openbox dbus at-spi2-core"),
        ("dnf", "dnf install -y --setopt=install_weak_deps=False tigervnc-server-minimal openbox"),
        ("apk", "apk add --no-cache tigervnc openbox"),
    ] {
        let reply = prepare(manager, "echo ran >&2", &["--dry-run"]);
        assert!(reply.stderr.is_empty() && reply.stdout.contains(command), "{reply:?}");
        let install = reply.stdout.lines().find(|line| line.contains(command)).unwrap();
        assert_eq!(install.contains("novnc"), manager != "apt-get");
        output(std::process::Command::new("sh").args(["-nc", &reply.ok()]));
    }
}

#[test]
fn an_install_that_fails_or_changes_nothing_is_not_ok() {
    let failed = prepare("apk", "echo no such package; exit 9", &["--json"]);
    assert_eq!(failed.stderr, "[1/1] Installing packages\nno such package\n");
    assert!(failed.json()["error"].as_str().unwrap().contains("exit status: 9"));
    assert_eq!(prepare("dnf", "true", &["--json"]).json()["code"], "no_effect");
    assert_eq!(prepare("apk", "exec /bin/sleep 1000", &["--json", "--timeout", "300"]).json()["code"], "timeout");
    assert!(prepare("pacman", "true", &[]).fails("unsupported").contains("VNC server, window manager"));
}

#[test]
fn with_everything_installed_nothing_is_run() {
    assert_eq!(Desktop::reserved().ok(&["display", "prepare", "--dry-run"]), "# nothing is missing");
}
