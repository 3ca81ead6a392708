//! The real binary against real apps, each test on a desktop of its own.

mod agents;
mod browser;
mod geometry;
mod harness;
mod hostile;
mod jobs;
mod main_job;
mod matrix;
mod monkey;
mod observing;
mod passwords;
mod refs;
mod runtime;
mod trouble;
#[cfg(feature = "wayland")]
mod wayland;
