//! Finds and reads the files that a graph names, and remembers which were read.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::line_at;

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

fn read_bytes(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = format!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let (line, _) = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        io::Error::new(io::ErrorKind::InvalidData, format!("line {line} is not UTF-8 text"))
    })
}

/// Reads UTF-8 text within the limit of a file, with its byte-order mark if it has one.
pub fn read_text(source: impl Read) -> io::Result<String> {
    decode(read_bytes(source)?)
}

/// The one path of a file, which need not exist. On Windows it has no `\\?\` if it can do without,
/// since shader compilers cannot follow an include from such a path.
pub fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let beside = || Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        beside().unwrap_or(path)
    })
}

/// The search path, and each file read so far. One compilation reads a file once.
#[derive(Debug, Default)]
pub struct Files {
    include: Vec<PathBuf>,
    texts: HashMap<FileName, Arc<SourceFile>>,
    read: BTreeSet<PathBuf>,
    missed: BTreeSet<PathBuf>,
    identities: HashMap<FileName, FileName>,
    /// What an editor holds, by identity.
    unsaved: HashMap<FileName, Arc<str>>,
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

    /// The file that `from` means by `path`, if there is one. On every system, `\` is `/`.
    pub fn find(&mut self, path: &str, from: &FileName) -> Option<FileName> {
        let path = &path.replace('\\', "/");
        let in_library = |name: String| rgraph_shaders::file(&name).map(|_| FileName::Std(name));
        match from {
            _ if path.starts_with("std/") => in_library(path.to_owned()),
            FileName::Std(name) => in_library(format!("{}/{path}", name.rsplit_once('/')?.0)),
            FileName::Disk(from) => {
                let folders = from.parent().into_iter().chain(self.include.iter().map(|it| &**it));
                for candidate in folders.map(|folder| folder.join(path)) {
                    let is_unsaved =
                        || self.unsaved.contains_key(&FileName::Disk(real_path(&candidate)));
                    if candidate.is_file() || !self.unsaved.is_empty() && is_unsaved() {
                        return Some(FileName::Disk(candidate));
                    }
                    self.missed.insert(candidate);
                }
                None
            }
        }
    }

    /// Notes a path at which another program may look, and would find no file.
    pub(crate) fn note_missed(&mut self, path: PathBuf) {
        self.missed.insert(path);
    }

    /// The paths at which no file was found, and a new one could change the result.
    pub fn missed(&self) -> impl Iterator<Item = &Path> {
        self.missed.iter().map(PathBuf::as_path)
    }

    /// The same for all names of one file.
    pub fn identity(&mut self, name: &FileName) -> FileName {
        identity(&mut self.identities, name).clone()
    }

    /// From now on the file at `path` holds `text`, by whichever name it is reached; with `None`,
    /// it is read again. Gives the names under which it had been read.
    pub fn edit(&mut self, path: &Path, text: Option<&str>) -> Vec<FileName> {
        let edited = self.identity(&FileName::Disk(path.to_owned()));
        let stale =
            self.texts.extract_if(|name, _| *identity(&mut self.identities, name) == edited);
        let stale = stale.map(|(name, _)| name).collect();
        match text {
            Some(text) => self.unsaved.insert(edited, text.into()),
            None => self.unsaved.remove(&edited),
        };
        stale
    }

    /// Reads a binary file.
    pub fn bytes(&mut self, name: &FileName) -> io::Result<Vec<u8>> {
        match name {
            FileName::Std(name) => {
                Ok(rgraph_shaders::file(name).ok_or(io::ErrorKind::NotFound)?.into())
            }
            FileName::Disk(path) => {
                self.depend_on(path);
                read_bytes(std::fs::File::open(path)?)
            }
        }
    }

    /// Reads a UTF-8 text file.
    pub fn text(&mut self, name: &FileName) -> io::Result<Arc<SourceFile>> {
        if let Some(file) = self.texts.get(name) {
            return Ok(file.clone());
        }
        if !self.unsaved.is_empty()
            && let Some(text) = self.unsaved.get(identity(&mut self.identities, name)).cloned()
        {
            return Ok(self.provide(name.clone(), &text));
        }
        let text = decode(self.bytes(name)?)?;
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
        self.read.insert(path.to_owned());
    }

    /// Every file on disk that was read, or tried, sorted.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        self.read.iter().cloned().collect()
    }
}

fn identity<'a>(known: &'a mut HashMap<FileName, FileName>, name: &'a FileName) -> &'a FileName {
    match name {
        FileName::Std(_) => name,
        FileName::Disk(_) if known.contains_key(name) => &known[name],
        FileName::Disk(path) => {
            known.entry(name.clone()).or_insert(FileName::Disk(real_path(path)))
        }
    }
}
