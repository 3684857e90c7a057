//! `rgc plan`.

mod dot;
mod flow;
mod html;
pub mod report;
mod text;

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::failure::{Failure, Outcome};
use crate::input::{Selection, combinations, has_extension};
use crate::profile::Profile;
use crate::{output, terminal};
use report::Report;

/// Shows the order of passes, each barrier with its reason, and the memory
///
/// Host extents are 1920x1080 unless --extent says otherwise.
#[derive(Args)]
pub struct Plan {
    /// A .rgraph file or a bundle
    file: PathBuf,
    /// How the plan is printed [default: by the ending of OUT, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Writes to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// With --format html, shows the pass times from `rgc run --profile` or `rgplay --profile`
    #[arg(long, value_name = "F")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One object
    Json,
    /// The flow of data, for Graphviz
    Dot,
    /// A page to explore it in, with every variant
    Html,
}

const ENDINGS: [(&str, Format); 5] = [
    ("json", Format::Json),
    ("dot", Format::Dot),
    ("gv", Format::Dot),
    ("html", Format::Html),
    ("htm", Format::Html),
];

impl Plan {
    fn format(&self) -> Format {
        let ends = |ending: &str| self.output.as_ref().is_some_and(|it| has_extension(it, ending));
        let named = ENDINGS.into_iter().find(|(ending, _)| ends(ending)).map(|(_, format)| format);
        self.format.or(named).unwrap_or(Format::Text)
    }

    pub fn run(self) -> Outcome {
        let format = self.format();
        let is_html = format == Format::Html;
        if self.profile.is_some() && !is_html {
            return Err(Failure::Usage("`--profile` needs `--format html`".into()));
        }
        let mut compiler = self.selection.compiler();
        let (graph, maps) = self.selection.load_mapped(&mut compiler, &self.file, is_html)?;
        let config = self.selection.config(&graph)?;
        let (sizes, placed) = self.selection.estimate(&graph)?;
        let profile = self.profile.as_ref().map(|path| Profile::read(path, &graph)).transpose()?;
        let report = || Report::new(&graph, &config, &sizes, &placed);
        let configs = if is_html { combinations(&graph, &config)? } else { Vec::new() };
        let write = |out: &mut dyn Write| match format {
            Format::Text => text::write(out, &report()),
            Format::Json => terminal::write_json(out, &report()),
            Format::Dot => dot::write(out, &graph, &graph[sizes.variant]),
            Format::Html => html::write(out, &graph, &configs, &maps, profile.as_ref()),
        };
        if let Some(path) = self.output.as_deref().filter(|path| path.as_os_str() != "-") {
            let mut inputs = compiler.dependencies();
            inputs.extend(self.profile.iter().chain([&self.file]).cloned());
            output::check_all([("-o", path)], &inputs)?;
            let mut bytes = Vec::new();
            write(&mut bytes).map_err(|error| Failure::file(path, error))?;
            output::write(path, &bytes)?;
        } else {
            terminal::output(write)?;
        }
        // A faulty bundle is still shown, since that is how one finds the fault.
        Ok(graph.verify(sizes.variant, &placed)?)
    }
}
