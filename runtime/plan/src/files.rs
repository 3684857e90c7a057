//! Writes files whole or not at all, for the tools on both sides of a bundle.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Replaces the file at `path` with `bytes`. If this fails, or the process is killed, the
/// earlier file stays as it was. A link stays a link, and a device or a pipe is written to.
/// The file keeps its mode and, as far as this process may give them, its owner and group.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let Some((mut draft, target)) = draft(path.as_ref())? else {
        return std::fs::write(path, bytes);
    };
    draft.write_all(bytes.as_ref())?;
    if let Ok(earlier) = target.metadata() {
        #[cfg(unix)]
        keep_owner(draft.as_file(), &earlier);
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Only root may give a file away, but a user may give it any group of theirs.
#[cfg(unix)]
fn keep_owner(draft: &File, earlier: &std::fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let group = Some(earlier.gid());
    _ = fchown(draft, Some(earlier.uid()), group).or_else(|_| fchown(draft, None, group));
}

/// Finds out, before long work, whether [`write_atomically`] could start. It leaves nothing.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    draft(path.as_ref()).map(drop)
}

/// A new file beside the one to replace, and that one's path. `None` for a device or a pipe.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    match path.metadata() {
        Ok(earlier) if earlier.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(earlier) if !earlier.is_file() => return Ok(None),
        _ => {}
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    Ok(Some((draft, target)))
}
