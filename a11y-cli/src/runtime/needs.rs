//! What a desktop is made of, how to tell that it is installed, and the packages that have it.

use std::process::{Command, Stdio};

use crate::command::Caller;
use crate::{programs, viewer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Apt,
    Dnf,
    Apk,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    AllOf(&'static [&'static str]),
    AnyOf(&'static [&'static str]),
    /// Under one of the data directories.
    File(&'static str),
    /// A fontconfig pattern.
    Font(&'static str),
    Browser,
    Novnc,
}

pub struct Need {
    name: &'static str,
    sign: Sign,
    /// For each [`Manager`], in order.
    packages: [&'static str; 3],
}

const fn need(name: &'static str, sign: Sign, packages: [&'static str; 3]) -> Need {
    Need { name, sign, packages }
}

#[rustfmt::skip]
static NEEDS: [Need; 10] = [
    need("VNC server", Sign::AllOf(&["Xvnc"]), ["tigervnc-standalone-server", "tigervnc-server-minimal", "tigervnc"]),
    need("window manager", Sign::AllOf(&["openbox"]), ["openbox"; 3]),
    need("D-Bus", Sign::AllOf(&["dbus-daemon", "dbus-send"]), ["dbus", "dbus-daemon dbus-tools", "dbus"]),
    need("at-spi2-core", Sign::File("dbus-1/services/org.a11y.Bus.service"), ["at-spi2-core"; 3]),
    need("terminal", Sign::AnyOf(&["x-terminal-emulator", "xfce4-terminal", "xterm"]), ["xterm"; 3]),
    need("Chromium", Sign::Browser, ["chromium"; 3]),
    // Debian's package depends on a large Python stack, so apt only unpacks its static files.
    need("noVNC", Sign::Novnc, ["", "novnc", "novnc"]),
    need("Latin fonts", Sign::Font(":lang=en:scalable=true:spacing=mono"),
        ["fontconfig fonts-dejavu-core", "fontconfig dejavu-sans-fonts dejavu-sans-mono-fonts", "fontconfig font-dejavu"]),
    need("CJK fonts", Sign::Font(":lang=zh-cn"), ["fonts-noto-cjk", "google-noto-sans-cjk-fonts", "font-noto-cjk"]),
    need("emoji fonts", Sign::Font(":color=true"),
        ["fonts-noto-color-emoji", "google-noto-color-emoji-fonts", "font-noto-emoji"]),
];

impl Need {
    pub fn packages(&self, manager: Manager) -> impl Iterator<Item = &'static str> {
        self.packages[manager as usize].split_whitespace()
    }

    pub fn is_novnc(&self) -> bool {
        self.sign == Sign::Novnc
    }

    fn is_met(&self, caller: &Caller) -> bool {
        let has = |program: &&str| programs::find(caller, program).is_some();
        match self.sign {
            Sign::AllOf(programs) => programs.iter().all(has),
            Sign::AnyOf(programs) => programs.iter().any(has),
            Sign::File(path) => caller.data_dirs().any(|directory| directory.join(path).exists()),
            Sign::Font(pattern) => programs::find(caller, "fc-list").is_some_and(|list| {
                let listed = Command::new(list).args(["-q", pattern]).stderr(Stdio::null()).status();
                listed.is_ok_and(|status| status.success())
            }),
            Sign::Browser => programs::find_browser(caller).is_some(),
            Sign::Novnc => viewer::find_novnc(caller).is_some(),
        }
    }
}

pub fn missing(caller: &Caller) -> Vec<&'static Need> {
    NEEDS.iter().filter(|need| !need.is_met(caller)).collect()
}

pub fn names(needs: &[&Need]) -> Vec<&'static str> {
    needs.iter().map(|need| need.name).collect()
}
