//! `rgc lsp`.

use clap::Args;

use crate::failure::{Failure, Outcome};
use crate::input::Include;

/// Serves an editor over the Language Server Protocol, on standard input and output
#[derive(Args)]
pub struct Lsp {
    #[command(flatten)]
    include: Include,
    /// Changes nothing; some editors add it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Outcome {
        rgraph_lsp::serve_stdio(self.include.folders).map_err(|error| {
            Failure::Input(format!("the connection to the editor failed: {error}"))
        })
    }
}
