//! WGSL, through naga.

mod condition;
mod emit;
mod errors;
mod guard;
mod places;
mod preprocess;
mod reach;
mod repair;
mod values;
mod workers;

use std::sync::Arc;

use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{ScalarKind, Span};
use rgraph_plan::ShaderStage;

use crate::constant::{ConstantType, Settable, Values};
use crate::{Compiled, Declared, FileName, Location, ShaderError, spirv};
pub use preprocess::{Expanded, expand};
pub use workers::Task;

/// The text of a shader, in which naga's spans count.
struct Source {
    name: FileName,
    expanded: Arc<Expanded>,
    outline: guard::Outline,
    weight: guard::Weight,
}

/// A parsed and validated shader, from which entry points are compiled.
pub struct Program {
    source: Source,
    module: naga::Module,
    info: ModuleInfo,
    /// Its overrides.
    pub constants: Vec<Settable>,
}

impl Program {
    /// Refuses text that is past a limit at once. The task does the rest.
    pub fn parse(name: &FileName, expanded: Arc<Expanded>) -> Result<Task<Self>, ShaderError> {
        let (outline, weight) = guard::scan(&expanded.code).map_err(|(limit, range)| {
            let message = format!("`{}` is past the limit of {limit}", name.short());
            ShaderError::new(message, "split it into smaller parts")
                .at(expanded.locate(range), "here")
        })?;
        let source = Source { name: name.clone(), expanded, outline, weight };
        Ok(Task::new(name, weight, move || {
            let module = naga::front::wgsl::parse_str(&source.expanded.code)
                .map_err(|error| source.unparsable(&error))?;
            let capabilities = naga::back::spv::supported_capabilities();
            let info = Validator::new(ValidationFlags::all(), capabilities)
                .validate(&module)
                .map_err(|error| source.invalid(&error))?;
            let constants = module.overrides.iter().map(|(_, constant)| Settable {
                name: constant.name.clone().unwrap_or_default(),
                id: constant.id.map(u32::from),
                ty: constant_type(module.types[constant.ty].inner.scalar()),
            });
            Ok(Self { source, constants: constants.collect(), module, info })
        }))
    }

    pub fn entries(&self) -> Vec<(String, ShaderStage)> {
        let entries = self.module.entry_points.iter();
        entries.map(|entry| (entry.name.clone(), stage(entry.stage))).collect()
    }

    /// The name of this function in the source.
    pub fn entry_place(&self, name: &str) -> Option<Location> {
        self.source.named(name)
    }

    fn push_members(&self) -> Vec<String> {
        let variables = self.module.global_variables.iter().map(|(_, variable)| variable);
        let names = (variables.filter(|variable| variable.space == naga::AddressSpace::Immediate))
            .flat_map(|push| match &self.module.types[push.ty].inner {
                naga::TypeInner::Struct { members, .. } => {
                    members.iter().map(|member| &member.name).collect()
                }
                _ => vec![&push.name],
            });
        names.flatten().cloned().collect()
    }

    /// Compiles one of [`Program::entries`].
    pub fn compile(self: Arc<Self>, index: usize, values: Values) -> Task<Compiled> {
        Task::new(&self.source.name.clone(), self.source.weight, move || {
            let name = &self.source.name;
            let program = spirv::Program::new(emit::emit(&self, index, &values)?);
            let Compiled { module, conduct, .. } =
                program.compile(name, 0, &Values::new()).map_err(|f| f.of(name))?;
            let declared = self.module.global_variables.iter().filter_map(|(_, variable)| {
                let naga::ResourceBinding { group: set, binding } = variable.binding?;
                Some(Declared { names: variable.name.iter().cloned().collect(), set, binding })
            });
            Ok(Compiled {
                declared: declared.collect(),
                constants: Settable::names(&self.constants),
                push_members: self.push_members(),
                conduct,
                places: places::places(&self, index, &module.entry),
                module,
            })
        })
    }
}

impl Source {
    fn locate(&self, span: Span) -> Option<Location> {
        self.expanded.locate(span.to_range()?)
    }

    /// The name of a function or a struct, where it is declared.
    fn named(&self, name: &str) -> Option<Location> {
        let start = *self.outline.get(name)?;
        self.expanded.locate(start..start + name.len())
    }
}

fn constant_type(scalar: Option<naga::Scalar>) -> ConstantType {
    let number = scalar.filter(|scalar| scalar.kind != ScalarKind::Bool).and_then(|scalar| {
        let (float, signed) = (scalar.kind == ScalarKind::Float, scalar.kind == ScalarKind::Sint);
        spirv::scalar(float, signed, u32::from(scalar.width) * 8)
    });
    number.map_or(ConstantType::Bool, ConstantType::Number)
}

fn stage(stage: naga::ShaderStage) -> ShaderStage {
    match stage {
        naga::ShaderStage::Vertex => ShaderStage::Vertex,
        naga::ShaderStage::Task => ShaderStage::Task,
        naga::ShaderStage::Mesh => ShaderStage::Mesh,
        naga::ShaderStage::Fragment => ShaderStage::Fragment,
        naga::ShaderStage::Compute => ShaderStage::Compute,
        naga::ShaderStage::RayGeneration => ShaderStage::RayGeneration,
        naga::ShaderStage::Miss => ShaderStage::Miss,
        naga::ShaderStage::AnyHit => ShaderStage::AnyHit,
        naga::ShaderStage::ClosestHit => ShaderStage::ClosestHit,
    }
}
