//! How much workgroup memory an entry point takes.

use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::Binary;
use super::constants::Sizes;
use super::instruction::Id;
use super::usage::Usage;

/// The least that any device needs: it counts no padding.
pub fn bytes(binary: &Binary, sizes: &Sizes, usage: &Usage) -> u32 {
    let shared = || binary.variables().filter(|it| it.class == Some(StorageClass::Workgroup));
    let mut unused: FxHashSet<_> = shared().map(|variable| variable.id).collect();
    if unused.is_empty() {
        return 0;
    }
    for instruction in usage.instructions(binary) {
        instruction.visit_ids(|id| _ = unused.remove(&id));
    }
    let bytes = type_bytes(binary, sizes);
    let used = shared().filter(|variable| !unused.contains(&variable.id));
    used.fold(0, |total: u32, variable| {
        let own = bytes.get(&variable.pointee).copied().unwrap_or(0);
        // Blocks alias one another.
        match binary.annotations.has(variable.pointee, Decoration::Block) {
            true => total.max(own),
            false => total.saturating_add(own),
        }
    })
}

fn type_bytes(binary: &Binary, sizes: &Sizes) -> FxHashMap<Id, u32> {
    let mut bytes = FxHashMap::<Id, u32>::default();
    for ty in binary.globals().filter(|instruction| instruction.op.is_type()) {
        let of = |id: &Id| bytes.get(id).copied().unwrap_or(0);
        let own = match ty.op {
            Op::TypeBool => 4,
            Op::TypeInt | Op::TypeFloat => ty.word(1) / 8,
            Op::TypeVector | Op::TypeMatrix => of(&ty.word(1)).saturating_mul(ty.word(2)),
            Op::TypeArray => {
                of(&ty.word(1)).saturating_mul(sizes.size(ty.word(2), "").unwrap_or(1))
            }
            Op::TypeStruct => ty.rest(1).iter().map(of).fold(0, u32::saturating_add),
            _ => continue,
        };
        bytes.insert(ty.word(0), own);
    }
    bytes
}
