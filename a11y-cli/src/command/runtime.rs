//! The Runtime commands. They run in the caller's process and never start the daemon.

use a11y_display::{DisplayName, Size};
use clap::Subcommand;

#[derive(Clone, Debug, Subcommand)]
pub enum RuntimeCommand {
    /// Start or stop a desktop of our own
    #[command(subcommand)]
    Display(DisplayCommand),
    /// Check the display, the accessibility bus, capture and input; always prints JSON
    Probe,
}

#[derive(Clone, Debug, Subcommand)]
pub enum DisplayCommand {
    /// Start an X server, the buses and a window manager
    Up {
        /// Which display [default: :99]
        #[arg(long, value_name = ":N")]
        display: Option<DisplayName>,
        /// The screen's size
        #[arg(long, value_name = "WxH", default_value = "1280x800")]
        size: Size,
    },
    /// Stop a desktop that `display up` started, and the apps on it
    Down {
        /// Which display [default: DISPLAY, else the one that is running]
        #[arg(long, value_name = ":N")]
        display: Option<DisplayName>,
    },
    /// Print the variables that an app on the desktop needs, for `eval` in a shell
    Env,
}
