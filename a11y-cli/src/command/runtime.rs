//! The Runtime commands. They run in the caller's process and never start the daemon.

use std::net::{AddrParseError, Ipv4Addr, SocketAddr};

use a11y_display::{DisplayName, Size};
use clap::{Args, Subcommand};

#[derive(Clone, Debug, Subcommand)]
#[command(defer = true)]
pub enum RuntimeCommand {
    /// Install, start, watch or stop a desktop of our own
    #[command(subcommand)]
    Display(DisplayCommand),
    /// Check the display, the accessibility bus, capture and input; always prints JSON
    Probe,
    /// Run the same checks for a person, with the fix for each failure
    Doctor,
    /// Show recent commands with their route, time and outcome
    Log {
        /// How many
        #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
        limit: usize,
    },
}

#[derive(Clone, Debug, Subcommand)]
#[command(defer = true)]
pub enum DisplayCommand {
    /// Install what a desktop needs and is missing, with apt, dnf or apk
    Prepare {
        /// Print the commands and run none
        #[arg(long)]
        dry_run: bool,
    },
    /// Start an X server, the buses and a window manager, and keep them running
    Up(Up),
    /// Stop a desktop that `display up` started, and the apps on it
    Down(Which),
    /// Show the desktop's parts and addresses
    Status(Which),
    /// Print the variables that an app on the desktop needs, for `eval` in a shell
    Env(Which),
    /// Print the URL of a page that shows the desktop live
    View(View),
}

#[derive(Clone, Debug, Args)]
pub struct Which {
    /// Which display [default: DISPLAY, else the one that is running]
    #[arg(long, value_name = ":N")]
    pub display: Option<DisplayName>,
}

#[derive(Clone, Debug, Args)]
pub struct Up {
    /// Which display [default: DISPLAY unless another X server has it, else :99]
    #[arg(long, value_name = ":N")]
    pub display: Option<DisplayName>,
    /// The screen's size [default: 1280x800]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Stay until SIGTERM, then stop the desktop; fit to be a container's PID 1
    #[arg(long)]
    pub foreground: bool,
    /// Serve VNC on TCP too, with a generated password: IP:PORT, or a port on 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub vnc_listen: Option<SocketAddr>,
    /// Ask for no password on a loopback --vnc-listen, which lets every local user in
    #[arg(long, requires = "vnc_listen")]
    pub vnc_no_password: bool,
}

#[derive(Clone, Debug, Args)]
pub struct View {
    #[command(flatten)]
    pub which: Which,
    /// Where to serve it: IP:PORT, or a port on 127.0.0.1 [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// A host name under which the page may be opened, besides localhost and IP addresses
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// The UDP port for WebRTC video, on the same IP; forward it under the same number [default: a free port]
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    pub udp_port: Option<u16>,
    /// Stop serving it; the URL stops working
    #[arg(long, conflicts_with_all = ["listen", "allow_host", "udp_port"])]
    pub stop: bool,
}

fn address(text: &str) -> Result<SocketAddr, AddrParseError> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse(),
    }
}
