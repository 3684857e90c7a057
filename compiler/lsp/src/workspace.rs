//! The open documents and the graph files around them, with what has been worked out of each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use rgraph_compiler::editor::{Index, Kind, Span, Survey};
use rgraph_compiler::{Compiler, Diagnostic, Settings};
use rgraph_spirv::{FileName, Location, source_files};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use crate::disk::{self, Stamps};
use crate::library::Library;
use crate::symbols::Symbols;
use crate::text::{Encoding, Text};
use crate::uri::{self, file_uri};

/// A file, by whichever path it is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

/// Bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Whether they overlap or only meet, as a word and a cursor at its end do.
    pub fn touches(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.end && other.start <= self.end
    }
}

/// A file that the editor holds.
pub struct Document {
    pub uri: String,
    pub path: PathBuf,
    pub version: Value,
    pub text: Rc<Text>,
    is_graph: bool,
}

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
    library: Library,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>, include: Vec<PathBuf>, encoding: Encoding) -> Self {
        let mut workspace = Self {
            compiler: Compiler::new(Settings::default()),
            folders,
            include,
            documents: BTreeMap::new(),
            encoding,
            names: Vec::new(),
            ids: FxHashMap::default(),
            roots: BTreeMap::new(),
            symbols: None,
            texts: FxHashMap::default(),
            stamps: Stamps::default(),
            last_look: SystemTime::now(),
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

    /// Looks for graph files in the workspace's folders, and beside the open files. Returns whether
    /// it has seen all.
    pub fn find_graphs(&mut self) -> bool {
        let deep =
            self.folders.iter().chain(&self.include).map(|folder| (folder.clone(), usize::MAX));
        let beside =
            self.documents.values().filter_map(|it| Some((it.path.parent()?.to_owned(), 1)));
        let folders: Vec<_> = deep.chain(beside).collect();
        folders.iter().filter(|(folder, depth)| !self.add_graphs(folder, *depth)).count() == 0
    }

    fn add_graphs(&mut self, folder: &Path, depth: usize) -> bool {
        let (paths, is_complete) = disk::graphs_below(folder, depth);
        for path in paths {
            let id = self.id(&FileName::Disk(path.clone()));
            self.roots.entry(id).or_insert_with(|| {
                self.symbols = None;
                (path, Known::default())
            });
        }
        is_complete
    }

    /// Takes in what other programs have changed. Returns whether there was anything.
    pub fn look_at_disk(&mut self) -> bool {
        let since = std::mem::replace(&mut self.last_look, SystemTime::now());
        self.stamps.note_read(self.compiler.dependencies(), since);
        self.stamps.note_missed(self.compiler.files().missed());
        let mut changes = self.stamps.changes();
        if changes.paths_differ {
            self.roots.retain(|id, (path, _)| self.documents.contains_key(id) || path.is_file());
            self.start_afresh();
            return true;
        }
        changes.altered.retain(|path| {
            let id = self.id(&FileName::Disk(path.clone()));
            !self.documents.contains_key(&id)
        });
        for path in &changes.altered {
            self.compiler.edit(path, None);
            self.forget_results();
        }
        !changes.altered.is_empty()
    }

    pub fn id(&mut self, name: &FileName) -> FileId {
        let identity = self.compiler.files().identity(name);
        *self.ids.entry(identity).or_insert_with_key(|identity| {
            self.names.push(identity.clone());
            FileId(self.names.len() - 1)
        })
    }

    pub fn name(&self, file: FileId) -> &FileName {
        &self.names[file.0]
    }

    pub fn is_built_in(&self, file: FileId) -> bool {
        matches!(self.name(file), FileName::Std(_))
    }

    /// What was never saved stands in the first folder.
    fn path_of(&self, uri: &str) -> PathBuf {
        let folder = || self.folders.first().cloned().unwrap_or_default();
        uri::path_of(uri).unwrap_or_else(|| folder().join(uri::escaped(uri)))
    }

    pub fn file_at(&mut self, uri: &str) -> FileId {
        if let Some((&id, _)) = self.documents.iter().find(|(_, document)| document.uri == uri) {
            return id;
        }
        let path = self.path_of(uri);
        self.id(&self.library.name(&path).map_or(FileName::Disk(path), FileName::Std))
    }

    /// `None` if it is built in, and no copy can be written.
    pub fn uri(&mut self, file: FileId) -> Option<String> {
        if let Some(document) = self.documents.get(&file) {
            return Some(document.uri.clone());
        }
        let path = match &self.names[file.0] {
            FileName::Std(name) => return self.library.path(name).ok().map(|it| file_uri(&it)),
            FileName::Disk(path) => path,
        };
        // The editor knows a folder by the path that it gave, which may lead through a link.
        let within = |folder: &PathBuf| {
            let real = self.compiler.files().identity(&FileName::Disk(folder.clone()));
            Some(folder.join(path.strip_prefix(real.path()).ok()?))
        };
        Some(file_uri(self.folders.iter().find_map(within).as_ref().unwrap_or(path)))
    }

    pub fn text(&mut self, file: FileId) -> Rc<Text> {
        if let Some(document) = self.documents.get(&file) {
            return document.text.clone();
        }
        let text = self.texts.entry(file).or_insert_with(|| {
            let read = self.compiler.files().text(&self.names[file.0]);
            Rc::new(Text::new(read.map(|it| it.text.clone()).unwrap_or_default(), self.encoding))
        });
        text.clone()
    }

    pub fn place(&mut self, location: &Location) -> Place {
        Place::new(self.id(&location.file.name), location.range.clone())
    }

    /// The protocol's `Location`.
    pub fn location(&mut self, place: Place) -> Option<Value> {
        Some(
            json!({ "uri": self.uri(place.file)?, "range": self.text(place.file).range(place.range()) }),
        )
    }

    /// The protocol's `WorkspaceEdit`.
    pub fn workspace_edit(&mut self, edits: &[(Place, String)]) -> Value {
        let mut changes = serde_json::Map::new();
        for same_file in edits.chunk_by(|a, b| a.0.file == b.0.file) {
            let (file, text) = (same_file[0].0.file, self.text(same_file[0].0.file));
            let edits = same_file.iter().map(|(place, new)| text.edit(place.range(), new));
            changes.extend(self.uri(file).map(|uri| (uri, edits.collect())));
        }
        json!({ "changes": changes })
    }

    pub fn open(
        &mut self,
        uri: &str,
        language: &str,
        version: Value,
        text: &str,
    ) -> Option<FileId> {
        let file = Some(self.file_at(uri)).filter(|&file| !self.is_built_in(file))?;
        let (path, text) = (self.path_of(uri), Rc::new(Text::new(text.to_owned(), self.encoding)));
        let is_graph = language == "rgraph" || disk::is_graph(&path);
        if is_graph {
            self.roots.insert(file, (path.clone(), Known::default()));
        }
        if let Some(folder) = path.parent() {
            self.add_graphs(folder, 1);
        }
        let is_new = !path.is_file();
        self.documents
            .insert(file, Document { uri: uri.to_owned(), path, version, text, is_graph });
        if is_new {
            self.start_afresh();
        }
        self.changed(file);
        Some(file)
    }

    pub fn close(&mut self, file: FileId) {
        let Some(document) = self.documents.remove(&file) else { return };
        self.compiler.edit(&document.path, None);
        self.forget_results();
        if !document.path.is_file() {
            self.roots.remove(&file);
            self.start_afresh();
        }
    }

    /// Takes in the new text of a document.
    pub fn changed(&mut self, file: FileId) {
        let roots: Vec<_> = self.roots.keys().copied().collect();
        let stale: Vec<_> = roots.into_iter().filter(|&root| self.reads(root, file)).collect();
        stale.into_iter().for_each(|root| *self.known(root) = Known::default());
        let document = &self.documents[&file];
        self.compiler.edit(&document.path, Some(document.text.as_str()));
        self.symbols = None;
        self.texts.remove(&file);
    }

    /// Has the compiler read a file as it is again, after another text was tried.
    pub fn restore(&mut self, file: FileId) {
        let text = self.documents.get(&file).map(|document| document.text.as_str());
        self.compiler.edit(self.names[file.0].path(), text);
    }

    fn known(&mut self, root: FileId) -> &mut Known {
        &mut self.roots.get_mut(&root).expect("it is a graph file").1
    }

    pub fn is_graph(&self, file: FileId) -> bool {
        self.documents.get(&file).map_or(disk::is_graph(self.name(file).path()), |it| it.is_graph)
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
