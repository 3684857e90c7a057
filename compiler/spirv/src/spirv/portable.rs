//! Edits of debug instructions, for drivers and layers that trip over valid ones.

use rspirv::spirv::{Op, SourceLanguage};
use rustc_hash::FxHashSet;

use super::binary::{Binary, HEADER_WORDS, type_parts};
use super::instruction::Id;

/// The module as the runtime is to load it.
pub fn bytes(binary: &Binary) -> Vec<u8> {
    let copied = logically_copied(binary);
    let mut words = binary.words[..HEADER_WORDS].to_vec();
    let mut end = HEADER_WORDS;
    for instruction in binary.globals() {
        let start = words.len();
        // Mesa 22 fails an `OpCopyLogical` between structs whose names differ.
        let is_name = matches!(instruction.op, Op::Name | Op::MemberName);
        if !(is_name && copied.contains(&instruction.word(0))) {
            words.extend_from_slice(&binary.words[end..instruction.range().end]);
        }
        // Older validation layers refuse the language Slang. HLSL has the same matrices.
        if instruction.op == Op::Source && instruction.word(0) == SourceLanguage::Slang as u32 {
            words[start + 1] = SourceLanguage::HLSL as u32;
        }
        end = instruction.range().end;
    }
    words.extend_from_slice(&binary.words[end..]);
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The types on either side of an `OpCopyLogical`, and their parts.
fn logically_copied(binary: &Binary) -> FxHashSet<Id> {
    let all = binary.instructions(HEADER_WORDS..binary.words.len());
    let mut pending: Vec<Id> = (all.filter(|instruction| instruction.op == Op::CopyLogical))
        .flat_map(|copy| [copy.result_type(), binary.type_of(copy.word(2))])
        .flatten()
        .collect();
    let mut copied = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if let Some(ty) = binary.definition(id).filter(|_| copied.insert(id)) {
            pending.extend(type_parts(ty));
        }
    }
    copied
}
