//! docs/faults.md names tests that exist.

use std::fs;
use std::path::Path;

#[test]
fn every_test_on_the_faults_page_exists() {
    let root = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let page = fs::read_to_string(root.join("docs/faults.md")).unwrap();
    let rows =
        page.lines().filter(|line| line.starts_with('|') && !line.ends_with("| Test |") && !line.contains("---"));
    let mut checked = 0;
    for row in rows {
        let cell = row.trim_end_matches('|').rsplit('|').next().unwrap();
        assert!(cell.contains("](../"), "no test in {row}");
        for link in cell.split('[').skip(1) {
            let (name, path) = link.split_once(')').unwrap().0.split_once("](../").unwrap();
            let source = fs::read_to_string(root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"));
            let words = source.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(words.contains(&format!("#[test] fn {name}()")), "{path} has no test {name}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}
