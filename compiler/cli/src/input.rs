//! The arguments that commands share, and the way from a path to a graph.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rgraph_compiler::{Compiler, Output, Settings, SourceMap, ToolCache};
use rgraph_plan::{
    BUNDLE_HEADER_BYTES, Config, DEFAULT_EXTENT, Graph, OptionId, Placed, Schedule, Sizes,
    UnknownName, is_bundle, parse_extent,
};
use rgraph_spirv::real_path;
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome};
use crate::terminal;

const SHADER_ENDINGS: [&str; 8] = ["wgsl", "glsl", "hlsl", "slang", "spv", "comp", "vert", "frag"];

/// Where included files are looked for.
#[derive(Args, Clone)]
pub struct Include {
    /// Also looks for `use`d files and shaders in FOLDER
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    pub folders: Vec<PathBuf>,
}

/// How to compile, and which graph, variant and size to take.
#[derive(Args, Clone)]
pub struct Selection {
    #[command(flatten)]
    include: Include,
    /// Picks one of the file's graphs
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    /// Sets an option or a param
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, String)>,
    /// Gives a host extent, as in output=1920x1080
    #[arg(long = "extent", value_name = "NAME=WxH", value_parser = extent)]
    pub extents: Vec<(String, [u32; 2])>,
    /// What the order of passes is chosen for [default: balanced]
    #[arg(long)]
    schedule: Option<ScheduleName>,
    /// Keeps compiled GLSL, HLSL and Slang in FOLDER, so that a later call compiles only what changed
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    /// Without a folder, what one call builds several times shares this.
    #[arg(skip = ToolCache::in_memory())]
    own_cache: ToolCache,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScheduleName {
    /// The fewest barrier batches, then the least memory
    Balanced,
    /// The least memory
    Memory,
    /// The order of the text
    Ordered,
}

/// Reads `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("an `=` is missing")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn extent(text: &str) -> Result<(String, [u32; 2]), String> {
    let (name, size) = assignment(text)?;
    Ok((name, parse_extent(&size).map_err(|error| error.to_string())?))
}

pub fn schedule_name(schedule: Schedule) -> &'static str {
    match schedule {
        Schedule::Balanced => "balanced",
        Schedule::Memory => "memory",
        Schedule::Ordered => "ordered",
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Refuses, by its ending, a bundle or a shader that stands where a graph's source must.
fn expect_source(path: &Path) -> Outcome {
    let cause = if has_extension(path, "rgplan") {
        "it is a bundle, not a .rgraph file: `rgc verify` checks it"
    } else if SHADER_ENDINGS.iter().any(|ending| has_extension(path, ending)) {
        "it is a shader, not a .rgraph file: give the graph that uses it, or try `rgc reflect`"
    } else {
        return Ok(());
    };
    Err(Failure::file(path, cause))
}

/// Whether it is Emacs's lock on another file, or the attributes that macOS keeps beside one.
fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".#") || name.starts_with(b"._")
}

/// The files among `paths`, and every `.rgraph` below the folders among them, each once.
pub fn graph_files(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            expect_source(path)?;
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry.map_err(|error| Failure::Input(error.to_string()))?.into_path();
            if has_extension(&file, "rgraph") && !file.is_dir() && !is_companion(&file) {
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

/// The bytes of a bundle, or the first few of any other file.
fn read_if_bundle(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(BUNDLE_HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    if is_bundle(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Sizes and places a variant with no device. Extents that `config` lacks are the default.
pub fn estimate(graph: &Graph, config: &Config) -> Outcome<(Sizes, Placed)> {
    let mut config = config.clone();
    config.default_extents(DEFAULT_EXTENT);
    let sizes = graph.resolve(&config)?;
    let placed = sizes.place(graph)?;
    Ok((sizes, placed))
}

/// `base` under each combination of options: itself first, then those that differ least from it.
pub fn combinations(graph: &Graph, base: &Config) -> Outcome<Vec<Config>> {
    let mut all: Vec<&[u32]> = graph.variants.iter().map(|it| &*it.options).collect();
    let distance =
        |values: &[u32]| values.iter().zip(base.options()).filter(|(a, b)| a != b).count();
    all.sort_by_cached_key(|&values| (distance(values), values));
    all.dedup();
    let configure = |values: &[u32]| {
        let mut config = base.clone();
        for (id, &value) in (0..).map(OptionId).zip(values) {
            config.set_option(graph, id, value)?;
        }
        Ok(config)
    };
    all.into_iter().map(configure).collect()
}

/// Prints the diagnostics, and fails if one is an error.
fn reported(output: Output) -> Outcome<Output> {
    output.diagnostics.iter().for_each(terminal::diagnostic);
    if output.has_errors() { Err(Failure::Reported) } else { Ok(output) }
}

impl Selection {
    fn schedule(&self) -> Option<Schedule> {
        self.schedule.map(|name| match name {
            ScheduleName::Balanced => Schedule::Balanced,
            ScheduleName::Memory => Schedule::Memory,
            ScheduleName::Ordered => Schedule::Ordered,
        })
    }

    pub fn compiler(&self) -> Compiler {
        let include = self.include.folders.clone();
        let cache = self.cache.as_ref().map_or(self.own_cache.clone(), ToolCache::in_folder);
        Compiler::new(Settings { include, schedule: self.schedule().unwrap_or_default() })
            .with_cache(cache)
    }

    /// Reads a bundle, or compiles any other file.
    pub fn load(&self, path: &Path) -> Outcome<Graph> {
        self.load_as(path, has_extension(path, "rgplan"))
    }

    /// The same; with `bundle`, a file that is no bundle is refused.
    pub fn load_as(&self, path: &Path, bundle: bool) -> Outcome<Graph> {
        match self.read_bundle(path, bundle)? {
            Some(graph) => Ok(graph),
            None => self.compile(&mut self.compiler(), path),
        }
    }

    /// The same as [`Self::load`]. If `mapped`, a source file also gives a map of each variant.
    pub fn load_mapped(
        &self,
        compiler: &mut Compiler,
        path: &Path,
        mapped: bool,
    ) -> Outcome<(Graph, Vec<SourceMap>)> {
        if let Some(graph) = self.read_bundle(path, has_extension(path, "rgplan"))? {
            return Ok((graph, Vec::new()));
        }
        expect_source(path)?;
        let output = if mapped { compiler.compile_mapped(path) } else { compiler.compile(path) };
        let Output { mut graphs, source_maps, .. } = reported(output)?;
        let index = self.position(&graphs, path)?;
        Ok((graphs.swap_remove(index), source_maps.into_iter().nth(index).unwrap_or_default()))
    }

    fn read_bundle(&self, path: &Path, required: bool) -> Outcome<Option<Graph>> {
        let bytes = read_if_bundle(path)
            .map_err(|error| Failure::Input(format!("cannot read {}: {error}", path.display())))?;
        if !required && !is_bundle(&bytes) {
            return Ok(None);
        }
        let graph = Graph::from_bundle(&bytes).map_err(|error| Failure::file(path, error))?;
        if self.schedule().is_some_and(|wanted| wanted != graph.schedule) {
            return Err(Failure::Usage(format!(
                "{} was built with `--schedule {}`: for another, give its source file",
                path.display(),
                schedule_name(graph.schedule),
            )));
        }
        self.pick(vec![graph], path).map(Some)
    }

    /// Compiles a file, prints its diagnostics and picks a graph.
    pub fn compile(&self, compiler: &mut Compiler, path: &Path) -> Outcome<Graph> {
        expect_source(path)?;
        self.pick(reported(compiler.compile(path))?.graphs, path)
    }

    pub fn pick(&self, mut graphs: Vec<Graph>, path: &Path) -> Outcome<Graph> {
        Ok(graphs.swap_remove(self.position(&graphs, path)?))
    }

    fn position(&self, graphs: &[Graph], path: &Path) -> Outcome<usize> {
        let names = || graphs.iter().map(|graph| graph.name.as_str());
        Ok(match (&self.graph, graphs.len()) {
            (_, 0) => return Err(Failure::file(path, "it declares no graph")),
            (Some(name), _) => (names().position(|it| it == name))
                .ok_or_else(|| UnknownName::new("graph", name, names()))?,
            (None, 1) => 0,
            (None, _) => {
                return Err(Failure::Usage(format!(
                    "{} has several graphs: pick one with `--graph {}`",
                    path.display(),
                    names().collect::<Vec<_>>().join("|"),
                )));
            }
        })
    }

    /// The graph's defaults, with `--set` and `--extent` over them.
    pub fn config(&self, graph: &Graph) -> Outcome<Config> {
        let mut config = Config::new(graph);
        for (name, value) in &self.values {
            config.set(graph, name, value)?;
        }
        for (name, size) in &self.extents {
            config.set_named_extent(graph, name, *size)?;
        }
        Ok(config)
    }

    /// Whether the call names a graph, a value or a size.
    pub fn is_specific(&self) -> bool {
        self.graph.is_some() || self.is_sized()
    }

    fn is_sized(&self) -> bool {
        !self.values.is_empty() || !self.extents.is_empty()
    }

    /// The same as [`estimate`], for the variant that the call picks.
    pub fn estimate(&self, graph: &Graph) -> Outcome<(Sizes, Placed)> {
        estimate(graph, &self.config(graph)?)
    }

    /// If `--set` or `--extent` was given, proves that the graph works with those values.
    pub fn verify(&self, graph: &Graph) -> Outcome {
        if self.is_sized() {
            let (sizes, placed) = self.estimate(graph)?;
            graph.verify(sizes.variant, &placed)?;
        }
        Ok(())
    }
}
