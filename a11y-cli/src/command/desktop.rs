//! The Desktop commands.

use a11y_display::{Point, Size};
use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::observe::Of;
use super::target::TextInput;
use crate::error::{Code, Result};

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum DesktopCommand {
    /// Start an app, and a desktop if there is none; returns once its window can be read
    Launch(Launch),
    /// Activate, close, move, resize, maximize or minimize a window
    #[command(subcommand)]
    Window(WindowCommand),
    /// Read or replace the clipboard's text
    #[command(subcommand)]
    Clipboard(ClipboardCommand),
}

impl DesktopCommand {
    pub fn check(&self) -> Result<()> {
        use WindowCommand::*;
        match self {
            Self::Window(Activate(of) | Close(of) | Maximize(of) | Minimize(of)) => of.required().map(drop),
            Self::Window(Move(placed)) => placed.handle().and(placed.position()).map(drop),
            Self::Window(Resize(placed)) => placed.handle().and(placed.size()).map(drop),
            Self::Clipboard(ClipboardCommand::Set { words, input }) => input.resolve(words).map(drop),
            Self::Launch(_) | Self::Clipboard(ClipboardCommand::Get) => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Launch {
    /// A program on PATH, a path, or a desktop entry's name
    pub program: String,
    /// Its arguments; put -- before any that a11y-cli also knows
    #[arg(value_name = "ARG", trailing_var_arg = true, allow_hyphen_values = true)]
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[command(defer = true)]
pub enum WindowCommand {
    /// Restore, raise and focus it
    Activate(Of),
    /// Ask it to close, as its close button would
    Close(Of),
    /// Move its top left corner: move REF X,Y
    Move(Placed),
    /// Give it a size: resize REF WxH
    Resize(Placed),
    /// Make it fill the screen
    Maximize(Of),
    /// Hide it
    Minimize(Of),
}

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct Placed {
    /// The window's ref, then the position or size
    #[arg(value_name = "ARG", required = true, allow_negative_numbers = true)]
    words: Vec<String>,
    /// The window's ref
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<super::Handle>,
}

impl Placed {
    pub fn handle(&self) -> Result<super::Handle> {
        match (self.reference, self.words.first()) {
            (Some(handle), _) => Ok(handle),
            (None, Some(word)) => word.parse(),
            (None, None) => Err(Code::Invalid.because("no ref was given")),
        }
    }

    /// The two numbers, whether they came as one word or two.
    fn pair(&self, separator: &str) -> String {
        let words = self.words.iter().skip(usize::from(self.reference.is_none()));
        words.map(String::as_str).collect::<Vec<_>>().join(separator)
    }

    pub fn position(&self) -> Result<Point> {
        Ok(self.pair(",").parse()?)
    }

    pub fn size(&self) -> Result<Size> {
        Ok(self.pair("x").replace(',', "x").parse()?)
    }
}

#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[command(defer = true)]
pub enum ClipboardCommand {
    /// Print the clipboard's text
    Get,
    /// Put text on the clipboard
    Set {
        /// The text
        #[arg(value_name = "TEXT")]
        words: Vec<String>,
        #[command(flatten)]
        input: TextInput,
    },
}
