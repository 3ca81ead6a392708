//! Random commands from eight clients at once, while apps, the browser, the buses and the daemon are stopped and
//! killed. `MONKEY_COMMANDS` and `MONKEY_SEED` make it longer and different.

mod client;
mod stage;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use self::client::Client;
use self::stage::Stage;
use crate::harness::*;

/// How often something must, and may, have been done.
#[derive(Debug, Default)]
struct Tally {
    surely: usize,
    perhaps: usize,
}

#[derive(Default)]
struct Shared {
    started: AtomicUsize,
    /// Odd while something is being harmed.
    upheavals: AtomicUsize,
    /// By the line that the app writes in its ledger.
    tallies: Mutex<BTreeMap<String, Tally>>,
    outcomes: Mutex<BTreeMap<String, usize>>,
}

fn setting(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

/// Memory and descriptors, and the quickest of some snapshots.
fn condition(desktop: &Desktop) -> (u64, usize, Duration) {
    let snapshot = |_| {
        let start = Instant::now();
        desktop.ok(&["snapshot"]);
        start.elapsed()
    };
    let quickest = (0..5).map(snapshot).min().unwrap();
    let daemon = desktop.daemon_pid();
    (memory_of(daemon, "RssAnon"), std::fs::read_dir(format!("/proc/{daemon}/fd")).unwrap().count(), quickest)
}

#[test]
fn nothing_hangs_or_is_done_twice_or_elsewhere_whatever_is_stopped_or_killed() {
    let (commands, seed) = (setting("MONKEY_COMMANDS", 400), setting("MONKEY_SEED", 1) as u64);
    let (desktop, shared) = (Desktop::of_size("1600x900"), Shared::default());
    let mut stage = Stage::set(&desktop, fastrand::Rng::with_seed(seed));
    let mut clients: Vec<_> = ('a'..='h').map(|name| Client::new(&desktop, &shared, name, seed)).collect();

    // In the second half the daemon is spared, so that a leak would show.
    let mut conditions = vec![condition(&desktop)];
    for (until, spares_daemon) in [(commands / 2, false), (commands * 6 / 10, true), (commands, true)] {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    stage.harm(&shared, spares_daemon);
                    let calm_until = shared.started.load(SeqCst) + 50;
                    while shared.started.load(SeqCst) < calm_until && !is_over.load(SeqCst) {
                        std::thread::sleep(Duration::from_millis(20));
                    }
                }
            });
            let running: Vec<_> = clients.iter_mut().map(|client| scope.spawn(move || client.run(until))).collect();
            let outcomes: Vec<_> = running.into_iter().map(|client| client.join()).collect();
            is_over.store(true, SeqCst);
            assert!(outcomes.iter().all(Result::is_ok), "a client failed");
        });
        conditions.push(condition(&desktop));
    }
    stage.assert_alive();
    await_eq(|| held_input(&desktop.number.name), [""; 0]);
    eprintln!("{:#?}\nmemory, descriptors and snapshot: {conditions:?}", shared.outcomes.lock().unwrap());

    let ledger = std::fs::read_to_string(desktop.path("ledger")).unwrap();
    let mut tallies = shared.tallies.lock().unwrap();
    ledger.lines().for_each(|line| _ = tallies.entry(line.into()).or_default());
    let count = |line: &str| ledger.lines().filter(|noted| *noted == line).count();
    let is_wrong =
        |(line, tally): &(&String, &Tally)| !(tally.surely..=tally.surely + tally.perhaps).contains(&count(line));
    let wrong: Vec<_> = tallies.iter().filter(is_wrong).map(|(line, tally)| (line, count(line), tally)).collect();
    assert!(wrong.is_empty(), "the apps' own counts differ: {wrong:?}");
    assert!(tallies.values().any(|tally| tally.surely > 0));

    let [.., (memory, descriptors, _), (last_memory, last_descriptors, _)] = conditions[..] else { unreachable!() };
    assert!(last_memory < memory + (48 << 20) && last_descriptors < descriptors + 16, "{conditions:?}");
    drop(stage);
    desktop.ok(&["display", "down"]);
    await_eq(|| desktop.processes(), [0; 0]);
    let log = std::fs::read_to_string(desktop.number.name.state_dir().unwrap().join("daemon.log")).unwrap();
    assert_lacks(&log, &["panicked"]);
}
