//! The pending request, kept in the display's private directory for the viewer and for the next daemon.

use std::fs;
use std::path::PathBuf;

use a11y_display::{Display, DisplayName, Process};
use serde::{Deserialize, Serialize};

use crate::command::TabId;
use crate::error::{Code, Result};
use crate::{files, resident};

const FILE: &str = "handoff.json";

/// What a person is asked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plea {
    pub reason: Option<String>,
    /// With none, it is about the whole desktop.
    pub(super) page: Option<HandedTab>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct HandedTab {
    /// Tabs come back under new ids after a crash, and the current one then stands in.
    #[serde(skip)]
    pub id: Option<TabId>,
    pub cdp: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    plea: Plea,
    /// The request ends with the desktop that it was about.
    server: Option<Process>,
}

fn path_of(display: &DisplayName) -> Option<PathBuf> {
    Some(display.existing_state_dir()?.join(FILE))
}

impl Record {
    fn read(display: &DisplayName) -> Option<Self> {
        serde_json::from_slice(&fs::read(path_of(display)?).ok()?).ok()
    }
}

impl Plea {
    pub fn pending_on(display: &DisplayName) -> Option<Self> {
        Record::read(display).filter(|record| record.server.is_none_or(|server| server.runs())).map(|it| it.plea)
    }

    pub(super) fn leave_on(&self, display: &Display) -> Result<()> {
        let record = resident::argument(&Record { plea: self.clone(), server: display.server_process() });
        files::replace(&display.name().state_dir()?.join(FILE), record.as_bytes())
            .map_err(|error| Code::Unavailable.because(format!("the request could not be saved: {error}")))
    }

    pub(super) fn remove_from(display: &DisplayName) {
        let _ = path_of(display).map(fs::remove_file);
    }
}
