//! The browser's lasting profile, and keeping the logins in it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cdp::methods::{DeleteCookies, SetCookie};
use super::instance::Instance;
use crate::deadline::Deadline;
use crate::files;

/// A PDF is saved like any other file. The list of downloads would pop up over the page, with our working names.
const FIRST_PREFERENCES: &str =
    r#"{"plugins":{"always_open_pdf_externally":true},"download_bubble":{"partial_view_enabled":false}}"#;
const BETWEEN_SAVES: Duration = Duration::from_millis(250);
const PATIENCE_FOR_SAVE: Duration = Duration::from_secs(1);

/// Where downloads are until they are whole.
pub fn staging_in(profile: &Path) -> PathBuf {
    profile.join("a11y-cli-downloads")
}

pub fn extension_in(profile: &Path) -> PathBuf {
    profile.join("a11y-cli-proxy")
}

/// Readies a profile that no browser is using.
pub fn prepare(profile: &Path) -> io::Result<()> {
    let inner = profile.join("Default");
    files::make_private_directory(&inner)?;
    // The browser keeps session cookies only if it is to restore its session, which it never does for a new profile.
    if !inner.join("Preferences").exists() {
        fs::write(inner.join("Preferences"), FIRST_PREFERENCES)?;
    }
    // With the record of its windows gone, the cookies are all that it restores.
    let stale = [inner.join("Sessions"), inner.join("Sessions_Encrypted"), staging_in(profile), extension_in(profile)];
    stale.iter().try_for_each(|directory| remove_all(directory))
}

pub fn remove_all(directory: &Path) -> io::Result<()> {
    fs::remove_dir_all(directory).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

impl Instance {
    /// The browser writes its cookies out only every 30 seconds, or when one is deleted.
    pub async fn save_cookies(&self) {
        let Some(tab) = self.find_tab(|tab| !tab.state.borrow().is_stopped()) else { return };
        let (name, url) = ("a11y-cli", "http://a11y-cli.invalid/");
        let saving = async {
            tab.session.call(SetCookie { name, value: "1", url }).await?;
            tab.session.call(DeleteCookies { name, url }).await
        };
        Deadline::after(PATIENCE_FOR_SAVE).run(saving).await;
    }

    /// So that a browser which is killed has not lost a login.
    pub async fn keep_saving_cookies(&self) {
        loop {
            self.may_have_logged_in.notified().await;
            self.save_cookies().await;
            tokio::time::sleep(BETWEEN_SAVES).await;
        }
    }
}
