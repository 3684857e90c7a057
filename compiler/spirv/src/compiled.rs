//! What the graph compiler asks of a shader, and what it gets back.

use std::sync::Arc;

use rgraph_plan::{Module, Number, ShaderStage};

use crate::{FileName, Location};

/// The value of a `define` or a `constant`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Constant {
    Bool(bool),
    Number(Number),
}

/// One entry point to compile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The file. Its ending gives the language.
    pub file: FileName,
    /// The entry point's name.
    pub entry: String,
    /// The stage that it must have.
    pub stage: ShaderStage,
    /// Preprocessor definitions. A shader may ignore any of them.
    pub defines: Vec<(String, Constant)>,
    /// WGSL overrides and specialization constants, by name. Those that it lacks are skipped.
    pub constants: Vec<(String, Constant)>,
}

/// A compiled entry point.
#[derive(Debug)]
pub struct Compiled {
    /// What goes into the plan.
    pub module: Arc<Module>,
    /// Every resource variable of the file, used by this entry point or not.
    pub declared: Vec<Declared>,
    /// The names of the file's overrides or specialization constants, then their ids in decimal.
    pub constants: Vec<String>,
    /// The members of every push block of the file, used by this entry point or not.
    pub push_members: Vec<String>,
    /// What its code does, for checks that no plan needs again.
    pub conduct: Conduct,
    /// Where its parts stand in the source.
    pub places: Places,
}

/// What an entry point's code does, beyond what its reflection holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conduct {
    /// One for each of the entry point's bindings.
    pub bindings: Vec<Handling>,
    /// Whether it is a vertex shader that gives the size of points.
    pub gives_point_size: bool,
    /// Whether it is a vertex shader that chooses the layer to draw to.
    pub gives_layer: bool,
}

/// What an entry point's code does with one binding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handling {
    /// It takes part in sampling with a depth comparison.
    pub compares: bool,
    /// It takes part in sampling without one.
    pub samples: bool,
    /// It takes part in sampling that gives whole numbers.
    pub samples_integers: bool,
    /// Every store to it comes after a load from it, as in `sum[i] += x`.
    pub updates: bool,
}

/// A resource variable of a shader file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Declared {
    /// Every name that it answers to: its own and, in GLSL and HLSL, its block's.
    pub names: Vec<String>,
    pub set: u32,
    pub binding: u32,
}

/// Source locations beside a [`Module`]'s entry point. Lists run parallel to its lists.
/// A `.spv` file has none.
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Places {
    pub entry: Option<Location>,
    pub push: Option<VariablePlaces>,
    pub bindings: Vec<VariablePlaces>,
    pub inputs: Vec<Option<Location>>,
    pub outputs: Vec<Option<Location>>,
}

/// Where a resource variable or a push block stands in the source.
#[derive(Debug, Default)]
pub struct VariablePlaces {
    /// Its declaration, with its set and binding.
    pub declaration: Option<Location>,
    /// The name of the struct that it holds, or holds an array of.
    pub record: Option<Location>,
    /// That struct's fields, by name.
    pub fields: Vec<(String, Location)>,
    /// A statement that writes it.
    pub write: Option<Location>,
}

/// Why a shader could not be compiled.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ShaderError {
    /// The cause, in one line. A fault of the whole file reads the same for each entry point.
    pub message: String,
    /// The places in the files that the user wrote, each with its remark.
    pub labels: Vec<(Location, String)>,
    /// What to do about it. Never empty.
    pub help: String,
}

impl ShaderError {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), labels: Vec::new(), help: help.into() }
    }

    pub(crate) fn unreadable(file: &FileName, error: &std::io::Error) -> Self {
        let message = format!("cannot read `{}`: {error}", file.path().display());
        Self::new(message, "check the path; source files are UTF-8 text")
    }

    /// Adds a label, if there is a place for it.
    pub(crate) fn at(mut self, place: Option<Location>, remark: &str) -> Self {
        self.labels.extend(place.map(|place| (place, remark.to_owned())));
        self
    }
}
