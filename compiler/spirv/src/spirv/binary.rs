//! A SPIR-V module whose structure has been checked, with tables to look things up in.

use std::ops::Range;

use rgraph_plan::{Scalar, ShaderStage};
use rspirv::spirv::{self, Capability, ExecutionModel, Op, SourceLanguage, StorageClass};
use rustc_hash::FxHashMap;

use super::annotations::Annotations;
use super::instruction::{Id, Instruction, instructions};
use super::{Fault, Result, damaged};

/// The words before the first instruction.
pub const HEADER_WORDS: usize = 5;
/// The header word that all ids are below.
pub const BOUND_WORD: usize = 3;
/// The SPIR-V specification's own limit.
const MAX_ID_BOUND: u32 = 4_194_303;
const MAX_ENTRY_POINTS: usize = 1024;
/// Each entry point takes a copy of its module. This bounds the bytes of them all.
const MAX_COPIED_BYTES: usize = 1 << 30;

/// The compilers whose habits reflection sees through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    Dxc,
    Naga,
    Slang,
    Other,
}

/// An `OpEntryPoint`.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub stage: ShaderStage,
    pub function: Id,
    pub interface: Vec<Id>,
}

/// A variable outside any function.
#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Id,
    pub class: Option<StorageClass>,
    /// The type that it holds.
    pub pointee: Id,
}

/// In a `Binary`, instructions fit the grammar, functions are whole, and no type contains
/// itself except through a device address.
#[derive(Clone, Default)]
pub struct Binary {
    pub words: Vec<u32>,
    pub annotations: Annotations,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub entries: Vec<Entry>,
    /// The words of each function.
    pub functions: FxHashMap<Id, Range<usize>>,
    /// By id, the first word of the instruction that defines it, or 0.
    definitions: Vec<u32>,
    globals_end: usize,
    hlsl_source: bool,
    has_unknown_instructions: bool,
}

impl Binary {
    /// Reads a module in either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, odd_bytes) = bytes.as_chunks::<4>();
        let decode = [u32::from_le_bytes, u32::from_be_bytes]
            .into_iter()
            .find(|decode| words.first().is_some_and(|&word| decode(word) == spirv::MAGIC_NUMBER))
            .ok_or(Fault::NotSpirv)?;
        if !odd_bytes.is_empty() {
            return Err(damaged!("its {} bytes are not a whole number of words", bytes.len()));
        }
        let binary = Self::indexed(words.iter().map(|&word| decode(word)).collect())?;
        binary.check_references()?;
        Ok(binary)
    }

    /// Leaves references unchecked, so on its own it is only for what naga wrote.
    pub fn indexed(words: Vec<u32>) -> Result<Self> {
        let Some(&[_, version, _, bound, _]) = words.first_chunk::<HEADER_WORDS>() else {
            return Err(damaged!("it ends inside its header"));
        };
        match version.to_be_bytes() {
            [0, 1, 0..=6, 0] => {}
            [_, major, minor, _] => return Err(Fault::Version { major, minor }),
        }
        if bound > MAX_ID_BOUND {
            return Err(Fault::Limit { what: "ids", limit: MAX_ID_BOUND as usize });
        }
        let mut binary = Self { definitions: vec![0; bound as usize], ..Self::default() };
        binary.index(&words)?;
        let limit = MAX_ENTRY_POINTS.min(MAX_COPIED_BYTES / size_of_val(&words[..]));
        if binary.entries.len() > limit {
            return Err(Fault::Limit { what: "entry points in a module of its size", limit });
        }
        binary.words = words;
        Ok(binary)
    }

    fn index(&mut self, words: &[u32]) -> Result<()> {
        let mut function: Option<Instruction> = None;
        let mut previous = Op::Nop;
        let mut has_memory_model = false;
        let mut offset = HEADER_WORDS;
        while offset < words.len() {
            let instruction = Instruction::at(words, offset).ok_or_else(|| {
                damaged!("the instruction at word {offset} is empty or runs past the end")
            })?;
            let name = instruction.name();
            if let Some(id) = instruction.result() {
                match self.definitions.get_mut(id as usize) {
                    Some(slot) if *slot == 0 && id != 0 => *slot = offset as u32,
                    _ => return Err(damaged!("Op{name} at word {offset} cannot define id {id}")),
                }
            }
            self.has_unknown_instructions |= !instruction.is_known();
            match (instruction.op, function) {
                (Op::Line | Op::NoLine | Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _) => {}
                (Op::Function, None) => function = Some(instruction),
                (Op::FunctionEnd, Some(start)) if ends_block(previous) => {
                    self.functions.insert(start.word(1), start.offset..offset);
                    function = None;
                }
                (op, Some(_)) if !(op == Op::Function || op == Op::FunctionEnd || op.is_type()) => {
                }
                (op, None) if self.functions.is_empty() && op != Op::FunctionEnd => {
                    has_memory_model |= op == Op::MemoryModel;
                    self.index_global(instruction)?;
                    self.globals_end = instruction.range().end;
                }
                _ => return Err(damaged!("Op{name} at word {offset} is out of place")),
            }
            if !matches!(instruction.op, Op::Line | Op::NoLine | Op::ExtInst) {
                previous = instruction.op;
            }
            offset = instruction.range().end;
        }
        match function {
            Some(_) => Err(damaged!("it ends inside a function")),
            None if !has_memory_model => Err(damaged!("it has no OpMemoryModel")),
            None if self.entries.is_empty() => Err(damaged!("it has no entry point")),
            None => Ok(()),
        }
    }

    fn index_global(&mut self, instruction: Instruction) -> Result<()> {
        match instruction.op {
            Op::Capability => self.capabilities.push(instruction.word(0)),
            Op::Extension => self.extensions.push(instruction.string(0).0),
            Op::Source => {
                let language = SourceLanguage::from_u32(instruction.word(0));
                self.hlsl_source |=
                    matches!(language, Some(SourceLanguage::HLSL | SourceLanguage::Slang));
            }
            Op::EntryPoint => {
                let (name, interface) = instruction.string(2);
                let Some(stage) = stage(instruction.word(0)) else {
                    return Err(Fault::Unsupported(format!("`{name}` is not a Vulkan shader")));
                };
                let function = instruction.word(1);
                self.entries.push(Entry { name, stage, function, interface: interface.to_vec() });
            }
            _ => self.annotations.add(instruction),
        }
        Ok(())
    }

    fn check_references(&self) -> Result<()> {
        let is_new = |capability: &u32| Capability::from_u32(*capability).is_none();
        let may_be_newer = !self.extensions.is_empty() || self.capabilities.iter().any(is_new);
        for instruction in self.instructions(HEADER_WORDS..self.words.len()) {
            let (name, offset) = (instruction.name(), instruction.offset);
            if !instruction.is_known() && !may_be_newer {
                let opcode = self.words[offset] & 0xffff;
                return Err(damaged!("word {offset} has the unknown opcode {opcode}"));
            }
            let mut undefined = None;
            let fits = instruction.visit_ids(|id| {
                if self.definitions.get(id as usize).is_none_or(|&start| start == 0) {
                    undefined = Some(id);
                }
            });
            if !fits {
                return Err(damaged!("Op{name} at word {offset} has the wrong length"));
            }
            if instruction.op.is_type() {
                self.check_type(instruction)?;
            }
            // An unknown instruction may define any id.
            if self.has_unknown_instructions {
                continue;
            }
            // Some extended sets take literals.
            if let Some(id) = undefined.filter(|_| instruction.op != Op::ExtInst) {
                return Err(damaged!("Op{name} at word {offset} uses the undefined id {id}"));
            }
            if instruction.result_type().is_some_and(|id| !self.op(id).is_type()) {
                return Err(damaged!("the result type of Op{name} at word {offset} is no type"));
            }
        }
        match self.entries.iter().find(|entry| !self.functions.contains_key(&entry.function)) {
            Some(entry) => Err(damaged!("the entry point `{}` has no function", entry.name)),
            None => Ok(()),
        }
    }

    fn check_type(&self, ty: Instruction) -> Result<()> {
        for part in type_parts(ty).iter().filter_map(|&part| self.definition(part)) {
            let may_be_later = is_address(ty) || is_address(part);
            if !part.op.is_type() || (part.offset >= ty.offset && !may_be_later) {
                return Err(damaged!("type {} is not made of earlier types", ty.word(0)));
            }
        }
        Ok(())
    }

    pub fn instructions(&self, range: Range<usize>) -> impl Iterator<Item = Instruction<'_>> {
        instructions(&self.words, range)
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions(HEADER_WORDS..self.globals_end)
    }

    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        let offset = *self.definitions.get(id as usize).filter(|&&offset| offset != 0)?;
        Instruction::at(&self.words, offset as usize)
    }

    /// The definition of a type that reflection can't do without.
    pub fn ty(&self, id: Id) -> Result<Instruction<'_>> {
        let ty = self.definition(id).filter(|definition| definition.op.is_type());
        ty.ok_or_else(|| damaged!("id {id} is not a known type"))
    }

    /// The opcode that defines `id`, or `Nop`.
    pub fn op(&self, id: Id) -> Op {
        self.definition(id).map_or(Op::Nop, |definition| definition.op)
    }

    pub fn type_of(&self, value: Id) -> Option<Id> {
        self.definition(value)?.result_type()
    }

    /// The scalar that this type is, if it is an integer or a float of a width that Vulkan has.
    pub fn scalar(&self, ty: Id) -> Option<Scalar> {
        let ty = self.definition(ty).filter(|ty| matches!(ty.op, Op::TypeInt | Op::TypeFloat))?;
        scalar(ty.op == Op::TypeFloat, ty.word(2) != 0, ty.word(1))
    }

    pub fn variable(&self, id: Id) -> Option<Variable> {
        let definition = self.definition(id).filter(|found| found.offset < self.globals_end)?;
        let pointee = match definition.op {
            Op::Variable => self.definition(definition.word(0)).map_or(0, |ty| ty.word(2)),
            Op::UntypedVariableKHR => definition.word(3),
            _ => return None,
        };
        Some(Variable { id, class: StorageClass::from_u32(definition.word(2)), pointee })
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        let is_variable = |op| matches!(op, Op::Variable | Op::UntypedVariableKHR);
        (self.globals().filter(move |instruction| is_variable(instruction.op)))
            .filter_map(|instruction| self.variable(instruction.word(1)))
    }

    pub fn generator(&self) -> Generator {
        // Khronos registers these numbers. naga alone writes its own in the lower half.
        match (self.words[2] >> 16, self.words[2]) {
            (14, _) => Generator::Dxc,
            (28, _) | (0, 28) => Generator::Naga,
            (40, _) => Generator::Slang,
            _ => Generator::Other,
        }
    }

    /// Whether the source's rows became SPIR-V's columns, as compilers of HLSL and Slang make them.
    pub fn transposes_matrices(&self) -> bool {
        self.hlsl_source || matches!(self.generator(), Generator::Dxc | Generator::Slang)
    }
}

/// The types that a type is made of, or points to.
pub fn type_parts(ty: Instruction<'_>) -> &[Id] {
    match ty.op {
        Op::TypeStruct => ty.rest(1),
        Op::TypePointer => ty.rest(2),
        Op::TypeVector
        | Op::TypeMatrix
        | Op::TypeImage
        | Op::TypeSampledImage
        | Op::TypeArray
        | Op::TypeRuntimeArray => ty.operands.get(1..2).unwrap_or_default(),
        _ => &[],
    }
}

/// The storage class, if the type is a pointer.
pub fn pointer_class(ty: Instruction) -> Option<StorageClass> {
    let is_pointer = matches!(ty.op, Op::TypePointer | Op::TypeUntypedPointerKHR);
    StorageClass::from_u32(ty.word(1)).filter(|_| is_pointer)
}

/// Whether the type is a device address.
pub fn is_address(ty: Instruction) -> bool {
    pointer_class(ty) == Some(StorageClass::PhysicalStorageBuffer)
}

pub fn scalar(float: bool, signed: bool, bits: u32) -> Option<Scalar> {
    use Scalar::*;
    let family: &[Scalar] = match (float, signed) {
        (true, _) => &[F16, F32, F64],
        (false, true) => &[I8, I16, I32, I64],
        (false, false) => &[U8, U16, U32, U64],
    };
    family.iter().copied().find(|scalar| scalar.size() * 8 == bits)
}

pub fn ends_block(op: Op) -> bool {
    use Op::*;
    // `Nop` stands for a terminator that is newer than the grammar.
    matches!(op, Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | Nop)
        || matches!(op, Kill | TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR)
        || op == EmitMeshTasksEXT
}

fn stage(model: u32) -> Option<ShaderStage> {
    Some(match ExecutionModel::from_u32(model)? {
        ExecutionModel::Vertex => ShaderStage::Vertex,
        ExecutionModel::TessellationControl => ShaderStage::TessellationControl,
        ExecutionModel::TessellationEvaluation => ShaderStage::TessellationEvaluation,
        ExecutionModel::Geometry => ShaderStage::Geometry,
        ExecutionModel::Fragment => ShaderStage::Fragment,
        ExecutionModel::GLCompute => ShaderStage::Compute,
        ExecutionModel::TaskNV | ExecutionModel::TaskEXT => ShaderStage::Task,
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => ShaderStage::Mesh,
        ExecutionModel::RayGenerationKHR => ShaderStage::RayGeneration,
        ExecutionModel::IntersectionKHR => ShaderStage::Intersection,
        ExecutionModel::AnyHitKHR => ShaderStage::AnyHit,
        ExecutionModel::ClosestHitKHR => ShaderStage::ClosestHit,
        ExecutionModel::MissKHR => ShaderStage::Miss,
        ExecutionModel::CallableKHR => ShaderStage::Callable,
        ExecutionModel::Kernel => return None,
    })
}
