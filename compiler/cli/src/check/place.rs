//! Labels as a CI service wants them: by their path in the repository.

use std::path::{Path, PathBuf};

use rgraph_compiler::{Diagnostic, Label};
use rgraph_spirv::{FileName, Location, real_path};

/// The folder that paths start at: the top of the repository, or else the current folder.
pub struct Root(PathBuf);

/// A file, with `/` between the parts of its path.
pub enum File {
    /// Below the root, and relative to it.
    Inside(String),
    /// Elsewhere on disk, and absolute.
    Outside(String),
    /// In the built-in library.
    Std(String),
}

pub struct Place<'a> {
    pub file: File,
    /// Line and column, from 1.
    pub start: (usize, usize),
    /// Those of the character after the last.
    pub end: (usize, usize),
    pub remark: &'a str,
}

impl File {
    pub fn path(&self) -> &str {
        let (Self::Inside(path) | Self::Outside(path) | Self::Std(path)) = self;
        path
    }
}

impl Root {
    pub fn find() -> Self {
        let here = real_path(Path::new("."));
        Self(here.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&here).to_owned())
    }

    /// The labels of `diagnostic`. The first is one in the repository, if there is any.
    pub fn places<'a>(&self, diagnostic: &'a Diagnostic) -> Vec<Place<'a>> {
        let mut places: Vec<_> = diagnostic.labels.iter().map(|it| self.place(it)).collect();
        if let Some(inside) = places.iter().position(|it| matches!(it.file, File::Inside(_))) {
            places[..=inside].rotate_right(1);
        }
        places
    }

    fn place<'a>(&self, label: &'a Label) -> Place<'a> {
        let Location { file, range } = &label.location;
        let location = Location { file: file.clone(), range: range.end..range.end };
        Place {
            file: self.file(&file.name),
            start: label.line_column(),
            end: Label { location, text: String::new() }.line_column(),
            remark: &label.text,
        }
    }

    fn file(&self, name: &FileName) -> File {
        let text = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let FileName::Disk(path) = name else { return File::Std(text(name.path())) };
        let real = real_path(path);
        match real.strip_prefix(&self.0) {
            Ok(relative) => File::Inside(text(relative)),
            Err(_) => File::Outside(text(&real)),
        }
    }
}
