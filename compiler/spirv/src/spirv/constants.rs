//! Specialization constants, and the array lengths and workgroup sizes that follow from them.

use std::borrow::Cow;

use rgraph_plan::{Numeric, Scalar, ShaderStage};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use rustc_hash::FxHashMap;

use super::binary::{Binary, Entry};
use super::instruction::{Id, Instruction};
use super::{Fault, Result, damaged};
use crate::Constant;
use crate::constant::{ConstantType, Settable};

/// Each specialization constant, with the id of its instruction.
pub fn settable(binary: &Binary) -> Vec<(Id, Settable)> {
    let constants = binary.globals().filter_map(|instruction| {
        let ty = match instruction.op {
            Op::SpecConstantTrue | Op::SpecConstantFalse => ConstantType::Bool,
            Op::SpecConstant => ConstantType::Number(binary.scalar(instruction.word(0))?),
            _ => return None,
        };
        let id = instruction.word(1);
        let number = binary.annotations.get(id, Decoration::SpecId)?;
        Some((id, Settable { name: binary.annotations.name(id).to_owned(), id: Some(number), ty }))
    });
    constants.collect()
}

/// Makes `value`, which fits the constant's type, its default.
pub fn bake(binary: &mut Binary, id: Id, ty: ConstantType, value: Constant) -> Result<()> {
    let range = binary.definition(id).map_or(0..0, |instruction| instruction.range());
    let bits = ty.bits(value);
    let is_wide = matches!(ty, ConstantType::Number(scalar) if scalar.size() == 8);
    match (&mut binary.words[range], is_wide) {
        ([first, _, _], _) => {
            let op = if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
            *first = with_opcode(*first, op);
        }
        ([_, _, _, word], false) => *word = bits as u32,
        ([_, _, _, low, high], true) => [*low, *high] = [bits as u32, (bits >> 32) as u32],
        _ => return Err(damaged!("constant {id} does not have the width of its type")),
    }
    Ok(())
}

fn with_opcode(first_word: u32, op: Op) -> u32 {
    first_word & !0xffff | op as u32
}

/// The value of each integer and boolean constant that can be worked out, extended by its sign.
pub struct Sizes(FxHashMap<Id, i128>);

impl Sizes {
    pub fn of(binary: &Binary) -> Self {
        let mut values = Self(FxHashMap::default());
        for instruction in binary.globals() {
            if let Some(value) = values.evaluate(binary, instruction) {
                let value = match binary.scalar(instruction.word(0)) {
                    Some(scalar) => wrap(value, scalar, scalar.numeric() == Numeric::Sint),
                    None => value,
                };
                values.0.insert(instruction.word(1), value);
            }
        }
        values
    }

    /// The value of a constant that gives a size.
    pub fn size(&self, id: Id, what: &str) -> Result<u32> {
        let Some(&value) = self.0.get(&id) else {
            return Err(Fault::Unsupported(format!("{what} is not an integer constant")));
        };
        positive(value, what)
    }

    fn evaluate(&self, binary: &Binary, instruction: Instruction) -> Option<i128> {
        match instruction.op {
            Op::ConstantTrue | Op::SpecConstantTrue => Some(1),
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Some(0),
            Op::Constant | Op::SpecConstant if binary.op(instruction.word(0)) == Op::TypeInt => {
                Some(i128::from(instruction.word(3)) << 32 | i128::from(instruction.word(2)))
            }
            Op::SpecConstantOp => self.operate(binary, instruction),
            _ => None,
        }
    }

    fn operate(&self, binary: &Binary, instruction: Instruction) -> Option<i128> {
        let op = Op::from_u32(instruction.word(2))?;
        if op == Op::CompositeExtract {
            let part = |whole, &index: &u32| parts(binary, whole)?.get(index as usize).copied();
            let id = instruction.rest(4).iter().try_fold(instruction.word(3), part)?;
            return self.0.get(&id).copied();
        }
        let signed = matches!(op, Op::SConvert | Op::SDiv | Op::SRem | Op::SMod)
            || matches!(op, Op::SLessThan | Op::SLessThanEqual | Op::ShiftRightArithmetic)
            || matches!(op, Op::SGreaterThan | Op::SGreaterThanEqual);
        let operand = |index: usize| {
            let id = instruction.word(3 + index);
            let value = *self.0.get(&id)?;
            Some(binary.scalar(binary.type_of(id)?).map_or(value, |ty| wrap(value, ty, signed)))
        };
        let a = operand(0)?;
        match op {
            Op::SConvert | Op::UConvert | Op::Bitcast => return Some(a),
            Op::SNegate => return Some(a.wrapping_neg()),
            Op::Not => return Some(!a),
            Op::LogicalNot => return Some((a == 0).into()),
            Op::Select => return operand(if a != 0 { 1 } else { 2 }),
            _ => {}
        }
        let b = operand(1)?;
        Some(match op {
            Op::IAdd => a.wrapping_add(b),
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a.wrapping_mul(b),
            Op::UDiv | Op::SDiv => a.checked_div(b)?,
            Op::UMod | Op::SRem => a.checked_rem(b)?,
            Op::SMod => a.checked_rem(b)?.wrapping_add(b).checked_rem(b)?,
            Op::ShiftLeftLogical => a.checked_shl(b.try_into().ok()?)?,
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
                a.checked_shr(b.try_into().ok()?)?
            }
            Op::BitwiseAnd | Op::LogicalAnd => a & b,
            Op::BitwiseOr | Op::LogicalOr => a | b,
            Op::BitwiseXor => a ^ b,
            Op::IEqual | Op::LogicalEqual => (a == b).into(),
            Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
            Op::ULessThan | Op::SLessThan => (a < b).into(),
            Op::ULessThanEqual | Op::SLessThanEqual => (a <= b).into(),
            Op::UGreaterThan | Op::SGreaterThan => (a > b).into(),
            Op::UGreaterThanEqual | Op::SGreaterThanEqual => (a >= b).into(),
            _ => return None,
        })
    }
}

fn wrap(value: i128, scalar: Scalar, signed: bool) -> i128 {
    let spare = i128::BITS - scalar.size() * 8;
    if signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 }
}

fn positive(value: i128, what: &str) -> Result<u32> {
    let size = u32::try_from(value).ok().filter(|&size| size != 0);
    size.ok_or_else(|| Fault::Size(format!("{what} is {value}")))
}

fn parts(binary: &Binary, composite: Id) -> Option<&[Id]> {
    let definition = binary.definition(composite)?;
    matches!(definition.op, Op::ConstantComposite | Op::SpecConstantComposite)
        .then(|| definition.rest(2))
}

const WORKGROUP_SIDE: &str = "a side of the workgroup";

/// Turns each `LocalSizeId` into a `LocalSize`, which works without the `maintenance4` feature.
pub fn bake_local_sizes(binary: &mut Cow<Binary>, values: &Sizes) -> Result<()> {
    let by_id = binary.globals().filter(|mode| {
        mode.op == Op::ExecutionModeId && mode.word(1) == ExecutionMode::LocalSizeId as u32
    });
    for range in by_id.map(|mode| mode.range()).collect::<Vec<_>>() {
        if let [first, _, mode, sides @ ..] = &mut binary.to_mut().words[range] {
            *first = with_opcode(*first, Op::ExecutionMode);
            *mode = ExecutionMode::LocalSize as u32;
            for side in sides {
                *side = values.size(*side, WORKGROUP_SIDE)?;
            }
        }
    }
    Ok(())
}

/// The workgroup size, for a stage that has one, after [`bake_local_sizes`].
pub fn workgroup_size(binary: &Binary, values: &Sizes, entry: &Entry) -> Result<Option<[u32; 3]>> {
    if !matches!(entry.stage, ShaderStage::Compute | ShaderStage::Task | ShaderStage::Mesh) {
        return Ok(None);
    }
    let is_built_in = |id: &Id| {
        binary.annotations.get(*id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
    };
    let built_in = (binary.globals().filter(|instruction| instruction.op.is_constant()))
        .find_map(|constant| parts(binary, constant.result().filter(is_built_in)?));
    let mode = binary.globals().find(|mode| {
        mode.op == Op::ExecutionMode
            && mode.operands.starts_with(&[entry.function, ExecutionMode::LocalSize as u32])
    });
    // The built-in overrides the execution mode.
    let [x, y, z] = match (built_in, mode.map(|mode| mode.rest(2))) {
        (Some(&[x, y, z]), _) => [x, y, z].map(|id| values.size(id, WORKGROUP_SIDE)),
        (None, Some(&[x, y, z])) => [x, y, z].map(|side| positive(side.into(), WORKGROUP_SIDE)),
        _ => return Err(damaged!("`{}` has no workgroup size", entry.name)),
    };
    Ok(Some([x?, y?, z?]))
}
