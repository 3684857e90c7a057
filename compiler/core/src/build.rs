//! Compiles graphs from a `build.rs`, into bundles and Rust types.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rgraph_plan::{Draft, Schedule, VerifyError, WriteError};
use rgraph_spirv::{ToolCache, real_path};

use crate::{Bindings, Compiler, Settings, with_stack};

/// The file that `rgraph_runtime::include_graphs!` includes.
const SOURCE_FILE: &str = "rgraph.rs";
/// Where in `OUT_DIR` the results of other compilers wait for the next run.
const CACHE_FOLDER: &str = "rgraph-cache";

/// The graphs of a crate. All that one `Build` compiles share one module of record types.
///
/// ```no_run
/// // build.rs
/// fn main() -> std::process::ExitCode {
///     rgraph_compiler::Build::new().file("graphs/frame.rgraph").run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    include: Vec<PathBuf>,
    schedule: Schedule,
    deny_warnings: bool,
}

/// Why a [`Build`] failed. No file is replaced until all are on the disk.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BuildError {
    /// The diagnostics, drawn as text.
    #[error("{0}")]
    Diagnostics(String),
    #[error("the plan of graph `{graph}` fails verification: {source}")]
    Verify { graph: String, source: VerifyError },
    #[error("cannot write {}: {source}", .path.display())]
    Write { path: PathBuf, source: std::io::Error },
    #[error("OUT_DIR is not set: `Build::run` belongs in a build.rs")]
    NoOutDir,
}

/// What came of a [`Build`].
#[derive(Debug)]
pub struct Built {
    /// Every file that was read, also if the build failed.
    pub dependencies: Vec<PathBuf>,
    /// The warnings, drawn as text, if it succeeded.
    pub outcome: Result<Vec<String>, BuildError>,
}

impl Build {
    /// A build of no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds every graph of a file. A relative path starts at the crate's folder.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Also looks for `use`d files and shaders in `folder`.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include.push(folder.into());
        self
    }

    /// Chooses what passes are ordered for.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Makes a warning fail the build.
    pub fn deny_warnings(self) -> Self {
        Self { deny_warnings: true, ..self }
    }

    /// Builds into `OUT_DIR`, tells Cargo what to watch and shows diagnostics. Return the result
    /// from `main`.
    #[must_use = "return it from `main`, or a broken graph won't fail the build"]
    pub fn run(self) -> ExitCode {
        let built = match std::env::var_os("OUT_DIR").map(PathBuf::from) {
            Some(folder) => with_stack(|| self.build_for_cargo(&folder)),
            None => Built { dependencies: Vec::new(), outcome: Err(BuildError::NoOutDir) },
        };
        for path in &built.dependencies {
            // Cargo reads lines of UTF-8, so a stranger path is watched through a folder above it.
            let plain =
                path.ancestors().filter_map(Path::to_str).find(|it| !it.contains(['\n', '\r']));
            println!(
                "cargo::rerun-if-changed={}",
                plain.filter(|it| !it.is_empty()).unwrap_or(".")
            );
        }
        match built.outcome {
            Ok(warnings) => {
                warnings
                    .iter()
                    .flat_map(|text| text.lines())
                    .for_each(|line| println!("cargo::warning={line}"));
                ExitCode::SUCCESS
            }
            Err(error) => {
                eprintln!("{error}");
                ExitCode::FAILURE
            }
        }
    }

    /// Compiles and verifies the graphs, and writes `rgraph.rs` and their bundles to `folder`:
    /// for build systems other than Cargo. It prints nothing.
    pub fn write_to(&self, folder: &Path) -> Built {
        with_stack(|| self.build(&mut self.compiler(), folder))
    }

    fn compiler(&self) -> Compiler {
        Compiler::new(Settings { include: self.include.clone(), schedule: self.schedule })
    }

    /// Its dependencies include the folders in which a new file would hide one that was read.
    fn build_for_cargo(&self, out: &Path) -> Built {
        let mut compiler = self.compiler().with_cache(ToolCache::in_folder(out.join(CACHE_FOLDER)));
        let mut built = self.build(&mut compiler, out);
        // To Cargo a missing file has always changed, so it gets the folder, which it walks whole.
        // That must hold shaders or graphs, and not a crate or the output, which every build changes.
        let parents = built.dependencies.iter().filter_map(|file| file.parent());
        let sources = parents.chain(self.include.iter().map(PathBuf::as_path));
        let out = real_path(out);
        let sources: BTreeSet<PathBuf> = (sources.filter(|it| it.is_dir()).map(real_path))
            .filter(|it| !out.starts_with(it) && !it.join("Cargo.toml").exists())
            .collect();
        let folders: BTreeSet<PathBuf> = (compiler.files.missed())
            .filter_map(|path| Some(real_path(path.ancestors().skip(1).find(|it| it.is_dir())?)))
            .filter(|folder| folder.ancestors().any(|it| sources.contains(it)))
            .collect();
        built.dependencies.extend(folders);
        for missing in self.include.iter().filter(|folder| !folder.exists()) {
            built.dependencies.push(missing.clone());
            if let Ok(warnings) = &mut built.outcome {
                let folder = missing.display();
                warnings.push(format!("the include folder {folder} is missing, so every build looks for it again: make it, or leave it out"));
            }
        }
        built
    }

    fn build(&self, compiler: &mut Compiler, folder: &Path) -> Built {
        let (mut graphs, mut messages, mut failed) = (Vec::new(), Vec::new(), false);
        let mut dependencies = self.files.clone();
        for file in &self.files {
            let output = compiler.compile(file);
            failed |= output.has_errors() || self.deny_warnings && !output.diagnostics.is_empty();
            for message in output.diagnostics.iter().map(|diagnostic| diagnostic.render(false)) {
                // A fault in a file that several use is said once.
                if !messages.contains(&message) {
                    messages.push(message);
                }
            }
            graphs.extend(output.graphs);
        }
        dependencies.extend(compiler.dependencies());
        dependencies.sort();
        dependencies.dedup();
        let outcome = if failed {
            Err(BuildError::Diagnostics(messages.join("\n")))
        } else {
            write(&graphs, folder).map(|()| messages)
        };
        Built { dependencies, outcome }
    }
}

fn write(graphs: &[rgraph_plan::Graph], folder: &Path) -> Result<(), BuildError> {
    for graph in graphs {
        graph
            .verify_all()
            .map_err(|source| BuildError::Verify { graph: graph.name.clone(), source })?;
    }
    let Bindings { source, bundle_files } = Bindings::new(graphs);
    let bundles =
        bundle_files.iter().map(String::as_str).zip(graphs.iter().map(|graph| graph.to_bundle()));
    let files = bundles.chain([(SOURCE_FILE, source.into_bytes())]);
    let drafts: Result<Vec<_>, _> =
        files.map(|(name, bytes)| Draft::new(folder.join(name), bytes)).collect();
    (drafts.and_then(Draft::commit))
        .map_err(|WriteError { path, cause }| BuildError::Write { path, source: cause })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const GRAPH: &str = "use \"size.rgraph\"
        graph G { export buffer list: u32[SIZE]; transfer T { fill list 0 } }";

    /// A crate whose graph is in `own`, and takes a file from `lib`.
    fn project(own: &str) -> (tempfile::TempDir, Build) {
        let folder = tempfile::tempdir().unwrap();
        let [own, lib, out] = [own, "lib", "target/out"].map(|name| folder.path().join(name));
        [&own, &lib, &out].into_iter().for_each(|it| fs::create_dir_all(it).unwrap());
        fs::write(own.join("g.rgraph"), GRAPH).unwrap();
        fs::write(lib.join("size.rgraph"), "const SIZE = 4").unwrap();
        (folder, Build::new().file(own.join("g.rgraph")).include(lib))
    }

    #[test]
    fn cargo_watches_where_a_file_was_looked_for_but_not_a_crate_or_its_output() {
        for (own, expected) in [("graphs", &["graphs"][..]), ("", &[]), ("member", &[])] {
            let (folder, build) = project(own);
            _ = fs::write(folder.path().join("member/Cargo.toml"), "");
            let built = build.build_for_cargo(&folder.path().join("target/out"));
            built.outcome.unwrap();
            let folders = built.dependencies.into_iter().filter(|it| !it.is_file());
            let expected = expected.iter().map(|it| real_path(&folder.path().join(it)));
            assert_eq!(Vec::from_iter(folders), Vec::from_iter(expected));
        }
    }

    #[test]
    fn cargo_watches_for_an_include_folder_that_is_missing() {
        let (folder, build) = project("graphs");
        let missing = folder.path().join("overrides");
        let built = build.include(&missing).build_for_cargo(&folder.path().join("target/out"));
        assert!(built.dependencies.contains(&missing));
        assert!(built.outcome.unwrap()[0].contains("overrides is missing"));
    }

    #[test]
    fn no_file_is_replaced_unless_all_can_be() {
        let (folder, build) = project("graphs");
        let out = folder.path().join("target/out");
        fs::create_dir(out.join(SOURCE_FILE)).unwrap();
        assert!(matches!(build.write_to(&out).outcome, Err(BuildError::Write { .. })));
        assert_eq!(out.read_dir().unwrap().count(), 1);
    }
}
