//! `rgc plan`.

mod dot;
pub mod report;
mod text;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::failure::Outcome;
use crate::input::Selection;
use crate::terminal;
use report::Report;

/// Shows the order of passes, each barrier with its reason, and the memory
///
/// Host extents are 1920x1080 unless --extent says otherwise.
#[derive(Args)]
pub struct Plan {
    /// A .rgraph file or a bundle
    file: PathBuf,
    /// How the plan is printed
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object
    Json,
    /// The flow of data, for Graphviz
    Dot,
}

impl Plan {
    pub fn run(self) -> Outcome {
        let graph = self.selection.load(&self.file)?;
        let config = self.selection.config(&graph)?;
        let (sizes, placed) = self.selection.estimate(&graph)?;
        let report = || Report::new(&graph, &config, &sizes, &placed);
        terminal::output(|out| match self.format {
            Format::Text => text::write(out, &report()),
            Format::Json => {
                out.write_all(&serde_json::to_vec(&report())?)?;
                writeln!(out)
            }
            Format::Dot => dot::write(out, &graph, &graph[sizes.variant]),
        })?;
        // A faulty bundle is still shown, since that is how one finds the fault.
        Ok(graph.verify(sizes.variant, &placed)?)
    }
}
