//! Roles and names, beside Chromium's own accessibility tree.

use std::collections::HashMap;

use super::*;

/// A role in our words, and a name.
type Control = (String, String);

fn control(role: &str, name: &str) -> Option<Control> {
    let same = "button link checkbox radio switch textbox combobox slider spinbutton option tab treeitem \
                menuitem menuitemcheckbox menuitemradio";
    let role = match role {
        "searchbox" => "textbox",
        "DisclosureTriangle" => "button",
        "doc-noteref" => "link",
        _ => same.split(' ').find(|known| *known == role)?,
    };
    Some((role.into(), name.split_whitespace().collect::<Vec<_>>().join(" ")))
}

/// The controls of theirs that have no twin of ours, when the two are lined up in order.
fn unmatched<'t>(theirs: &'t [Control], ours: &[Control]) -> Vec<&'t Control> {
    // Longest common subsequence, by suffixes.
    let mut common = vec![vec![0; ours.len() + 1]; theirs.len() + 1];
    for (t, o) in (0..theirs.len()).rev().flat_map(|t| (0..ours.len()).rev().map(move |o| (t, o))) {
        common[t][o] =
            if theirs[t] == ours[o] { common[t + 1][o + 1] + 1 } else { common[t + 1][o].max(common[t][o + 1]) };
    }
    let (mut o, mut missing) = (0, Vec::new());
    for (t, control) in theirs.iter().enumerate() {
        while o < ours.len() && ours[o] != *control && common[t][o + 1] > common[t + 1][o] {
            o += 1;
        }
        if ours.get(o) == Some(control) { o += 1 } else { missing.push(control) }
    }
    missing
}

#[test]
fn roles_and_names_agree_with_chromiums() {
    let web = Web::start();
    let mut snapshots = HashMap::new();
    for page in ["web/names-html", "web/names-aria", "controls"] {
        let url = web.serve(&page.replace('/', "-"), &read(&format!("tests/fixtures/{page}.html")));
        web.ok(&["open", &url]);
        snapshots.insert(url, web.json(&["snapshot", "--full", "--max-bytes", "1000000"]));
    }
    let mut playwright =
        web.playwright("names", web.json(&["remote", "create"])["ws_endpoint"].as_str().unwrap(), &web.url(""));
    let (mut compared, mut differing) = (0, 0);
    for _ in 0..snapshots.len() {
        let (url, theirs): (String, Vec<(String, String)>) = serde_json::from_str(&playwright.line()).unwrap();
        let theirs: Vec<Control> = theirs.iter().filter_map(|(role, name)| control(role, name)).collect();
        let items = snapshots[&url]["items"].as_array().unwrap().iter();
        let ours: Vec<Control> =
            items.filter_map(|item| control(item["role"].as_str()?, item["name"].as_str()?)).collect();
        let missing = unmatched(&theirs, &ours);
        println!("{url}\n  only theirs: {missing:?}\n  only ours: {:?}", unmatched(&ours, &theirs));
        (compared, differing) = (compared + theirs.len(), differing + missing.len());
    }
    println!("{differing} of {compared} differ");
    assert!(compared > 150 && differing * 100 <= compared);
}
