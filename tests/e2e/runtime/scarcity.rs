//! Disks that are full or read-only.

use super::container::Container;
use super::*;

#[test]
fn a_full_or_read_only_disk_costs_only_what_must_be_saved() {
    let container = Container::start(&["sleep", "600"]);
    let run = |script: &str| container.run(script);
    let editor = ref_in(&run("a11y launch mousepad").ok(), "textbox");

    run("mkdir shut && mount -t tmpfs -o ro tmpfs shut").ok();
    assert_has(&run("A11Y_CLI_SCREENSHOT_DIR=shut/shots a11y screenshot").fails("unavailable"), &["Read-only"]);
    let saved = run(
        "[ ! -d /data ] || mount -t tmpfs -o ro tmpfs /data; [ -d /data ] || mount -o remount,bind,ro /; a11y screenshot",
    );
    assert!(saved.ok().starts_with("/tmp/.local/share/a11y-cli/screenshots/"));

    run("mount -o remount,size=$(($(df -k --output=used /tmp | tail -1) + 1024))k /tmp; ! cat /dev/zero >ballast").ok();
    run(&format!("a11y fill {editor} 'on a full disk'")).ok();
    assert_has(&run("a11y snapshot").ok(), &["=\"on a full disk\""]);
    assert_has(&run("a11y screenshot").fails("unavailable"), &["No space left"]);
    assert_eq!(run("ls -A .local/share/a11y-cli/screenshots | wc -l").ok(), "1");
    assert_has(&run("a11y-cli probe").ok(), &["\"ok\":true"]);

    run("rm ballast; test -s \"$(a11y screenshot)\"").ok();
}
