//! What is remembered between commands: refs for everyone, and what each client was shown.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::rc::Rc;

use crate::batch::Unreported;
use crate::browser::Browsing;
use crate::command::{Caller, Failure};
use crate::error::{Code, Error, Result};
use crate::surface::{Reading, Sight};
use crate::tree::{Appearance, Budget, ElementId, Entry, Known, Printer, Ref, RefTable, Seen};

/// Past this many, the client that has been quiet the longest is forgotten. Its refs stay good.
const MOST_CLIENTS: usize = 64;
/// Of the candidates in an error.
const ERROR_BUDGET: Budget = Budget { bytes: 4096, lines: 30 };

/// One display's refs, and the file that keeps their numbers from being used again.
pub struct Refs {
    table: RefCell<RefTable>,
    counter: File,
}

impl Refs {
    pub fn open(path: &Path) -> std::io::Result<Self> {
        let counter = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let mut bytes = [0; 8];
        counter.read_at(&mut bytes, 0)?;
        // Taking the disk space now lets later writes succeed on a full disk.
        counter.write_all_at(&bytes, 0)?;
        Ok(Self { table: RefCell::new(RefTable::starting_at(u64::from_le_bytes(bytes).max(1))), counter })
    }

    pub fn retire(&self, is_gone: impl Fn(&ElementId) -> bool) {
        self.table.borrow_mut().retire(is_gone);
    }
}

type Baseline = Option<(Reading, Rc<Sight>)>;

/// A batch is a copy of its client, and shares all but `unreported` with it.
#[derive(Clone)]
pub struct Client {
    refs: Rc<Refs>,
    seen: Rc<RefCell<Seen>>,
    /// Its last snapshot, for `--diff`.
    pub baseline: Rc<RefCell<Baseline>>,
    pub browsing: Rc<RefCell<Browsing>>,
    /// What its last action was on.
    pub last_subject: Rc<RefCell<Option<ElementId>>>,
    pub unreported: Option<RefCell<Unreported>>,
}

impl Client {
    /// Whether the changes since `before` are kept for the end of a batch. Until then they do not count as shown.
    pub fn defers_changes(&self, reading: &Reading, before: &Sight) -> bool {
        self.unreported.as_ref().inspect(|unreported| unreported.borrow_mut().note(reading, before)).is_some()
    }

    /// A whole snapshot leaves a batch nothing to add about that desktop or tab.
    pub fn was_shown_all(&self, sight: &Sight) {
        self.unreported.iter().for_each(|unreported| unreported.borrow_mut().discard(sight));
    }

    pub fn print<T>(&self, budget: Budget, write: impl FnOnce(Printer) -> T) -> T {
        let mut table = self.refs.table.borrow_mut();
        let before = table.next_number();
        let written = write(Printer::new(&mut table, &mut self.seen.borrow_mut(), budget));
        if table.next_number() != before
            && let Err(error) = self.refs.counter.write_all_at(&table.next_number().to_le_bytes(), 0)
        {
            tracing::error!("the ref counter could not be saved: {error}");
        }
        written
    }

    pub fn label(&self, entry: &Entry) -> String {
        self.print(Budget::default(), |mut printer| printer.label(entry))
    }

    /// What a ref stands for, looking as this client last saw it, or else as anyone did.
    pub fn look_up(&self, reference: Ref) -> Result<Known> {
        let mut known = self.refs.table.borrow().look_up(reference)?.clone();
        if let Some(seen) = self.seen.borrow().appearance(reference) {
            known.appearance = Appearance::clone(seen);
        }
        Ok(known)
    }

    pub fn row_content(&self, table: &ElementId, row: u32) -> Option<u64> {
        self.seen.borrow().row_content(table, row)
    }

    /// Completes an error's sentence with the elements that it names.
    pub fn explain(&self, mut error: Error) -> Failure {
        if !error.elements.is_empty() {
            let entries: Vec<Entry> = error.elements.iter().map(Entry::alone).collect();
            let page = self
                .print(ERROR_BUDGET, |printer| printer.with_refs_for_text().snapshot(&entries, "`find` lists more"));
            let separator = if entries.len() == 1 && error.code != Code::NotFound { " " } else { "\n" };
            error.message = format!("{}{separator}{}", error.message, page.lines);
        }
        error.into()
    }
}

pub struct Clients {
    refs: Rc<Refs>,
    recent_first: RefCell<VecDeque<(String, Rc<Client>)>>,
}

impl Clients {
    pub fn new(refs: Rc<Refs>) -> Self {
        Self { refs, recent_first: RefCell::default() }
    }

    pub fn of(&self, caller: &Caller) -> Rc<Client> {
        let client = self.named(&caller.client, || {
            let (seen, baseline, browsing, last_subject) = Default::default();
            Client { refs: self.refs.clone(), seen, baseline, browsing, last_subject, unreported: None }
        });
        let Some(batch) = &caller.batch else { return client };
        self.named(batch, || Client { unreported: Some(RefCell::default()), ..Client::clone(&client) })
    }

    pub fn forget(&self, name: &str) -> Option<Rc<Client>> {
        let mut clients = self.recent_first.borrow_mut();
        let at = clients.iter().position(|(known, _)| known == name)?;
        clients.remove(at).map(|(_, client)| client)
    }

    fn named(&self, name: &str, new: impl FnOnce() -> Client) -> Rc<Client> {
        let client = self.forget(name).unwrap_or_else(|| Rc::new(new()));
        let mut clients = self.recent_first.borrow_mut();
        clients.push_front((name.to_owned(), client.clone()));
        clients.truncate(MOST_CLIENTS);
        client
    }
}
