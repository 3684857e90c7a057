//! Resource variables, as descriptors.

use rgraph_plan::{Binding, Count, DescriptorKind, Format, Texels, ViewType};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv_reflect::ffi::SpvReflectImageTraits;

use super::annotations::Target;
use super::binary::{Binary, Generator, Variable};
use super::constants::Sizes;
use super::instruction::Id;
use super::layout::{Dimension, Layouts, peel};
use super::usage::Effects;
use super::{Fault, MAX_TYPE_DEPTH, Result, damaged, excerpt};
use crate::Declared;

/// The Vulkan format for each of SPIR-V's image formats, in the order of their values from 1 on.
#[rustfmt::skip]
const STORAGE_FORMATS: [&str; 41] = [
    "R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R32_SFLOAT", "R8G8B8A8_UNORM", "R8G8B8A8_SNORM",
    "R32G32_SFLOAT", "R16G16_SFLOAT", "B10G11R11_UFLOAT_PACK32", "R16_SFLOAT",
    "R16G16B16A16_UNORM", "A2B10G10R10_UNORM_PACK32", "R16G16_UNORM", "R8G8_UNORM", "R16_UNORM",
    "R8_UNORM", "R16G16B16A16_SNORM", "R16G16_SNORM", "R8G8_SNORM", "R16_SNORM", "R8_SNORM",
    "R32G32B32A32_SINT", "R16G16B16A16_SINT", "R8G8B8A8_SINT", "R32_SINT", "R32G32_SINT",
    "R16G16_SINT", "R8G8_SINT", "R16_SINT", "R8_SINT",
    "R32G32B32A32_UINT", "R16G16B16A16_UINT", "R8G8B8A8_UINT", "R32_UINT",
    "A2B10G10R10_UINT_PACK32", "R32G32_UINT", "R16G16_UINT", "R8G8_UINT", "R16_UINT", "R8_UINT",
    "R64_UINT", "R64_SINT",
];

/// The variables that take a descriptor.
pub fn resources(binary: &Binary) -> impl Iterator<Item = Variable> {
    use StorageClass::{StorageBuffer, Uniform, UniformConstant};
    binary.variables().filter(|variable| {
        matches!(variable.class, Some(UniformConstant | Uniform | StorageBuffer))
            && !binary.annotations.has(variable.id, Decoration::BuiltIn)
    })
}

/// The names that a variable answers to, the one to show first.
fn names(binary: &Binary, variable: Variable) -> Vec<String> {
    let annotations = &binary.annotations;
    let own = annotations.name(variable.id);
    let mut names = vec![own];
    let inward = std::iter::successors(binary.definition(variable.pointee), |ty| {
        binary.definition(ty.word(1)).filter(|_| ty.op != Op::TypeStruct)
    });
    // Only GLSL has names for blocks. Other compilers make them up, or share them among variables.
    let is_glsl = binary.generator() == Generator::Other && !binary.transposes_matrices();
    if (is_glsl || own.is_empty())
        && let Some(block) = inward.take(MAX_TYPE_DEPTH).find(|ty| ty.op == Op::TypeStruct)
    {
        names.push(annotations.name(block.word(0)));
        // The source calls a block with no instance name and one member by that member.
        if own.is_empty() && block.rest(1).len() == 1 {
            names.push(annotations.name(Target::member(block.word(0), 0)));
        }
    }
    names.dedup();
    names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Each resource variable that has a set and a binding.
pub fn declared(binary: &Binary) -> Vec<Declared> {
    let declared = resources(binary).filter_map(|variable| {
        let set = binary.annotations.get(variable.id, Decoration::DescriptorSet)?;
        let binding = binary.annotations.get(variable.id, Decoration::Binding)?;
        Some(Declared { names: names(binary, variable), set, binding })
    });
    let mut declared: Vec<Declared> = declared.collect();
    // A spelling counts only if it is no other variable's name or spelling.
    let all: FxHashSet<&str> =
        declared.iter().filter_map(|it| it.names.first()).map(String::as_str).collect();
    let spellings: Vec<_> = (declared.iter())
        .map(|it| it.names.first().map_or(Vec::new(), |name| spellings(name, &all)))
        .collect();
    let mut uses = FxHashMap::<String, usize>::default();
    for name in declared.iter().flat_map(|it| &it.names).chain(spellings.iter().flatten()) {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for (variable, spellings) in declared.iter_mut().zip(spellings) {
        variable.names.extend(spellings.into_iter().filter(|name| uses[name] == 1));
    }
    declared
}

/// What a graph may write for a name that a compiler made up, and that it can't spell.
fn spellings(name: &str, all: &FxHashSet<&str>) -> Vec<String> {
    let has = |stem: &str, member: &str| all.contains(&*format!("{stem}.{member}"));
    // DXC's and glslang's names for the counter of a structured buffer.
    if let Some(buffer) = name.strip_prefix("counter.var.").or(name.strip_suffix("@count")) {
        return vec![format!("{buffer}_counter")];
    }
    match name.rsplit_once('.') {
        // Slang makes such a buffer a block of two members.
        Some((buffer, "elements")) if has(buffer, "counter") => {
            vec![buffer.to_owned(), "elements".to_owned()]
        }
        Some((_, member)) => vec![member.to_owned(), name.replace('.', "_")],
        None if matches!(name, "$Globals" | "$Global" | "globalParams") => {
            vec!["Globals".to_owned()]
        }
        None => Vec::new(),
    }
}

/// A resource variable on which the entry point has these effects.
pub fn binding(
    binary: &Binary,
    sizes: &Sizes,
    layouts: &mut Layouts,
    variable: Variable,
    effects: Effects,
) -> Result<Binding> {
    use DescriptorKind as Kind;
    let (dimensions, element) = peel(binary, sizes, variable.pointee)?;
    let excerpt::Descriptor { set, binding, kind, image } =
        excerpt::descriptor(binary, variable, element)?;
    let (texels, contents) = match kind {
        Kind::Sampler | Kind::AccelerationStructure => (None, None),
        Kind::Uniform | Kind::Buffer => (None, Some(layouts.contents(element)?)),
        _ => (Some(texels(binary, element, image, effects)?), None),
    };
    // A write that is only assumed can't be meant for a descriptor that takes none.
    let writable = matches!(kind, Kind::StorageImage | Kind::Buffer | Kind::StorageTexelBuffer);
    Ok(Binding {
        name: names(binary, variable).into_iter().next().unwrap_or_default(),
        set,
        binding,
        kind,
        count: count(&dimensions)?,
        reads: effects.contains(Effects::READ),
        writes: writable && effects.contains(Effects::WRITE),
        atomics: writable && effects.contains(Effects::ATOMIC),
        texels,
        contents,
    })
}

fn count(dimensions: &[Dimension]) -> Result<Count> {
    let lengths: Option<Vec<u32>> = dimensions.iter().map(|&(_, length)| length).collect();
    match lengths {
        _ if dimensions.is_empty() => Ok(Count::One),
        None => Ok(Count::Unsized),
        Some(lengths) => (lengths.into_iter().try_fold(1, u32::checked_mul).map(Count::Fixed))
            .ok_or(Fault::Limit { what: "descriptors in one array", limit: u32::MAX as usize }),
    }
}

fn texels(
    binary: &Binary,
    handle: Id,
    traits: SpvReflectImageTraits,
    effects: Effects,
) -> Result<Texels> {
    let mut image = binary.ty(handle)?;
    if image.op == Op::TypeSampledImage {
        image = binary.ty(image.word(1))?;
    }
    let scalar = binary.scalar(image.word(1));
    let scalar = scalar.ok_or_else(|| damaged!("the texels of image {handle} are not numbers"))?;
    let view_type = match (Dim::from_u32(traits.dim as u32), traits.arrayed != 0) {
        (Some(Dim::DimBuffer), _) => None,
        (Some(Dim::Dim1D), false) => Some(ViewType::D1),
        (Some(Dim::Dim1D), true) => Some(ViewType::D1Array),
        (Some(Dim::Dim3D), _) => Some(ViewType::D3),
        (Some(Dim::DimCube), false) => Some(ViewType::Cube),
        (Some(Dim::DimCube), true) => Some(ViewType::CubeArray),
        (_, false) => Some(ViewType::D2),
        (_, true) => Some(ViewType::D2Array),
    };
    let format = STORAGE_FORMATS.get((traits.image_format as usize).wrapping_sub(1));
    Ok(Texels {
        view_type,
        multisampled: traits.ms != 0,
        compared: effects.contains(Effects::COMPARE),
        numeric: scalar.numeric(),
        // DXC gives sampled texel buffers a format too, which nothing has to match.
        format: format.filter(|_| traits.sampled == 2).and_then(|name| Format::from_name(name)),
    })
}
