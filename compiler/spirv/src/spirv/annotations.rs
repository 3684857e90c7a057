//! The names and decorations that reflection needs, with decoration groups resolved.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::instruction::{Id, Instruction};

/// Longer names are cut, so that a name which many variables share costs little.
const MAX_NAME_BYTES: usize = 1024;

/// Keeping only these bounds the work of applying a group.
const KEPT: [Decoration; 17] = [
    Decoration::ArrayStride,
    Decoration::Binding,
    Decoration::Block,
    Decoration::BufferBlock,
    Decoration::BuiltIn,
    Decoration::ColMajor,
    Decoration::Component,
    Decoration::DescriptorSet,
    Decoration::Index,
    Decoration::Location,
    Decoration::MatrixStride,
    Decoration::Offset,
    Decoration::Patch,
    Decoration::PerTaskNV,
    Decoration::PerVertexKHR,
    Decoration::RowMajor,
    Decoration::SpecId,
];

/// An id, or one member of a struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(Id, Option<u32>);

impl Target {
    pub fn member(structure: Id, index: u32) -> Self {
        Self(structure, Some(index))
    }
}

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self(id, None)
    }
}

#[derive(Clone, Default)]
pub struct Annotations {
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<(Target, Decoration), u32>,
}

impl Annotations {
    /// Takes note of the instruction, if it is a name or a decoration.
    pub fn add(&mut self, instruction: Instruction) {
        let (target, next) = match instruction.op {
            Op::MemberName | Op::MemberDecorate => {
                (Target::member(instruction.word(0), instruction.word(1)), 2)
            }
            _ => (instruction.word(0).into(), 1),
        };
        match instruction.op {
            Op::Name | Op::MemberName => {
                let mut name = instruction.string(next).0;
                name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
                self.names.insert(target, name);
            }
            Op::Decorate | Op::MemberDecorate => {
                if let Some(&kept) = KEPT.iter().find(|&&d| d as u32 == instruction.word(next)) {
                    self.decorations.insert((target, kept), instruction.word(next + 1));
                }
            }
            Op::GroupDecorate => {
                instruction.rest(1).iter().for_each(|&id| self.apply(target, id.into()));
            }
            Op::GroupMemberDecorate => {
                for &[structure, index] in instruction.rest(1).as_chunks().0 {
                    self.apply(target, Target::member(structure, index));
                }
            }
            _ => {}
        }
    }

    fn apply(&mut self, group: Target, target: Target) {
        for decoration in KEPT {
            if let Some(value) = self.get(group, decoration) {
                self.decorations.insert((target, decoration), value);
            }
        }
    }

    /// The name, which is empty if there is none.
    pub fn name(&self, target: impl Into<Target>) -> &str {
        self.names.get(&target.into()).map_or("", String::as_str)
    }

    /// The decoration's first operand, or 0 if it has none.
    pub fn get(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target.into(), decoration)).copied()
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }
}
