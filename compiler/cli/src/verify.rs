//! `rgc verify`.

use std::path::PathBuf;

use clap::Args;

use crate::failure::Outcome;
use crate::input::{Selection, has_extension};
use crate::terminal::{self, count};

/// Checks a bundle's hash and structure, then looks for hazards in every variant
#[derive(Args)]
pub struct Verify {
    /// The bundle, or a .rgraph file to compile first
    bundle: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl Verify {
    pub fn run(self) -> Outcome {
        let graph = self.selection.load_as(&self.bundle, !has_extension(&self.bundle, "rgraph"))?;
        graph.verify_all()?;
        self.selection.verify(&graph)?;
        let variants = count(graph.variants.len(), "variant");
        terminal::output(|out| writeln!(out, "graph {}: no hazard in {variants}", graph.name))
    }
}
