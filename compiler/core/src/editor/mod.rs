//! What an editor asks of the compiler: what names mean, what may be typed, and a compiler that
//! keeps all that an edit leaves alone.
//!
//! It serves `rgraph-lsp` alone, and may change in any release.

mod complete;
mod index;
mod names;

use std::path::Path;

use rgraph_spirv::{FileName, Files};

pub use crate::link::survey::{ResourceFacts, Survey};
pub use crate::source::Span;
pub use complete::Completion;
pub use index::{Binding, Declaration, Index, Kind, ShaderWord};

use crate::Compiler;
use crate::compiler::Goal;
use crate::diagnostic::Report;
use crate::unit::Unit;

/// Whether a file is a graph's, going by its name.
pub fn is_graph_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rgraph"))
}

/// Whether `c` may stand in a name, after its first character.
pub fn is_name_character(c: char) -> bool {
    pest::unicode::XID_CONTINUE(c)
}

/// Whether `text` can be the name of a declaration.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c| c == '_' || pest::unicode::XID_START(c))
        && text.chars().all(is_name_character)
        && text.len() <= crate::limits::NAME_BYTES
}

impl Compiler {
    /// From now on the file at `path` holds `text`, or with `None` what is on disk now. Only what
    /// depends on it is parsed and compiled again.
    pub fn edit(&mut self, path: &Path, text: Option<&str>) {
        let stale = self.files.edit(path, text);
        if !is_graph_file(path) {
            self.shaders.forget(&stale);
        }
    }

    /// The files that it has read.
    #[doc(hidden)]
    pub fn files(&mut self) -> &mut Files {
        &mut self.files
    }

    /// What each name means in a file and in those that it uses. No shader is compiled.
    #[doc(hidden)]
    pub fn index(&mut self, path: &Path) -> Index {
        self.index_with_hole(path, None)
    }

    /// What checking a file finds out about its resources and shaders, even if it has errors.
    #[doc(hidden)]
    pub fn survey(&mut self, path: &Path) -> Survey {
        let mut survey = Survey::default();
        if let Ok(root) = self.files.text(&FileName::Disk(path.to_owned())) {
            self.compile_file(root, Goal::Diagnostics, Some(&mut survey));
        }
        survey
    }

    /// `hole` is a file's identity and an offset in it, at which to note the visible names.
    fn index_with_hole(&mut self, path: &Path, hole: Option<(&FileName, u32)>) -> Index {
        let Ok(root) = self.files.text(&FileName::Disk(path.to_owned())) else {
            return Index::default();
        };
        let unit = Unit::load(root, &mut self.files, &mut self.parsed, &mut Report::default());
        let hole = hole.and_then(|(name, start)| {
            let mut all = unit.sources.all().iter();
            let file = all.position(|file| self.files.identity(&file.name) == *name)? as u32;
            Some(Span { file, start, end: start })
        });
        let mut index = names::resolve(&unit, hole);
        for (span, file) in &mut index.paths {
            let path = unit.sources.text(*span).trim_matches('"');
            *file = self.files.find(path, &unit.sources.file(*span).name);
        }
        index.is_partial |= unit.files.len() < unit.sources.all().len();
        index.sources = unit.sources;
        index
    }
}
