//! The Act commands, and the action that each one becomes.

use a11y_display::{Button, Chord, Direction};
use clap::{Subcommand, ValueEnum};
use serde::{Deserialize, Serialize};

use super::operands::{At, On, With, number, one, some};
use super::target::TextInput;
use super::{Action, Verb};
use crate::error::Result;

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum ActCommand {
    /// Do what one click does: press a button, focus a field, select a row
    Click {
        #[command(flatten)]
        at: At,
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
        with: With,
        #[command(flatten)]
        input: TextInput,
    },
    /// Type at the cursor, as a keyboard would: type [--ref REF] TEXT
    Type {
        #[command(flatten)]
        with: With,
        #[command(flatten)]
        input: TextInput,
    },
    /// Press keys, such as ctrl+s or Enter: key CHORD...
    Key(With),
    /// Choose in a combo box, list or tab list: select TARGET OPTION...
    Select(With),
    /// Turn a check box, radio button or switch on
    Check(At),
    /// Turn a check box or switch off
    Uncheck(At),
    /// Set a slider or spin button: set-value TARGET NUMBER
    SetValue(With),
    /// Give an element the keyboard focus
    Focus(At),
    /// Move the pointer over an element
    Hover(At),
    /// Scroll an element, or the active window
    Scroll {
        #[command(flatten)]
        at: At,
        /// up, down, left or right
        #[arg(long)]
        direction: Direction,
        /// Distance in pixels
        #[arg(long, value_name = "PX", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        amount: u32,
    },
    /// Scroll until an element can be seen
    ScrollIntoView(At),
    /// Drag from one target to another: drag TARGET TARGET
    Drag(With),
    /// Run `expand`, `collapse` or an action that `inspect` lists: action TARGET NAME
    Action(With),
    /// Choose from the active window's menus: menu File "Save As"
    Menu(With),
    /// Press, release or move the pointer: mouse down|up|move [TARGET]
    Mouse {
        #[arg(value_enum, ignore_case = true)]
        motion: Motion,
        #[command(flatten)]
        at: At,
        /// left, middle, right, back or forward
        #[arg(long, default_value = "left")]
        button: Button,
    },
    /// Move the pointer and set all its buttons, as a VNC client does
    Pointer {
        #[command(flatten)]
        at: At,
        /// RFB bits: 1 left, 2 middle, 4 right; wheel 8 up, 16 down, 32 left, 64 right; 128 back
        #[arg(long, value_name = "BITS", default_value_t = 0)]
        button_mask: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    Down,
    Up,
    Move,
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
            Self::Click { at, .. } | Self::Scroll { at, .. } | Self::Mouse { at, .. } | Self::Pointer { at, .. } => {
                &mut at.on
            }
            Self::Check(at) | Self::Uncheck(at) | Self::Focus(at) | Self::Hover(at) | Self::ScrollIntoView(at) => {
                &mut at.on
            }
            Self::Fill { with, .. } | Self::Type { with, .. } | Self::Key(with) | Self::Menu(with) => &mut with.on,
            Self::Select(with) | Self::SetValue(with) | Self::Drag(with) | Self::Action(with) => &mut with.on,
        }
    }

    pub fn action(&self) -> Result<Action> {
        let text = |input: &TextInput, words: &[String]| input.resolve(words).map(|text| text.replace("\r\n", "\n"));
        match self {
            Self::Click { at, count, button, hold } => {
                at.required(Verb::Click { button: *button, count: *count, hold: hold.clone() })
            }
            Self::Fill { with, input } => {
                let action = with.targeted(input.operands(), |words| text(input, words).map(Verb::Fill))?;
                Ok(Action { secret: input.secret, ..action })
            }
            Self::Type { with, input } => {
                Ok(Action { secret: input.secret, ..with.flagged(|words| text(input, words).map(Verb::Type))? })
            }
            Self::Key(with) => with.flagged(|words| {
                Ok(Verb::Key(some(words, "key")?.iter().map(|word| word.parse()).collect::<Result<_, _>>()?))
            }),
            Self::Select(with) => with.targeted(1, |words| some(words, "option").map(Verb::Select)),
            Self::Check(at) => at.required(Verb::Check),
            Self::Uncheck(at) => at.required(Verb::Uncheck),
            Self::SetValue(with) => with.targeted(1, |words| number(one(words, "number")?).map(Verb::SetValue)),
            Self::Focus(at) => at.required(Verb::Focus),
            Self::Hover(at) => at.required(Verb::Hover),
            Self::Scroll { at, direction, amount } => {
                at.optional(Verb::Scroll { direction: *direction, amount: *amount })
            }
            Self::ScrollIntoView(at) => at.required(Verb::ScrollIntoView),
            Self::Drag(with) => with.targeted(1, |words| one(words, "target to drag to")?.parse().map(Verb::Drag)),
            Self::Action(with) => {
                with.targeted(1, |words| Ok(Verb::Action(one(words, "action name")?.trim().to_owned())))
            }
            Self::Menu(with) => with.flagged(|words| some(words, "menu label").map(Verb::Menu)),
            Self::Mouse { motion: Motion::Move, at, .. } => at.required(Verb::Mouse(None)),
            Self::Mouse { motion, at, button } => at.optional(Verb::Mouse(Some((*button, *motion == Motion::Down)))),
            Self::Pointer { at, button_mask } => at.optional(Verb::Pointer(*button_mask)),
        }
    }
}
