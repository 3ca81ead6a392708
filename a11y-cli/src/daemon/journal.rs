//! The record that `log` shows. Of what a caller wrote it keeps only refs, shortcuts and a program's name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::{Instant, SystemTime};

use a11y_display::{Chord, DisplayName, Key};

use super::wire::{Files, Request};
use crate::command::{
    Action, BrowserCommand, ClipboardCommand, Command, DesktopCommand, LogEntry, Reply, Target, Verb,
};
use crate::tree::quote;

/// Of each of the two files.
const LONGEST: u64 = 256 << 10;

/// A command in progress. It is written when dropped, so a cancelled one is there too.
pub struct Entry<'a> {
    files: &'a Files,
    started: Instant,
    line: LogEntry,
}

impl<'a> Entry<'a> {
    pub fn begin(files: &'a Files, request: &Request) -> Self {
        let line = LogEntry {
            time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            client: request.caller.client.chars().take(64).collect(),
            command: describe(&request.command),
            via: None,
            ms: 0,
            outcome: "cancelled".into(),
        };
        Self { files, started: Instant::now(), line }
    }

    /// A failure's sentence can quote what was typed, so only its code is kept.
    pub fn conclude(&mut self, reply: &Reply) {
        let reply = if let Reply::InBrowser(outer) = reply { &outer.reply } else { reply };
        self.line.outcome = if let Reply::Failure(failure) = reply { failure.code.to_string() } else { "ok".into() };
        if let Reply::Acted(acted) = reply {
            self.line.via = acted.via.map(|route| route.to_string());
        }
    }

    fn append(&self) -> io::Result<()> {
        let [current, older] = self.files.journals();
        let mut file = File::options().append(true).create(true).open(&current)?;
        file.write_all(format!("{}\n", serde_json::to_string(&self.line)?).as_bytes())?;
        if file.metadata()?.len() > LONGEST { fs::rename(current, older) } else { Ok(()) }
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.line.ms = self.started.elapsed().as_millis() as u64;
        if let Err(error) = self.append() {
            tracing::warn!("a command could not be logged: {error}");
        }
    }
}

/// The last commands on a display, oldest first.
pub fn recent(display: &DisplayName, limit: usize) -> Vec<LogEntry> {
    let paths = Files::existing(display).into_iter().flat_map(|files| files.journals()).rev();
    let text: String = paths.map(|path| fs::read_to_string(path).unwrap_or_default()).collect();
    let mut entries: Vec<_> =
        text.lines().rev().filter_map(|line| serde_json::from_str(line).ok()).take(limit).collect();
    entries.reverse();
    entries
}

fn describe(command: &Command) -> String {
    let action = || command.action().map_or("act".into(), |action| describe_action(&action));
    match command {
        Command::Observe(command) => <&str>::from(command).to_owned(),
        Command::Changes => "end of batch".into(),
        Command::Act(_) => action(),
        Command::Browser(browse) => match &browse.command {
            BrowserCommand::Observe(command) => format!("browser {}", <&str>::from(command)),
            BrowserCommand::Act(_) => format!("browser {}", action()),
            command => format!("browser {}", <&str>::from(command)),
        },
        Command::Desktop(DesktopCommand::Launch(launch)) => {
            format!("launch {}", quote(launch.program.split_whitespace().next().unwrap_or_default()))
        }
        Command::Handoff(command) => format!("handoff {}", <&str>::from(command)),
        Command::Desktop(DesktopCommand::Window(command)) => format!("window {}", <&str>::from(command)),
        Command::Desktop(DesktopCommand::Clipboard(ClipboardCommand::Get)) => "clipboard get".into(),
        Command::Desktop(DesktopCommand::Clipboard(ClipboardCommand::Set { words, input })) => {
            format!("clipboard set {}", length(&input.resolve(words).unwrap_or_default()))
        }
    }
}

fn describe_action(action: &Action) -> String {
    let target = action.aim.as_ref().map(|aim| match &aim.target {
        Target::Ref(handle) => handle.to_string(),
        Target::Point(point) => point.to_string(),
        _ => "by name".into(),
    });
    let operand = match &action.verb {
        Verb::Fill(text) | Verb::Type(text) => Some(length(text)),
        Verb::Key(chords) => Some(chords.iter().take(16).map(shortcut).collect::<Vec<_>>().join(" ")),
        _ => None,
    };
    [Some(<&str>::from(&action.verb).to_owned()), target, operand].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn length(text: &str) -> String {
    format!("({} characters)", text.chars().count())
}

/// A password can be pressed one key at a time.
fn shortcut(chord: &Chord) -> String {
    let held = chord.modifiers();
    let is_typing = matches!(chord.key(), Some(Key::Char(_))) && !(held.ctrl || held.alt || held.meta);
    if is_typing { "*".into() } else { chord.to_string() }
}
