//! The JavaScript that runs beside a page, and the calls that it takes. `script/api.js` is their other end.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::cdp::methods::records;
use super::cdp::requests;
use crate::command::{Challenge, Milestone};
use crate::tree::Role;

/// Each comes after those whose constants it needs at load.
const MODULES: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/look.js"),
    include_str!("script/registry.js"),
    include_str!("script/secrets.js"),
    include_str!("script/roles.js"),
    include_str!("script/names.js"),
    include_str!("script/states.js"),
    include_str!("script/settle.js"),
    include_str!("script/sought.js"),
    include_str!("script/extent.js"),
    include_str!("script/cells.js"),
    include_str!("script/items.js"),
    include_str!("script/context.js"),
    include_str!("script/text.js"),
    include_str!("script/walk.js"),
    include_str!("script/guard.js"),
    include_str!("script/aim.js"),
    include_str!("script/fields.js"),
    include_str!("script/scroll.js"),
    include_str!("script/markdown.js"),
    include_str!("script/gates.js"),
    include_str!("script/wall.js"),
    include_str!("script/api.js"),
];

/// The modules as one expression whose value is the API. They share one scope, so their imports just go.
pub static BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let mut is_in_import = false;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter_map(|line| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(';');
        (!is_import).then(|| line.strip_prefix("export ").unwrap_or(line))
    });
    format!("(() => {{ 'use strict';\n{}\nreturn api; }})()", lines.collect::<Vec<_>>().join("\n"))
});

/// A node's number within its document.
pub type NodeId = u32;

requests! {
    #[derive(Default)]
    "read" Read {
        /// Bytes to stay within. With none, the whole page is read.
        room: Option<usize>,
        /// Whether what does not fit is cut at the end of the room, and not of the viewport.
        fills_room: bool,
        /// Whether what is not rendered is read too.
        hidden: bool,
        /// Whether what is scrolled out of the viewport has bounds too.
        unclipped: bool,
        /// Read wherever it is.
        target: Option<NodeId>,
        /// Whether all is left out but the target, what holds it and the row that it is in.
        only_target: bool,
        /// Read whole, with what is hidden in it.
        under: Option<NodeId>,
        rows: Option<Rows>,
        /// Rows that cannot hold this text may be left out.
        sought: String,
        /// Whether to look for a wall too.
        wall: bool,
    } -> Tree;
    "match" Match { selector: String } -> Option<Vec<NodeId>>;
    "viewport" GetViewport {} -> Viewport;
    "box" GetBox { node: NodeId } -> [f64; 4];
    "facts" GetFacts { node: NodeId } -> Facts;
    "value" GetValue { node: NodeId } -> Option<String>;
    "markdown" Markdown { node: Option<NodeId> } -> Vec<Piece>;
    "html" Html { node: Option<NodeId> } -> String;
    "mask" Mask { text: String } -> String;
    "wall" FindWall {} -> Option<Challenge>;
    "isMainFrame" IsMainFrame { node: NodeId } -> bool;

    "loaded" Loaded { milestone: Milestone } -> ();
    "changed" Changed { patience: u64 } -> ();
    "settle" Settle { patience: u64, most: u64 } -> bool;
    "frames" Frames {} -> ();
    "cancelTimers" CancelTimers {} -> ();

    "aim" Aim { node: NodeId, purpose: Purpose } -> Reach;
    "through" Through { node: NodeId, x: f64, y: f64, purpose: Purpose } -> Reach;
    "hovered" Hovered {} -> bool;
    "landing" GetLanding {} -> Landing;
    "dragging" IsDragging {} -> bool;
    "scroll" Scroll { node: Option<NodeId>, point: Option<[f64; 2]>, by: [f64; 2] } -> Option<f64>;

    "focus" Focus { node: NodeId, caret: Caret } -> bool;
    "setValue" SetValue { node: NodeId, value: String } -> bool;
    "saveLink" SaveLink { url: String } -> ();
    "choose" Choose { options: Vec<NodeId> } -> bool;
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rows {
    pub table: NodeId,
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// It only has to be in view.
    See,
    /// A placeholder drawn over it is not in the way.
    Type,
    Point,
    /// A press that lands on anything else is stopped.
    Press,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Caret {
    /// Where it is, or at the end of a field that did not have the focus.
    Keep,
    All,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Reach {
    Point { x: f64, y: f64 },
    Covered { by: NodeId },
    Hidden,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Landing {
    Hit,
    /// It was stopped before it reached something else.
    Missed,
    Nowhere,
}

/// How a value gets into an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Keys,
    /// A date, colour or range input, whose keys differ by locale.
    Value,
    /// A native select or one of its options, whose list is not part of the page.
    Choice,
    None,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    Frame(NodeId),
}

records! {
    Tree { items: Vec<Item>, frames: Vec<FrameBox>, unprobed: usize, above: bool, below: bool, wall: Option<Challenge> }
    Item {
        depth: usize,
        id: NodeId,
        role: Role,
        name: String,
        #[serde(default)] states: Vec<String>,
        #[serde(default)] bounds: Option<[f64; 4]>,
        #[serde(default)] index: Option<u32>,
        #[serde(default)] value: Option<String>,
        #[serde(default)] hint: Option<String>,
    }
    FrameBox { id: NodeId, x: f64, y: f64, scale: f64, is_whole: bool }
    Viewport { x: f64, y: f64, width: f64, height: f64, page_width: f64, page_height: f64, ratio: f64 }
    Facts { entry: Entry, attributes: std::collections::BTreeMap<String, String> }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In one scope, a second function of the same name silently replaces the first.
    #[test]
    fn no_two_modules_declare_the_same_function() {
        let declared = BUNDLE.lines().filter_map(|line| line.trim_start_matches("async ").strip_prefix("function"));
        let mut seen = std::collections::HashSet::new();
        for name in declared.filter_map(|rest| rest.split('(').next()) {
            assert!(seen.insert(name), "{name}");
        }
    }
}
