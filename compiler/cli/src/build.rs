//! `rgc build`.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::Args;
use rgraph_compiler::Compiler;
use rgraph_plan::{Draft, Graph, ParamId};
use rgraph_spirv::Stamps;

use crate::failure::{Failure, Outcome};
use crate::input::Selection;
use crate::output::check_all;
use crate::terminal::{self, count};

/// How often `--watch` looks at the files.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Compiles a graph into one verified, reproducible bundle
///
/// The bundle holds every variant. Values given with --set become its defaults.
#[derive(Args)]
pub struct Build {
    /// The .rgraph file
    file: PathBuf,
    /// The bundle to write [default: FILE with the extension .rgplan]
    #[arg(short, long, value_name = "OUT.rgplan")]
    output: Option<PathBuf>,
    /// Also writes the files that were read, as a rule for Make or Ninja
    #[arg(long, value_name = "F")]
    depfile: Option<PathBuf>,
    /// Builds again whenever one of those files changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Build {
    pub fn run(self) -> Outcome {
        if self.watch { self.watch() } else { self.build(&mut self.selection.compiler()) }
    }

    fn watch(&self) -> Outcome {
        let mut watched = Stamps::default();
        let mut has_started = false;
        loop {
            watched.renew(&self.file);
            let (started, mut compiler) = (SystemTime::now(), self.selection.compiler());
            match self.build(&mut compiler) {
                Ok(()) => {}
                // Later on, it is an edit that has made the call wrong, and the next may undo that.
                Err(usage @ Failure::Usage(_)) if !has_started => return Err(usage),
                Err(failure) => drop(failure.report()),
            }
            has_started = true;
            let read = compiler.dependencies();
            terminal::note(format_args!("watching {}", count(read.len().max(1), "file")));
            watched.note_read(read, started);
            // A file that appears at one of these is either wanted, or hides one that was read.
            watched.note_missed(compiler.files().missed());
            while watched.are_current() {
                std::thread::sleep(WATCH_INTERVAL);
            }
            // Editors save in several steps.
            std::thread::sleep(WATCH_INTERVAL);
        }
    }

    fn build(&self, compiler: &mut Compiler) -> Outcome {
        let mut graph = self.selection.compile(compiler, &self.file)?;
        self.set_defaults(&mut graph)?;
        graph.verify_all()?;
        self.selection.verify(&graph)?;

        let output = self.output.clone().unwrap_or_else(|| self.file.with_extension("rgplan"));
        let inputs = compiler.dependencies();
        let depfile = self.depfile.as_deref().map(|path| ("--depfile", path));
        check_all([("-o", &*output)].into_iter().chain(depfile), &inputs)?;
        let bundle = graph.to_bundle();
        let rule = self.depfile.as_ref().map(|path| Draft::new(path, make_rule(&output, &inputs)));
        Draft::commit(rule.transpose()?.into_iter().chain([Draft::new(&output, &bundle)?]))?;
        terminal::note(format_args!(
            "wrote {}: graph {}, {}, {}",
            output.display(),
            graph.name,
            count(graph.variants.len(), "variant"),
            terminal::bytes(bundle.len() as u64),
        ));
        Ok(())
    }

    fn set_defaults(&self, graph: &mut Graph) -> Outcome {
        let config = self.selection.config(graph)?;
        for (option, &value) in graph.options.iter_mut().zip(config.options()) {
            option.default = value;
        }
        for (id, param) in (0..).map(ParamId).zip(&mut graph.params) {
            param.default = config.param(id);
        }
        Ok(())
    }
}

/// A path as Make, Ninja and CMake all read it.
fn escape(path: &Path) -> String {
    let mut escaped = String::new();
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    for character in text.chars() {
        match character {
            '$' => escaped.push_str("$$"),
            '#' | ' ' => escaped.extend(['\\', character]),
            // On Windows it follows a drive's letter.
            ':' if !cfg!(windows) => escaped.push_str("\\:"),
            // They have no escape, but Make matches a wildcard, and Ninja can read neither.
            ';' | '|' => escaped.push('?'),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn make_rule(target: &Path, inputs: &[PathBuf]) -> String {
    // A path that was searched in vain would make the target always out of date.
    let found = inputs.iter().filter(|input| input.exists()).map(|input| escape(input));
    // Make takes an `=` for an assignment in the first word of a line, or of its prerequisites.
    let (plain, with_equals): (Vec<_>, Vec<_>) = found.partition(|input| !input.contains('='));
    let inputs: String =
        plain.iter().chain(&with_equals).map(|it| format!(" \\\n  {it}")).collect();
    // Without a rule of its own, a source that is later deleted would stop Make.
    let empty_rules: String = plain.iter().map(|input| format!("{input}:\n")).collect();
    format!("{}:{inputs}\n{empty_rules}", escape(target))
}
