//! Writes files whole or not at all.

use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` with `bytes`. If this fails, or the process is killed, the
/// earlier file stays as it was.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    // A link stays a link, and a device or a pipe is written to, not replaced.
    let path = path.as_ref().canonicalize().unwrap_or_else(|_| path.as_ref().to_owned());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes.as_ref())?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
