//! What agents use: the tools over MCP and through `call`, batches, and the guide.

mod batch;
mod connection;
mod docs;
mod every_tool;
mod host;
mod machine;
mod streams;
mod wire;

use serde_json::{Value, json};

use self::host::Host;
use crate::harness::*;

/// Keeps a desktop's browser to loopback.
fn confine_browser(config_home: &std::path::Path) {
    std::fs::create_dir_all(config_home.join("a11y-cli")).unwrap();
    std::fs::copy(fixture("web/config.toml"), config_home.join("a11y-cli/config.toml")).unwrap();
}
