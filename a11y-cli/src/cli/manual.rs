//! Man pages and shell completions, from the same definitions as the command line.

use std::path::Path;

use clap_complete::Shell;

use crate::error::{Code, Result};

pub fn write(command: clap::Command, directory: &Path) -> Result<()> {
    let name = command.get_name().to_owned();
    // The generators would offer hidden subcommands too.
    let visible = command.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut public = clap::Command::new(env!("CARGO_PKG_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .about(command.get_about().cloned().unwrap_or_default())
        .args(command.get_arguments().cloned())
        .subcommands(visible)
        .subcommand_required(true);
    let mut write_all = || {
        std::fs::create_dir_all(directory)?;
        clap_mangen::generate_to(public.clone(), directory)?;
        [Shell::Bash, Shell::Zsh, Shell::Fish]
            .into_iter()
            .try_for_each(|shell| clap_complete::generate_to(shell, &mut public, &name, directory).map(drop))
    };
    write_all().map_err(|error| Code::Unavailable.because(format!("cannot write in {}: {error}", directory.display())))
}
