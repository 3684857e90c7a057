//! Writes files whole or not at all, for the tools on both sides of a bundle.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// A file that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    /// As it was given.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

/// The next contents of a file. They have no name until they are [committed](Self::commit), so a
/// process that fails or is killed before leaves the earlier file as it was, and nothing beside it.
///
/// A link stays a link, and a device or a pipe is written to at once. The file keeps its mode and,
/// as far as this process may give them, its owner and group.
#[derive(Debug)]
pub struct Draft {
    path: PathBuf,
    file: File,
    /// The file to replace, with links followed. `None` for a device or a pipe.
    target: Option<PathBuf>,
}

impl Draft {
    /// Starts the file at `path` with `bytes`.
    pub fn new(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<Self, WriteError> {
        let path = path.as_ref();
        let open = || match target(path)? {
            Some(target) => Ok((tempfile::tempfile_in(folder(&target))?, Some(target))),
            None => Ok((File::create(path)?, None)),
        };
        let (file, target) = open().map_err(at(path))?;
        let mut draft = Self { path: path.to_owned(), file, target };
        draft.append(bytes).map(|()| draft)
    }

    /// Adds to its end.
    pub fn append(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
        self.file.write_all(bytes.as_ref()).map_err(at(&self.path))
    }

    /// Replaces the files, each in one step, and none until all are on the disk. Between naming a
    /// draft and that step, a kill leaves it beside its file as `.tmpXXXXXX`.
    pub fn commit(drafts: impl IntoIterator<Item = Self>) -> Result<(), WriteError> {
        let on_disk = |draft: Self| Some((draft.path, draft.file, draft.target?));
        let drafts: Vec<_> = drafts.into_iter().filter_map(on_disk).collect();
        for (path, file, target) in &drafts {
            keep_access(file, target).and_then(|()| file.sync_all()).map_err(at(path))?;
        }
        let names = drafts.iter().map(|(path, file, target)| name(file, target).map_err(at(path)));
        for (name, (path, _, target)) in
            names.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&drafts)
        {
            name.persist(target).map_err(|failure| at(path)(failure.error))?;
        }
        Ok(())
    }
}

/// Replaces the file at `path` with `bytes`, as a [`Draft`] does.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    Draft::new(path, bytes).and_then(|draft| Draft::commit([draft])).map_err(|error| error.cause)
}

/// Finds out, before long work, whether a [`Draft`] could start. It opens no device or pipe.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    target(path.as_ref())?.map_or(Ok(()), |it| tempfile::tempfile_in(folder(&it)).map(drop))
}

fn at(path: &Path) -> impl Fn(io::Error) -> WriteError {
    move |cause| WriteError { path: path.to_owned(), cause }
}

fn target(path: &Path) -> io::Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(earlier) if earlier.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(earlier) if !earlier.is_file() => Ok(None),
        Ok(_) => path.canonicalize().map(Some),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(_) => {
            let target = std::path::absolute(path)?;
            match target.read_link() {
                // It names a file that is still to be made. A ring of links is another error.
                Ok(next) => self::target(&folder(&target).join(next)),
                Err(_) => folder(&target).metadata().map(|_| Some(target)),
            }
        }
    }
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Opens `file` to the same users as `target`.
fn keep_access(file: &File, target: &Path) -> io::Result<()> {
    if let Ok(earlier) = target.metadata() {
        #[cfg(unix)]
        keep_owner(file, &earlier);
        file.set_permissions(earlier.permissions())?;
    }
    Ok(())
}

/// Only root may give a file away, but a user may give it any group of theirs.
#[cfg(unix)]
fn keep_owner(draft: &File, earlier: &std::fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let group = Some(earlier.gid());
    _ = fchown(draft, Some(earlier.uid()), group).or_else(|_| fchown(draft, None, group));
}

/// Gives `file` a name beside `target`, or a copy of it where the system can't do that.
fn name(mut file: &File, target: &Path) -> io::Result<TempPath> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        let link = |name: &Path| Ok(linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
        if let Ok(linked) = Builder::new().make_in(folder(target), link) {
            return Ok(linked.into_temp_path());
        }
    }
    let mut copy = Builder::new().make_in(folder(target), |name| File::create_new(name))?;
    keep_access(copy.as_file(), target)?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.into_temp_path())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_a_file_that_is_still_to_be_made_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let [link, file, ring] = ["link", "file", "ring"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("file", &link).unwrap();
        write_atomically(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(std::fs::read(file).unwrap(), b"new");
        std::os::unix::fs::symlink("ring", &ring).unwrap();
        assert!(write_atomically(&ring, "new").is_err());
    }
}
