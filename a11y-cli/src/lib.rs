//! a11y-cli: a Linux desktop for programs. docs/architecture.md has the map.

mod act;
mod batch;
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
mod guide;
mod handoff;
mod link;
mod mcp;
mod observe;
mod programs;
mod progress;
mod resident;
mod resolve;
mod runtime;
mod secret;
mod surface;
mod tool;
mod tree;
mod viewer;
