//! Reading batches.

use super::{Batch, Side};
use crate::error::{Code, Result};

fn words(batch: Result<Batch>) -> Vec<Vec<String>> {
    batch.unwrap().0.into_iter().map(|step| step.words).collect()
}

#[test]
fn a_batch_as_people_save_it_is_the_same_batch() {
    let clean = words(Batch::from_text("fill e2 'Ann Lee'\nclick e3"));
    for text in [
        "\u{feff}fill e2 \"Ann Lee\"\r\n\r\n\tclick  e3 \r\n",
        "fill e2 Ann\\ Lee\rclick e3\r",
        "# Ann's form\na11y-cli fill e2 'Ann Lee'  # her name\na11y-cli click e3\n",
        "[\"fill\", \"e2\", \"Ann Lee\"]\n[\"click\", \"e3\"]",
        "[\n  [\"fill\", \"e2\", \"Ann Lee\"],\n  [\"click\", \"e3\"]\n]\n",
        "[\"fill e2 'Ann Lee'\", \"click e3\"]",
    ] {
        assert_eq!(words(Batch::from_text(text)), clean, "{text:?}");
    }
}

#[test]
fn a_step_can_be_a_tool_call_and_takes_its_side_from_the_tool() {
    let text = r#"{"action": "click", "ref": "e3"}
        {"tool": "computer_observe", "arguments": {"observe": "windows"}}
        snapshot
        browser back"#;
    let lines = |side| words(Batch::from_lines(text, side)).iter().map(|words| words.join(" ")).collect::<Vec<_>>();
    assert_eq!(lines(Side::Computer), ["click --ref=e3 --", "windows --", "snapshot", "browser back"]);
    assert_eq!(lines(Side::Browser), ["browser click --ref=e3 --", "windows --", "browser snapshot", "browser back"]);
}

#[test]
fn a_fault_in_any_line_is_named_and_refuses_the_whole() {
    for (line, complaint) in [
        ("clik e3", "'clik'"),
        ("fill e3 'open", "quote is not closed"),
        ("launch a && launch b", "not a shell"),
        ("type --stdin", "--stdin"),
        ("--json handoff done", "only the person"),
        ("clipboard set two words", "more than one text"),
        ("window resize e1 big", "\"big\""),
        ("display down", "'display'"),
        ("{\"action\": ", "not JSON"),
        ("{\"action\": \"batch\", \"steps\": [\"click e3\"]}", "cannot hold another"),
    ] {
        let error = Batch::from_text(&format!("click e1\n\n{line}")).err().unwrap();
        assert!(error.message.contains("line 3: ") && error.message.contains(complaint), "{line}: {error}");
    }
    for empty in ["", "\n# nothing\n", "[]"] {
        assert!(Batch::from_text(empty).err().unwrap().message.contains("no commands"));
    }
    assert_eq!(Batch::from_text(&"windows\n".repeat(1001)).err().unwrap().code, Code::Limit);
}

#[test]
fn quoted_text_comes_back_as_it_was_and_nothing_panics() {
    let pieces =
        ["'", "\"", "\\", " ", "#", "&&", " ; ", "[", "{", "}", "]", ",", "--", "é", "\t", "e3", "click", "$x"];
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..500 {
        let text: String = (0..random.usize(..7)).map(|_| random.choice(pieces).unwrap()).collect();
        let expected = ["type", "--", &text];
        assert_eq!(words(Batch::from_text(&shlex::try_join(expected).unwrap())), [expected]);
        assert_eq!(words(Batch::from_text(&serde_json::to_string(&expected).unwrap())), [expected]);
        assert!(Batch::from_text(&text).err().is_none_or(|error| error.code == Code::Invalid));
    }
}
