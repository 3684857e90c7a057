//! Files that commands write.

use std::path::{Path, PathBuf};

use rgraph_compiler::write_atomically;

use crate::failure::{Failure, Outcome};

pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    write_atomically(path, bytes).map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Input(format!("cannot write {}: {error}", path.display()))
}

pub fn refuse_input(written: &Path, inputs: &[PathBuf]) -> Outcome {
    match written.canonicalize() {
        Ok(real) if inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == real)) => {
            let written = written.display();
            Err(Failure::Usage(format!("{written} is a source of this build: write elsewhere")))
        }
        _ => Ok(()),
    }
}
