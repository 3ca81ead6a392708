//! a11y-cli: a Linux desktop for programs. docs/architecture.md has the map.

mod act;
mod browser;
pub mod cli;
mod client;
mod command;
mod config;
mod daemon;
mod deadline;
mod desktop;
mod error;
mod files;
mod handoff;
mod observe;
mod programs;
mod resident;
mod resolve;
mod runtime;
mod surface;
mod tree;
mod viewer;
