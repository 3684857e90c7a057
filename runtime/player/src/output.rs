//! Files that appear whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rgraph_renderer::{FrameStats, Picture};

/// A file that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// A file's contents, which wait in memory so that an interrupted run leaves nothing behind.
pub struct Output {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Output {
    /// Tries the path at once, so that a bad one shows before any rendering.
    pub fn new(path: &Path) -> Result<Self, WriteError> {
        let mut output = Self { path: path.to_owned(), bytes: Vec::new() };
        output.attempt(|output| rgraph_plan::check_writable(&output.path))?;
        Ok(output)
    }

    pub fn add_png(&mut self, picture: &Picture) -> Result<(), WriteError> {
        self.attempt(|output| {
            let [width, height] = picture.extent;
            let mut encoder = png::Encoder::new(&mut output.bytes, width, height);
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&picture.rgba)?;
            Ok(writer.finish()?)
        })
    }

    pub fn add_json_line(&mut self, stats: &FrameStats) -> Result<(), WriteError> {
        self.attempt(|output| {
            serde_json::to_writer(&mut output.bytes, stats)?;
            writeln!(output.bytes)
        })
    }

    /// Replaces the file.
    pub fn save(mut self) -> Result<(), WriteError> {
        self.attempt(|output| rgraph_plan::write_atomically(&output.path, &output.bytes))
    }

    fn attempt(
        &mut self,
        step: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        step(self).map_err(|cause| WriteError { path: self.path.clone(), cause })
    }
}
