//! `--secret`: text that was typed stays out of the reply.

use crate::command::Reply;
use crate::tree::{MASK, quote};

pub fn hide(secret: &str, reply: &mut Reply) {
    match reply {
        Reply::Acted(acted) => mask(secret, &mut acted.changes),
        Reply::Failure(failure) => mask(secret, &mut failure.error),
        Reply::InBrowser(outer) => {
            let facts = outer.tab.iter_mut().flat_map(|tab| [&mut tab.url, &mut tab.title]);
            facts.chain(&mut outer.notices).for_each(|text| mask(secret, text));
            hide(secret, &mut outer.reply);
        }
        _ => {}
    }
}

/// Both as typed and as a snapshot would escape it.
pub fn mask(secret: &str, reply: &mut String) {
    // A field may hold it without its line end, and an editor may split it into paragraphs.
    for text in [secret].into_iter().chain(secret.lines().map(str::trim)).filter(|text| !text.is_empty()) {
        let escaped = quote(text);
        *reply = reply.replace(&escaped[1..escaped.len() - 1], MASK).replace(text, MASK);
    }
}
