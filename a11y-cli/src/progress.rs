//! How far a long command has got: told by the daemon, and drawn by the client if it has a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    pub name: String,
    pub bytes: u64,
    pub total: Option<u64>,
}

tokio::task_local! {
    static LISTENER: mpsc::Sender<Progress>;
}

impl Progress {
    /// Dropped if the last report has not been passed on yet.
    pub fn report(self) {
        let _ = LISTENER.try_with(|listener| listener.try_send(self));
    }

    /// Runs a command, and passes on what it reports.
    pub async fn following<T>(command: impl Future<Output = T>, mut pass_on: impl AsyncFnMut(Self)) -> T {
        let (listener, mut reports) = mpsc::channel(1);
        let mut command = std::pin::pin!(LISTENER.scope(listener, command));
        loop {
            tokio::select! {
                biased;
                outcome = &mut command => return outcome,
                Some(progress) = reports.recv() => pass_on(progress).await,
            }
        }
    }
}

/// Appears on standard error at the first report, and is cleared when dropped.
#[derive(Default)]
pub struct Bar(Option<ProgressBar>);

impl Bar {
    pub fn show(&mut self, progress: Progress) {
        let bar = self.0.get_or_insert_with(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let template = match progress.total {
            Some(_) => "{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}",
            None => "{msg} {bytes} {bytes_per_sec}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("both templates are well formed"));
        bar.update(|state| {
            state.set_pos(progress.bytes);
            progress.total.inspect(|&total| state.set_len(total));
        });
        bar.set_message(progress.name);
    }
}
