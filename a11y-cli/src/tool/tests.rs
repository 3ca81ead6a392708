//! What calls become, with no desktop.

use clap::CommandFactory;
use serde_json::{Map, Value, json};

use super::verb::{Kind, Parameter, Verb};
use super::{TOOLS, Tool, Work};
use crate::batch::Step;
use crate::command::{self, Job};
use crate::error::{Code, Result};

fn translate(tool: &str, arguments: Value) -> Result<Step> {
    match Tool::named(tool)?.translate(arguments.as_object().unwrap().clone())? {
        Work::Step { step, .. } => Ok(*step),
        Work::Batch { .. } => panic!("a batch"),
    }
}

fn sample(verb: &Verb, parameter: &Parameter) -> Value {
    match (parameter.name.as_str(), &parameter.kind) {
        ("headless" | "enabled", _) => json!(false),
        ("region", _) => json!("1,2,3,4"),
        ("role", _) => json!("button"),
        ("direction", _) => json!("down"),
        ("count" | "button_mask", _) => json!(2),
        (_, Kind::Switch) => json!(true),
        (_, Kind::Integer) => json!(300),
        (_, Kind::Choice(choices)) => json!(choices[0]),
        ("value", _) if verb.name.starts_with("window") => json!("30,40"),
        _ => json!("3"),
    }
}

/// The words of a good call for each of a verb's arguments, with up to three others that it may need.
fn good_calls(tool: &Tool, verb: &Verb) -> Vec<Vec<String>> {
    let needed = ["ref", "value", "text", "direction", "key", "target_ref", "program", "url", "script", "files"];
    let needed = [&needed[..], &["tab_id", "name", "amount", "y", "x", "to_y", "to_x", "host", "port"]].concat();
    let others: Vec<_> = needed.iter().filter_map(|name| verb.parameters.iter().find(|p| p.name == *name)).collect();
    let mut subsets: Vec<u32> = (0..1 << others.len()).filter(|bits: &u32| bits.count_ones() <= 3).collect();
    subsets.sort_by_key(|bits| bits.count_ones());
    let call = |parameter: &Parameter, bits: u32| {
        let chosen = others.iter().enumerate().filter(|(at, _)| bits & 1 << at != 0).map(|(_, other)| *other);
        let mut call: Map<_, _> = chosen.chain([parameter]).map(|p| (p.name.clone(), sample(verb, p))).collect();
        call.extend(tool.choice.map(|choice| (choice.to_owned(), json!(verb.name))));
        translate(tool.name, call.into()).ok().map(|step| step.words)
    };
    let mut last = 0;
    let for_each = verb.parameters.iter().filter_map(|parameter| {
        let (bits, words) = [last].iter().chain(&subsets).find_map(|&bits| Some((bits, call(parameter, bits)?)))?;
        last = bits;
        Some(words)
    });
    for_each.collect()
}

fn unreached(command: &clap::Command, parents: &[&str], calls: &[Vec<String>]) -> Vec<String> {
    let path = [parents, &[command.get_name()]].concat();
    let name = path[1..].join(" ");
    let own = || calls.iter().filter(|words| words.iter().take(path.len() - 1).eq(&path[1..]));
    if own().next().is_none() {
        return vec![name];
    }
    let has_flag = |long: &str| own().flatten().any(|word| word.split('=').next() == Some(&format!("--{long}")));
    let is_reached = |argument: &&clap::Arg| match argument.get_long() {
        Some(long) => ["help", "json", "stdin"].contains(&long) || has_flag(long),
        None => own().any(|words| words.last().unwrap() != "--") || has_flag("ref") || has_flag("text"),
    };
    // A global flag has to be reached where it is defined, and not under each command.
    let is_own = |argument: &&clap::Arg| !argument.is_global_set() || parents.is_empty() || name == "browser";
    let arguments = command.get_arguments().filter(is_own).filter(|argument| !is_reached(argument));
    let inner = command.get_subcommands().flat_map(|inner| unreached(inner, &path, calls));
    arguments.map(|argument| format!("{name} {}", argument.get_id())).chain(inner).collect()
}

#[test]
fn every_command_and_flag_is_reached_by_a_tool() {
    let verbs = TOOLS.iter().flat_map(|tool| tool.listed().map(move |verb| (tool, verb)));
    let mut calls: Vec<_> =
        verbs.filter(|(_, verb)| verb.name != "batch").flat_map(|(tool, verb)| good_calls(tool, verb)).collect();
    let switches = [json!({"enabled": true}), json!({"enabled": false}), json!({"enabled": false, "url": "a:1"})];
    calls.extend(switches.map(|call| translate("browser_proxy", call).unwrap().words));
    // The command line refuses the first three too, and the last is the person's.
    let left_out = ["screenshot full_page", "browser windows", "browser pointer", "handoff done"];
    let mut root = Job::command();
    root.build();
    assert_eq!(unreached(&root, &[], &calls), left_out);
}

#[test]
fn calls_as_callers_send_them_become_these_commands() {
    let cases = json!([
        ["computer_action", {"action": "click", "ref": 3, "x": "12", "y": 7.6}, "click --at=12,8 --ref=3 --"],
        ["computer_action", {"action": "Double-Click", "x": 0, "y": 0}, "click --count=2 --at=0,0 --"],
        ["computer_action", {"action": "click", "ref": "e3", "x": 0, "y": 0, "text": "", "key": null, "amount": 0,
            "args": [], "idle": false, "timeout": 0}, "click --ref=e3 --"],
        ["computer_action", {"action": "type", "text": 12, "button": "left", "to_x": "0", "x": 0, "y": 0}, "type --text=12 --"],
        ["computer_action", {"action": "fill", "ref": "e3", "text": ""}, "fill --ref=e3 --text= --"],
        ["computer_action", {"action": "fill", "ref": "e3", "text": "", "value": "a"}, "fill --ref=e3 -- a"],
        ["computer_action", {"action": "key", "key": "ctrl+a Delete"}, "key -- ctrl+a Delete"],
        ["computer_action", {"action": "set_value", "ref": "e3", "value": 0}, "set-value --ref=e3 -- 0"],
        ["computer_action", {"action": "drag", "x": 1, "y": 2, "to_x": 3, "to_y": 4}, "drag --at=1,2 -- 3,4"],
        ["computer_action", {"action": "wait", "amount": "250", "text": ""}, "wait -- 250"],
        ["computer_action", {"action": "mouse_move", "x": 1, "y": 2}, "mouse move --at=1,2 --"],
        ["computer_action", {"action": "menu", "args": "[\"File\", \"Save\"]"}, "menu -- File Save"],
        ["computer_action", {"action": "window_move", "ref": "e1", "x": -5, "y": 0}, "window move --ref=e1 -- -5,0"],
        ["computer_action", {"action": "launch", "program": "a", "args": ["--json", "--"]}, "launch -- a --json --"],
        ["browser_observe", {"observe": "screenshot", "full_page": "True"}, "browser screenshot --full-page --"],
        ["browser_action", {"action": "wait", "timeout": 500}, "browser wait -- 500"],
        ["browser_action", {"action": "wait", "text": "a", "timeout": 500}, "browser wait --text=a --timeout=500 --"],
        ["browser_action", {"action": "tab_close", "tab_id": "t4", "tab_index": 0}, "browser tab close -- t4"],
        ["browser_action", {"action": "key", "key": "Enter", "tab_id": 2}, "browser key --tab=2 -- Enter"],
        ["browser_open", {"url": "a.test", "headless": false}, "browser open --show -- a.test"],
        ["browser_upload", {"files": "-a b.txt"}, "browser upload -- -a b.txt"],
        ["browser_hand_to_user", {"reason": "-", "cancel": false}, "browser hand-to-user --reason=- --"],
        ["browser_hand_to_user", {"reason": "a", "tab_id": "t1", "cancel": "true"}, "handoff cancel --"],
        ["browser_proxy", {}, "browser proxy --"],
        ["browser_proxy", {"enabled": false, "type": "http", "host": "", "port": 0}, "browser proxy off --"],
        ["browser_proxy", {"type": "socks", "host": "::1", "port": "1080"}, "browser proxy set -- socks5://[::1]:1080"],
    ]);
    for case in cases.as_array().unwrap() {
        let step = translate(case[0].as_str().unwrap(), case[1].clone()).unwrap_or_else(|e| panic!("{case}: {e}"));
        assert_eq!(step.words.join(" "), case[2]);
    }
}

#[test]
fn a_wrong_call_is_told_what_is_wrong_with_it() {
    let cases = json!([
        [{"action": "click", "reff": "e3"}, "no argument \"reff\"; did you mean `ref`?"],
        [{"action": "snapshot"}, "no action \"snapshot\"; use computer_observe or browser_observe"],
        [{"ref": "e3"}, "needs `action`; it has wait, click"],
        [{"action": "click", "ref": "e3", "text": "Save"}, "click takes no `text`"],
        [{"action": "check", "ref": "e3", "value": false}, "check takes no `value`"],
        [{"action": "click", "x": 5}, "`x` and `y` go together"],
        [{"action": "click", "x": "left", "y": 1}, "`x` must be a number"],
        [{"action": "click", "ref": "e3", "count": 9}, "for 'count'"],
        [{"action": "fill", "ref": "e3", "text": null}, "no text was given"],
        [{"action": "select", "args": ["1", "2"]}, "no target was given"],
        [{"action": "select", "x": 1, "y": 1, "args": ["1", "2"]}, "no target was given"],
        [{"action": "drag", "ref": "e1"}, "a drag ends at"],
    ]);
    for case in cases.as_array().unwrap() {
        let error = translate("computer_action", case[0].clone()).unwrap_err();
        let said = format!("{error}; {}", error.hint());
        assert!(error.code == Code::Invalid && said.contains(case[1].as_str().unwrap()), "{case}: {said}");
    }
}

#[test]
fn text_stays_text() {
    let pieces = ["--", "-", "--help", "-h", "--json", "--ref=e9", "--stdin", "=", " ", "\n", "\"", "e3", "[]", "é"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let text: String = (0..random.usize(1..4)).map(|_| random.choice(pieces).unwrap()).collect();
        let (tool, name) = (random.choice(["computer_action", "browser_action"]), random.choice(["text", "value"]));
        let job = translate(tool.unwrap(), json!({"action": "fill", "ref": "e3", name.unwrap(): text})).unwrap().job;
        let action = job.command.action().unwrap();
        assert!(matches!(&action.verb, command::Verb::Fill(filled) if *filled == text), "{text:?}: {action:?}");
        assert!(action.handle() == "e3".parse().ok() && !job.common.json);
    }
}

#[test]
fn any_arguments_give_a_command_or_a_complaint() {
    let values = json!([null, true, false, 0, -1, 3, 1e300, 0.5, u64::MAX, "", " ", "e3", "--", "-x", "1,2", "\u{0}",
        "[", "down", "NaN", [], [1], [[]], ["click e3"], {}, {"action": "batch"}]);
    let mut random = fastrand::Rng::with_seed(11);
    let mut accepted = 0;
    for _ in 0..3000 {
        let tool = random.choice(TOOLS.iter()).unwrap();
        let verb = random.choice(tool.verbs()).unwrap();
        let mut call = Map::from_iter(tool.choice.map(|choice| (choice.to_owned(), json!(verb.name))));
        for _ in 0..random.usize(..4) {
            let name = random.choice(&verb.parameters).unwrap().name.clone();
            call.insert(name, random.choice(values.as_array().unwrap()).unwrap().clone());
        }
        match tool.translate(call.clone()) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(error.code == Code::Invalid && !error.message.is_empty(), "{call:?}: {error:?}"),
        }
    }
    assert!((300..2700).contains(&accepted), "{accepted}");
}
