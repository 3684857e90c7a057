//! Checks and reflects SPIR-V from any compiler, in time proportional to its size.

mod annotations;
mod binary;
mod bindings;
mod constants;
mod excerpt;
mod instruction;
mod layout;
mod portable;
mod updates;
mod usage;
mod varyings;
mod workgroup;

use std::borrow::Cow;
use std::sync::Arc;

use rgraph_plan::{EntryPoint, Module, ShaderStage};
use rspirv::spirv::{BuiltIn, StorageClass};

use crate::constant::{Settable, Values};
use crate::{Compiled, Conduct, FileName, Handling, Places, ShaderError};
pub use binary::{BOUND_WORD, Binary, HEADER_WORDS, pointer_class, scalar, type_parts};
pub use instruction::{Id, Instruction, emit, string_words};

use usage::Effects;

/// Levels of structs and arrays.
const MAX_TYPE_DEPTH: usize = 64;
const TOO_DEEP: Fault = Fault::Limit { what: "levels of nested types", limit: MAX_TYPE_DEPTH };

/// Why a module can't be used. Each reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is not SPIR-V: it does not start with the magic number")]
    NotSpirv,
    #[error("is SPIR-V {major}.{minor}, and Vulkan takes 1.0 to 1.6")]
    Version { major: u8, minor: u8 },
    #[error("is damaged SPIR-V: {0}")]
    Damaged(String),
    #[error("cannot be used: {0}")]
    Unsupported(String),
    #[error("has an impossible size: {0}")]
    Size(String),
    #[error("gives the variable `{0}` no descriptor set or no binding")]
    Unbound(String),
    #[error("is past the limit of {limit} {what}")]
    Limit { what: &'static str, limit: usize },
    #[error("has an interface that spirv-reflect cannot read")]
    Reflection,
}

type Result<T> = std::result::Result<T, Fault>;

macro_rules! damaged {
    ($($message:tt)*) => { $crate::spirv::Fault::Damaged(format!($($message)*)) };
}
use damaged;

impl Fault {
    /// The error for the file that has this fault.
    pub fn of(self, file: &FileName) -> ShaderError {
        let help = match self {
            Self::NotSpirv => "compile it to binary SPIR-V, or give a source file its usual ending",
            Self::Version { .. } | Self::Unsupported(_) => "compile it for Vulkan 1.3 or earlier",
            Self::Damaged(_) | Self::Reflection => "build it again; `spirv-val` may say more",
            Self::Size(_) => "give its constants values that make every size 1 or more",
            Self::Unbound(_) => "state the set and the binding in the shader",
            Self::Limit { .. } => "split the shader, or simplify its types",
        };
        ShaderError::new(format!("`{}` {self}", file.short()), help)
    }
}

/// A checked module, from which entry points are reflected.
pub struct Program {
    binary: Binary,
    ids: Vec<Id>,
    /// Its specialization constants, parallel to `ids`.
    pub constants: Vec<Settable>,
}

impl Program {
    pub fn new(binary: Binary) -> Self {
        let (ids, constants) = constants::settable(&binary).into_iter().unzip();
        Self { binary, ids, constants }
    }

    pub fn entries(&self) -> Vec<(String, ShaderStage)> {
        self.binary.entries.iter().map(|entry| (entry.name.clone(), entry.stage)).collect()
    }

    /// Bakes in `values` and reflects one of [`Program::entries`]. The result has no places.
    pub fn compile(&self, file: &FileName, index: usize, values: &Values) -> Result<Compiled> {
        let mut binary = Cow::Borrowed(&self.binary);
        for &(constant, value) in values {
            let ty = self.constants[constant].ty;
            constants::bake(binary.to_mut(), self.ids[constant], ty, value)?;
        }
        let sizes = constants::Sizes::of(&binary);
        constants::bake_local_sizes(&mut binary, &sizes)?;
        let (entry, conduct) = reflect(&binary, &sizes, &binary.entries[index])?;
        let module = Module {
            file: file.short(),
            spirv: portable::bytes(&binary),
            capabilities: sorted(binary.capabilities.clone()),
            extensions: sorted(binary.extensions.clone()),
            entry,
        };
        Ok(Compiled {
            module: Arc::new(module),
            declared: bindings::declared(&binary),
            constants: Settable::names(&self.constants),
            push_members: layout::push_members(&binary),
            conduct,
            places: Places::default(),
        })
    }
}

fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort();
    list.dedup();
    list
}

fn reflect(
    binary: &Binary,
    sizes: &constants::Sizes,
    entry: &binary::Entry,
) -> Result<(EntryPoint, Conduct)> {
    let usage = usage::of(binary, entry)?;
    let effects = &usage.effects;
    let mut layouts = layout::Layouts::new(binary, sizes);
    let used = || bindings::resources(binary).filter(|variable| effects.contains_key(&variable.id));
    let updated = updates::updated(binary, &usage, used().map(|variable| variable.id));
    let mut bindings = Vec::new();
    for variable in used() {
        let effects = effects[&variable.id];
        let handling = Handling {
            compares: effects.contains(Effects::COMPARE),
            samples: effects.contains(Effects::SAMPLE),
            samples_integers: effects.contains(Effects::INTEGERS),
            updates: updated.contains(&variable.id),
        };
        bindings
            .push((bindings::binding(binary, sizes, &mut layouts, variable, effects)?, handling));
    }
    bindings.sort_by_key(|(binding, _)| (binding.set, binding.binding));
    let (bindings, handlings) = bindings.into_iter().unzip();
    let [gives_point_size, gives_layer] =
        [BuiltIn::PointSize, BuiltIn::Layer].map(|it| varyings::gives(binary, entry, &usage, it));
    let mut pushes = binary.variables().filter(|variable| {
        variable.class == Some(StorageClass::PushConstant) && effects.contains_key(&variable.id)
    });
    let push = pushes.next().map(|variable| layouts.push(variable)).transpose()?;
    if pushes.next().is_some() {
        return Err(Fault::Unsupported(format!("`{}` uses two push blocks", entry.name)));
    }
    let entry = EntryPoint {
        name: entry.name.clone(),
        stage: entry.stage,
        workgroup_size: constants::workgroup_size(binary, sizes, entry)?,
        workgroup_bytes: workgroup::bytes(binary, sizes, &usage),
        push,
        bindings,
        inputs: varyings::varyings(binary, sizes, entry, StorageClass::Input)?,
        outputs: varyings::varyings(binary, sizes, entry, StorageClass::Output)?,
    };
    Ok((entry, Conduct { bindings: handlings, gives_point_size, gives_layer }))
}
