//! Whole jobs in real apps by refs alone, judged by the file that the app saved.

use std::process::Command;

use crate::harness::*;

const TEXT: &str = "Grüße aus 東京\n\tindented É 🎉\n";

fn saved(desktop: &Desktop, name: &str) -> String {
    std::fs::read_to_string(desktop.path(name)).unwrap_or_default()
}

#[test]
fn write_and_save_as_in_mousepad() {
    let desktop = Desktop::start();
    let editor = ref_in(&desktop.ok(&["launch", "Mousepad"]), "textbox");
    desktop.ok(&["type", "--ref", &editor, TEXT]);
    desktop.ok(&["menu", "File", "Save As"]);
    desktop.ok(&["fill", &desktop.reference("textbox \"Name\""), "letter.txt"]);
    desktop.ok(&["click", &desktop.reference("button \"Save\"")]);
    await_eq(|| saved(&desktop, "letter.txt"), TEXT);
}

#[test]
fn launch_does_not_take_a_splash_screen_for_the_app() {
    let desktop = Desktop::start();
    let window = desktop.ok(&["launch", "soffice", "--writer"]);
    assert_lacks(&window, &["no accessibility"]);
    assert_has(&window, &["LibreOffice Writer"]);
}

#[test]
fn write_and_save_as_in_featherpad() {
    let desktop = Desktop::start();
    let editor = ref_in(&desktop.ok(&["launch", "featherpad"]), "textbox [focused]");
    desktop.ok(&["fill", &editor, TEXT]);
    desktop.ok(&["menu", "File", "Save As"]);
    desktop.ok(&["fill", &desktop.reference("textbox \"File name\""), desktop.path("letter.txt").to_str().unwrap()]);
    // The toolbar behind the dialog has one too.
    desktop.ok(&["click", "--name", "Save", "--role", "button"]);
    await_eq(|| saved(&desktop, "letter.txt"), TEXT);
}

#[test]
fn read_a_range_enter_a_formula_and_save_in_calc() {
    let desktop = Desktop::start();
    output(
        Command::new("/usr/bin/python3").args(["-B", &fixture("sheet.py"), "5000"]).arg(desktop.path("people.fods")),
    );
    desktop.ok(&["launch", &fixture("office.py"), "calc", "people.fods", "--profile", "profile"]);
    desktop.ok(&["wait", "--text", "Person 2"]);
    assert!(desktop.ok(&["snapshot"]).contains("A3: 2 | Person 2 | 22 | City 2 | 3 | 20\n"));
    let sheet = desktop.reference("table \"Sheet");
    let cell = |address| format!("{sheet}:{address}");
    assert_eq!(desktop.ok(&["text", &cell("A4000:C4001")]), "3999\tPerson 3999\t69\n4000\tPerson 4000\t20");

    assert!(desktop.ok(&["fill", &cell("H2"), "=SUM(A2:A5001)"]).contains("| 12502500"));
    // Typed, these would be completed from the column, and corrected.
    desktop.ok(&["fill", &cell("B5002"), "Pers\tteh (c)\n你好\t12.5"]);
    assert_eq!(desktop.ok(&["text", &cell("B5002:C5003")]), "Pers\tteh (c)\n你好\t12.5");

    let found = ref_in(&desktop.ok(&["find", "Person 321", "--role", "cell", "--limit", "1"]), "cell");
    assert_eq!(found, cell("B322"));
    assert!(desktop.ok(&["click", &found]).contains("textbox =\"B322\""));
    desktop.ok(&["menu", "File", "Save"]);
    await_eq(
        || {
            ["of:=SUM([.A2:.A5001])", "<text:p>teh (c)</text:p>"]
                .map(|part| saved(&desktop, "people.fods").contains(part))
        },
        [true; 2],
    );
}

#[test]
fn type_two_paragraphs_make_one_bold_and_save_in_writer() {
    let desktop = Desktop::start();
    desktop.ok(&["launch", &fixture("office.py"), "writer", "--profile", "profile"]);
    desktop.ok(&["type", "--ref", &desktop.reference("textbox [focused]"), "Plain words.\nStrong words."]);
    desktop.ok(&["key", "--ref", &desktop.reference("=\"Strong words.\""), "End", "shift+Home"]);
    desktop.ok(&["click", &desktop.reference("button \"Bold\"")]);
    desktop.ok(&["menu", "File", "Save As"]);
    desktop.ok(&["fill", &desktop.reference("textbox \"Name\""), desktop.path("essay.fodt").to_str().unwrap()]);
    desktop.ok(&["key", "Enter"]);
    await_eq(|| saved(&desktop, "essay.fodt").contains("</office:document>"), true);

    let essay = saved(&desktop, "essay.fodt");
    let is_bold = |words: &str| {
        let before = &essay[..essay.find(&format!("\">{words}<")).unwrap_or_else(|| panic!("no {words:?} in {essay}"))];
        let style = format!("<style:style style:name=\"{}\"", before.rsplit('"').next().unwrap());
        essay.split(&style).nth(1).unwrap().split("<style:style ").next().unwrap().contains("fo:font-weight=\"bold\"")
    };
    assert_eq!((is_bold("Plain words."), is_bold("Strong words.")), (false, true));
}

#[test]
fn run_a_command_and_read_its_output_in_a_terminal() {
    let desktop = Desktop::start();
    let terminal = ref_in(&desktop.ok(&["launch", "xfce4-terminal", "--disable-server", "-x", "/bin/sh"]), "textbox");
    desktop.run(&["fill", &terminal, "x"]).fails("unsupported");
    desktop.ok(&["type", "--ref", &terminal, "echo $((6 * 7)) Grüße | tee answer\n"]);
    desktop.ok(&["wait", "--text", "42 Grüße"]);
    assert!(desktop.ok(&["text", &terminal]).contains("\n42 Grüße\n"));
    await_eq(|| saved(&desktop, "answer"), "42 Grüße\n");
}

#[test]
fn every_toolkits_showcase_survives_being_read_whole() {
    for (program, control) in
        [("gtk3-widget-factory", "\"Page 2\""), ("gtk4-widget-factory", "\"Page 2\""), ("featherpad", "\"Options\"")]
    {
        let desktop = Desktop::of_size("1920x1080");
        let visible = desktop.ok(&["launch", program]);
        let full = desktop.ok(&["snapshot", "--full", "--max-bytes", "1000000"]);
        assert!(full.contains("[hidden]") && !visible.contains("[hidden]") && !full.contains("\n#"), "{full}");
        desktop.ok(&["click", &ref_in(&visible, control)]);
        assert!(desktop.ok(&["snapshot"]).contains(control));
    }
}
