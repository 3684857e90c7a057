//! The only caller of spirv-reflect, which trusts its input.
//!
//! It never sees a user's module, only an excerpt: one descriptor, one struct, or a stage's
//! inputs, copied from checked instructions. Its arrays and inner structs are left out, because
//! spirv-reflect crashes on some, misreads strides, and takes exponential time on nesting.

use std::ffi::{CStr, c_char};

use rgraph_plan::{DescriptorKind, Type};
use rspirv::spirv::{self, Decoration, Dim, ExecutionModel, Op, StorageClass};
use rustc_hash::FxHashMap;
use spirv_reflect::ffi;

use super::annotations::Target;
use super::binary::{Binary, Variable, is_address, scalar};
use super::instruction::{Id, Instruction, emit, string_words};
use super::{Fault, Result, damaged};

/// The SPIR-V specification's own limit.
const MAX_MEMBERS: usize = 16_383;
const VERSION_1_0: u32 = 0x0001_0000;

/// What spirv-reflect says of a resource variable.
pub struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorKind,
    /// Zeros unless it is an image or a texel buffer.
    pub image: ffi::SpvReflectImageTraits,
}

/// What spirv-reflect says of a struct's member.
pub struct Member {
    pub name: String,
    pub offset: u32,
    /// Its type, or that of its arrays' elements. `None` for a struct.
    pub leaf: Option<Type>,
}

/// Reflects a resource variable that holds `element`, or arrays of it.
pub fn descriptor(binary: &Binary, variable: Variable, element: Id) -> Result<Descriptor> {
    let mut excerpt = Excerpt::new(binary);
    let annotations = &binary.annotations;
    let id = variable.id;
    let (ty, class) = if variable.class == Some(StorageClass::UniformConstant) {
        (excerpt.handle(binary.ty(element)?)?, StorageClass::UniformConstant)
    } else {
        let is_old_buffer = annotations.has(element, Decoration::BufferBlock);
        let is_block = is_old_buffer || annotations.has(element, Decoration::Block);
        if !is_block || binary.op(element) != Op::TypeStruct {
            return Err(damaged!("the buffer variable {id} does not hold a block"));
        }
        // spirv-reflect is older than the StorageBuffer class.
        let is_buffer = is_old_buffer || variable.class == Some(StorageClass::StorageBuffer);
        let decoration = if is_buffer { Decoration::BufferBlock } else { Decoration::Block };
        let block = excerpt.declare(Op::TypeStruct, &[]);
        emit(&mut excerpt.annotations, Op::Decorate, &[block, decoration as u32]);
        (block, StorageClass::Uniform)
    };
    let copy = excerpt.variable(ty, class);
    for decoration in [Decoration::DescriptorSet, Decoration::Binding] {
        let value = annotations.get(id, decoration).filter(|&value| value <= i32::MAX as u32);
        let value = value.ok_or_else(|| Fault::Unbound(annotations.name(id).to_owned()))?;
        emit(&mut excerpt.annotations, Op::Decorate, &[copy, decoration as u32, value]);
    }
    let module = excerpt.reflect(&[])?;
    let found = module.descriptors().first().ok_or(Fault::Reflection)?;
    let kind = match found.descriptor_type {
        0 => DescriptorKind::Sampler,
        1 => DescriptorKind::CombinedImage,
        2 => DescriptorKind::Image,
        3 => DescriptorKind::StorageImage,
        4 => DescriptorKind::TexelBuffer,
        5 => DescriptorKind::StorageTexelBuffer,
        6 => DescriptorKind::Uniform,
        7 => DescriptorKind::Buffer,
        10 => DescriptorKind::InputAttachment,
        1_000_165_000 => DescriptorKind::AccelerationStructure,
        _ => return Err(Fault::Reflection),
    };
    Ok(Descriptor { set: found.set, binding: found.binding, kind, image: found.image })
}

/// Reflects a struct as a block. `elements` has each member's type without its arrays.
pub fn members(binary: &Binary, structure: Id, elements: &[Id]) -> Result<Vec<Member>> {
    if elements.len() > MAX_MEMBERS {
        return Err(Fault::Limit { what: "members in one struct", limit: MAX_MEMBERS });
    }
    let mut excerpt = Excerpt::new(binary);
    let mut copies = Vec::new();
    for &element in elements {
        copies.push(match binary.ty(element)? {
            ty if ty.op == Op::TypeStruct => excerpt.declare(Op::TypeBool, &[]),
            ty => excerpt.numeric(ty)?,
        });
    }
    let block = excerpt.declare(Op::TypeStruct, &copies);
    for (index, &element) in (0..).zip(elements) {
        let target = Target::member(structure, index);
        let name = string_words(binary.annotations.name(target));
        emit(&mut excerpt.annotations, Op::MemberName, &[&[block, index], &name[..]].concat());
        let is_matrix = binary.op(element) == Op::TypeMatrix;
        for (decoration, required) in [
            (Decoration::Offset, true),
            (Decoration::MatrixStride, is_matrix),
            (Decoration::RowMajor, false),
        ] {
            if let Some(value) = binary.annotations.get(target, decoration) {
                let operands = [block, index, decoration as u32, value];
                emit(&mut excerpt.annotations, Op::MemberDecorate, &operands);
            } else if required {
                return Err(damaged!("member {index} of struct {structure} has no {decoration:?}"));
            }
        }
    }
    // Any struct has the layout of a push block with the same members.
    excerpt.variable(block, StorageClass::PushConstant);
    let module = excerpt.reflect(&[])?;
    let row_major = ffi::SpvReflectDecorationFlagBits_SPV_REFLECT_DECORATION_ROW_MAJOR as u32;
    let members = module.push_members().iter().map(|member| Member {
        // SAFETY: it is null or points at a string in `module`'s own copy of the words.
        name: unsafe { text(member.name) },
        offset: member.offset,
        // SAFETY: spirv-reflect gives each member a description that `module` owns.
        leaf: leaf(unsafe { &*member.type_description }, member.decoration_flags & row_major != 0),
    });
    Ok(members.collect())
}

/// Reflects stage inputs or outputs, each a location and a scalar or vector type.
pub fn varyings(binary: &Binary, variables: &[(u32, Id)]) -> Result<Vec<(u32, Type)>> {
    let mut excerpt = Excerpt::new(binary);
    let mut interface = Vec::new();
    for &(location, ty) in variables {
        let ty = excerpt.numeric(binary.ty(ty)?)?;
        let copy = excerpt.variable(ty, StorageClass::Input);
        let operands = [copy, Decoration::Location as u32, location];
        emit(&mut excerpt.annotations, Op::Decorate, &operands);
        interface.push(copy);
    }
    let module = excerpt.reflect(&interface)?;
    let varyings = module.inputs().iter().map(|input| {
        // SAFETY: spirv-reflect gives each input a description that `module` owns.
        let ty = leaf(unsafe { &*input.type_description }, false);
        Ok((input.location, ty.ok_or(Fault::Reflection)?))
    });
    varyings.collect()
}

fn leaf(description: &ffi::SpvReflectTypeDescription, row_major: bool) -> Option<Type> {
    let float = ffi::SpvReflectTypeFlagBits_SPV_REFLECT_TYPE_FLAG_FLOAT as u32;
    let ffi::SpvReflectNumericTraits { scalar: bits, vector, matrix } = description.traits.numeric;
    let scalar = scalar(description.type_flags & float != 0, bits.signedness != 0, bits.width)?;
    Some(match (matrix.column_count, vector.component_count) {
        (0, 0) => Type::Scalar(scalar),
        (0, count) => Type::Vector(scalar, count),
        (columns, rows) => Type::Matrix { scalar, columns, rows, stride: matrix.stride, row_major },
    })
}

/// A module in the making. Each id that it uses, it defines.
struct Excerpt<'a> {
    binary: &'a Binary,
    declarations: Vec<u32>,
    annotations: Vec<u32>,
    /// Equal types are declared once, which bounds spirv-reflect's searches through them.
    types: FxHashMap<(Op, Vec<u32>), Id>,
    last_id: Id,
}

impl<'a> Excerpt<'a> {
    fn new(binary: &'a Binary) -> Self {
        let (declarations, annotations, types) = Default::default();
        Self { binary, declarations, annotations, types, last_id: 0 }
    }

    fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn declare(&mut self, op: Op, operands: &[u32]) -> Id {
        *self.types.entry((op, operands.to_vec())).or_insert_with(|| {
            self.last_id += 1;
            emit(&mut self.declarations, op, &[&[self.last_id], operands].concat());
            self.last_id
        })
    }

    fn variable(&mut self, ty: Id, class: StorageClass) -> Id {
        let pointer = self.declare(Op::TypePointer, &[class as u32, ty]);
        let id = self.fresh_id();
        emit(&mut self.declarations, Op::Variable, &[pointer, id, class as u32]);
        id
    }

    /// Copies a scalar, vector or matrix type. A device address becomes a 64-bit integer.
    fn numeric(&mut self, ty: Instruction) -> Result<Id> {
        let is_scalar = |id| self.binary.scalar(id).is_some();
        let (id, part, count) = (ty.word(0), ty.word(1), ty.word(2));
        let has_parts = match ty.op {
            _ if is_address(ty) => return Ok(self.declare(Op::TypeInt, &[64, 0])),
            Op::TypeInt if is_scalar(id) => {
                return Ok(self.declare(ty.op, &[ty.word(1), ty.word(2).min(1)]));
            }
            Op::TypeFloat if is_scalar(id) && ty.rest(2).is_empty() => {
                return Ok(self.declare(ty.op, ty.rest(1)));
            }
            // Other encodings, such as bfloat16, are plain bits to the host.
            Op::TypeFloat if matches!(ty.word(1), 8 | 16) => {
                return Ok(self.declare(Op::TypeInt, &[ty.word(1), 0]));
            }
            Op::TypeVector => matches!(self.binary.op(part), Op::TypeInt | Op::TypeFloat),
            Op::TypeMatrix => self.binary.op(part) == Op::TypeVector,
            _ => false,
        };
        if !has_parts || !(2..=4).contains(&count) {
            let name = ty.name();
            return Err(Fault::Unsupported(format!("its interface has an invalid Op{name}")));
        }
        let part = self.numeric(self.binary.ty(part)?)?;
        Ok(self.declare(ty.op, &[part, count]))
    }

    /// Copies the type of an image, a sampler or an acceleration structure.
    fn handle(&mut self, ty: Instruction) -> Result<Id> {
        match (ty.op, ty.rest(1)) {
            (Op::TypeSampler | Op::TypeAccelerationStructureKHR, _) => Ok(self.declare(ty.op, &[])),
            (Op::TypeSampledImage, &[image]) if self.binary.op(image) == Op::TypeImage => {
                let image = self.handle(self.binary.ty(image)?)?;
                Ok(self.declare(ty.op, &[image]))
            }
            (Op::TypeImage, &[texel, dim, depth, arrayed, ms, sampled @ (1 | 2), format, ..])
                if dim <= Dim::DimSubpassData as u32
                    && spirv::ImageFormat::from_u32(format).is_some() =>
            {
                let texel = self.numeric(self.binary.ty(texel)?)?;
                Ok(self.declare(ty.op, &[texel, dim, depth, arrayed, ms, sampled, format]))
            }
            _ => {
                let name = ty.name();
                Err(Fault::Unsupported(format!("its Op{name} is no kind of Vulkan descriptor")))
            }
        }
    }

    fn reflect(mut self, interface: &[Id]) -> Result<Reflected> {
        let void = self.declare(Op::TypeVoid, &[]);
        let signature = self.declare(Op::TypeFunction, &[void]);
        let [function, label, bound] = [(); 3].map(|()| self.fresh_id());
        let mut words = vec![spirv::MAGIC_NUMBER, VERSION_1_0, 0, bound, 0];
        let entry = [&[ExecutionModel::Vertex as u32, function, 0], interface].concat();
        emit(&mut words, Op::EntryPoint, &entry);
        // spirv-reflect takes any order, and searches for ids from the start.
        words.extend(self.declarations);
        words.extend(self.annotations);
        emit(&mut words, Op::Function, &[void, function, 0, signature]);
        emit(&mut words, Op::Label, &[label]);
        emit(&mut words, Op::Return, &[]);
        emit(&mut words, Op::FunctionEnd, &[]);

        let mut module = Box::<ffi::SpvReflectShaderModule>::default();
        let (size, code) = (size_of_val(&words[..]), words.as_ptr().cast());
        // SAFETY: `code` holds `size` bytes, which the call copies. The module is well formed by
        // construction, and avoids each case that spirv-reflect asserts on or overruns: it has no
        // array, inner struct or named descriptor, its images are sampled or storage, its buffers
        // are blocks, and its entry point has inputs only and is not its last instruction.
        let result = unsafe { ffi::spvReflectCreateShaderModule(size, code, &raw mut *module) };
        match result {
            ffi::SpvReflectResult_SPV_REFLECT_RESULT_SUCCESS => Ok(Reflected(module)),
            _ => Err(Fault::Reflection),
        }
    }
}

/// A module that spirv-reflect created. It is boxed because it must not move.
struct Reflected(Box<ffi::SpvReflectShaderModule>);

impl Reflected {
    fn descriptors(&self) -> &[ffi::SpvReflectDescriptorBinding] {
        // SAFETY: the module owns that many until it is dropped.
        unsafe { list(self.0.descriptor_bindings, self.0.descriptor_binding_count) }
    }

    fn inputs(&self) -> &[ffi::SpvReflectInterfaceVariable] {
        // SAFETY: the module owns that many until it is dropped.
        unsafe { list(self.0.input_variables, self.0.input_variable_count) }
    }

    fn push_members(&self) -> &[ffi::SpvReflectBlockVariable] {
        // SAFETY: the module owns that many blocks, and their members, until it is dropped.
        unsafe {
            let blocks = list(self.0.push_constant_blocks, self.0.push_constant_block_count);
            blocks.first().map_or(&[], |block| list(block.members, block.member_count))
        }
    }
}

impl Drop for Reflected {
    fn drop(&mut self) {
        // SAFETY: creation succeeded, and nothing borrows from the module any more.
        unsafe { ffi::spvReflectDestroyShaderModule(&raw mut *self.0) }
    }
}

/// # Safety
/// Unless it is null, `first` points at `count` values that live for `'a`.
unsafe fn list<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

/// # Safety
/// Unless it is null, `name` points at a string that ends in a zero byte.
unsafe fn text(name: *const c_char) -> String {
    if name.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned()
}
