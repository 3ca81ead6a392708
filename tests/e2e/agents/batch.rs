//! `batch` on the command line.

use super::*;

#[test]
fn a_batch_reports_its_changes_once_and_stops_at_the_first_failure() {
    let app = Controls::open(Toolkit::Gtk3);
    let [name, press, renamed] = ["Name", "Press me", "Rename me"].map(|name| app.named(name));
    let batch = |input: &str| app.run_with_input(&["batch"], input);

    let reply = batch(&format!(
        "fill {name} first\n[\"fill\", \"{name}\", \"Ann Lee\"]\n{{\"action\": \"check\", \"name\": \"Agree\"}}\n\
         fill --name Notes 'one\ttwo' --secret\ntext {name}"
    ))
    .ok();
    for (key, value) in [("name", json!("Ann Lee")), ("agree", json!(true)), ("notes", json!("one\ttwo"))] {
        app.expect(key, value);
    }
    let (steps, changes) = reply.split_once("\n5. Ann Lee\n").expect(&reply);
    assert!(steps.lines().zip(1..).all(|(line, number)| line.starts_with(&format!("{number}. ok "))), "{reply}");
    assert!(changes.contains("\"Agree\" [checked]") && changes.matches("=\"Ann Lee\"").count() == 1, "{reply}");
    assert!(!reply.contains("=\"first\"") && !reply.contains("two"), "{reply}");

    assert!(batch(&format!("click {press}\nclik {press}")).fails("invalid").contains("line 2"));
    // The new name has not been shown yet when its step comes.
    let stopped = batch(&format!("click --name Rename\nwait --gone 'Rename me'\nclick {renamed}\nclick {press}"));
    assert!(stopped.stdout.starts_with("1. ok click") && stopped.stdout.contains("\"Renamed\""), "{stopped:#?}");
    assert!(stopped.fails("stale_ref").contains("step 3 of 4 failed: the 2 before it ran, the 1 after it did not"));
    app.expect("renamed_presses", 0);
    app.expect("presses", 0);

    let input = "click --name Ask\nwait --text Yes\nclick --name Yes\nwait --gone Yes\nclick --name Nothing\nwindows";
    let json = app.run_with_input(&["--json", "batch"], input).json();
    app.expect("answer", "yes");
    assert_eq!(json!([json["ok"], json["code"], json["ran"], json["total"]]), json!([false, "not_found", 4, 6]));
    let outcomes: Vec<_> = json["steps"].as_array().unwrap().iter().map(|step| step["ok"].clone()).collect();
    assert_eq!(outcomes, [true, true, true, true, false]);
    assert!(!json["changes"].as_str().unwrap().contains("dialog"), "{json}");

    confine_browser(&app.path(".config"));
    app.ok(&["browser", "open", &fixture("mcp/order.html")]);
    let input = format!("browser click --name Later\nfill {name} both\nbrowser wait --text Arrived");
    let changes = app.run_with_input(&["--json", "batch"], &input).json()["changes"].to_string();
    app.expect("name", "both");
    assert!(changes.contains(r#"+ \"Arrived\""#) && changes.contains(r#"=\"both\""#), "{changes}");
    let shown = batch("browser fill --name Who Cy\nbrowser snapshot").ok();
    assert_eq!(shown.matches("=\"Cy\"").count(), 1, "{shown}");
}
