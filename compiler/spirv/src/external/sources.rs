//! The files of one shader, and the paths by which its compiler knows them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::cache::Defines;
use crate::files::real_path;
use crate::lines::lines;
use crate::text::{self, Comments};
use crate::{FileName, Files, ShaderError, SourceFile};

/// A source file, and its text without comments.
pub struct Source {
    pub file: Arc<SourceFile>,
    pub code: String,
}

impl Source {
    /// Its text, with `/` for each `\` in a path that it names. Only on Windows do compilers take both.
    fn portable_text(&self) -> Cow<'_, str> {
        let (mut text, mut start) = (Cow::from(&self.file.text), 0);
        for line in lines(&self.code) {
            if let Some(open) = line.find(['"', '<'])
                && let Some(length) = line[open + 1..].find(['"', '>'])
                && let path = &line[open + 1..][..length]
                && path.contains('\\')
                && named_file(line).is_some()
            {
                let at = start + open + 1;
                text.to_mut().replace_range(at..at + length, &path.replace('\\', "/"));
            }
            start += line.len();
        }
        text
    }
}

/// A shader's file, then all that it may include or import under any defines.
pub struct Sources {
    pub list: Vec<Source>,
    /// Whether no name can come from elsewhere: from a file that wasn't read, or from `##`.
    pub complete: bool,
    /// Each way to spell a file that they name; `None` if only the compiler knows them all.
    spellings: Option<BTreeSet<String>>,
    by_real_path: HashMap<PathBuf, usize>,
    /// The folder under which the compiler reads copies, if it does.
    mirror: Option<PathBuf>,
}

impl Sources {
    pub fn scan(files: &mut Files, root: &FileName) -> Result<Self, ShaderError> {
        files.text(root).map_err(|error| ShaderError::unreadable(root, &error))?;
        let mut sources = Self {
            list: Vec::new(),
            complete: true,
            spellings: Some(BTreeSet::new()),
            by_real_path: HashMap::new(),
            mirror: None,
        };
        sources.add(files, root);
        let mut next = 0;
        while let Some(Source { file, code }) = sources.list.get(next) {
            let mut found = Vec::new();
            sources.spellings.take_if(|_| code.contains("__has_include"));
            for spellings in lines(code).map(str::trim_end).filter_map(named_file) {
                sources.complete &= !spellings.is_empty();
                found.extend(spellings.iter().find_map(|path| files.find(path, &file.name)));
                sources.spellings.take_if(|_| spellings.is_empty());
                if let Some(all) = &mut sources.spellings {
                    all.extend(spellings.iter().map(|path| path.replace('\\', "/")));
                }
            }
            for name in found {
                sources.add(files, &name);
            }
            next += 1;
        }
        let places = sources.places(files.include()).into_iter().flatten();
        places.filter(|path| !path.is_file()).for_each(|path| files.note_missed(path));
        Ok(sources)
    }

    fn add(&mut self, files: &mut Files, name: &FileName) -> Option<Arc<SourceFile>> {
        let path = real_path(name.path());
        if !self.by_real_path.contains_key(&path) {
            let Ok(file) = files.text(name) else {
                self.complete = false;
                return None;
            };
            let code = text::without_comments(&file.text, Comments::Flat);
            let code = code.unwrap_or_else(|_| file.text.clone());
            self.complete &= !code.contains("##");
            self.by_real_path.insert(path.clone(), self.list.len());
            self.list.push(Source { file, code });
        }
        Some(self.list[self.by_real_path[&path]].file.clone())
    }

    /// Every file that some compiler could take for one that is named.
    pub fn candidates(&self, include: &[PathBuf]) -> Option<Vec<PathBuf>> {
        Some(self.places(include)?.into_iter().filter(|path| path.is_file()).collect())
    }

    /// Where compilers look for those. They differ in where, and in what order: glslang and DXC
    /// also try the folders of the files further out.
    fn places(&self, include: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let spellings = self.spellings.as_ref()?;
        let own = self.list.iter().filter_map(|source| source.file.name.path().parent());
        let folders: BTreeSet<&Path> = own.chain(include.iter().map(PathBuf::as_path)).collect();
        let paths = folders.iter().flat_map(|folder| spellings.iter().map(|it| folder.join(it)));
        let paths = paths.flat_map(|path| {
            let is_slang = path.extension().is_some_and(|ending| ending == "slang");
            is_slang.then(|| path.with_extension("slang-module")).into_iter().chain([path])
        });
        Some(paths.collect())
    }

    /// The file that the compiler means by `path`. It becomes a dependency.
    pub fn resolve(&mut self, files: &mut Files, path: &Path) -> Option<Arc<SourceFile>> {
        let real = real_path(path);
        let copied =
            self.by_real_path.iter().find(|(known, _)| self.copy(known) == Some(real.clone()));
        match copied {
            Some((_, &index)) => Some(self.list[index].file.clone()),
            None if path.is_file() => self.add(files, &FileName::Disk(path.into())),
            None => None,
        }
    }

    /// glslang refuses a byte-order mark, and no compiler sees an editor's unsaved text. If any
    /// file's portable text differs on disk, this writes all of them under `folder`, laid out as they really are.
    pub fn mirror_if_needed(&mut self, folder: &Path) -> io::Result<()> {
        if !self.are_on_disk() {
            self.mirror = Some(real_path(folder).join("sources"));
        }
        for (path, &index) in &self.by_real_path {
            if let Some(copy) = self.copy(path) {
                std::fs::create_dir_all(copy.parent().unwrap_or(folder))?;
                std::fs::write(copy, &*self.list[index].portable_text())?;
            }
        }
        Ok(())
    }

    fn are_on_disk(&self) -> bool {
        self.list.iter().all(|source| {
            let saved = std::fs::read(source.file.name.path());
            saved.is_ok_and(|it| it == source.portable_text().as_bytes())
        })
    }

    /// Whether a compiler that has just ended had these texts, and not ones saved since the scan.
    pub fn were_seen_as_read(&self) -> bool {
        self.mirror.is_some() || self.are_on_disk()
    }

    /// The defines that may matter to these files.
    pub fn mentioned(&self, defines: &Defines) -> Defines {
        let mut mentioned = defines.clone();
        mentioned.retain(|name, _| {
            !self.complete || self.list.iter().any(|it| text::has_word(&it.file.text, name))
        });
        mentioned
    }

    fn copy(&self, real: &Path) -> Option<PathBuf> {
        let names = real.components().filter(|part| matches!(part, Component::Normal(_)));
        Some(self.mirror.as_ref()?.join(PathBuf::from_iter(names)))
    }

    /// The path to give the compiler for the shader's own file, and the folders to search.
    pub fn arguments(&self, include: &[PathBuf]) -> (PathBuf, Vec<PathBuf>) {
        let root = self.list[0].file.name.path();
        // After `./`, no name is an option or a response file.
        let plain = |path: &Path| Path::new(".").join(path);
        let originals = include.iter().map(|folder| plain(folder));
        match self.copy(&real_path(root)) {
            None => (plain(root), originals.collect()),
            Some(copy) => {
                let copies = include.iter().filter_map(|folder| self.copy(&real_path(folder)));
                (copy, copies.chain(root.parent().map(plain)).chain(originals).collect())
            }
        }
    }
}

/// If the line includes or imports a file, the paths that it may have; none if a macro names it.
fn named_file(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let directive =
        line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include"));
    if let Some(argument) = directive {
        return Some(
            argument.split(['"', '<', '>']).nth(1).map(str::to_owned).into_iter().collect(),
        );
    }
    let line = line.strip_prefix("__exported ").unwrap_or(line);
    let module = line.strip_prefix("import ").or(line.strip_prefix("__include "))?;
    let module = module.split(';').next()?.trim().trim_matches('"').trim_end_matches(".slang");
    let path = format!("{}.slang", module.replace('.', "/"));
    Some(vec![format!("{module}.slang"), path.replace('_', "-"), path])
}
