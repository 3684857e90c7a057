//! Files that commands write.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rgraph_plan::{Draft, WriteError};
use rgraph_spirv::real_path;

use crate::failure::{Failure, Outcome};

pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    Ok(Draft::commit([Draft::new(path, bytes)?])?)
}

pub fn unwritable(path: &Path, cause: std::io::Error) -> Failure {
    WriteError { path: path.to_owned(), cause }.into()
}

/// Before anything is written, refuses files that cannot be, or that would replace an input or
/// each other. Each comes with the argument that names it.
pub fn check_all<'a>(
    outputs: impl IntoIterator<Item = (&'a str, &'a Path)>,
    inputs: &[PathBuf],
) -> Outcome {
    let inputs: HashSet<_> = inputs.iter().map(|input| real_path(input)).collect();
    let mut taken = HashMap::new();
    for (argument, path) in outputs {
        let (real, shown) = (real_path(path), path.display());
        let is_device = real.exists() && !real.is_file();
        if inputs.contains(&real) && !is_device {
            let message = format!("{shown} is a source of this build: write elsewhere");
            return Err(Failure::Usage(message));
        }
        if let Some(other) = taken.insert(real, argument).filter(|_| !is_device) {
            return Err(Failure::Usage(if other == argument {
                format!("{shown} is the file of more than one `{argument}`")
            } else {
                format!("`{other}` and `{argument}` name the same file, {shown}")
            }));
        }
        rgraph_plan::check_writable(path).map_err(|error| unwritable(path, error))?;
    }
    Ok(())
}
