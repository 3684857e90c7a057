//! Finds what a module's instructions need and no capability announces.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Feature;

const HEADER_WORDS: usize = 5;

// Opcodes and operands, by their names in the SPIR-V specification.
const TYPE_ARRAY: u32 = 28;
const TYPE_RUNTIME_ARRAY: u32 = 29;
const TYPE_STRUCT: u32 = 30;
const TYPE_POINTER: u32 = 32;
const CONSTANT: u32 = 43;
const CONSTANT_NULL: u32 = 46;
const VARIABLE: u32 = 59;
pub(super) const DECORATE: u32 = 71;
const MEMBER_DECORATE: u32 = 72;
const EXECUTION_MODE_ID: u32 = 331;
const BROADCAST: u32 = 337;
const QUAD_BROADCAST: u32 = 365;
const TERMINATE_INVOCATION: u32 = 4416;
const WORKGROUP: u32 = 4;
const NON_WRITABLE: u32 = 24;
pub(super) const BINDING: u32 = 33;
pub(super) const DESCRIPTOR_SET: u32 = 34;
const LOCAL_SIZE_ID: u32 = 38;

pub(super) fn words(spirv: &[u8]) -> Vec<u32> {
    spirv.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
}

/// Each opcode with its operands, as far as the words are whole instructions.
pub(super) fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (instruction, later) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        rest = later;
        instruction.split_first().map(|(head, operands)| (head & 0xffff, operands))
    })
}

#[derive(Default)]
pub(super) struct Code {
    pub features: Vec<Feature>,
    /// The set and binding of each variable that is not decorated read-only.
    pub writable: FxHashSet<(u32, u32)>,
}

impl Code {
    pub fn scan(spirv: &[u8]) -> Self {
        let mut code = Self::default();
        let (mut sets, mut bindings) = (FxHashMap::default(), FxHashMap::default());
        let (mut read_only, mut read_only_members, mut constants) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for instruction in instructions(&words(spirv)) {
            let mut need = |feature| code.features.push(feature);
            match instruction {
                (TERMINATE_INVOCATION, _) => need(Feature::ShaderTerminateInvocation),
                (EXECUTION_MODE_ID, [_, LOCAL_SIZE_ID, ..]) => need(Feature::Maintenance4),
                (VARIABLE, [_, _, WORKGROUP, _]) => {
                    need(Feature::ShaderZeroInitializeWorkgroupMemory)
                }
                (BROADCAST | QUAD_BROADCAST, [.., lane]) if !constants.contains(lane) => {
                    need(Feature::SubgroupBroadcastDynamicId);
                }
                (CONSTANT | CONSTANT_NULL, &[_, id, ..]) => _ = constants.insert(id),
                (DECORATE, &[id, DESCRIPTOR_SET, set]) => _ = sets.insert(id, set),
                (DECORATE, &[id, BINDING, binding]) => _ = bindings.insert(id, binding),
                (DECORATE, &[id, NON_WRITABLE]) => _ = read_only.insert(id),
                (MEMBER_DECORATE, &[id, at, NON_WRITABLE]) => {
                    _ = read_only_members.insert((id, at))
                }
                (TYPE_STRUCT, &[id, ref members @ ..])
                    if (0..members.len() as u32)
                        .all(|at| read_only_members.contains(&(id, at))) =>
                {
                    read_only.insert(id);
                }
                (TYPE_ARRAY | TYPE_RUNTIME_ARRAY, &[id, inner, ..])
                | (TYPE_POINTER, &[id, _, inner])
                    if read_only.contains(&inner) =>
                {
                    read_only.insert(id);
                }
                (VARIABLE, [ty, id, ..]) if !read_only.contains(ty) && !read_only.contains(id) => {
                    code.writable.extend(sets.get(id).copied().zip(bindings.get(id).copied()));
                }
                _ => {}
            }
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(instructions: &[&[u32]]) -> Vec<Feature> {
        let mut words = vec![0; HEADER_WORDS];
        for instruction in instructions {
            words.push(instruction[0] | (instruction.len() as u32) << 16);
            words.extend(&instruction[1..]);
        }
        // An instruction of no words ends the scan.
        words.push(0);
        Code::scan(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()).features
    }

    #[test]
    fn instructions_announce_their_features() {
        let lane: &[u32] = &[CONSTANT, 1, 9, 0];
        assert_eq!(
            features(&[lane, &[VARIABLE, 1, 2, WORKGROUP], &[BROADCAST, 1, 3, 4, 5, 9]]),
            []
        );
        assert_eq!(
            features(&[
                &[EXECUTION_MODE_ID, 1, LOCAL_SIZE_ID, 2, 2, 2],
                &[VARIABLE, 1, 2, WORKGROUP, 3],
                &[QUAD_BROADCAST, 1, 3, 4, 5, 9],
                &[TERMINATE_INVOCATION],
            ]),
            [
                Feature::Maintenance4,
                Feature::ShaderZeroInitializeWorkgroupMemory,
                Feature::SubgroupBroadcastDynamicId,
                Feature::ShaderTerminateInvocation,
            ]
        );
    }
}
