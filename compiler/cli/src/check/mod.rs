//! `rgc check`.

mod github;
mod place;
mod sarif;

use std::collections::HashSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rgraph_compiler::{Diagnostic, Output};

use crate::failure::{Failure, Outcome};
use crate::input::{Selection, graph_files};
use crate::terminal::{self, count};
use place::Root;

/// Checks graphs and their shaders, in every variant
#[derive(Args)]
pub struct Check {
    /// Files, or folders that stand for every .rgraph below them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How diagnostics are printed
    #[arg(long, default_value = "human")]
    format: Format,
    /// Fails on warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// With source lines, on standard error
    Human,
    /// One object a line, on standard output
    Json,
    /// One SARIF 2.1.0 log, on standard output
    Sarif,
    /// Annotations for GitHub Actions, on standard output
    Github,
}

impl Check {
    pub fn run(self) -> Outcome {
        let (root, mut found) = (Root::find(), Vec::new());
        let checked = self.check(|diagnostic| {
            let diagnostic = found.push_mut(diagnostic);
            match self.format {
                Format::Human => terminal::diagnostic(diagnostic),
                Format::Json => terminal::output(|out| writeln!(out, "{}", diagnostic.to_json()))?,
                Format::Github => terminal::output(|out| github::write(out, diagnostic, &root))?,
                Format::Sarif => {}
            }
            Ok(())
        });
        if self.format == Format::Sarif {
            let failure = checked.as_ref().err().and_then(Failure::message);
            terminal::output(|out| terminal::write_json(out, &sarif::log(&found, failure, &root)))?;
        }
        self.conclude(checked?, &found)
    }

    /// Hands on each distinct diagnostic, and gives the number of files.
    fn check(&self, mut each: impl FnMut(Diagnostic) -> Outcome) -> Outcome<usize> {
        let files = graph_files(&self.paths)?;
        let (mut compiler, mut seen) = (self.selection.compiler(), HashSet::new());
        for file in &files {
            let (graphs, diagnostics) = if self.selection.is_specific() {
                let Output { graphs, diagnostics, .. } = compiler.compile(file);
                (graphs, diagnostics)
            } else {
                (Vec::new(), compiler.check(file))
            };
            diagnostics
                .into_iter()
                .filter(|it| seen.insert(identity(it)))
                .try_for_each(&mut each)?;
            if !graphs.is_empty() {
                self.selection.verify(&self.selection.pick(graphs, file)?)?;
            }
        }
        Ok(files.len())
    }

    fn conclude(&self, files: usize, found: &[Diagnostic]) -> Outcome {
        let warnings = found.iter().filter(|it| it.code.is_warning()).count();
        let errors = found.len() - warnings;
        let denied = self.deny_warnings && warnings > 0;
        if matches!(self.format, Format::Human | Format::Github) {
            let found = match (errors, warnings) {
                (0, 0) => "no problems".to_owned(),
                (_, 0) => count(errors, "error"),
                (0, _) => count(warnings, "warning"),
                _ => format!("{} and {}", count(errors, "error"), count(warnings, "warning")),
            };
            let why = if denied && errors == 0 { ", denied by --deny-warnings" } else { "" };
            terminal::note(format_args!("checked {}: {found}{why}", count(files, "file")));
        }
        if let Some(first) = found.first().filter(|_| self.format == Format::Human) {
            terminal::note(format_args!("`rgc explain {}` has an example", first.code.name()));
        }
        if errors > 0 || denied { Err(Failure::Reported) } else { Ok(()) }
    }
}

fn severity(code: rgraph_compiler::Code) -> &'static str {
    if code.is_warning() { "warning" } else { "error" }
}

/// The same for a fault in a shared file, by whichever path each graph reaches that file.
fn identity(diagnostic: &Diagnostic) -> impl Eq + std::hash::Hash + use<> {
    let places: Vec<_> = (diagnostic.labels.iter())
        .map(|label| {
            (rgraph_spirv::real_path(label.location.file.name.path()), label.location.range.clone())
        })
        .collect();
    (diagnostic.code, diagnostic.message.clone(), places)
}
