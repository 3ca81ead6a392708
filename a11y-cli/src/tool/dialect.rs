//! The names that tools' callers already use, where they are not the command line's.
//!
//! A new command or flag needs nothing here: it has its own name, and its positional words are `value` and `args`.

use super::Tool;
use super::verb::{Kind, Parameter, Runnable, Spelling, Verb};

/// A tool, a verb's name there, and the words that it stands for.
const NAMES: &[(&str, &str, &str)] = &[
    ("computer_action", "double_click", "click --count=2"),
    ("browser_observe", "get_content", "browser content"),
    ("browser_observe", "screenshot_annotate", "browser screenshot --annotate"),
    ("browser_observe", "get_html", "browser html"),
    ("browser_observe", "evaluate", "browser eval"),
    ("browser_observe", "get_url", "browser url"),
    ("browser_observe", "get_title", "browser title"),
    ("browser_observe", "tab_list", "browser tabs"),
    ("browser_action", "double_click", "browser click --count=2"),
    ("browser_action", "press", "browser key"),
    ("browser_action", "go_back", "browser back"),
    ("browser_action", "go_forward", "browser forward"),
    ("browser_action", "tab_new", "browser open"),
    ("browser_action", "upload", "browser upload"),
];

/// Adds to the verbs that a tool has by their own names.
pub fn add_names(tool: &Tool, verbs: &mut Vec<Verb>, commands: &[Runnable]) {
    let verb_for = |spelling: &str| {
        let path = spelling.split(' ').take_while(|word| !word.starts_with('-'));
        Verb::new(commands.iter().find(|command| path.clone().eq(command.path())).expect("each name is for a command"))
    };
    for (_, name, spelling) in NAMES.iter().filter(|(home, ..)| *home == tool.name) {
        let words: Vec<String> = spelling.split(' ').map(String::from).collect();
        verbs.iter_mut().filter(|verb| verb.words == words).for_each(|verb| verb.is_listed = false);
        let mut verb = Verb { name: (*name).into(), words, ..verb_for(spelling) };
        verb.parameters.retain(|parameter| !spelling.contains(&format!("--{}", parameter.name)));
        verbs.push(verb);
    }
    match tool.name {
        "browser_open" => {
            verbs[0].parameters.retain(|parameter| parameter.name != "show");
            verbs[0].parameters.extend(spoken(&["headless"]));
        }
        "browser_hand_to_user" => verbs.push(verb_for("handoff cancel")),
        "computer_action" | "browser_action" => {
            let timeout = verbs[0].parameters.iter().filter(|parameter| parameter.name == "timeout").cloned();
            let parameters = spoken(&["steps"]).chain(timeout).collect();
            verbs.push(Verb { name: "batch".into(), is_listed: true, words: vec!["batch".into()], parameters });
        }
        _ => {}
    }
}

/// All that a command takes as a verb: its positional words in their order, then what stands for flags.
pub fn parameters(path: &[&str], has_operands: bool, mut flags: Vec<Parameter>) -> Vec<Parameter> {
    let in_browser = path[0] == "browser";
    let (operands, others): (&[&str], &[&str]) = match path[usize::from(in_browser)..] {
        ["key"] => (&["key"], &[]),
        ["wait"] => (&["amount"], &[]),
        ["drag"] if in_browser => (&["target_ref"], &["to_x", "to_y", "target_selector"]),
        ["drag"] => (&["target_ref"], &["to_x", "to_y"]),
        ["launch"] => (&["program", "args"], &[]),
        ["window", "move"] => (&["value"], &["x", "y"]),
        ["screenshot"] => (&[], &["image"]),
        ["open" | "navigate" | "download"] => (&["url"], &[]),
        ["eval"] => (&["script"], &[]),
        ["dialog", _] => (&["text"], &[]),
        ["upload"] => (&["files"], &[]),
        ["tab", _] => (&["tab_id"], &["tab_index"]),
        ["remote", "create"] => (&[], &["url"]),
        ["remote", _] => (&["session_id"], &[]),
        ["proxy", "set"] => (&["url"], &["enabled", "type", "host", "port"]),
        ["hand-to-user"] => (&[], &["cancel"]),
        _ if has_operands => (&["value", "args"], &[]),
        _ => (&[], &[]),
    };
    let point: &[&str] = if flags.iter().any(|flag| flag.name == "at") { &["x", "y"] } else { &[] };
    // Every Browser command accepts these two, and most have no use for them.
    let has_target = flags.iter().any(|flag| flag.name == "ref") || path.ends_with(&["wait"]);
    let has_tab = !matches!(path, ["browser", "remote" | "proxy" | "tab" | "open", ..]);
    flags.retain(|flag| match flag.name.as_str() {
        "at" | "off" => false,
        "selector" => has_target,
        "tab_id" => has_tab,
        _ => true,
    });
    let operands = spoken(operands).map(|parameter| Parameter { spelling: Spelling::Operand, ..parameter });
    operands.chain(spoken(point)).chain(spoken(others)).chain(flags).collect()
}

fn spoken<'n>(names: &'n [&str]) -> impl Iterator<Item = Parameter> + 'n {
    names.iter().map(|&name| {
        let kind = match name {
            "args" | "files" | "steps" => Kind::List,
            "x" | "y" | "to_x" | "to_y" | "amount" | "tab_index" | "port" => Kind::Integer,
            "image" | "headless" | "enabled" | "cancel" => Kind::Switch,
            "type" => Kind::Choice(vec!["http".into(), "socks".into()]),
            _ => Kind::Text,
        };
        Parameter { name: name.to_owned(), kind, spelling: Spelling::Dialect }
    })
}
