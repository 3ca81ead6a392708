//! Asking ahead. A walk learns what to ask next only from the last answer, so a deep window costs a round trip for
//! each level. But it nearly always asks what it asked last time, and those questions can all be sent at once.
//!
//! Only questions are remembered. Every answer is from this reading, and is used once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use a11y_display::Point;
use tokio::task::JoinHandle;
use zbus::Message;

use super::{Answer, App, Object};

/// By then a walk is wide enough to keep the app busy. It is also the most that a changed window can waste.
const MOST_AHEAD: usize = 300;

/// What can be asked again without harm, whatever has become of the object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Query {
    States,
    Role,
    Name,
    Extents,
    Children,
    Contains(Point),
}

/// A query, and the path of the object that it is about.
pub type Question = (Arc<str>, Query);

#[derive(Default)]
pub struct Ahead {
    answers: RefCell<HashMap<Question, JoinHandle<Answer<Message>>>>,
    asked: RefCell<Vec<Question>>,
}

impl Ahead {
    pub fn ask(app: &Rc<App>, questions: impl Iterator<Item = Question>) -> Rc<Self> {
        let send = |(path, query): Question| {
            let object = Object::new(app, path.clone());
            ((path, query), tokio::task::spawn_local(async move { object.send_query(query).await }))
        };
        Rc::new(Self { answers: RefCell::new(questions.map(send).collect()), asked: RefCell::default() })
    }

    /// The answer, if the question is already on its way.
    pub(super) fn take(&self, question: Question) -> Option<JoinHandle<Answer<Message>>> {
        let answer = self.answers.borrow_mut().remove(&question);
        let mut asked = self.asked.borrow_mut();
        if asked.len() < MOST_AHEAD {
            asked.push(question);
        }
        answer
    }

    /// What to ask ahead next time.
    pub fn take_asked(&self) -> Vec<Question> {
        self.asked.take()
    }
}

impl Drop for Ahead {
    fn drop(&mut self) {
        self.answers.get_mut().values().for_each(JoinHandle::abort);
    }
}
