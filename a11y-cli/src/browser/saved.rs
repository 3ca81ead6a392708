//! The URLs of the agent's tabs, kept on disk so that a crash does not lose them.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use a11y_display::DisplayName;
use serde::{Deserialize, Serialize};

use super::tab::Tab;
use crate::command::TabId;
use crate::files;

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedTab {
    pub id: TabId,
    pub url: String,
}

pub struct SavedTabs(PathBuf);

impl SavedTabs {
    pub fn in_profile(profile: &Path) -> Self {
        Self(profile.join("a11y-cli-tabs.json"))
    }

    pub fn write(&self, tabs: &[Rc<Tab>]) {
        let saved = tabs.iter().filter(|tab| tab.is_driven()).map(|tab| SavedTab { id: tab.id, url: tab.facts().url });
        let json = serde_json::to_vec(&saved.collect::<Vec<_>>()).expect("a tab is only text");
        if let Err(error) = files::replace(&self.0, &json) {
            tracing::warn!("the list of tabs could not be saved: {error}");
        }
    }

    /// Tabs belong to their display, so those of an X server that has since been replaced do not count.
    pub fn read(&self, display: &DisplayName) -> Vec<SavedTab> {
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let socket = format!("/tmp/.X11-unix/X{}", display.to_string().trim_start_matches(':'));
        let bytes = fs::read(&self.0).ok().filter(|_| modified(&self.0) >= modified(Path::new(&socket)));
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn discard(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
