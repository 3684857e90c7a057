//! Finds the resources that an entry point updates: it stores to them only after loading from
//! them, as `sum[i] += x` does, so it needs their earlier contents.

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::FxHashMap;

use super::MAX_TYPE_DEPTH;
use super::binary::{Binary, Generator, ends_block, pointer_class};
use super::instruction::{Id, Instruction};
use super::usage::{Effects, Usage};

/// A bit for each candidate. Those that get none are not found.
type Set = u64;

/// The `variables` that no path through any function stores to before it has loaded from them.
pub fn updated(binary: &Binary, usage: &Usage, variables: impl Iterator<Item = Id>) -> Vec<Id> {
    let both = |id: &Id| usage.effects[id].contains(Effects::READ | Effects::WRITE);
    let candidates: Vec<_> = variables.filter(both).take(Set::BITS as usize).collect();
    if candidates.is_empty() {
        return candidates;
    }
    let search = Search { binary, candidates: &candidates };
    let fresh =
        usage.functions.iter().fold(0, |set, &function| set | search.fresh_stores(function));
    (candidates.iter().zip(0..))
        .filter(|(_, bit)| fresh >> bit & 1 == 0)
        .map(|(&id, _)| id)
        .collect()
}

struct Search<'a> {
    binary: &'a Binary,
    candidates: &'a [Id],
}

impl Search<'_> {
    /// The candidate that a pointer or an image comes from; `None` if it may be any.
    fn origin(&self, mut id: Id) -> Option<Set> {
        for _ in 0..MAX_TYPE_DEPTH {
            let definition = self.binary.definition(id)?;
            match definition.op {
                Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::Load => {
                    id = definition.word(2)
                }
                Op::Variable
                    if definition.word(2) != StorageClass::Function as u32
                        && definition.word(2) != StorageClass::Private as u32 =>
                {
                    return Some(
                        self.candidates.iter().position(|&it| it == id).map_or(0, |bit| 1 << bit),
                    );
                }
                _ => break,
            }
        }
        None
    }

    fn is_in_buffer(&self, pointer: Id) -> bool {
        let ty = self.binary.type_of(pointer).and_then(|ty| self.binary.definition(ty));
        matches!(
            ty.and_then(pointer_class),
            Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::Image)
        )
    }

    /// What some path through the function stores to without having loaded from it.
    fn fresh_stores(&self, function: Id) -> Set {
        let body = self.binary.functions[&function].clone();
        let start = self.binary.instructions(body.clone()).find(|it| it.op == Op::Label);
        let mut pending = Vec::from_iter(start.map(|label| (label, Set::MAX)));
        let (mut seen, mut fresh) = (FxHashMap::<usize, Set>::default(), 0);
        // A block is walked again only for bits that are new to it.
        while let Some((label, unloaded)) = pending.pop() {
            let known = seen.entry(label.offset).or_default();
            let mut unloaded = unloaded & !*known;
            *known |= unloaded;
            for instruction in self.binary.instructions(label.range().end..body.end) {
                let [first, third] = [0, 2].map(|index| instruction.word(index));
                match instruction.op {
                    _ if unloaded == 0 => break,
                    Op::Label => break,
                    Op::Load if !self.is_in_buffer(third) => {}
                    Op::Load | Op::ImageRead => unloaded &= !self.origin(third).unwrap_or(0),
                    Op::Store | Op::CopyMemory if !self.is_in_buffer(first) => {}
                    Op::Store
                    | Op::CopyMemory
                    | Op::AtomicStore
                    | Op::ImageWrite
                    | Op::CooperativeMatrixStoreKHR => {
                        fresh |= unloaded & self.origin(first).unwrap_or(Set::MAX);
                    }
                    op if ends_block(op) => {
                        let labels = self
                            .targets(instruction)
                            .iter()
                            .filter_map(|&id| self.binary.definition(id));
                        let inside =
                            labels.filter(|it| it.op == Op::Label && body.contains(&it.offset));
                        pending.extend(inside.map(|label| (label, unloaded)));
                    }
                    _ => {}
                }
            }
        }
        fresh
    }

    /// The words of a branch that may be labels.
    fn targets<'i>(&self, branch: Instruction<'i>) -> &'i [Id] {
        match branch.op {
            Op::Branch => branch.operands,
            // Only naga's bounds checks skip to a phi, and they guard the store as well.
            Op::BranchConditional
                if self.binary.generator() == Generator::Naga
                    && self.starts_with_phi(branch.word(2)) =>
            {
                branch.operands.get(1..2).unwrap_or_default()
            }
            Op::BranchConditional | Op::Switch => branch.rest(1),
            _ => &[],
        }
    }

    fn starts_with_phi(&self, label: Id) -> bool {
        let first = self
            .binary
            .definition(label)
            .and_then(|it| Instruction::at(&self.binary.words, it.range().end));
        first.is_some_and(|it| it.op == Op::Phi)
    }
}
