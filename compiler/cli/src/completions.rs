//! `rgc completions`.

use clap::{Args, CommandFactory};
use clap_complete::{Generator, Shell};

use crate::failure::Outcome;
use crate::terminal;

/// Prints the script with which a shell completes rgc's arguments
#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut command = crate::Cli::command().bin_name("rgc");
        command.build();
        terminal::output(|out| self.shell.try_generate(&command, out))
    }
}
