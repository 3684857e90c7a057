//! Makes naga's SPIR-V valid for Vulkan. As naga writes it:
//!
//! - Every struct and array has an explicit layout, which workgroup memory must not have. Those
//!   types may be in buffers too, so workgroup pointers get twins without a layout, and whole
//!   values are converted as they are loaded and stored.
//! - Arrays of descriptors lack their capabilities.
//! - Unsigned texel coordinates are clamped with a vector of signed ones.
//! - The sample mask is one word, where Vulkan wants an array.
//! - A load is clamped to the size of its level, which Mesa 22 answers for one thread's level only.
//!   So the size of a level that is no constant is worked out from that of level 0.

use std::collections::BTreeSet;

use rspirv::spirv::{BuiltIn, Capability, Decoration, GlslStd450Op, Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::spirv::{
    BOUND_WORD, Binary, Fault, HEADER_WORDS, Id, Instruction, emit, pointer_class, string_words,
    type_parts,
};

const DESCRIPTOR_INDEXING: &str = "SPV_EXT_descriptor_indexing";

pub fn repair(binary: Binary) -> Result<Binary, Fault> {
    let capabilities = missing_capabilities(&binary);
    let is_wrong = |global: Instruction| {
        needs_twin(&binary, global)
            || mistyped_splat(&binary, global).is_some()
            || is_sample_mask(&binary, global)
    };
    let asks_a_size = || {
        binary
            .instructions(HEADER_WORDS..binary.words.len())
            .any(|it| asks_a_varying_size(&binary, it))
    };
    if capabilities.is_empty() && !binary.globals().any(is_wrong) && !asks_a_size() {
        return Ok(binary);
    }
    let mut words = binary.words[..HEADER_WORDS].to_vec();
    for &capability in &capabilities {
        emit(&mut words, Op::Capability, &[capability as u32]);
    }
    let mut needs_extension = capabilities.contains(&Capability::RuntimeDescriptorArray)
        && !binary.extensions.iter().any(|extension| extension == DESCRIPTOR_INDEXING);
    let mut rewriter = Rewriter {
        binary: &binary,
        words,
        twins: FxHashMap::default(),
        masks: Vec::new(),
        library: None,
    };
    for instruction in binary.instructions(HEADER_WORDS..binary.words.len()) {
        if instruction.op != Op::Capability && std::mem::take(&mut needs_extension) {
            emit(&mut rewriter.words, Op::Extension, &string_words(DESCRIPTOR_INDEXING));
        }
        rewriter.copy(instruction);
    }
    Binary::indexed(rewriter.words)
}

fn is_aggregate(op: Op) -> bool {
    matches!(op, Op::TypeStruct | Op::TypeArray)
}

fn needs_twin(binary: &Binary, ty: Instruction) -> bool {
    pointer_class(ty) == Some(StorageClass::Workgroup) && is_aggregate(binary.op(ty.word(2)))
}

/// For a constant vector whose parts have another type than its components: that type, and the
/// value of the parts.
fn mistyped_splat(binary: &Binary, constant: Instruction) -> Option<(Id, u32)> {
    if constant.op != Op::ConstantComposite {
        return None;
    }
    let vector = binary.definition(constant.word(0)).filter(|ty| ty.op == Op::TypeVector)?;
    let part = binary.definition(constant.word(2))?;
    (part.word(0) != vector.word(1)).then(|| (vector.word(1), part.word(2)))
}

fn is_sample_mask(binary: &Binary, global: Instruction) -> bool {
    global.op == Op::Variable
        && binary.annotations.get(global.word(1), Decoration::BuiltIn)
            == Some(BuiltIn::SampleMask as u32)
}

fn asks_a_varying_size(binary: &Binary, query: Instruction) -> bool {
    query.op == Op::ImageQuerySizeLod && !binary.op(query.word(3)).is_constant()
}

struct Rewriter<'a> {
    binary: &'a Binary,
    words: Vec<u32>,
    /// By type, its twin and the twin's zero value.
    twins: FxHashMap<Id, [Id; 2]>,
    /// For each sample mask, the type, base and index of a pointer to its one word.
    masks: Vec<[Id; 3]>,
    /// The import of `GLSL.std.450`, which naga always writes first.
    library: Option<Id>,
}

impl Rewriter<'_> {
    fn fresh_id(&mut self) -> Id {
        self.words[BOUND_WORD] += 1;
        self.words[BOUND_WORD] - 1
    }

    fn declare(&mut self, id: Id) -> Id {
        let Some(ty) = self.binary.definition(id).filter(|ty| is_aggregate(ty.op)) else {
            return id;
        };
        if let Some(&[twin, _]) = self.twins.get(&id) {
            return twin;
        }
        let mut operands = ty.operands.to_vec();
        for (operand, &part) in operands[1..].iter_mut().zip(type_parts(ty)) {
            *operand = self.declare(part);
        }
        let [twin, zero] = [self.fresh_id(), self.fresh_id()];
        operands[0] = twin;
        emit(&mut self.words, ty.op, &operands);
        emit(&mut self.words, Op::ConstantNull, &[twin, zero]);
        self.twins.insert(id, [twin, zero]);
        twin
    }

    /// The twin that this pointer now points at, and its zero value.
    fn behind(&self, pointer: Id) -> Option<[Id; 2]> {
        let ty = self.binary.definition(self.binary.type_of(pointer)?)?;
        self.twins.get(&ty.word(2)).copied().filter(|_| needs_twin(self.binary, ty))
    }

    fn declare_mask(&mut self, variable: Instruction) {
        let [pointer, id, class] = [0, 1, 2].map(|index| variable.word(index));
        let word = self.binary.variable(id).map_or(0, |variable| variable.pointee);
        let [zero, one, array, array_pointer] = [(); 4].map(|()| self.fresh_id());
        emit(&mut self.words, Op::Constant, &[word, zero, 0]);
        emit(&mut self.words, Op::Constant, &[word, one, 1]);
        emit(&mut self.words, Op::TypeArray, &[array, word, one]);
        emit(&mut self.words, Op::TypePointer, &[array_pointer, class, array]);
        emit(&mut self.words, Op::Variable, &[array_pointer, id, class]);
        self.masks.push([pointer, id, zero]);
    }

    /// If this is a sample mask, a new pointer to its word.
    fn mask_word(&mut self, variable: Id) -> Option<Id> {
        let &[pointer, _, zero] = self.masks.iter().find(|mask| mask[1] == variable)?;
        let id = self.fresh_id();
        emit(&mut self.words, Op::AccessChain, &[pointer, id, variable, zero]);
        Some(id)
    }

    fn compute(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.fresh_id();
        emit(&mut self.words, op, &[&[ty, id], operands].concat());
        id
    }

    /// `max(size of level 0 >> level, 1)`, leaving the number of layers as it is.
    fn level_size(&mut self, query: Instruction, library: Id) {
        let [ty, id, image, level] = [0, 1, 2, 3].map(|index| query.word(index));
        let vector = self.binary.definition(ty).filter(|ty| ty.op == Op::TypeVector);
        let (scalar, count) = vector.map_or((ty, 1), |vector| (vector.word(1), vector.word(2)));
        let image_type = self.binary.type_of(image).and_then(|ty| self.binary.definition(ty));
        let layers = image_type.map_or(0, |ty| ty.word(4));
        // Constants can't be declared this late. Drivers fold these.
        let zero = self.compute(Op::ISub, scalar, &[level, level]);
        let level = self.compute(Op::IAdd, scalar, &[level, zero]);
        let all_bits = self.compute(Op::Not, scalar, &[zero]);
        let one = self.compute(Op::SNegate, scalar, &[all_bits]);
        let shifts = (0..count).map(|axis| if axis + layers < count { level } else { zero });
        let [shifts, ones] =
            [shifts.collect(), vec![one; count as usize]].map(|parts| match parts[..] {
                [only] => only,
                _ => self.compute(Op::CompositeConstruct, ty, &parts),
            });
        let base = self.compute(Op::ImageQuerySizeLod, ty, &[image, zero]);
        let shifted = self.compute(Op::ShiftRightLogical, ty, &[base, shifts]);
        emit(
            &mut self.words,
            Op::ExtInst,
            &[ty, id, library, GlslStd450Op::UMax as u32, shifted, ones],
        );
    }

    fn copy(&mut self, instruction: Instruction) {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.word(index));
        let changed = |words: &mut Vec<u32>, head: [u32; 2]| {
            emit(words, instruction.op, &[&head, instruction.rest(2)].concat());
        };
        if instruction.op == Op::ExtInstImport {
            self.library.get_or_insert(first);
        }
        if let Some(library) =
            self.library.filter(|_| asks_a_varying_size(self.binary, instruction))
        {
            self.level_size(instruction, library);
        } else if needs_twin(self.binary, instruction) {
            let twin = self.declare(third);
            emit(&mut self.words, Op::TypePointer, &[first, second, twin]);
        } else if let Some((ty, value)) = mistyped_splat(self.binary, instruction) {
            let part = self.fresh_id();
            emit(&mut self.words, Op::Constant, &[ty, part, value]);
            let parts = vec![part; instruction.rest(2).len()];
            emit(&mut self.words, instruction.op, &[&[first, second], &parts[..]].concat());
        } else if is_sample_mask(self.binary, instruction) {
            self.declare_mask(instruction);
        } else if instruction.op == Op::Load
            && let Some(word) = self.mask_word(third)
        {
            emit(&mut self.words, Op::Load, &[first, second, word]);
        } else if instruction.op == Op::Store
            && let Some(word) = self.mask_word(first)
        {
            changed(&mut self.words, [word, second]);
        } else if instruction.op == Op::Load
            && let Some([twin, _]) = self.behind(third)
        {
            let loaded = self.fresh_id();
            changed(&mut self.words, [twin, loaded]);
            emit(&mut self.words, Op::CopyLogical, &[first, second, loaded]);
        } else if instruction.op == Op::Store
            && let Some([twin, mut stored]) = self.behind(first)
        {
            if self.binary.op(second) != Op::ConstantNull {
                stored = self.fresh_id();
                emit(&mut self.words, Op::CopyLogical, &[twin, stored, second]);
            }
            changed(&mut self.words, [first, stored]);
        } else {
            self.words.extend_from_slice(&self.binary.words[instruction.range()]);
        }
    }
}

fn missing_capabilities(binary: &Binary) -> BTreeSet<Capability> {
    use Capability as C;
    let mut needed = BTreeSet::new();
    // For each array of descriptors, what a dynamic index needs, and a non-uniform one.
    let mut arrays = FxHashMap::default();
    for variable in binary.variables() {
        let Some(array) = binary.definition(variable.pointee) else { continue };
        let is_storage_image = (binary.definition(array.word(1)))
            .is_some_and(|image| image.op == Op::TypeImage && image.word(6) == 2);
        let indexing = match variable.class {
            _ if !matches!(array.op, Op::TypeArray | Op::TypeRuntimeArray) => continue,
            Some(StorageClass::Uniform) => {
                [C::UniformBufferArrayDynamicIndexing, C::UniformBufferArrayNonUniformIndexing]
            }
            Some(StorageClass::StorageBuffer) => {
                [C::StorageBufferArrayDynamicIndexing, C::StorageBufferArrayNonUniformIndexing]
            }
            Some(StorageClass::UniformConstant) if is_storage_image => {
                [C::StorageImageArrayDynamicIndexing, C::StorageImageArrayNonUniformIndexing]
            }
            Some(StorageClass::UniformConstant) => {
                [C::SampledImageArrayDynamicIndexing, C::SampledImageArrayNonUniformIndexing]
            }
            _ => continue,
        };
        arrays.insert(variable.id, indexing);
        if array.op == Op::TypeRuntimeArray {
            needed.insert(C::RuntimeDescriptorArray);
        }
    }
    if !arrays.is_empty() {
        let all = binary.instructions(HEADER_WORDS..binary.words.len());
        for chain in all.filter(|chain| chain.op == Op::AccessChain) {
            if let Some(&[dynamic, non_uniform]) = arrays.get(&chain.word(2))
                && !binary.op(chain.word(3)).is_constant()
            {
                needed.insert(dynamic);
                if binary.capabilities.contains(&(C::ShaderNonUniform as u32)) {
                    needed.insert(non_uniform);
                }
            }
        }
    }
    needed.retain(|&capability| !binary.capabilities.contains(&(capability as u32)));
    needed
}
