//! A stage's inputs and outputs, one for each location.

use rgraph_plan::{ShaderStage, Type, Varying};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};

use super::annotations::Target;
use super::binary::{Binary, Entry, Variable};
use super::constants::Sizes;
use super::instruction::Id;
use super::usage::Usage;
use super::{Fault, MAX_TYPE_DEPTH, Result, TOO_DEEP, damaged, excerpt};

/// Devices have 32 or so locations. Structs, arrays and built-ins count towards this too.
const MAX_PARTS: usize = 2048;

/// The variables of `entry` in this storage class, without built-ins.
pub fn varyings(
    binary: &Binary,
    sizes: &Sizes,
    entry: &Entry,
    class: StorageClass,
) -> Result<Vec<Varying>> {
    let mut walk = Walk { binary, sizes, leaves: Vec::new(), location: None, parts: 0 };
    // Before SPIR-V 1.4, an interface may list a variable twice.
    let mut interface = entry.interface.clone();
    interface.sort_unstable();
    interface.dedup();
    for variable in interface.into_iter().filter_map(|id| binary.variable(id)) {
        // The second source of dual-source blending has no attachment of its own.
        let is_second_source = binary.annotations.get(variable.id, Decoration::Index) == Some(1);
        if variable.class == Some(class) && !is_second_source {
            let mut ty = variable.pointee;
            if is_per_vertex(binary, entry.stage, variable) {
                ty = binary.ty(ty)?.word(1);
            }
            walk.location = None;
            walk.item(variable.id.into(), ty, 0)?;
        }
    }
    if walk.leaves.is_empty() {
        return Ok(Vec::new());
    }
    let variables: Vec<_> = walk.leaves.iter().map(|leaf| (leaf.location, leaf.ty)).collect();
    let mut varyings = Vec::new();
    for (leaf, (location, ty)) in walk.leaves.iter().zip(excerpt::varyings(binary, &variables)?) {
        let (scalar, components) = match ty {
            Type::Scalar(scalar) => (scalar, 1),
            Type::Vector(scalar, components) => (scalar, components),
            _ => return Err(Fault::Reflection),
        };
        let (name, component) = (leaf.name.to_owned(), leaf.component);
        let whole = Varying { name, location, component, scalar, components };
        if spills(binary, leaf.ty) {
            varyings.push(Varying { components: 2, ..whole.clone() });
            let location = location.saturating_add(1);
            varyings.push(Varying { location, components: components - 2, ..whole });
        } else {
            varyings.push(whole);
        }
    }
    varyings.sort_by_key(|varying| (varying.location, varying.component));
    Ok(varyings)
}

/// Whether a vertex shader gives this built-in. GLSL declares some in a block whether it sets
/// them or not, so for a member the code has to name it.
pub fn gives(binary: &Binary, entry: &Entry, usage: &Usage, built_in: BuiltIn) -> bool {
    let is_it = |target: Target| {
        binary.annotations.get(target, Decoration::BuiltIn) == Some(built_in as u32)
    };
    let output = |id| binary.variable(id).filter(|it| it.class == Some(StorageClass::Output));
    entry.stage == ShaderStage::Vertex
        && (entry.interface.iter().any(|&id| is_it(id.into()))
            || usage.instructions(binary).any(|instruction| match instruction.op {
                Op::AccessChain | Op::InBoundsAccessChain => output(instruction.word(2))
                    .zip(binary.definition(instruction.word(3)))
                    .is_some_and(|(block, index)| {
                        is_it(Target::member(block.pointee, index.word(2)))
                    }),
                // A whole block of built-ins at once.
                Op::Store | Op::CopyMemory => output(instruction.word(0)).is_some_and(|block| {
                    binary.annotations.has(Target::member(block.pointee, 0), Decoration::BuiltIn)
                }),
                _ => false,
            }))
}

/// Whether the variable is an array with an element for each vertex or primitive.
fn is_per_vertex(binary: &Binary, stage: ShaderStage, variable: Variable) -> bool {
    let is_array = |ty: &super::Instruction| matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray);
    let Some(array) = binary.definition(variable.pointee).filter(is_array) else { return false };
    let has = |decoration| {
        binary.annotations.has(variable.id, decoration)
            || binary.annotations.has(Target::member(array.word(1), 0), decoration)
    };
    match (stage, variable.class == Some(StorageClass::Input)) {
        (ShaderStage::TessellationControl, _) | (ShaderStage::TessellationEvaluation, true) => {
            !has(Decoration::Patch)
        }
        (ShaderStage::Geometry, true) | (ShaderStage::Mesh, false) => true,
        (ShaderStage::Fragment, true) => has(Decoration::PerVertexKHR),
        _ => false,
    }
}

/// Whether it is a vector of three or four 64-bit components, which takes two locations.
fn spills(binary: &Binary, ty: Id) -> bool {
    binary.definition(ty).is_some_and(|vector| {
        let is_wide = binary.scalar(vector.word(1)).is_some_and(|scalar| scalar.size() == 8);
        vector.op == Op::TypeVector && is_wide && vector.word(2) > 2
    })
}

/// A scalar or a vector.
struct Leaf<'a> {
    name: &'a str,
    location: u32,
    component: u32,
    ty: Id,
}

struct Walk<'a> {
    binary: &'a Binary,
    sizes: &'a Sizes,
    leaves: Vec<Leaf<'a>>,
    /// The next free location.
    location: Option<u32>,
    parts: usize,
}

impl Walk<'_> {
    /// A variable or a member, which may have decorations of its own.
    fn item(&mut self, item: Target, ty: Id, depth: usize) -> Result<()> {
        let has = |decoration| self.binary.annotations.has(item, decoration);
        if has(Decoration::BuiltIn) || has(Decoration::PerTaskNV) {
            return self.count_part();
        }
        self.location = self.binary.annotations.get(item, Decoration::Location).or(self.location);
        self.part(item, ty, depth)
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        let fault = Fault::Limit { what: "inputs or outputs of one stage", limit: MAX_PARTS };
        if self.parts > MAX_PARTS { Err(fault) } else { Ok(()) }
    }

    fn part(&mut self, item: Target, id: Id, depth: usize) -> Result<()> {
        self.count_part()?;
        if depth > MAX_TYPE_DEPTH {
            return Err(TOO_DEEP);
        }
        let ty = self.binary.ty(id)?;
        let repeats = match ty.op {
            Op::TypeStruct => {
                return (0..).zip(ty.rest(1)).try_for_each(|(index, &member)| {
                    self.item(Target::member(id, index), member, depth + 1)
                });
            }
            Op::TypeMatrix => ty.word(2),
            Op::TypeArray => self.sizes.size(ty.word(2), "the length of an array")?,
            _ => return self.leaf(item, id),
        };
        (0..repeats).try_for_each(|_| self.part(item, ty.word(1), depth + 1))
    }

    fn leaf(&mut self, item: Target, ty: Id) -> Result<()> {
        let name = self.binary.annotations.name(item);
        let location = self
            .location
            .ok_or_else(|| damaged!("the input or output `{name}` has no location"))?;
        let component = self.binary.annotations.get(item, Decoration::Component).unwrap_or(0);
        if component > 3 {
            return Err(damaged!("the input or output `{name}` starts at component {component}"));
        }
        self.leaves.push(Leaf { name, location, component, ty });
        self.location = location.checked_add(1 + u32::from(spills(self.binary, ty)));
        Ok(())
    }
}
