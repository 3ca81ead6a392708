//! The real binary against real apps, each test on a desktop of its own.

mod agents;
mod aiming;
mod alone;
mod browser;
mod extras;
mod faults_page;
mod geometry;
mod harm;
mod harness;
mod hostile;
mod interrupted;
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
