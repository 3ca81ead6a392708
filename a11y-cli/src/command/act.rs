//! The Act commands, and the checked action that each one becomes.

use a11y_display::{Button, Chord, Direction, Point};
use clap::{Args, Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

use super::target::{Aim, Handle, Target, TargetFlags, TextInput};
use crate::error::{Code, Result};

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum ActCommand {
    /// Do what one click does: press a button, focus a field, select a row
    Click {
        #[command(flatten)]
        on: On,
        /// Number of clicks
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=3))]
        count: u8,
        /// left, middle, right, back or forward
        #[arg(long, default_value = "left")]
        button: Button,
        /// Keys to hold down meanwhile, such as ctrl+shift
        #[arg(long, value_name = "KEYS")]
        hold: Option<Chord>,
    },
    /// Replace the text of a field or cell: fill TARGET TEXT
    Fill {
        #[command(flatten)]
        on: On,
        #[command(flatten)]
        input: TextInput,
    },
    /// Type at the cursor, as a keyboard would: type [--ref REF] TEXT
    Type {
        #[command(flatten)]
        on: On,
        #[command(flatten)]
        input: TextInput,
    },
    /// Press keys, such as ctrl+s or Enter: key CHORD...
    Key(On),
    /// Choose in a combo box, list or tab list: select TARGET OPTION...
    Select(On),
    /// Turn a check box, radio button or switch on
    Check(On),
    /// Turn a check box or switch off
    Uncheck(On),
    /// Set a slider or spin button: set-value TARGET NUMBER
    SetValue(On),
    /// Give an element the keyboard focus
    Focus(On),
    /// Move the pointer over an element
    Hover(On),
    /// Scroll an element, or the active window
    Scroll {
        #[command(flatten)]
        on: On,
        /// up, down, left or right
        #[arg(long)]
        direction: Direction,
        /// Distance in pixels
        #[arg(long, value_name = "PX", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        amount: u32,
    },
    /// Scroll until an element can be seen
    ScrollIntoView(On),
    /// Drag from one target to another: drag TARGET TARGET
    Drag(On),
    /// Run `expand`, `collapse` or an action that `inspect` lists: action TARGET NAME
    Action(On),
    /// Choose from the active window's menus: menu File "Save As"
    Menu(On),
    /// Press, release or move the pointer: mouse down|up|move [TARGET]
    Mouse {
        #[arg(value_enum, ignore_case = true)]
        motion: Motion,
        #[command(flatten)]
        on: On,
        /// left, middle, right, back or forward
        #[arg(long, default_value = "left")]
        button: Button,
    },
    /// Move the pointer and set all its buttons, as a VNC client does
    Pointer {
        #[command(flatten)]
        on: On,
        /// RFB bits: 1 left, 2 middle, 4 right; wheel 8 up, 16 down, 32 left, 64 right; 128 back
        #[arg(long, value_name = "BITS", default_value_t = 0)]
        button_mask: u8,
    },
}

// What every Act command takes.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
pub struct On {
    /// The target (a ref such as e3 or e40:B7, or a point such as 120,48), then what the command needs
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    pub words: Vec<String>,
    #[command(flatten)]
    pub flags: TargetFlags,
    /// Force a route
    #[arg(long, ignore_case = true)]
    pub via: Option<Route>,
    /// Skip settling and the list of changes
    #[arg(long)]
    pub no_wait: bool,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    Down,
    Up,
    Move,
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

impl ActCommand {
    pub fn text_input(&mut self) -> Option<&mut TextInput> {
        match self {
            Self::Fill { input, .. } | Self::Type { input, .. } => Some(input),
            _ => None,
        }
    }

    pub fn on_mut(&mut self) -> &mut On {
        match self {
            Self::Click { on, .. }
            | Self::Fill { on, .. }
            | Self::Type { on, .. }
            | Self::Scroll { on, .. }
            | Self::Mouse { on, .. }
            | Self::Pointer { on, .. }
            | Self::Key(on)
            | Self::Select(on)
            | Self::Check(on)
            | Self::Uncheck(on)
            | Self::SetValue(on)
            | Self::Focus(on)
            | Self::Hover(on)
            | Self::ScrollIntoView(on)
            | Self::Drag(on)
            | Self::Action(on)
            | Self::Menu(on) => on,
        }
    }

    pub fn action(&self) -> Result<Action> {
        let text = |input: &TextInput, words| Ok::<_, crate::error::Error>(input.resolve(words)?.replace("\r\n", "\n"));
        let action = match self {
            Self::Click { on, count, button, hold } => {
                on.only(Verb::Click { button: *button, count: *count, hold: hold.clone() })?
            }
            Self::Fill { on, input } => Action {
                secret: input.secret,
                ..on.targeted(input.operands(), |words| Ok(Verb::Fill(text(input, words)?)))?
            },
            Self::Type { on, input } => {
                Action { secret: input.secret, ..on.flagged(|words| Ok(Verb::Type(text(input, words)?)))? }
            }
            Self::Key(on) => on.flagged(|words| {
                Ok(Verb::Key(some(words, "key")?.iter().map(|word| word.parse()).collect::<Result<_, _>>()?))
            })?,
            Self::Select(on) => on.targeted(1, |words| Ok(Verb::Select(some(words, "option")?)))?,
            Self::Check(on) => on.only(Verb::Check)?,
            Self::Uncheck(on) => on.only(Verb::Uncheck)?,
            Self::SetValue(on) => on.targeted(1, |words| number(one(words, "number")?).map(Verb::SetValue))?,
            Self::Focus(on) => on.only(Verb::Focus)?,
            Self::Hover(on) => on.only(Verb::Hover)?,
            Self::Scroll { on, direction, amount } => {
                on.optional(0, |words| none(words, Verb::Scroll { direction: *direction, amount: *amount }))?
            }
            Self::ScrollIntoView(on) => on.only(Verb::ScrollIntoView)?,
            Self::Drag(on) => on.targeted(1, |words| Ok(Verb::Drag(one(words, "target to drag to")?.parse()?)))?,
            Self::Action(on) => {
                on.targeted(1, |words| Ok(Verb::Action(one(words, "action name")?.trim().to_owned())))?
            }
            Self::Menu(on) => on.flagged(|words| Ok(Verb::Menu(some(words, "menu label")?)))?,
            Self::Mouse { motion: Motion::Move, on, .. } => on.only(Verb::Mouse(None))?,
            Self::Mouse { motion, on, button } => {
                on.optional(0, |words| none(words, Verb::Mouse(Some((*button, *motion == Motion::Down)))))?
            }
            Self::Pointer { on, button_mask } => on.optional(0, |words| none(words, Verb::Pointer(*button_mask)))?,
        };
        Ok(action)
    }
}

impl On {
    fn with(&self, aim: Option<Aim>, verb: Verb) -> Action {
        Action { verb, aim, via: self.via, no_wait: self.no_wait, secret: false }
    }

    fn optional<'s>(&'s self, operands: usize, verb: impl FnOnce(&'s [String]) -> Result<Verb>) -> Result<Action> {
        let (aim, rest) = self.flags.aim(&self.words, operands)?;
        Ok(self.with(aim, verb(rest)?))
    }

    fn targeted<'s>(&'s self, operands: usize, verb: impl FnOnce(&'s [String]) -> Result<Verb>) -> Result<Action> {
        let action = self.optional(operands, verb)?;
        action
            .aim
            .as_ref()
            .ok_or_else(|| Code::Invalid.because("no target was given: name a ref, a point or --name"))?;
        Ok(action)
    }

    fn only(&self, verb: Verb) -> Result<Action> {
        self.targeted(0, |words| none(words, verb))
    }

    /// For commands whose words are all operands, so that only a flag can give a target.
    fn flagged<'s>(&'s self, verb: impl FnOnce(&'s [String]) -> Result<Verb>) -> Result<Action> {
        Ok(self.with(self.flags.aim(&[], 0)?.0, verb(&self.words)?))
    }
}

fn none(words: &[String], verb: Verb) -> Result<Verb> {
    words.first().map_or(Ok(verb), |extra| Err(Code::Invalid.because(format!("{extra:?} is one argument too many"))))
}

fn one<'w>(words: &'w [String], what: &str) -> Result<&'w str> {
    match words {
        [word] => Ok(word),
        _ => Err(Code::Invalid.because(format!("one {what} is needed, and {} were given", words.len()))),
    }
}

fn some(words: &[String], what: &str) -> Result<Vec<String>> {
    if words.is_empty() || words.iter().any(String::is_empty) {
        return Err(Code::Invalid.because(format!("the {what} is missing or empty")));
    }
    Ok(words.to_vec())
}

fn number(word: &str) -> Result<f64> {
    let number = word.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| Code::Invalid.because(format!("{word:?} is not a number such as 12 or 0.5")))
}
