//! A graph file with all that it uses, parsed.

use std::sync::Arc;

use rgraph_spirv::{FileName, Files, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Outcome, Problem, Report, listed};
use crate::source::{Sources, Span};
use crate::syntax::ast::{Assert, Block, FileItem, GraphItem, Name, Statement, StatementKind};
use crate::syntax::{Size, parse};

type Statements = Arc<Block<FileItem>>;

#[derive(Debug, Default)]
pub struct Unit {
    pub sources: Sources,
    /// The statements of each file, the root's first.
    pub files: Vec<Statements>,
    /// Whether a used file could not be read, so that any name may have been declared there.
    pub lacks_a_file: bool,
}

/// The used files that have parsed with no error, by name and by the number that their spans have.
#[derive(Default)]
pub struct Parsed(FxHashMap<(FileName, u32), (Arc<SourceFile>, Statements)>);

impl Parsed {
    fn get(&mut self, file: &Arc<SourceFile>, index: u32, report: &mut Report) -> Statements {
        let key = (file.name.clone(), index);
        if let Some((_, block)) = self.0.get(&key).filter(|(known, _)| Arc::ptr_eq(known, file)) {
            return block.clone();
        }
        let raised = report.raised();
        let block = Arc::new(parse(&file.text, index, report));
        if index > 0 && report.raised() == raised {
            self.0.insert(key, (file.clone(), block.clone()));
        }
        block
    }
}

/// The help for a `path` that [`Files::find`] did not find.
pub fn where_paths_lead(path: &str) -> String {
    if !path.replace('\\', "/").starts_with("std/") {
        return "paths are relative to the file that names them, then to each `-I` folder".into();
    }
    let names = rgraph_shaders::FILES.iter().map(|(name, _)| *name);
    let topmost = names.filter(|name| name.matches('/').count() == 1);
    format!("`std/` is the library built into rgc: write {}", listed(topmost))
}

/// The file of the `std/` library that declares a record or a subgraph of this name.
pub fn library_file_with(name: &str) -> Option<&'static str> {
    let declares = |line: &str| {
        let mut words = line.split([' ', '(']);
        matches!(words.next(), Some("record" | "subgraph")) && words.next() == Some(name)
    };
    let mut graphs = rgraph_shaders::FILES.iter().filter(|(file, _)| file.ends_with(".rgraph"));
    graphs.find(|(_, text)| text.lines().any(declares)).map(|(file, _)| *file)
}

impl Unit {
    /// Those of all its files.
    pub fn statements(&self) -> impl Iterator<Item = &Statement<FileItem>> {
        self.files.iter().flat_map(|block| block.iter())
    }

    /// Whether it has an `assert memory`, the one check that needs a finished plan.
    pub fn asserts_memory(&self) -> bool {
        self.statements().any(|statement| match &statement.kind {
            StatementKind::Item(FileItem::Graph(it) | FileItem::Section(it)) => {
                asserts_memory(&it.body)
            }
            StatementKind::Item(FileItem::Subgraph(it)) => asserts_memory(&it.body),
            _ => false,
        })
    }

    pub fn load(
        root: Arc<SourceFile>,
        files: &mut Files,
        parsed: &mut Parsed,
        report: &mut Report,
    ) -> Self {
        let mut unit = Self::default();
        let mut seen = FxHashSet::from_iter([files.identity(&root.name)]);
        let (mut queue, mut size) = (vec![root], Size::default());
        while let Some(file) = queue.get(unit.files.len()).cloned() {
            let index = unit.sources.add(file.clone());
            if index == 0 {
                report.take(size.add(&file.text, Span { file: 0, start: 0, end: 0 }));
            }
            if report.should_stop() {
                break;
            }
            let block = parsed.get(&file, index, report);
            for statement in block.iter() {
                match &statement.kind {
                    _ if report.should_stop() => break,
                    StatementKind::Item(FileItem::Use(path)) => {
                        match report.take(used_file(path, &file.name, files)) {
                            Some(used) if seen.insert(files.identity(&used.name)) => {
                                report.take(size.add(&used.text, path.span));
                                queue.push(used)
                            }
                            Some(_) => {}
                            None => unit.lacks_a_file = true,
                        }
                    }
                    StatementKind::Broken => {
                        unit.lacks_a_file |= unit.sources.text(statement.span).starts_with("use ");
                    }
                    _ => {}
                }
            }
            unit.files.push(block);
        }
        unit
    }
}

fn asserts_memory(block: &Block<GraphItem>) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Item(item) => matches!(item, GraphItem::Assert(Assert::Memory { .. })),
        StatementKind::If(branches) => branches.iter().any(|(_, body)| asserts_memory(body)),
        StatementKind::For(_, _, body) => asserts_memory(body),
        StatementKind::Broken => false,
    })
}

fn used_file(path: &Name, from: &FileName, files: &mut Files) -> Outcome<Arc<SourceFile>> {
    let name = files.find(&path.text, from).ok_or_else(|| {
        let message = format!("there is no file `{}`", path.text);
        Problem::new(Code::UnknownName, message, path.span, "not found")
            .help(where_paths_lead(&path.text))
    })?;
    files.text(&name).map_err(|error| {
        let message = format!("cannot read `{}`: {error}", name.path().display());
        Problem::new(Code::Io, message, path.span, "used here")
            .help("make sure that it is readable, and saved as UTF-8")
    })
}
