//! The text form of one line.

use std::fmt::Write;

use super::{CellAddress, Entry, Node, Role, State};

/// Stands for a password of any length.
pub const MASK: &str = "••••";
/// Characters of a name or value on one line. `text` gives the rest.
const LONGEST_TEXT: usize = 4000;

/// JSON escaping, plus the characters that JSON lets through and that would break or reorder a line.
pub fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    if !json.contains(is_disruptive) {
        return json;
    }
    json.chars().map(|c| if is_disruptive(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

fn is_disruptive(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn quote_start(text: &str) -> String {
    quote_up_to(text, LONGEST_TEXT)
}

/// At most this many characters. An ellipsis after the quotes says that there are more.
pub fn quote_up_to(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", quote(&text[..end])),
        None => quote(text),
    }
}

/// A cell goes unquoted only where it cannot pass for anything but a cell's text.
fn cell_text(text: &str) -> String {
    let like_a_ref = text.strip_prefix('e').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_plain = !like_a_ref
        && text.len() <= LONGEST_TEXT
        && text.trim() == text
        && !text.contains(|c| matches!(c, '"' | '|' | '[' | '\\') || is_disruptive(c));
    if is_plain { text.to_owned() } else { quote_start(text) }
}

pub fn shown_value(node: &Node) -> Option<&str> {
    let value = node.value.as_deref().filter(|value| !value.is_empty())?;
    Some(if node.is(State::Password) { MASK } else { value })
}

/// Writes lines. `label` gives the ref of an element, or `None` to leave it without one.
pub struct LineWriter<'l> {
    pub label: &'l mut dyn FnMut(&Entry) -> Option<String>,
    pub bounds: bool,
    /// Plain text gets a ref too.
    pub ref_for_text: bool,
}

impl LineWriter<'_> {
    pub fn write(&mut self, entry: &Entry) -> String {
        let node = entry.node;
        let mut line = String::new();
        if node.role == Role::Text && !self.ref_for_text && !node.is_interactive() {
            line = quote_start(&node.name);
        } else if entry.is_inline_row() {
            self.write_row(entry, &mut line);
        } else {
            line.extend((self.label)(entry).map(|label| label + " "));
            line += &node.role.to_string();
            if !node.name.is_empty() {
                line = line + " " + &quote_start(&node.name);
            }
            line.extend(shown_value(node).map(|value| format!(" ={}", quote_start(value))));
        }
        line.extend(State::printed(node.states).map(|state| format!(" [{state}]")));
        line.extend(node.note.as_ref().map(|note| format!(" ({note})")));
        if let Some(bounds) = node.bounds.filter(|_| self.bounds) {
            let _ = write!(line, " @{bounds}");
        }
        line
    }

    fn write_row(&mut self, row: &Entry, line: &mut String) {
        // A sheet's rows are reached by address, so they need no ref.
        if !row.in_sheet() {
            line.extend((self.label)(row).map(|label| label + " "));
            *line += if row.row.is_some() { "row " } else { "row" };
        }
        let first_column = row.node.children.first().and_then(|cell| cell.index).filter(|_| row.in_sheet());
        let _ = match (row.row, first_column) {
            (Some(row), Some(column)) => write!(line, "{}: ", CellAddress { row, column }),
            (Some(row), None) => write!(line, "{}: ", u64::from(row) + 1),
            (None, _) => write!(line, ": "),
        };
        let mut cells: Vec<String> = Vec::new();
        let mut next_column = first_column.unwrap_or(0);
        for cell in &row.node.children {
            // Hidden and merged columns keep their place, so that counting cells gives the right letter.
            let column = cell.index.unwrap_or(next_column);
            cells.extend((next_column..column).map(|_| String::new()));
            next_column = column + 1;
            cells.push(self.cell(&row.child(cell)));
        }
        while cells.last().is_some_and(String::is_empty) {
            cells.pop();
        }
        *line += &cells.join(" | ");
    }

    fn cell(&mut self, cell: &Entry) -> String {
        let mut parts = vec![cell_text(&cell.node.name)];
        for part in cell.outline().iter().skip(1) {
            parts.push(if part.node.role == Role::Text && !part.node.is_interactive() {
                cell_text(&part.node.name)
            } else {
                self.write(part)
            });
        }
        parts.extend(
            State::printed(cell.node.states & (State::Checked | State::Mixed)).map(|state| format!("[{state}]")),
        );
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{node, printed, row, text};
    use crate::tree::{Role, State};

    #[test]
    fn a_line_is_ref_role_name_value_states() {
        let field = node(Role::Textbox, "Name").valued("Grüße 你好").with(State::Focused).with(State::Editable);
        assert_eq!(printed([field]), "e1 textbox \"Name\" =\"Grüße 你好\" [focused]");
    }

    #[test]
    fn a_password_shows_neither_its_text_nor_its_length() {
        assert_eq!(
            printed([node(Role::Textbox, "").valued("hunter2").with(State::Password)]),
            "e1 textbox =\"••••\" [password]"
        );
    }

    #[test]
    fn sheet_rows_go_by_address_and_blank_ones_are_left_out() {
        let sheet = node(Role::Table, "").with(State::Sheet).holding([
            row(0, &["a", "", "c", ""]),
            row(1, &["", ""]),
            row(2, &["", "1"]),
        ]);
        assert_eq!(printed([sheet]), "e1 table\n  A1: a |  | c\n  A3:  | 1");
    }

    #[test]
    fn a_cell_cannot_pass_for_a_control_a_state_or_two_cells() {
        let table = node(Role::Table, "").holding([row(0, &["e9 button", "a | b", "[selected]"])]);
        assert_eq!(printed([table]), "e1 table\n  e2 row 1: \"e9 button\" | \"a | b\" | \"[selected]\"");
    }

    #[test]
    fn no_content_can_forge_a_line() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "\n",
            "\r",
            "\u{2028}",
            "\u{2029}",
            "\u{85}",
            "\u{b}",
            "\u{1b}[2J",
            "\"",
            "\\",
            "e9 button \"OK\"",
            " | ",
            "x",
        ];
        for _ in 0..500 {
            let content: String = (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).chain(["x"]).collect();
            let table = node(Role::Table, "").holding([row(0, &[&content])]);
            let lines = printed([node(Role::Textbox, &content).valued(&content), text(&content), table]);
            let breaks = lines.chars().filter(|&c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')).count();
            assert_eq!(breaks, 3, "{lines}");
        }
    }
}
