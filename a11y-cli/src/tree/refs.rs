//! Refs: short names that stay with an element for as long as it lives.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use super::{ElementId, Identity, Node, Role};
use crate::error::{Code, Error, Result};

/// Past this many, the half that has gone unseen the longest is forgotten and reads as stale.
const MOST_REFS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ref(u64);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

impl FromStr for Ref {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().trim_matches(['[', ']']).to_ascii_lowercase();
        let digits =
            ["@", "ref=", "e"].iter().fold(lower.as_str(), |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
        let number = digits.parse().ok().filter(|_| !digits.starts_with('+'));
        number.map(Self).ok_or_else(|| {
            Code::Invalid
                .because(format!("{text:?} is not a ref such as e3 or a point such as 120,48"))
                .with_hint("to go by an element's name, use --name")
        })
    }
}

/// What an element looked like when it was shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Appearance {
    pub role: Role,
    pub name: String,
}

impl From<&Node> for Appearance {
    fn from(node: &Node) -> Self {
        Self { role: node.role, name: node.name.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Known {
    pub identity: Identity,
    /// As last shown to any client.
    pub appearance: Appearance,
    /// The table and row that it was in, which spares a search when it is out of view.
    pub row: Option<(ElementId, u32)>,
    last_shown: u64,
}

/// What one client was last shown.
#[derive(Debug, Default)]
pub struct Seen {
    pub(super) elements: HashMap<Ref, Appearance>,
    pub(super) rows: HashMap<(ElementId, u32), u64>,
}

impl Seen {
    pub fn appearance(&self, reference: Ref) -> Option<&Appearance> {
        self.elements.get(&reference)
    }

    /// The content of a table's row when it was last shown.
    pub fn row_content(&self, table: &ElementId, row: u32) -> Option<u64> {
        self.rows.get(&(table.clone(), row)).copied()
    }

    pub(super) fn forget_retired(&mut self, refs: &RefTable) {
        if self.elements.len().max(self.rows.len()) > 2 * MOST_REFS {
            self.elements.retain(|reference, _| refs.known.contains_key(reference));
            let rows: std::collections::HashSet<_> =
                refs.known.values().filter_map(|known| known.row.as_ref()).collect();
            self.rows.retain(|row, _| rows.contains(row));
        }
    }
}

#[derive(Debug)]
pub struct RefTable {
    next: u64,
    clock: u64,
    numbers: HashMap<Identity, Ref>,
    known: HashMap<Ref, Known>,
    /// The refs retired most recently, so that a list of changes can still say which went.
    retired: HashMap<Identity, Ref>,
}

impl RefTable {
    /// Numbers below `next` were given out by an earlier table, and are stale here.
    pub fn starting_at(next: u64) -> Self {
        Self { next, clock: 0, numbers: HashMap::new(), known: HashMap::new(), retired: HashMap::new() }
    }

    pub fn next_number(&self) -> u64 {
        self.next
    }

    pub fn of(&self, node: &Node) -> Option<Ref> {
        let identity = node.identity();
        self.numbers.get(&identity).or(self.retired.get(&identity)).copied()
    }

    pub(super) fn show(&mut self, node: &Node, row: Option<(ElementId, u32)>) -> Ref {
        if self.known.len() >= MOST_REFS {
            let mut times: Vec<u64> = self.known.values().map(|known| known.last_shown).collect();
            let median = *times.select_nth_unstable(MOST_REFS / 2).1;
            self.retain(|known| known.last_shown >= median);
        }
        let identity = node.identity();
        let reference = *self.numbers.entry(identity.clone()).or_insert_with(|| {
            self.next += 1;
            Ref(self.next - 1)
        });
        self.clock += 1;
        self.known.insert(reference, Known { identity, appearance: node.into(), row, last_shown: self.clock });
        reference
    }

    pub fn look_up(&self, reference: Ref) -> Result<&Known> {
        self.known.get(&reference).ok_or_else(|| {
            if (1..self.next).contains(&reference.0) {
                Code::StaleRef.because(format!("{reference} no longer exists; nothing was done"))
            } else {
                Code::UnknownRef.because(format!("no snapshot has shown {reference}"))
            }
        })
    }

    /// Retires the refs of elements that are known to be gone.
    pub fn retire(&mut self, is_gone: impl Fn(&ElementId) -> bool) {
        if self.retired.len() > MOST_REFS / 20 {
            self.retired = HashMap::new();
        }
        let gone = self.numbers.iter().filter(|(identity, _)| is_gone(&identity.id));
        self.retired.extend(gone.map(|(identity, reference)| (identity.clone(), *reference)));
        self.retain(|known| !is_gone(&known.identity.id));
    }

    fn retain(&mut self, keep: impl Fn(&Known) -> bool) {
        self.known.retain(|_, known| keep(known));
        self.numbers.retain(|_, reference| self.known.contains_key(reference));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::prune;
    use crate::tree::testing::node;

    #[test]
    fn refs_parse_as_agents_spell_them() {
        for text in ["e3", "E03", "@e3", "ref=e3", "[ref=e3]", "3", " e3\r\n"] {
            assert_eq!(text.parse::<Ref>().unwrap(), Ref(3), "{text}");
        }
        for text in ["", "e", "e-1", "e+1", "OK", "e3x", "e99999999999999999999"] {
            assert_eq!(text.parse::<Ref>().unwrap_err().code, Code::Invalid, "{text}");
        }
    }

    #[test]
    fn a_number_from_an_earlier_table_is_stale_and_a_later_one_unknown() {
        let refs = RefTable::starting_at(10);
        assert_eq!(refs.look_up(Ref(9)).unwrap_err().code, Code::StaleRef);
        assert_eq!(refs.look_up(Ref(10)).unwrap_err().code, Code::UnknownRef);
    }

    #[test]
    fn under_any_inserts_removals_and_renames_a_ref_never_moves() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut refs = RefTable::starting_at(1);
            let mut nodes: Vec<Node> = Vec::new();
            let mut owners = HashMap::new();
            let mut numbers = HashMap::new();
            for _ in 0..100 {
                let name = random.choice(["OK", "Edit", "Ann"]).unwrap();
                match (random.u8(..3), random.usize(..=nodes.len())) {
                    (0, at) if at < nodes.len() => drop(nodes.remove(at)),
                    (1, at) if at < nodes.len() => nodes[at].name = name.into(),
                    (_, at) => nodes.insert(at, node(random.choice([Role::Button, Role::Option]).unwrap(), name)),
                }
                for shown in prune(nodes.clone()) {
                    let reference = refs.show(&shown, None);
                    let element = (shown.id.clone(), shown.role.is_row().then_some(shown.name));
                    assert_eq!(*owners.entry(reference).or_insert(element.clone()), element, "seed {seed}");
                    assert_eq!(*numbers.entry(element).or_insert(reference), reference, "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn a_full_table_forgets_the_oldest_and_keeps_what_is_still_shown() {
        let mut refs = RefTable::starting_at(1);
        let (kept, old) = (node(Role::Button, "kept"), node(Role::Button, "old"));
        let (kept_ref, old_ref) = (refs.show(&kept, None), refs.show(&old, None));
        for count in 0..MOST_REFS {
            refs.show(&node(Role::Button, ""), None);
            if count % 1000 == 0 {
                assert_eq!(refs.show(&kept, None), kept_ref);
            }
        }
        assert_eq!(refs.look_up(old_ref).unwrap_err().code, Code::StaleRef);
        assert!(refs.known.len() <= MOST_REFS);
    }
}
