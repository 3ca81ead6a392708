//! `content`, `html` and `console`: a page as text.

use std::rc::Rc;

use super::{Element, Page};
use crate::browser::scripts::{Html, Markdown, Mask, NodeId, Piece};
use crate::browser::world::World;
use crate::client::Client;
use crate::command::{BrowserReply, Extract};
use crate::deadline::Deadline;
use crate::error::{Code, Result};
use crate::observe;

impl Page {
    pub async fn content(&self, client: &Client, request: &Extract, deadline: Deadline) -> Result<BrowserReply> {
        let text =
            self.extract(client, request, deadline, async |world, node| self.markdown(&world, node, deadline).await);
        self.page_of(text.await?.trim(), request)
    }

    pub async fn html(&self, client: &Client, request: &Extract, deadline: Deadline) -> Result<BrowserReply> {
        let text = self.extract(client, request, deadline, async |world, node| self.ask(&world, Html { node }).await);
        self.page_of(&text.await?, request)
    }

    async fn extract(
        &self,
        client: &Client,
        request: &Extract,
        deadline: Deadline,
        write: impl AsyncFn(Rc<World>, Option<NodeId>) -> Result<String>,
    ) -> Result<String> {
        let Some(handle) = request.of.handle() else {
            return self.looking(deadline, async |top| write(top, None).await).await;
        };
        let Element { world, node } = self.element(observe::single(self, client, handle, deadline).await?.id())?;
        write(world, Some(node)).await
    }

    async fn markdown(&self, world: &Rc<World>, node: Option<NodeId>, deadline: Deadline) -> Result<String> {
        let mut text = String::new();
        for piece in self.ask(world, Markdown { node }).await? {
            text += &match piece {
                Piece::Text(text) => text,
                Piece::Frame(frame) => {
                    let write = async |inner| Box::pin(self.markdown(&inner, None, deadline)).await;
                    let inner = self.in_frame(world, frame, deadline, write).await;
                    inner.unwrap_or_else(|| "(a frame that could not be read)".into())
                }
            };
        }
        Ok(text)
    }

    fn page_of(&self, text: &str, request: &Extract) -> Result<BrowserReply> {
        let (pages, page) = (paginate(text, request.max_bytes as usize), request.page as usize);
        let text = pages.get(page - 1).ok_or_else(|| {
            Code::NotFound
                .because(format!("there is no page {page}; the last is {}", pages.len()))
                .with_hint("ask for an earlier one")
        })?;
        if page < pages.len() {
            self.notices.borrow_mut().push(format!(
                "page {page} of {}; --page {} gives the next",
                pages.len(),
                page + 1
            ));
        }
        Ok(BrowserReply::Paged { text: (*text).to_owned(), page, pages: pages.len() })
    }

    pub async fn console(&self, clear: bool, deadline: Deadline) -> String {
        let mask = async |text: &str| {
            let masking = async { self.ask(&*self.top().await?, Mask { text: text.into() }).await };
            deadline.share(0.3).run(masking).await.and_then(Result::ok)
        };
        // The page's answer comes after every message that it logged before. A stopped page still has a console.
        let is_answering = self.tab.refuse_if_still_silent(deadline).await.is_ok() && mask("").await.is_some();
        let text = if clear { self.tab.console.take().text() } else { self.tab.console.borrow().text() };
        if is_answering { mask(&text).await.unwrap_or(text) } else { text }
    }
}

/// At least one page. Each ends at a line break if there is one in its second half.
fn paginate(mut text: &str, size: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    while text.len() > size {
        let most = (0..=size).rfind(|&end| text.is_char_boundary(end)).unwrap_or(size);
        let (page, rest) =
            text.split_at(text[..most].rfind('\n').filter(|&end| end > size / 2).map_or(most, |end| end + 1));
        pages.push(page);
        text = rest;
    }
    pages.push(text);
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_fit_and_together_are_the_whole_text() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let text: String =
                (0..random.usize(..900)).map(|_| random.choice(["a", "é", "😀", " word ", "\n"]).unwrap()).collect();
            let size = random.usize(4..400);
            let pages = paginate(&text, size);
            assert!(pages.iter().all(|page| page.len() <= size));
            assert_eq!(pages.concat(), text);
        }
    }
}
