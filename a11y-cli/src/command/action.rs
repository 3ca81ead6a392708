//! The checked action that an Act command becomes, which is all that a back end sees.

use a11y_display::{Button, Chord, Direction, Point};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::target::{Aim, Handle, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Route {
    Accessibility,
    Pointer,
    #[value(skip)]
    Keyboard,
    #[value(skip)]
    Cdp,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Verb {
    Click {
        button: Button,
        count: u8,
        hold: Option<Chord>,
    },
    Fill(String),
    Type(String),
    Key(Vec<Chord>),
    Select(Vec<String>),
    Check,
    Uncheck,
    SetValue(f64),
    Focus,
    Hover,
    Scroll {
        direction: Direction,
        amount: u32,
    },
    ScrollIntoView,
    Drag(Target),
    Action(String),
    Menu(Vec<String>),
    /// Presses or releases a button, if one is given, after moving to the target, if there is one.
    Mouse(Option<(Button, bool)>),
    /// The buttons that are to be down, as in RFB's `PointerEvent`.
    Pointer(u8),
}

impl Verb {
    pub const CLICK: Self = Self::Click { button: Button::Left, count: 1, hold: None };

    pub fn is_plain_click(&self) -> bool {
        matches!(self, Self::Click { button: Button::Left, count: 1, hold: None })
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    pub verb: Verb,
    pub aim: Option<Aim>,
    pub via: Option<Route>,
    pub no_wait: bool,
    pub secret: bool,
}

impl Action {
    /// Its target, if that is a ref.
    pub fn handle(&self) -> Option<Handle> {
        if let Target::Ref(handle) = self.aim.as_ref()?.target { Some(handle) } else { None }
    }

    /// The points that it names, which must all be on screen before anything is sent.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let destination = if let Verb::Drag(destination) = &self.verb { Some(destination) } else { None };
        let targets = self.aim.iter().map(|aim| &aim.target).chain(destination);
        let points = targets.filter_map(|target| if let Target::Point(point) = target { Some(*point) } else { None });
        points.chain(self.aim.as_ref().and_then(|aim| aim.fallback))
    }
}
