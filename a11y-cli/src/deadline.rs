//! The one clock that a command runs against.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(duration: Duration) -> Self {
        Self(Instant::now() + duration)
    }

    pub fn instant(self) -> Instant {
        self.0
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }

    pub fn passed(self) -> bool {
        Instant::now() >= self.0
    }

    /// This deadline, or `duration` from now if that comes first.
    pub fn within(self, duration: Duration) -> Self {
        self.min(Self::after(duration))
    }

    /// A share of the time that is left, so that the steps after this one still get some.
    pub fn share(self, fraction: f32) -> Self {
        Self::after(self.remaining().mul_f32(fraction))
    }

    /// The future's output, or `None` when the deadline comes first.
    pub async fn run<T>(self, future: impl Future<Output = T>) -> Option<T> {
        tokio::time::timeout_at(self.0.into(), future).await.ok()
    }

    pub async fn reached(self) {
        self.run(std::future::pending::<()>()).await;
    }
}
