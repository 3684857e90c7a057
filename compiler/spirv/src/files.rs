//! Finds and reads the files that a graph names, and remembers which were read.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The largest graph, shader or SPIR-V file, in bytes.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Where a file is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileName {
    /// On disk, by the path to show in messages.
    Disk(PathBuf),
    /// In the built-in library, such as `std/taa.rgraph`.
    Std(String),
}

impl FileName {
    /// The name as a path, to show or to take apart.
    pub fn path(&self) -> &Path {
        match self {
            Self::Disk(path) => path,
            Self::Std(name) => Path::new(name),
        }
    }

    /// The name without its folder.
    pub(crate) fn short(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// A text file, without its byte-order mark.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Where it is.
    pub name: FileName,
    /// What it holds.
    pub text: String,
}

/// A range of bytes in a text file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file that the user wrote.
    pub file: Arc<SourceFile>,
    /// The bytes of [`SourceFile::text`].
    pub range: Range<usize>,
}

/// The search path, and each file read so far. One compilation reads a file once.
#[derive(Debug, Default)]
pub struct Files {
    include: Vec<PathBuf>,
    texts: HashMap<FileName, Arc<SourceFile>>,
    read: Vec<PathBuf>,
}

impl Files {
    /// Looks in these folders, in order, after that of the file that names another.
    pub fn new(include: Vec<PathBuf>) -> Self {
        Self { include, ..Self::default() }
    }

    /// The folders given to [`Files::new`].
    pub fn include(&self) -> &[PathBuf] {
        &self.include
    }

    /// The file that `from` means by `path`, if there is one.
    pub fn find(&self, path: &str, from: &FileName) -> Option<FileName> {
        let in_library = |name: String| rgraph_shaders::file(&name).map(|_| FileName::Std(name));
        match from {
            _ if path.starts_with("std/") => in_library(path.to_owned()),
            FileName::Std(name) => in_library(format!("{}/{path}", name.rsplit_once('/')?.0)),
            FileName::Disk(from) => (from.parent().into_iter())
                .chain(self.include.iter().map(PathBuf::as_path))
                .map(|folder| folder.join(path))
                .find(|candidate| candidate.is_file())
                .map(FileName::Disk),
        }
    }

    /// Reads a binary file.
    pub fn bytes(&mut self, name: &FileName) -> io::Result<Vec<u8>> {
        match name {
            FileName::Std(name) => {
                Ok(rgraph_shaders::file(name).ok_or(io::ErrorKind::NotFound)?.into())
            }
            FileName::Disk(path) => {
                self.depend_on(path);
                let mut bytes = Vec::new();
                std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
                if bytes.len() as u64 > MAX_FILE_BYTES {
                    let cause = format!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20);
                    return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
                }
                Ok(bytes)
            }
        }
    }

    /// Reads a UTF-8 text file.
    pub fn text(&mut self, name: &FileName) -> io::Result<Arc<SourceFile>> {
        if let Some(file) = self.texts.get(name) {
            return Ok(file.clone());
        }
        let text = String::from_utf8(self.bytes(name)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            io::Error::new(io::ErrorKind::InvalidData, format!("line {line} is not UTF-8 text"))
        })?;
        Ok(self.provide(name.clone(), &text))
    }

    /// Uses `text` in place of what the file holds on disk.
    pub fn provide(&mut self, name: FileName, text: &str) -> Arc<SourceFile> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let file = Arc::new(SourceFile { name: name.clone(), text });
        self.texts.insert(name, file.clone());
        file
    }

    /// Notes a file that another program read for this compilation.
    pub fn depend_on(&mut self, path: &Path) {
        self.read.push(path.to_owned());
    }

    /// Every file on disk that was read, or tried, sorted.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let mut paths = self.read.clone();
        paths.sort();
        paths.dedup();
        paths
    }
}
