//! One instruction, read through the SPIR-V grammar.

use std::ops::Range;
use std::sync::LazyLock;

use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::Op;

/// The id of a SPIR-V type, value or function. No instruction defines 0.
pub type Id = u32;

type Grammar = &'static grammar::Instruction<'static>;

/// By opcode, because rspirv's own look-up is a linear search.
static GRAMMARS: LazyLock<Vec<Option<Grammar>>> = LazyLock::new(|| {
    let mut table = Vec::new();
    for grammar in grammar::INSTRUCTION_TABLE.iter() {
        let opcode = grammar.opcode as usize;
        table.resize(table.len().max(opcode + 1), None);
        table[opcode].get_or_insert(grammar);
    }
    table
});

/// An instruction whose length fits its module.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// `Nop` also for an opcode that is newer than the grammar.
    pub op: Op,
    /// The index of its first word.
    pub offset: usize,
    /// Its words after the first, with result type and result id.
    pub operands: &'a [u32],
    grammar: Option<Grammar>,
}

impl<'a> Instruction<'a> {
    /// The instruction that starts at this word, unless its length is 0 or overruns `words`.
    pub fn at(words: &'a [u32], offset: usize) -> Option<Self> {
        let first = *words.get(offset)? as usize;
        let operands = words.get(offset + 1..offset + (first >> 16))?;
        let grammar = GRAMMARS.get(first & 0xffff).copied().flatten();
        Some(Self { op: grammar.map_or(Op::Nop, |known| known.opcode), offset, operands, grammar })
    }

    /// The words that it spans.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + 1 + self.operands.len()
    }

    pub fn is_known(&self) -> bool {
        self.grammar.is_some()
    }

    /// The opcode's name, without `Op`.
    pub fn name(&self) -> &'static str {
        self.grammar.map_or("Unknown", |grammar| grammar.opname)
    }

    /// An operand word, or 0 if there are fewer.
    pub fn word(&self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or(0)
    }

    /// The operand words from this one on.
    pub fn rest(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at this operand word, and the words after it.
    pub fn string(&self, index: usize) -> (String, &'a [u32]) {
        let mut bytes: Vec<u8> = self.rest(index).iter().flat_map(|w| w.to_le_bytes()).collect();
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        (String::from_utf8_lossy(&bytes).into_owned(), self.rest(index + bytes.len() / 4 + 1))
    }

    fn has(&self, index: usize, kind: OperandKind) -> bool {
        let operand = self.grammar.and_then(|grammar| grammar.operands.get(index));
        operand.is_some_and(|operand| operand.kind == kind)
    }

    pub fn result_type(&self) -> Option<Id> {
        self.has(0, OperandKind::IdResultType).then(|| self.word(0))
    }

    pub fn result(&self) -> Option<Id> {
        (0..2).find(|&index| self.has(index, OperandKind::IdResult)).map(|index| self.word(index))
    }

    /// Visits the ids that it refers to, and tells whether its length agrees with the grammar.
    /// Every word of an unknown instruction may be an id.
    pub fn visit_ids(&self, mut visit: impl FnMut(Id)) -> bool {
        use OperandKind as Kind;
        let Some(grammar) = self.grammar else {
            self.operands.iter().copied().for_each(visit);
            return true;
        };
        let mut rest = self.operands;
        for operand in grammar.operands {
            if rest.is_empty() && operand.quantifier == OperandQuantifier::One {
                return false;
            }
            while let Some(&word) = rest.first() {
                let mut length = 1;
                match operand.kind {
                    Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => visit(word),
                    Kind::PairIdRefIdRef => visit(word),
                    Kind::PairIdRefLiteralInteger => {
                        visit(word);
                        length = 2;
                    }
                    Kind::LiteralString => {
                        length += rest.iter().take_while(|word| *word >> 24 != 0).count();
                    }
                    // What follows these depends on their value, and never names a resource.
                    Kind::Decoration
                    | Kind::ExecutionMode
                    | Kind::ImageOperands
                    | Kind::LiteralContextDependentNumber
                    | Kind::LiteralSpecConstantOpInteger
                    | Kind::LoopControl
                    | Kind::MemoryAccess
                    | Kind::PairLiteralIntegerIdRef
                    | Kind::TensorAddressingOperands
                    | Kind::TensorOperands => return true,
                    _ => {}
                }
                let Some(after) = rest.get(length..) else { return false };
                rest = after;
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        rest.is_empty()
    }
}

/// Appends an instruction to `words`.
pub fn emit(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    let length = u16::try_from(operands.len() + 1).expect("an instruction has under 65,536 words");
    words.push(u32::from(length) << 16 | op as u32);
    words.extend_from_slice(operands);
}

/// The words of a string operand.
pub fn string_words(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}

/// The instructions in a range of words, up to the first whose length is wrong.
pub fn instructions(words: &[u32], range: Range<usize>) -> impl Iterator<Item = Instruction<'_>> {
    let words = &words[..range.end];
    let first = Instruction::at(words, range.start);
    std::iter::successors(first, move |last| Instruction::at(words, last.range().end))
}
