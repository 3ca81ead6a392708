//! Windows on a display that lists none. The apps' own word stands in, with no positions.

use std::rc::Rc;

use a11y_display::{Rect, Window, WindowId, WindowKind};
use futures_util::future::join_all;

use super::frames::{self, Frame};
use crate::deadline::Deadline;
use crate::desktop::Desktop;
use crate::desktop::atspi::{Answer, App};

impl Desktop {
    pub(in crate::desktop) fn has_positions(&self) -> bool {
        self.display.check_positions().is_ok()
    }

    /// Asks the apps which windows they have, unless the display tells. One that does not answer keeps those it had.
    pub(in crate::desktop) async fn survey(&self, deadline: Deadline) {
        if self.has_positions() {
            return;
        }
        let apps = self.apps().await.unwrap_or_default();
        let answers = join_all(apps.iter().map(|app| deadline.share(0.3).run(self.windows_of(app)))).await;
        let before = self.surveyed.take();
        let had = |app: &Rc<App>| before.iter().filter(|window| window.pid == app.pid).cloned().collect();
        let windows =
            apps.iter().zip(answers).flat_map(|(app, answer)| answer.and_then(Result::ok).unwrap_or_else(|| had(app)));
        let mut windows: Vec<Window> = windows.collect();
        // Of two modal dialogs, the later is in front.
        windows.sort_by_key(|window| std::cmp::Reverse((window.modal, window.active, window.id)));
        self.surveyed.replace(windows);
    }

    async fn windows_of(&self, app: &Rc<App>) -> Answer<Vec<Window>> {
        let class = app.profile().await?.title.clone();
        let frames = frames::list(app).await?;
        let describe = |frame: Frame| {
            let fresh = || WindowId(self.last_window_id.replace(self.last_window_id.get() + 1) + 1);
            let area = Rect { x: 0, y: 0, ..frame.extents };
            Window {
                id: *app.frame_windows.borrow_mut().entry(frame.object.path.clone()).or_insert_with(fresh),
                pid: app.pid,
                title: frame.name,
                class: class.clone(),
                kind: WindowKind::Normal,
                client: area,
                frame: area,
                shadow: None,
                isolated: true,
                active: frame.is_active,
                minimized: false,
                maximized: false,
                modal: frame.is_modal,
                transient_for: None,
            }
        };
        Ok(frames.into_iter().filter(|frame| !frame.is_popup() && !frame.extents.is_empty()).map(describe).collect())
    }
}
