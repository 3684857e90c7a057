//! `rgc new`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use rgraph_plan::Draft;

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
        let files = FILES.map(|(name, text)| (self.folder.join(name), text));
        let mut wanted =
            files.iter().map(|(path, _)| path).chain(self.folder.is_file().then_some(&self.folder));
        if let Some(path) = wanted.find(|path| exists(path)) {
            return Err(Failure::file(path, "it exists already, so nothing was written"));
        }
        let new_folders: Vec<&Path> =
            self.folder.ancestors().take_while(|it| !exists(it)).collect();
        // The first error is the one to tell of.
        self.write(&files)
            .inspect_err(|_| new_folders.iter().for_each(|it| drop(fs::remove_dir(it))))?;
        terminal::note(format_args!(
            "made a project in `{}`. There, try:\n  rgc check frame.rgraph\n  \
             rgc run frame.rgraph --extent output=640x360 --frames 30 --output color=frame.png",
            self.folder.display(),
        ));
        Ok(())
    }

    fn write(&self, files: &[(PathBuf, &str)]) -> Outcome {
        fs::create_dir_all(&self.folder)
            .map_err(|error| output::unwritable(&self.folder, error))?;
        let drafts = files.iter().map(|(path, text)| Draft::new(path, text));
        Ok(Draft::commit(drafts.collect::<Result<Vec<_>, _>>()?)?)
    }
}

/// A broken link does too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
