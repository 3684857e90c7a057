//! The open documents and the graph files around them, with what has been worked out of each.

mod documents;
mod places;
mod search;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Instant, SystemTime};

use rgraph_compiler::editor::{Index, Kind, Span, Survey, is_graph_file};
use rgraph_compiler::{Compiler, Diagnostic, Settings};
use rgraph_spirv::{FileName, Stamps, source_files};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::Library;
use crate::symbols::Symbols;
use crate::text::{Encoding, Text};
use documents::Document;
pub use places::{FileId, Place};

/// The names of a graph file and of those that it uses.
pub struct Outline {
    pub root: FileId,
    pub path: PathBuf,
    pub index: Index,
    /// The files that the index's spans count.
    pub files: Vec<FileId>,
    pub has_graphs: bool,
}

impl Outline {
    pub fn place(&self, span: Span) -> Place {
        Place::new(self.files[span.file as usize], span.start as usize..span.end as usize)
    }

    pub fn span(&self, place: Place) -> Option<Span> {
        let file = self.files.iter().position(|&file| file == place.file)? as u32;
        Some(Span { file, start: place.start as u32, end: place.end as u32 })
    }
}

/// What is known of one graph file until something that it reads changes.
#[derive(Default)]
struct Known {
    outline: Option<Rc<Outline>>,
    shaders: Option<FxHashSet<FileId>>,
    diagnostics: Option<Rc<[Diagnostic]>>,
    survey: Option<Rc<Survey>>,
}

pub struct Workspace {
    pub compiler: Compiler,
    pub folders: Vec<PathBuf>,
    pub include: Vec<PathBuf>,
    pub documents: BTreeMap<FileId, Document>,
    /// The other documents of files that are open by several paths.
    doubles: Vec<(FileId, Document)>,
    encoding: Encoding,
    /// The identity of each file.
    names: Vec<FileName>,
    ids: FxHashMap<FileName, FileId>,
    /// Every graph file, open or not, with the path to compile it by.
    roots: BTreeMap<FileId, (PathBuf, Known)>,
    symbols: Option<Rc<Symbols>>,
    /// Those of files that are not open.
    texts: FxHashMap<FileId, Rc<Text>>,
    stamps: Stamps,
    last_look: SystemTime,
    next_search: Instant,
    library: Library,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>, include: Vec<PathBuf>, encoding: Encoding) -> Self {
        let mut workspace = Self {
            compiler: Compiler::new(Settings::default()),
            folders,
            include,
            documents: BTreeMap::new(),
            doubles: Vec::new(),
            encoding,
            names: Vec::new(),
            ids: FxHashMap::default(),
            roots: BTreeMap::new(),
            symbols: None,
            texts: FxHashMap::default(),
            stamps: Stamps::default(),
            last_look: SystemTime::now(),
            next_search: Instant::now(),
            library: Library::default(),
        };
        workspace.start_afresh();
        workspace.find_graphs();
        workspace
    }

    /// Forgets all that was read and compiled.
    pub fn start_afresh(&mut self) {
        self.compiler =
            Compiler::new(Settings { include: self.include.clone(), ..Settings::default() });
        for document in self.documents.values() {
            self.compiler.edit(&document.path, Some(document.text.as_str()));
        }
        self.stamps = Stamps::default();
        self.forget_results();
    }

    pub fn forget_results(&mut self) {
        self.roots.values_mut().for_each(|(_, known)| *known = Known::default());
        (self.symbols, self.texts) = Default::default();
    }

    fn known(&mut self, root: FileId) -> &mut Known {
        &mut self.roots.get_mut(&root).expect("it is a graph file").1
    }

    pub fn is_graph(&self, file: FileId) -> bool {
        self.documents.get(&file).map_or(is_graph_file(self.name(file).path()), |it| it.is_graph)
    }

    /// Whether checking `root` may read `file`.
    fn reads(&mut self, root: FileId, file: FileId) -> bool {
        if root == file {
            return true;
        }
        let outline = self.outline(root);
        if self.is_graph(file) || !outline.has_graphs {
            return outline.files.contains(&file);
        }
        if self.known(root).shaders.is_none() {
            let mut all = FxHashSet::default();
            for shader in outline.index.paths.values().flatten().collect::<FxHashSet<_>>() {
                let sources = source_files(self.compiler.files(), shader);
                all.extend(sources.iter().map(|it| &it.name).chain([shader]).map(|it| self.id(it)));
            }
            self.known(root).shaders = Some(all);
        }
        self.known(root).shaders.as_ref().is_some_and(|all| all.contains(&file))
    }

    pub fn outline(&mut self, root: FileId) -> Rc<Outline> {
        if let Some(outline) = &self.known(root).outline {
            return outline.clone();
        }
        let path = self.roots[&root].0.clone();
        let index = self.compiler.index(&path);
        let files = index.files().iter().map(|file| self.id(&file.name)).collect();
        let has_graphs = index.declarations.values().any(|it| it.kind == Kind::Graph);
        let outline = Rc::new(Outline { root, path, index, files, has_graphs });
        self.known(root).outline.insert(outline).clone()
    }

    /// Those of the graph files that are or use `file`: itself, then the open ones, then the rest.
    pub fn outlines_with(&mut self, file: FileId) -> Vec<Rc<Outline>> {
        let mut all = self.outlines();
        all.retain(|outline| outline.files.contains(&file));
        all.sort_by_cached_key(|it| {
            (it.root != file, !self.documents.contains_key(&it.root), it.path.clone())
        });
        all
    }

    fn outlines(&mut self) -> Vec<Rc<Outline>> {
        let roots: Vec<_> = self.roots.keys().copied().collect();
        roots.into_iter().map(|root| self.outline(root)).collect()
    }

    pub fn symbols(&mut self) -> Rc<Symbols> {
        let symbols = self.symbols.take().unwrap_or_else(|| Rc::new(Symbols::new(self.outlines())));
        self.symbols.insert(symbols).clone()
    }

    pub fn survey(&mut self, outline: &Outline) -> Rc<Survey> {
        let survey = self.known(outline.root).survey.take();
        let survey = survey.unwrap_or_else(|| Rc::new(self.compiler.survey(&outline.path)));
        self.known(outline.root).survey.insert(survey).clone()
    }

    /// The diagnostics of each open graph file, and of each graph that reads an open file.
    pub fn diagnostics(&mut self) -> Vec<Rc<[Diagnostic]>> {
        let open: Vec<_> = self.documents.keys().copied().collect();
        let mut roots: Vec<_> = self.roots.keys().copied().collect();
        roots.retain(|&root| {
            open.contains(&root)
                || self.outline(root).has_graphs && open.iter().any(|&file| self.reads(root, file))
        });
        let check = |root| {
            let (path, known) = self.roots.get_mut(&root)?;
            Some(known.diagnostics.get_or_insert_with(|| self.compiler.check(path).into()).clone())
        };
        roots.into_iter().filter_map(check).collect()
    }
}
