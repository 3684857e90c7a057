//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rgraph_renderer::{FrameStats, Picture};

/// A file that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// A file that replaces the one at its path only when it is [kept](Self::keep).
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// The draft, and where it goes. `None` for a pipe or a device, which is written in place.
    draft: Option<(tempfile::TempPath, PathBuf)>,
}

impl Output {
    /// Opens it at once, so that a bad path shows before any rendering.
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        Self::open(path).map_err(|cause| WriteError { path: path.to_owned(), cause })
    }

    fn open(path: &Path) -> io::Result<Self> {
        let (file, draft) = if path.exists() && !path.is_file() {
            (File::create(path)?, None)
        } else {
            // Through a link, the file that it names is the one replaced.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
            let create = |path: &Path| File::create_new(path);
            let (file, draft) = tempfile::Builder::new().make_in(folder, create)?.into_parts();
            (file, Some((draft, target)))
        };
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file), draft })
    }

    pub fn write_png(&mut self, picture: &Picture) -> Result<(), WriteError> {
        self.write(|file| {
            let mut encoder = png::Encoder::new(file, picture.extent[0], picture.extent[1]);
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&picture.rgba)?;
            Ok(writer.finish()?)
        })
    }

    pub fn write_json_line(&mut self, stats: &FrameStats) -> Result<(), WriteError> {
        self.write(|file| {
            serde_json::to_writer(&mut *file, stats)?;
            writeln!(file)
        })
    }

    /// Puts the file in its place.
    pub fn keep(mut self) -> Result<(), WriteError> {
        let draft = self.draft.take();
        self.write(|file| {
            file.flush()?;
            draft.map_or(Ok(()), |(draft, target)| Ok(draft.persist(target)?))
        })
    }

    fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        write(&mut self.file).map_err(|cause| WriteError { path: self.path.clone(), cause })
    }
}
