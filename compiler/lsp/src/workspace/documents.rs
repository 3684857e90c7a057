//! The texts that the editor holds.

use std::path::PathBuf;
use std::rc::Rc;

use rgraph_compiler::editor::is_graph_file;
use serde_json::Value;

use super::{FileId, Known, Workspace};
use crate::text::Text;

/// A file that the editor holds.
pub struct Document {
    pub uri: String,
    pub path: PathBuf,
    pub version: Value,
    pub text: Rc<Text>,
    pub(super) is_graph: bool,
}

impl Workspace {
    pub fn open(
        &mut self,
        uri: &str,
        language: &str,
        version: Value,
        text: &str,
    ) -> Option<FileId> {
        let file = Some(self.file_at(uri)).filter(|&file| !self.is_built_in(file))?;
        let (path, text) = (self.path_of(uri), Rc::new(Text::new(text.to_owned(), self.encoding)));
        let is_graph = language == "rgraph" || is_graph_file(&path);
        if let Some(folder) = path.parent() {
            self.add_graphs(folder, 1);
        }
        let is_new = !path.is_file();
        self.hold(file, Document { uri: uri.to_owned(), path, version, text, is_graph });
        if is_new {
            self.start_afresh();
        }
        Some(file)
    }

    /// Makes `document` the text of `file`.
    fn hold(&mut self, file: FileId, document: Document) {
        if document.is_graph {
            self.roots.insert(file, (document.path.clone(), Known::default()));
        }
        let uri = document.uri.clone();
        let earlier = self.documents.insert(file, document);
        self.doubles.extend(earlier.filter(|it| it.uri != uri).map(|it| (file, it)));
        self.restore(file);
        // A graph that could not read the file does not count it among its own.
        self.forget_results();
    }

    /// Of the documents of one file, the last that a message was about counts. Returns whether
    /// that is now another.
    pub fn turn_to(&mut self, uri: &str) -> bool {
        self.bring_forward(|(_, document)| document.uri == uri)
    }

    fn bring_forward(&mut self, is_it: impl Fn(&(FileId, Document)) -> bool) -> bool {
        let Some(at) = self.doubles.iter().rposition(is_it) else { return false };
        let (file, document) = self.doubles.remove(at);
        self.hold(file, document);
        true
    }

    /// Takes in the changes of a `didChange`.
    pub fn change(&mut self, uri: &str, version: Value, changes: &[Value]) -> Option<FileId> {
        let file = self.file_at(uri);
        let document = self.documents.get_mut(&file)?;
        let text = Rc::make_mut(&mut document.text);
        changes.iter().for_each(|change| _ = text.change(change));
        document.version = version;
        let roots: Vec<_> = self.roots.keys().copied().collect();
        let stale: Vec<_> = roots.into_iter().filter(|&root| self.reads(root, file)).collect();
        stale.into_iter().for_each(|root| *self.known(root) = Known::default());
        self.restore(file);
        self.symbols = None;
        Some(file)
    }

    pub fn close(&mut self, uri: &str) {
        let file = self.file_at(uri);
        let Some(document) = self.documents.remove(&file) else { return };
        if self.bring_forward(|(other, _)| *other == file) {
            return;
        }
        self.restore(file);
        self.forget_results();
        if !document.path.is_file() {
            self.roots.remove(&file);
            self.start_afresh();
        }
    }

    /// Has the compiler read a file as it now is, in the editor or else on disk.
    pub fn restore(&mut self, file: FileId) {
        let text = self.documents.get(&file).map(|document| document.text.as_str());
        self.compiler.edit(self.names[file.0].path(), text);
    }
}
