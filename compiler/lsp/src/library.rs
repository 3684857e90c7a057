//! Read-only copies of the built-in `std/` files, since an editor can only show what is on disk.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// They are written when first needed, and removed when the server ends.
#[derive(Default)]
pub struct Library(Option<TempDir>);

impl Library {
    /// Where the copy of the file with this name is.
    pub fn path(&mut self, name: &str) -> io::Result<PathBuf> {
        let folder = match &self.0 {
            Some(folder) => folder,
            None => self.0.insert(write_copies()?),
        };
        Ok(folder.path().join(name))
    }

    /// The name of the file that `path` is a copy of.
    pub fn name(&self, path: &Path) -> Option<String> {
        let [folder, path] = [self.0.as_ref()?.path(), path].map(|it| it.canonicalize().ok());
        let inside = path?.strip_prefix(folder?).ok()?.to_owned();
        let mut names = rgraph_shaders::FILES.iter().map(|(name, _)| *name);
        names.find(|name| Path::new(name) == inside).map(str::to_owned)
    }
}

fn write_copies() -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("rgraph-").tempdir()?;
    for (name, text) in rgraph_shaders::FILES {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        std::fs::write(&path, text)?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(&path, permissions)?;
    }
    Ok(folder)
}
