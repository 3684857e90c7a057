//! `rgc check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rgraph_compiler::{Diagnostic, Output};
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome};
use crate::input::{Selection, has_extension};
use crate::terminal::{self, count};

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
}

impl Check {
    pub fn run(self) -> Outcome {
        let files = self.files()?;
        let mut compiler = self.selection.compiler();
        let mut seen = HashSet::new();
        let (mut errors, mut warnings) = (0, 0);
        for file in &files {
            let output = match self.selection.is_specific() {
                true => compiler.compile(file),
                false => Output { diagnostics: compiler.check(file), ..Output::default() },
            };
            for diagnostic in output.diagnostics.iter().filter(|it| seen.insert(identity(it))) {
                *if diagnostic.code.is_warning() { &mut warnings } else { &mut errors } += 1;
                match self.format {
                    Format::Human => terminal::diagnostic(diagnostic),
                    Format::Json => {
                        terminal::output(|out| writeln!(out, "{}", diagnostic.to_json()))?
                    }
                }
            }
            if !output.graphs.is_empty() {
                self.selection.verify(&self.selection.pick(output.graphs, file)?)?;
            }
        }
        let denied = self.deny_warnings && warnings > 0;
        if self.format == Format::Human {
            let found = match (errors, warnings) {
                (0, 0) => "no problems".to_owned(),
                (_, 0) => count(errors, "error"),
                (0, _) => count(warnings, "warning"),
                _ => format!("{} and {}", count(errors, "error"), count(warnings, "warning")),
            };
            let why = if denied && errors == 0 { ", denied by --deny-warnings" } else { "" };
            terminal::note(format_args!("checked {}: {found}{why}", count(files.len(), "file")));
        }
        if errors > 0 || denied { Err(Failure::Reported) } else { Ok(()) }
    }

    fn files(&self) -> Outcome<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let before = files.len();
            for entry in WalkDir::new(path).sort_by_file_name() {
                let file = entry.map_err(|error| Failure::Input(error.to_string()))?.into_path();
                if has_extension(&file, "rgraph") && !file.is_dir() {
                    files.push(file);
                }
            }
            if files.len() == before {
                return Err(Failure::file(path, "there is no .rgraph file in this folder"));
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(real_path(file)));
        Ok(files)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The same for a fault in a shared file, by whichever path each graph reaches that file.
fn identity(diagnostic: &Diagnostic) -> impl Eq + std::hash::Hash + use<> {
    let places: Vec<_> = (diagnostic.labels.iter())
        .map(|label| (real_path(label.location.file.name.path()), label.location.range.clone()))
        .collect();
    (diagnostic.code, diagnostic.message.clone(), places)
}
