//! The compiler's entry point: a file in, graphs and diagnostics out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rgraph_plan::{Graph, Schedule};
use rgraph_spirv::{FileName, Files, Location, Shaders, SourceFile, ToolCache};

use crate::diagnostic::{Code, Diagnostic, Label, Problem, Report};
use crate::expand::Expander;
use crate::link::Linker;
use crate::link::survey::Survey;
use crate::source_map::SourceMap;
use crate::syntax::ast::{FileItem, StatementKind};
use crate::unit::{Parsed, Unit};
use crate::{limits, variants};

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Folders to look in for files that are not beside the one that names them.
    pub include: Vec<PathBuf>,
    /// What to order passes for.
    pub schedule: Schedule,
}

/// Compiles graph files. It reads each file and compiles each shader once, so make a new one
/// when files may have changed, or tell it which with [`Compiler::edit`].
///
/// ```
/// # use rgraph_compiler::{Compiler, Settings};
/// let text = "graph Clear {
///     extent output
///     export image color: R8G8B8A8_UNORM @ output
///     transfer Fill { clear color (0, 0, 0, 1) }
/// }";
/// let output = Compiler::new(Settings::default()).compile_text("clear.rgraph", text);
/// assert!(output.diagnostics.is_empty());
/// assert_eq!(output.graphs[0].passes[0].name, "Fill");
/// ```
pub struct Compiler {
    pub(crate) files: Files,
    pub(crate) parsed: Parsed,
    pub(crate) shaders: Shaders,
    schedule: Schedule,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Diagnostics,
    Plans,
    MappedPlans,
}

/// What one file gave.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Each graph of the file; none if there is an error.
    pub graphs: Vec<Graph>,
    /// Errors and warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// From [`Compiler::compile_mapped`], for each graph, a map of each variant.
    pub source_maps: Vec<Vec<SourceMap>>,
}

impl Output {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| !diagnostic.code.is_warning())
    }
}

impl Compiler {
    /// A compiler that has read nothing yet.
    pub fn new(settings: Settings) -> Self {
        Self {
            files: Files::new(settings.include),
            parsed: Parsed::default(),
            shaders: Shaders::default(),
            schedule: settings.schedule,
        }
    }

    /// Runs no compiler of GLSL, HLSL or Slang whose result `cache` has, and adds to it.
    pub fn with_cache(mut self, cache: ToolCache) -> Self {
        self.shaders.use_cache(cache);
        self
    }

    /// Compiles a file.
    pub fn compile(&mut self, path: impl AsRef<Path>) -> Output {
        self.read(path.as_ref(), Goal::Plans)
    }

    /// Compiles a file, and also says where each pass, access and resource stands in the text.
    pub fn compile_mapped(&mut self, path: impl AsRef<Path>) -> Output {
        self.read(path.as_ref(), Goal::MappedPlans)
    }

    /// The diagnostics that [`Compiler::compile`] would give, without the work of making plans.
    pub fn check(&mut self, path: impl AsRef<Path>) -> Vec<Diagnostic> {
        self.read(path.as_ref(), Goal::Diagnostics).diagnostics
    }

    fn read(&mut self, path: &Path, goal: Goal) -> Output {
        let name = FileName::Disk(path.to_owned());
        match self.files.text(&name) {
            Ok(file) => self.compile_file(file, goal, None),
            Err(error) => {
                let message = format!("cannot read `{}`: {error}", name.path().display());
                let location = Location {
                    file: Arc::new(SourceFile { name, text: String::new() }),
                    range: 0..0,
                };
                let (code, help) = match error.kind() {
                    std::io::ErrorKind::FileTooLarge => {
                        (Code::Limit, "write repeated passes as a `for` loop or a `subgraph`")
                    }
                    _ => (Code::Io, "name a readable `.rgraph` file, saved as UTF-8"),
                };
                let labels = vec![Label { location, text: "this file".to_owned() }];
                Output {
                    diagnostics: vec![Diagnostic {
                        code,
                        message,
                        help: help.to_owned(),
                        labels,
                        fixes: Vec::new(),
                    }],
                    ..Output::default()
                }
            }
        }
    }

    /// Compiles `text` as if the file at `path` held it.
    pub fn compile_text(&mut self, path: impl AsRef<Path>, text: &str) -> Output {
        let file = self.files.provide(FileName::Disk(path.as_ref().to_owned()), text);
        self.compile_file(file, Goal::Plans, None)
    }

    /// Every file on disk that the results so far depend on.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        self.files.dependencies()
    }

    /// The shaders that it has compiled so far.
    #[doc(hidden)]
    pub fn shaders(&self) -> &Shaders {
        &self.shaders
    }

    pub(crate) fn compile_file(
        &mut self,
        root: Arc<SourceFile>,
        goal: Goal,
        mut survey: Option<&mut Survey>,
    ) -> Output {
        let mut report = Report::default();
        let unit = Unit::load(root, &mut self.files, &mut self.parsed, &mut report);
        let declared: Vec<_> = (unit.statements().take_while(|statement| statement.span.file == 0))
            .filter_map(|statement| match &statement.kind {
                StatementKind::Item(FileItem::Graph(graph)) => Some((graph, statement.span)),
                _ => None,
            })
            .collect();
        if let Some((graph, _)) = declared.get(limits::GRAPHS) {
            report.add(Problem::limit(
                "graphs in one file",
                limits::GRAPHS,
                graph.name.span,
                "split the file",
            ));
        } else if declared.is_empty() {
            Expander::new(&unit, &mut report);
        }
        let schedule =
            (goal != Goal::Diagnostics || unit.asserts_memory()).then_some(self.schedule);
        let (mut graphs, mut source_maps) = (Vec::new(), Vec::new());
        for (graph, span) in declared {
            if report.should_stop() {
                break;
            }
            let linker = Linker::new(
                &mut self.files,
                &mut self.shaders,
                &unit.sources,
                survey.as_deref_mut(),
            );
            let maps = (goal == Goal::MappedPlans).then(|| source_maps.push_mut(Vec::new()));
            graphs.extend(variants::compile(
                &unit,
                graph,
                span,
                schedule,
                linker,
                maps,
                &mut report,
            ));
        }
        if report.raised() > 0 {
            graphs.clear();
        }
        Output { graphs, diagnostics: report.finish(&unit.sources), source_maps }
    }
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let include = self.files.include();
        f.debug_struct("Compiler")
            .field("include", &include)
            .field("schedule", &self.schedule)
            .finish_non_exhaustive()
    }
}
