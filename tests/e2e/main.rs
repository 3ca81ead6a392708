//! The real binary against real apps, each test on a desktop of its own.

mod harness;
mod main_job;
mod matrix;
mod runtime;
