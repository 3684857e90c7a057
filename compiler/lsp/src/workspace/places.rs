//! Files and places in them, as the server, the compiler and the protocol each name them.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use rgraph_spirv::{FileName, Location};
use serde_json::{Value, json};

use super::Workspace;
use crate::text::Text;
use crate::uri::{self, file_uri};

/// A file, by whichever path it is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub(super) usize);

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

impl Workspace {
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
    pub(super) fn path_of(&self, uri: &str) -> PathBuf {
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
}
