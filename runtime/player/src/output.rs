//! Files that appear whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rgraph_renderer::Picture;

use crate::stage::Finished;

/// A file that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// `--out` and `--profile`.
pub struct Outputs {
    picture: Option<Output>,
    profile: Option<Output>,
}

impl Outputs {
    pub fn new(picture: Option<&Path>, profile: Option<&Path>) -> Result<Self, WriteError> {
        let [picture, profile] = [picture, profile].map(|path| path.map(Output::new).transpose());
        Ok(Self { picture: picture?, profile: profile? })
    }

    /// Takes frames in their order. Only the last of a run may have a picture.
    pub fn add(&mut self, frames: Vec<Finished>) -> Result<(), WriteError> {
        for frame in frames {
            if let Some(file) = &mut self.profile {
                file.bytes.extend(frame.stats.as_bytes().iter().chain(b"\n"));
            }
            if let Some((file, pixels)) = self.picture.as_mut().zip(frame.picture) {
                file.add_png(&pixels)?;
            }
        }
        Ok(())
    }

    pub fn save(self) -> Result<(), WriteError> {
        let files = [self.picture, self.profile].into_iter().flatten();
        files.filter(|file| !file.bytes.is_empty()).try_for_each(Output::save)
    }
}

/// Writes to standard output. A reader that has left, as `head` does, is no failure.
pub fn print(text: &str) -> Result<(), WriteError> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(WriteError { path: "to standard output".into(), cause })
        }
        _ => Ok(()),
    }
}

/// Writes a picture to the working folder, under the first number that is free.
pub fn save_screenshot(picture: &Picture) -> Result<PathBuf, WriteError> {
    let mut names = (1u64..).map(|number| PathBuf::from(format!("rgplay-{number:04}.png")));
    let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    let mut output = Output::new(&path)?;
    output.add_png(picture)?;
    output.save().map(|()| path)
}

/// A file's contents, which wait in memory so that an interrupted run leaves nothing behind.
struct Output {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Output {
    /// Tries the path at once, so that a bad one shows before any rendering.
    fn new(path: &Path) -> Result<Self, WriteError> {
        let mut output = Self { path: path.to_owned(), bytes: Vec::new() };
        output.attempt(|output| rgraph_plan::check_writable(&output.path))?;
        Ok(output)
    }

    fn add_png(&mut self, picture: &Picture) -> Result<(), WriteError> {
        self.attempt(|output| {
            let [width, height] = picture.extent;
            let mut encoder = png::Encoder::new(&mut output.bytes, width, height);
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&picture.rgba)?;
            Ok(writer.finish()?)
        })
    }

    /// Replaces the file.
    fn save(mut self) -> Result<(), WriteError> {
        self.attempt(|output| rgraph_plan::write_atomically(&output.path, &output.bytes))
    }

    fn attempt(
        &mut self,
        step: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        step(self).map_err(|cause| WriteError { path: self.path.clone(), cause })
    }
}
