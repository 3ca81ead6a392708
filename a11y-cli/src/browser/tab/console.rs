//! A tab's latest console messages, errors and failed requests.

use std::collections::VecDeque;

use crate::tree::{Budget, quote_up_to};

const MOST_MESSAGES: usize = 500;
const LONGEST_MESSAGE: usize = 2000;

#[derive(Debug, Default)]
pub struct Console {
    lines: VecDeque<String>,
    dropped: usize,
}

impl Console {
    pub fn add(&mut self, level: &str, message: &str) {
        if self.lines.len() == MOST_MESSAGES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(format!("{level} {}", quote_up_to(message, LONGEST_MESSAGE)));
    }

    /// The newest messages that fit the budget, oldest first.
    pub fn text(&self) -> String {
        let mut room = Budget::default().bytes;
        let fits = |line: &&String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
        let older = self.lines.len() - self.lines.iter().rev().take_while(fits).count();
        let remark = match older + self.dropped {
            0 if self.lines.is_empty() => Some("# the console is empty".to_owned()),
            0 => None,
            missing => Some(format!("# {missing} older messages are left out")),
        };
        remark.iter().chain(self.lines.iter().skip(older)).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_the_newest_and_counts_the_rest() {
        let mut console = Console::default();
        (0..2000).for_each(|count| console.add("log", &format!("{count}\n{}", "é".repeat(50))));
        let text = console.text();
        assert!(text.len() < 17_000 && text.lines().last().unwrap().starts_with("log \"1999\\n"));
        assert!(text.starts_with(&format!("# {} older", 2001 - text.lines().count())));
    }
}
