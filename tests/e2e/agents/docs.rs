//! The pages that are written from the product, or run against it.

use std::fs;

use super::*;

fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_reference_is_current() {
    let written = Desktop::reserved().run(&["reference"]).stdout;
    assert!(written == read("docs/reference.md"), "run `cargo run -- reference >docs/reference.md`");
}

#[test]
fn the_guide_is_one_page_and_says_what_each_code_asks_for() {
    let desktop = Desktop::reserved();
    let guide = desktop.ok(&["guide"]);
    assert!(guide.len() < 5000 && guide.starts_with("# a11y-cli"), "{} bytes", guide.len());
    let skill = desktop.ok(&["guide", "--skill"]);
    assert!(skill.starts_with("---\nname: a11y-cli\ndescription: ") && skill.ends_with(&guide));

    let source = read("a11y-cli/src/error.rs");
    let codes = source.split_once("pub enum Code {").unwrap().1.split_once('}').unwrap().0;
    let first_cells: Vec<_> = guide.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next()).collect();
    for code in codes.split_whitespace() {
        let code = code.trim_end_matches(',').to_lowercase();
        assert!(first_cells.iter().any(|cell| cell.replace('_', "").contains(&code)), "{code}");
    }
}

#[test]
fn the_python_example_saves_its_note() {
    let page = read("docs/agents.md");
    let example = page.split_once("```python\n").unwrap().1.split_once("```").unwrap().0;
    let desktop = Desktop::reserved();
    // The example finds the command on PATH, and a loaded machine needs time.
    fs::write(desktop.path("a11y-cli"), format!("#!/bin/sh\nexec '{BINARY}' --timeout 60000 \"$@\"\n")).unwrap();
    output(desktop.program("chmod").args(["+x", "a11y-cli"]));
    let path = format!("{}:/usr/bin:/bin", desktop.path("").display());
    Reply::of(desktop.program("/usr/bin/python3").args(["-c", example]).env("PATH", path)).ok();
    await_eq(|| fs::read_to_string(desktop.path("note.txt")).unwrap(), "Hello from Python");
}
