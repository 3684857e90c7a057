//! `rgc verify`.

use std::path::PathBuf;

use clap::Args;
use rgraph_plan::LayoutId;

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
        terminal::output(|out| {
            writeln!(out, "graph {}: no hazard in {variants}", graph.name)?;
            writeln!(out, "  interface {}", graph.interface_fingerprint())?;
            for (id, layout) in (0..).map(LayoutId).zip(&graph.layouts) {
                if !layout.name.is_empty() {
                    writeln!(out, "  layout {} {}", layout.name, graph.layout_fingerprint(id))?;
                }
            }
            Ok(())
        })
    }
}
