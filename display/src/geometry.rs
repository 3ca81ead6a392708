//! Points and rectangles in screen pixels.
//!
//! Toolkits report hidden widgets at `i32::MIN`, so all arithmetic saturates.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// The thickness of a border on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Margins {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Size {
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    fn from_edges(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.saturating_sub(left), bottom.saturating_sub(top))
    }

    /// The first column past the rectangle.
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row past the rectangle.
    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    pub fn is_empty(self) -> bool {
        self.right() <= self.x || self.bottom() <= self.y
    }

    pub fn center(self) -> Point {
        Point::new(self.x.saturating_add(self.width / 2), self.y.saturating_add(self.height / 2))
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The shared area, if there is any.
    pub fn intersect(self, other: Rect) -> Option<Rect> {
        let shared = Self::from_edges(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (!shared.is_empty()).then_some(shared)
    }

    /// The smallest rectangle round both.
    pub fn enclose(self, other: Rect) -> Rect {
        Self::from_edges(
            self.x.min(other.x),
            self.y.min(other.y),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    /// What `covers` leave of the rectangle, as pieces that do not overlap.
    pub fn subtract(self, covers: &[Rect]) -> Vec<Rect> {
        let whole = if self.is_empty() { Vec::new() } else { vec![self] };
        covers.iter().fold(whole, |pieces, &cover| {
            let rest = pieces.into_iter().flat_map(|piece| piece.around(cover));
            rest.filter(|piece| !piece.is_empty()).collect()
        })
    }

    fn around(self, cover: Rect) -> [Rect; 4] {
        let Some(hole) = self.intersect(cover) else {
            return [self, Rect::default(), Rect::default(), Rect::default()];
        };
        [
            Self::from_edges(self.x, self.y, self.right(), hole.y),
            Self::from_edges(self.x, hole.bottom(), self.right(), self.bottom()),
            Self::from_edges(self.x, hole.y, hole.x, hole.bottom()),
            Self::from_edges(hole.right(), hole.y, self.right(), hole.bottom()),
        ]
    }

    pub(crate) fn grow(self, by: Margins) -> Rect {
        Self::from_edges(
            self.x.saturating_sub(by.left),
            self.y.saturating_sub(by.top),
            self.right().saturating_add(by.right),
            self.bottom().saturating_add(by.bottom),
        )
    }

    pub(crate) fn shrink(self, by: Margins) -> Rect {
        Self::from_edges(
            self.x.saturating_add(by.left),
            self.y.saturating_add(by.top),
            self.right().saturating_sub(by.right),
            self.bottom().saturating_sub(by.bottom),
        )
    }
}

fn numbers<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let parts = text.split(separators).map(|part| part.trim().parse().ok());
    parts.collect::<Option<Vec<T>>>()?.try_into().ok()
}

impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let point = numbers(text, &[',']).map(|[x, y]| Self { x, y });
        point.ok_or_else(|| Error::parse(text, "a point such as 120,48"))
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let size = numbers(text, &['x', 'X']).map(|[width, height]| Self { width, height });
        size.ok_or_else(|| Error::parse(text, "a size such as 1280x800"))
    }
}

impl FromStr for Rect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rect = numbers(text, &[',']).map(|[x, y, w, h]| Self::new(x, y, w, h));
        rect.ok_or_else(|| Error::parse(text, "a region of the form X,Y,W,H"))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}
