//! The files that a run writes, which appear whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rgraph_plan::{Draft, WriteError};
use rgraph_renderer::Picture;

use crate::stage::Finished;

/// `--out` and `--profile`.
pub struct Outputs {
    picture: Option<Draft>,
    profile: Option<Draft>,
    has_frames: bool,
}

impl Outputs {
    /// Starts the files at once, so that a bad path shows before any rendering.
    pub fn new(picture: Option<&Path>, profile: Option<&Path>) -> Result<Self, WriteError> {
        let start = |path: Option<&Path>| path.map(|path| Draft::new(path, [])).transpose();
        Ok(Self { picture: start(picture)?, profile: start(profile)?, has_frames: false })
    }

    /// Takes frames in their order. Only the last of a run may have a picture.
    pub fn add(&mut self, frames: Vec<Finished>) -> Result<(), WriteError> {
        for frame in frames {
            self.has_frames = true;
            if let Some(file) = &mut self.profile {
                file.append(frame.stats + "\n")?;
            }
            if let Some((file, picture)) = self.picture.as_mut().zip(frame.picture) {
                file.append(png(&picture))?;
            }
        }
        Ok(())
    }

    /// Replaces the files, unless there was no frame.
    pub fn save(self) -> Result<(), WriteError> {
        Draft::commit(
            [self.picture, self.profile].into_iter().flatten().filter(|_| self.has_frames),
        )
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
    Draft::commit([Draft::new(&path, png(picture))?]).map(|()| path)
}

fn png(&Picture { extent: [width, height], ref rgba }: &Picture) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(rgba)?;
        writer.finish()
    });
    written.expect("a picture has four bytes for each pixel, and at least one");
    bytes
}
