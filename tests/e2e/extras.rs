//! Widgets that GTK describes oddly, each judged by the title that the app's handler gives its window.

use crate::harness::*;

fn showing(gtk: &str) -> (Desktop, String) {
    let desktop = Desktop::start();
    let window = desktop.ok(&["launch", "/usr/bin/python3", &fixture("extras_gtk.py"), gtk]);
    (desktop, window)
}

#[test]
fn an_expander_opens_and_shuts_and_what_it_shows_is_read() {
    for (desktop, window) in ["3", "4"].into_iter().map(showing) {
        let expander = ref_in(&window, "button \"More\" [collapsed]");
        let changes = desktop.ok(&["action", &expander, "expand"]);
        assert_has(&changes, &["button \"More\" [expanded]", "+ \"Details\"", "checkbox \"Verbose\""]);
        desktop.reference("\"Open True\"");
        assert_has(&desktop.ok(&["action", &expander, "collapse"]), &["- \"Details\""]);
        desktop.reference("\"Open False\"");
    }
}

#[test]
fn a_dialog_that_is_not_modal_and_closes_late_is_waited_for() {
    let (desktop, window) = showing("3");
    desktop.ok(&["click", &ref_in(&window, "\"Ask\"")]);
    desktop.reference("button \"Keep\" [focused]");
    assert_has(&desktop.ok(&["key", "Enter"]), &["dialog \"Slow\""]);
    assert_lacks(&desktop.ok(&["windows"]), &["Slow"]);
}

#[test]
fn a_tab_that_its_bar_has_scrolled_away_can_be_chosen_and_a_cell_says_its_text_once() {
    let (desktop, window) = showing("3");
    assert_has(&window, &["\"noon\""]);
    assert_lacks(&window, &["Tab 30"]);
    desktop.ok(&["click", "--name", "Tab 30", "--role", "tab"]);
    desktop.reference("window \"Page 30\"");
    desktop.ok(&["select", &ref_in(&window, "tablist"), "Tab 1"]);
    desktop.reference("window \"Page 1\"");
}

#[test]
fn gtk4s_class_names_and_spare_labels_are_never_taken_for_text() {
    let (desktop, window) = showing("4");
    assert_has(&window, &["\"TreeView\""]);
    let choice = ref_in(&window, "=\"Red\"");
    for reply in [window, desktop.ok(&["snapshot", &choice]), desktop.ok(&["snapshot", "--full"])] {
        assert_lacks(&reply, &["GtkLabel", "(None)"]);
    }
}
