//! Text: the values of fields, and the words that browsers keep inside their boxes.

use a11y_display::{Point, Rect};
use futures_util::future::LocalBoxFuture;

use super::walk::{Context, Visit, Walk, together};
use crate::desktop::atspi::{Answer, Interface, Object, Optional, PADDING, SpiRole};
use crate::desktop::quirks::{Words, gtk};
use crate::tree::{Node, Part, Role, State};

/// Stands in a text for a child object.
pub const EMBEDDED: char = '\u{fffc}';
/// A value up to this long is shown whole. Of a longer one, the part in view is.
const WHOLE_UP_TO: i32 = 1000;
const LONGEST_PART: i32 = 4000;
/// Characters of one object that are ever fetched.
pub const LONGEST_TEXT: i32 = 4_000_000;

pub async fn start_of(object: &Object) -> Answer<String> {
    object.text(0, object.character_count().await?.clamp(0, LONGEST_PART)).await
}

/// A field's whole text, with that of any blocks inside it. A masked entry gives its mask.
pub fn whole(object: &Object, depth: u8) -> LocalBoxFuture<'_, Answer<String>> {
    Box::pin(async move {
        let text = object.text(0, object.character_count().await?.clamp(0, LONGEST_TEXT)).await?;
        expand(object, text, depth).await
    })
}

async fn expand(object: &Object, text: String, depth: u8) -> Answer<String> {
    if !text.contains(EMBEDDED) || object.app.quirks().words == Words::Labels || depth > 32 {
        return Ok(text);
    }
    let embedded = together((0..text.matches(EMBEDDED).count() as i32).map(|index| async move {
        let inner = async {
            let child = object
                .object(Interface::Hypertext, "GetLink", &index)
                .await?
                .object(Interface::Hyperlink, "GetObject", &0)
                .await?;
            let is_block =
                !matches!(child.role().await?, SpiRole::Link | SpiRole::Static | SpiRole::Image | SpiRole::Text);
            Ok((whole(&child, depth + 1).await?, is_block))
        };
        inner.await.or_default()
    }));
    let mut embedded = embedded.await?.into_iter();
    let mut expanded = String::new();
    for run in text.split(EMBEDDED) {
        expanded += run;
        if let Some((inner, is_block)) = embedded.next() {
            if is_block && !expanded.is_empty() && !expanded.ends_with('\n') {
                expanded.push('\n');
            }
            expanded += &inner;
        }
    }
    Ok(expanded)
}

impl Walk<'_> {
    pub(super) async fn read_field(&self, visit: &Visit<'_>, node: &mut Node) -> Answer<()> {
        let object = &visit.object;
        if matches!(visit.spi_role, SpiRole::Paragraph | SpiRole::Heading | SpiRole::Section)
            && !object.offers(Interface::Text).await?
        {
            return Ok(());
        }
        let Some(count) = object.character_count().await.optional()?.filter(|count| *count > 0) else { return Ok(()) };
        let mask = || Some("•".repeat(count.min(LONGEST_PART) as usize));
        if node.is(State::Password) {
            node.value = mask();
            return Ok(());
        }
        let (start, end) =
            if count <= WHOLE_UP_TO { (0, count) } else { self.part_in_view(visit, node.bounds, count).await? };
        let text = object.text(start, end).await.or_default()?;
        if self.quirks.leaks_passwords && !node.is(State::Multiline) && gtk::is_masked(object, &text).await? {
            node.states |= State::Password;
            node.value = mask();
            return Ok(());
        }
        let is_terminal = visit.spi_role == SpiRole::Terminal;
        let text = if start == 0 { expand(object, text, 0).await? } else { text };
        node.value = Some(if is_terminal { text.trim_end().to_owned() } else { text });
        if (start, end) != (0, count) {
            node.states |= State::Partial;
            node.note = Some(format!("characters {}-{end} of {count}; `text` gives all", start + 1));
        }
        Ok(())
    }

    /// The offsets at the field's corners or, where the toolkit cannot say, its start.
    async fn part_in_view(&self, visit: &Visit<'_>, bounds: Option<Rect>, count: i32) -> Answer<(i32, i32)> {
        let Some(bounds) = bounds.filter(|_| self.quirks.locates_text) else {
            return Ok((0, count.min(if bounds.is_some() { LONGEST_PART } else { WHOLE_UP_TO })));
        };
        let offset_at = async |x, y| {
            let point = visit.inner.placement.shifted(visit.inner.shift).to_toolkit(Point { x, y });
            let offset = visit
                .object
                .call::<i32>(Interface::Text, "GetOffsetAtPoint", &(point.x, point.y, self.quirks.coordinates))
                .await
                .optional()?;
            Ok(offset.filter(|offset| (0..=count).contains(offset)))
        };
        let (start, end) = tokio::try_join!(
            offset_at(bounds.x + 2, bounds.y + 2),
            offset_at(bounds.right() - 3, bounds.bottom() - 3)
        )?;
        let start =
            start.unwrap_or(if visit.spi_role == SpiRole::Terminal { (count - LONGEST_PART).max(0) } else { 0 });
        Ok((start, end.filter(|end| *end > start).unwrap_or(count).min(start.saturating_add(LONGEST_PART))))
    }

    /// Reads a box from its text where that spares a walk, or is the only way. False if it did not.
    pub(super) async fn read_hypertext(&self, visit: &Visit<'_>, inner: Context, node: &mut Node) -> Answer<bool> {
        let is_leaf_text = visit.spi_role == SpiRole::Static && self.quirks.words == Words::TextAndChildren;
        if is_leaf_text && visit.object.child_count().await.or_default()? == 0 {
            return Ok(true);
        }
        let holds_words = match self.quirks.words {
            Words::TextOnly => {
                !node.role.is_collection()
                    && !matches!(
                        node.role,
                        Role::Img
                            | Role::Row
                            | Role::Menubar
                            | Role::Toolbar
                            | Role::Tablist
                            | Role::Menu
                            | Role::Combobox
                    )
            }
            _ => {
                inner.in_document
                    && (node.role.is_cell()
                        || node.role.is_named_by_content()
                        || matches!(node.role, Role::Paragraph | Role::ListItem))
            }
        };
        let object = &visit.object;
        // Asking an object with no text for it makes the app log a warning.
        let surely_has_text =
            self.quirks.words == Words::TextAndChildren || node.role.is_cell() || node.role == Role::Paragraph;
        if !holds_words || !surely_has_text && !object.offers(Interface::Text).await? {
            return Ok(false);
        }
        let Some(text) = object.padded_text(0, -1).await.optional()? else { return Ok(false) };
        let run = |start: usize, words: &str, bounds| {
            let name = if start == 0 { words.trim_start_matches(['•', '◦', '▪']) } else { words };
            Node {
                name: name.replace(PADDING, ""),
                bounds,
                states: node.states & State::Hidden | State::Inline,
                ..Node::new(object.id(Part::Text(start as u32)), Role::Text)
            }
        };
        if !text.contains(EMBEDDED) && !text.is_empty() {
            node.children = vec![run(0, &text, node.bounds)];
            return Ok(true);
        }
        if self.quirks.words != Words::TextOnly || text.chars().all(|c| c == EMBEDDED || c.is_whitespace()) {
            return Ok(false);
        }

        let children = object.children().await.or_default()?;
        let mut children = together(children.into_iter().map(|child| self.visit(child, inner))).await?.into_iter();
        let mut start = 0;
        let mut parts = Vec::new();
        for words in text.split(EMBEDDED) {
            let end = start + words.chars().count();
            if !words.trim().is_empty() {
                let bounds = self.range_bounds(object, start, end, &inner).await?;
                if bounds.is_some() || inner.reads_hidden || inner.reads_clipped {
                    parts.push(run(start, words, bounds));
                }
            }
            parts.extend(children.next().flatten());
            start = end + 1;
        }
        node.children = parts;
        Ok(true)
    }

    async fn range_bounds(&self, object: &Object, start: usize, end: usize, context: &Context) -> Answer<Option<Rect>> {
        let Some(clip) = context.clip else { return Ok(None) };
        let extents = object
            .call(Interface::Text, "GetRangeExtents", &(start as i32, end as i32, self.quirks.coordinates))
            .await
            .optional()?;
        Ok(extents.and_then(|(x, y, width, height)| {
            context.placement.to_screen(Rect { x, y, width, height })?.intersect(clip)
        }))
    }
}
