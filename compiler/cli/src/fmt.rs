//! `rgc fmt`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use rgraph_spirv::{line_at, read_text};

use crate::failure::{Failure, Outcome};
use crate::input::{Include, graph_files};
use crate::output::{unwritable, write};
use crate::terminal::{self, count};

/// Lays out graph files in the one style
///
/// It keeps every comment and never changes the plan. A file with a syntax error is left as it is.
#[derive(Args)]
pub struct Fmt {
    /// Files, folders that stand for every .rgraph below them, or - for standard input and output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Writes nothing: lists the files that would change, and fails if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    include: Include,
}

impl Fmt {
    pub fn run(self) -> Outcome {
        if self.paths.iter().any(|path| path == "-") {
            return self.filter();
        }
        let files = graph_files(&self.paths)?;
        let (mut changed, mut failed) = (0, 0);
        for path in &files {
            match self.file(path) {
                Ok(differs) => changed += usize::from(differs),
                Err(failure) => {
                    failure.report();
                    failed += 1;
                }
            }
        }
        let verb = if self.check { "would change" } else { "changed" };
        let rest =
            if failed > 0 { format!(", {failed} could not be formatted") } else { String::new() };
        terminal::note(format_args!("{}: {changed} {verb}{rest}", count(files.len(), "file")));
        if failed > 0 || self.check && changed > 0 { Err(Failure::Reported) } else { Ok(()) }
    }

    fn filter(&self) -> Outcome {
        if self.paths.len() > 1 {
            return Err(Failure::Usage("`-` stands alone: give it or paths".to_owned()));
        }
        let (neat, differs) = self.format(Path::new("<stdin>"), Ok(io::stdin()))?;
        match self.check {
            true if differs => Err(Failure::Reported),
            true => Ok(()),
            false => terminal::output(|out| out.write_all(neat.as_bytes())),
        }
    }

    /// Returns whether the file was not neat.
    fn file(&self, path: &Path) -> Outcome<bool> {
        let (neat, differs) = self.format(path, File::open(path))?;
        if differs && !self.check {
            if path.metadata().is_ok_and(|it| it.permissions().readonly()) {
                return Err(unwritable(path, io::Error::other("it is read-only")));
            }
            write(path, neat.as_bytes())?;
        }
        Ok(differs)
    }

    /// The neat text, and whether it differs. With `--check`, says where it first does.
    fn format(&self, path: &Path, source: io::Result<impl Read>) -> Outcome<(String, bool)> {
        let text = (source.and_then(read_text))
            .map_err(|error| Failure::Input(format!("cannot read {}: {error}", path.display())))?;
        let neat = rgraph_compiler::format(path, &text).map_err(|diagnostics| {
            diagnostics.iter().for_each(terminal::diagnostic);
            Failure::Reported
        })?;
        let differs = neat != text;
        if differs && self.check {
            let same = text.bytes().zip(neat.bytes()).take_while(|(old, new)| old == new);
            let (line, _) = line_at(text.as_bytes(), same.count());
            terminal::output(|out| writeln!(out, "{}:{line}: not formatted", path.display()))?;
        }
        Ok((neat, differs))
    }
}
