//! What an entry point really does to each resource.
//!
//! Each instruction either has an effect on a pointer or a handle, or derives one from others.
//! Effects then flow back along the derivations until they reach the variables.

use bitflags::bitflags;
use rspirv::spirv::{Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{Binary, Entry, pointer_class, type_parts};
use super::instruction::{Id, Instruction};
use super::{Result, damaged};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// It is named at all, if only to ask for its size.
        const USED = 1;
        const READ = 2;
        const WRITE = 4;
        const ATOMIC = 8;
        const COMPARE = 16;
/// It takes part in sampling with no depth comparison.
const SAMPLE = 32;
/// It takes part in sampling that gives whole numbers.
const INTEGERS = 64;
    }
}

/// GLSL.std.450's `Modf` and `Frexp`, which store through their last operand.
const STORING_GLSL_INSTRUCTIONS: [u32; 2] = [35, 51];

/// How a value can lead to a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// It points into a buffer or at a texel.
    Memory,
    /// It is a handle, or points at a descriptor, or is a composite with a link in it.
    Handle,
    /// It points at a variable of the shader's own that holds a link.
    Holder,
}

/// What an entry point uses.
pub struct Usage {
    /// Its effects on each id that it uses, resource variables among them.
    pub effects: FxHashMap<Id, Effects>,
    /// Its own function, and those that it calls.
    pub functions: FxHashSet<Id>,
}

impl Usage {
    pub fn instructions<'a>(&self, binary: &'a Binary) -> impl Iterator<Item = Instruction<'a>> {
        self.functions.iter().flat_map(|id| binary.instructions(binary.functions[id].clone()))
    }
}

pub fn of(binary: &Binary, entry: &Entry) -> Result<Usage> {
    let mut flow = Flow { binary, links: links(binary), edges: Vec::new(), pending: Vec::new() };
    for variable in binary.globals().filter(|instruction| instruction.op == Op::Variable) {
        flow.derive(variable.word(1), variable.word(3));
    }
    let mut reached = FxHashSet::from_iter([entry.function]);
    let mut functions = vec![entry.function];
    while let Some(function) = functions.pop() {
        for instruction in binary.instructions(binary.functions[&function].clone()) {
            if instruction.op == Op::FunctionCall {
                flow.call(instruction)?;
                if reached.insert(instruction.word(2)) {
                    functions.push(instruction.word(2));
                }
            } else {
                flow.step(function, instruction);
            }
        }
    }
    Ok(Usage { effects: flow.settle(), functions: reached })
}

fn links(binary: &Binary) -> FxHashMap<Id, Link> {
    use StorageClass as Class;
    let mut links = FxHashMap::default();
    for ty in binary.globals().filter(|instruction| instruction.op.is_type()) {
        let has_link = type_parts(ty).iter().any(|part| links.contains_key(part));
        let link = match (ty.op, pointer_class(ty)) {
            (Op::TypeImage | Op::TypeSampler | Op::TypeAccelerationStructureKHR, _) => Link::Handle,
            (_, Some(Class::UniformConstant)) => Link::Handle,
            (_, Some(Class::Uniform | Class::StorageBuffer)) => Link::Memory,
            (_, Some(Class::PushConstant | Class::Image)) => Link::Memory,
            (_, Some(_)) if has_link => Link::Holder,
            (_, None) if has_link => Link::Handle,
            _ => continue,
        };
        links.insert(ty.word(0), link);
    }
    links
}

struct Flow<'a> {
    binary: &'a Binary,
    /// By type.
    links: FxHashMap<Id, Link>,
    /// An effect on the first id is one on the second.
    edges: Vec<(Id, Id)>,
    pending: Vec<(Id, Effects)>,
}

impl Flow<'_> {
    fn link(&self, value: Id) -> Option<Link> {
        match self.binary.definition(value) {
            Some(definition) => self.links.get(&definition.result_type()?).copied(),
            // The result of an unknown instruction could be anything.
            None => (value != 0).then_some(Link::Memory),
        }
    }

    fn affect(&mut self, value: Id, effects: Effects) {
        if self.link(value).is_some() {
            self.pending.push((value, effects | Effects::USED));
        }
    }

    fn affect_operands(&mut self, instruction: Instruction, effects: Effects) {
        instruction.visit_ids(|operand| self.affect(operand, effects));
    }

    fn derive(&mut self, value: Id, source: Id) {
        match (self.link(value), self.link(source)) {
            // Two pointers to one variable: what is stored through either is loaded through both.
            (Some(Link::Holder), Some(Link::Holder)) => {
                self.edges.extend([(value, source), (source, value)]);
            }
            (Some(_), Some(_)) => self.edges.push((value, source)),
            _ => {}
        }
        self.affect(source, Effects::USED);
    }

    /// A load or store: of a resource's contents, or else of a link from `source` to `target`.
    fn transfer(&mut self, pointer: Id, effects: Effects, target: Id, source: Id) {
        match self.link(pointer) {
            Some(Link::Memory) => self.affect(pointer, effects),
            Some(_) => self.derive(target, source),
            None => {}
        }
    }

    fn call(&mut self, call: Instruction) -> Result<()> {
        let callee = call.word(2);
        let body = self.binary.functions.get(&callee);
        let body = body.ok_or_else(|| damaged!("id {callee} is called and is no function"))?;
        let mut arguments = call.rest(3).iter();
        let head = self.binary.instructions(body.clone()).take_while(|head| head.op != Op::Label);
        // Bounded, so that a call costs no more than its own length.
        let head = head.take(16 + 4 * arguments.len());
        for parameter in head.filter(|head| head.op == Op::FunctionParameter) {
            self.derive(parameter.word(1), arguments.next().copied().unwrap_or(0));
        }
        arguments.for_each(|&unmatched| self.affect(unmatched, Effects::READ | Effects::WRITE));
        // A function's id stands for the values that it returns.
        self.derive(call.word(1), callee);
        Ok(())
    }

    fn step(&mut self, function: Id, instruction: Instruction) {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.word(index));
        match instruction.op {
            Op::Load => self.transfer(third, Effects::READ, second, third),
            Op::Store => self.transfer(first, Effects::WRITE, first, second),
            Op::CopyMemory | Op::CopyMemorySized => {
                self.transfer(first, Effects::WRITE, first, second);
                self.transfer(second, Effects::READ, first, second);
            }
            Op::ReturnValue => self.derive(function, first),
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::RawAccessChainNV
            | Op::CompositeConstruct
            | Op::CompositeExtract
            | Op::CompositeInsert
            | Op::CopyLogical
            | Op::CopyObject
            | Op::Image
            | Op::ImageTexelPointer
            | Op::Phi
            | Op::SampledImage
            | Op::Select
            | Op::Variable => {
                instruction.visit_ids(|source| self.derive(second, source));
            }
            Op::Bitcast if self.link(second).is_some() => self.derive(second, third),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(instruction),
            _ => {
                let mut effects = effects_of(instruction);
                if effects.contains(Effects::SAMPLE) {
                    let texel = self.binary.definition(first).map_or(0, |vector| vector.word(1));
                    effects.set(
                        Effects::INTEGERS,
                        self.binary.op(first) == Op::TypeVector
                            && self.binary.op(texel) == Op::TypeInt,
                    );
                }
                self.affect_operands(instruction, effects);
            }
        }
    }

    fn extended(&mut self, instruction: Instruction) {
        if instruction.rest(4).iter().all(|&operand| self.link(operand).is_none()) {
            return;
        }
        let set = self.binary.definition(instruction.word(2)).map(|set| set.rest(1));
        let name = set.unwrap_or_default().iter().flat_map(|word| word.to_le_bytes());
        let is = |prefix: &str| name.clone().take(prefix.len()).eq(prefix.bytes());
        if is("GLSL.std.450") && STORING_GLSL_INSTRUCTIONS.contains(&instruction.word(3)) {
            self.affect_operands(instruction, Effects::WRITE);
        } else if !(is("NonSemantic.") || is("OpenCL.DebugInfo") || is("DebugInfo")) {
            self.affect_operands(instruction, Effects::READ | Effects::WRITE);
        }
    }

    /// Each id gains each effect once, so this is linear but for the sort.
    fn settle(mut self) -> FxHashMap<Id, Effects> {
        self.edges.sort_unstable();
        let mut settled = FxHashMap::<Id, Effects>::default();
        while let Some((id, effects)) = self.pending.pop() {
            let known = settled.entry(id).or_default();
            if !known.contains(effects) {
                *known |= effects;
                let edges = &self.edges[self.edges.partition_point(|edge| edge.0 < id)..];
                let sources = edges.iter().take_while(|edge| edge.0 == id);
                self.pending.extend(sources.map(|edge| (edge.1, effects)));
            }
        }
        settled
    }
}

/// What an instruction does to the pointers and handles among its operands.
fn effects_of(instruction: Instruction) -> Effects {
    let name = instruction.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match instruction.op {
        Op::ArrayLength | Op::UntypedArrayLengthKHR => Effects::USED,
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => Effects::USED,
        Op::AtomicLoad | Op::FragmentFetchAMD | Op::FragmentMaskFetchAMD => Effects::READ,
        Op::AtomicStore | Op::ImageWrite => Effects::WRITE,
        _ if starts(&["Atomic"]) => Effects::ATOMIC | Effects::READ | Effects::WRITE,
        _ if starts(&["ImageQuery"]) => Effects::USED,
        _ if starts(&["Image"]) && name.contains("Dref") => Effects::READ | Effects::COMPARE,
        _ if starts(&["ImageSample", "ImageGather", "ImageSparseSample", "ImageSparseGather"]) => {
            Effects::READ | Effects::SAMPLE
        }
        _ if starts(&["Image", "CooperativeMatrixLoad", "CooperativeVectorLoad"]) => Effects::READ,
        _ if starts(&["CooperativeVectorMatrixMul"]) => Effects::READ,
        _ if starts(&["CooperativeMatrixStore", "CooperativeVectorStore"]) => Effects::WRITE,
        _ => Effects::READ | Effects::WRITE,
    }
}
