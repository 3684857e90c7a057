//! `rgc new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use crate::failure::{Failure, Outcome};
use crate::{output, terminal};

const FILES: [(&str, &str); 3] = [
    ("frame.rgraph", include_str!("project/frame.rgraph")),
    ("frame.wgsl", include_str!("project/frame.wgsl")),
    ("README.md", include_str!("project/README.md")),
];

/// Makes a small project: a graph and its shaders, ready to check and run
#[derive(Args)]
pub struct New {
    /// Where. It is made if it is missing, and no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn run(self) -> Outcome {
        let mut made = Vec::new();
        if let Err((path, error)) = self.write(&mut made) {
            // The first error is the one to tell of.
            made.iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(match error.kind() {
                io::ErrorKind::AlreadyExists => {
                    Failure::file(&path, "it exists already, so nothing was written")
                }
                _ => output::unwritable(&path, &error),
            });
        }
        terminal::note(format_args!(
            "made a project in `{}`. There, try:\n  rgc check frame.rgraph\n  \
             rgc run frame.rgraph --extent output=640x360 --frames 30 --output color=frame.png",
            self.folder.display(),
        ));
        Ok(())
    }

    fn write(&self, made: &mut Vec<PathBuf>) -> Result<(), (PathBuf, io::Error)> {
        fs::create_dir_all(&self.folder).map_err(|error| (self.folder.clone(), error))?;
        for (name, text) in FILES {
            let path = self.folder.join(name);
            let written = File::create_new(&path).and_then(|mut file| {
                made.push(path.clone());
                file.write_all(text.as_bytes())
            });
            written.map_err(|error| (path, error))?;
        }
        Ok(())
    }
}
