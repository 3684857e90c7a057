//! `rgc diff`.

mod abi;
mod changes;
mod plans;
mod text;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rgraph_plan::{Config, Graph};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::input::Selection;
use crate::terminal;

/// Reports what changed between two graphs: ABI, passes, barriers and memory
///
/// Each combination of options is compared, unless --set fixes an option. Host extents are
/// 1920x1080 unless --extent says otherwise.
#[derive(Args)]
pub struct Diff {
    /// A .rgraph file or a bundle
    old: PathBuf,
    /// A .rgraph file or a bundle
    new: PathBuf,
    /// How the changes are printed
    #[arg(long, default_value = "text")]
    format: Format,
    /// Fails if the host interface or a named layout has another fingerprint
    #[arg(long)]
    deny_abi_change: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object
    Json,
}

#[derive(Serialize)]
struct Difference {
    abi_changed: bool,
    abi: Vec<changes::Change>,
    #[serde(flatten)]
    plans: plans::Plans,
}

impl Diff {
    pub fn run(self) -> Outcome {
        let (old, new) = (self.selection.load(&self.old)?, self.selection.load(&self.new)?);
        let sides = [(&old, self.config(&old, &new)?), (&new, self.config(&new, &old)?)];
        let fixed: Vec<_> = self.selection.values.iter().map(|(name, _)| name.as_str()).collect();
        let (abi, plans) = (abi::compare(&old, &new), plans::compare(sides, &fixed)?);
        let difference = Difference { abi_changed: !abi.is_empty(), abi, plans };
        terminal::output(|out| match self.format {
            Format::Text => text::write(out, &difference),
            Format::Json => terminal::write_json(out, &difference),
        })?;
        if self.deny_abi_change && difference.abi_changed {
            return Err(Failure::Input("the ABI changed, which --deny-abi-change denies".into()));
        }
        Ok(())
    }

    /// The call's values for `graph`, less those that only `other` has a name for.
    fn config(&self, graph: &Graph, other: &Graph) -> Outcome<Config> {
        let has_value = |it: &Graph, name| it.option_id(name).is_ok() || it.param_id(name).is_ok();
        let has_extent = |it: &Graph, name| it.host_extent_id(name).is_ok();
        let mut selection = self.selection.clone();
        let (values, extents) = (self.selection.values.iter(), self.selection.extents.iter());
        selection.values = values
            .filter(|it| has_value(graph, &it.0) || !has_value(other, &it.0))
            .cloned()
            .collect();
        selection.extents = extents
            .filter(|it| has_extent(graph, &it.0) || !has_extent(other, &it.0))
            .cloned()
            .collect();
        selection.config(graph)
    }
}
