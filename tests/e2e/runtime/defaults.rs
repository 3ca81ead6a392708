//! With no DISPLAY, and as a container's PID 1.

use rustix::process::Signal;

use super::container::Container;
use super::*;

#[test]
fn with_no_display_variable_the_one_desktop_is_found_and_several_are_not_guessed_between() {
    let container = Container::start(&["sleep", "infinity"]);
    container.run("a11y snapshot").fails("unavailable");
    assert_eq!(container.run("a11y probe").json()["ok"], false);
    assert_eq!(container.run("ls /tmp").ok(), "a11y-cli", "a check left files");

    assert_eq!(container.run("a11y display up").ok(), "ok display :99 1280x800");
    assert!(container.run("a11y launch mousepad").ok().starts_with("e1 window"));
    assert!(container.run("env -i /tmp/a11y-cli --timeout 60000 snapshot").ok().contains("textbox"));
    let probe = container.run("env -i /tmp/a11y-cli --timeout 60000 probe").json();
    assert_eq!(
        (&probe["display"], &probe["apps"], &probe["problems"]),
        (&":99".into(), &1.into(), &Value::Array(vec![]))
    );
    assert_eq!(container.run("cat /proc/net/tcp /proc/net/tcp6 2>&1 | grep -c ' 0A ' || true").ok(), "0");

    assert!(container.run("a11y display up --display :5").ok().ends_with("to use it: export DISPLAY=:5"));
    for command in ["snapshot", "launch mousepad", "display down"] {
        assert!(container.run(&format!("a11y {command}")).fails("invalid").contains(":5, :99"));
    }
    container.run("DISPLAY=:99 a11y display down").ok();
    assert_eq!(container.run("a11y display down").ok(), "ok display down :5");
}

#[test]
fn a_display_that_is_someone_elses_is_passed_over() {
    let container = Container::start(&["sleep", "infinity"]);
    container.run("Xvfb :99 -noreset >/dev/null 2>&1 &").ok();
    await_eq(|| container.run("DISPLAY=:99 a11y display status").status, 0);
    assert_eq!(
        container.run("DISPLAY=:99 a11y display up").ok(),
        "ok display :100 1280x800\nto use it: export DISPLAY=:100"
    );
    container.run("a11y display up --display :99").fails("invalid");
    container.run("a11y display down --display :99").fails("unsupported");
}

#[test]
fn as_pid_1_it_reaps_orphans_and_stops_cleanly_on_sigterm() {
    let mut container = Container::start(&["a11y-cli", "--timeout", "60000", "display", "up", "--foreground"]);
    await_eq(|| container.run("a11y display status").status, 0);
    assert_eq!(container.run("a11y --json display status").json()["parts"]["supervisor"], 1);

    container.run("a11y launch mousepad").ok();
    let orphan = container.run("sleep 1000 >/dev/null 2>&1 & echo $!").ok();
    let status = container.run("a11y --json display status").json();
    for pid in [orphan, status["daemon"].to_string(), status["parts"]["x_server"].to_string()] {
        container.run(&format!("kill -9 {pid}")).ok();
        await_eq(|| container.run(&format!("test -e /proc/{pid}")).status, 1);
    }
    container.run("a11y launch mousepad").ok();
    await_eq(|| container.run("grep -ls ') Z ' /proc/[0-9]*/stat || true").ok(), "");

    // An open directory keeps the container's /tmp readable after it has gone.
    let tmp = fs::File::open(format!("/proc/{}/root/tmp", container.init)).unwrap();
    let exists = |path| rustix::fs::statat(&tmp, path, rustix::fs::AtFlags::empty()).is_ok();
    let files = [".X99-lock", ".X11-unix/X99", "a11y-cli-0/99/run", "a11y-cli-0/99/daemon.sock"];
    assert_eq!(files.map(exists), [true; 4]);
    signal(container.init, Signal::TERM);
    assert!(await_some(|| container.outer.0.try_wait().unwrap()).success());
    assert_eq!(files.map(exists), [false; 4]);
}
