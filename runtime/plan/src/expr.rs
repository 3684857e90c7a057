//! Expressions over what the host supplies. All are scalar; an extent is three of them.

use serde::{Deserialize, Serialize};

use crate::{DynamicExtentId, ExprId, FlagId, HostExtentId, Number, ParamId, RectId, ResourceId};

/// The longest side of an image, which has [`MAX_MIPS`] levels.
pub const MAX_SIDE: u32 = 65_535;
/// The most mip levels of an image.
pub const MAX_MIPS: u32 = 16;

/// Width, height and depth. Each is whole and at least 1.
pub type Extent = [ExprId; 3];

/// A number or a truth value (0 or 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    /// A constant.
    Const(Number),
    /// A value from outside the plan.
    Variable(Variable),
    /// An operation on one operand.
    Unary(UnaryOp, ExprId),
    /// An operation on two operands.
    Binary(BinaryOp, ExprId, ExprId),
}

/// A value that the host or the runtime supplies. An axis is 0 for width, 1 for height, 2 for depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Variable {
    /// A `param`.
    Param(ParamId),
    /// The width or height of a host extent.
    HostExtent(HostExtentId, u8),
    /// One axis of a dynamic extent's active size in this frame.
    Active(DynamicExtentId, u8),
    /// The same in the last committed frame; this frame's if there was none.
    PreviousActive(DynamicExtentId, u8),
    /// The x, y, width or height (0 to 3) of a rectangle.
    Rect(RectId, u8),
    /// A `flag`.
    Flag(FlagId),
    /// Whether a history's previous side, or a persistent resource, holds an earlier frame's data.
    Valid(ResourceId),
    /// The number of committed frames.
    Frame,
}

impl Variable {
    /// Whether it changes from frame to frame, so that no size may depend on it. A param may too,
    /// unless it [sizes resources](crate::Param::sizes_resources).
    pub fn is_per_frame(self) -> bool {
        !matches!(self, Self::Param(_) | Self::HostExtent(..))
    }
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Not,
    Floor,
    Ceil,
    NextPowerOfTwo,
    MipCount,
}

impl UnaryOp {
    /// The result for `a`.
    pub fn apply(self, a: Number) -> Number {
        match self {
            Self::Not => Number::from(!a.is_true()),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::NextPowerOfTwo => a.next_power_of_two(),
            Self::MipCount => a.mip_count(),
        }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Equal,
    Less,
    And,
    Or,
}

impl BinaryOp {
    /// The result for `a` and `b`.
    pub fn apply(self, a: Number, b: Number) -> Number {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Equal => Number::from(a == b),
            Self::Less => Number::from(a < b),
            Self::And => Number::from(a.is_true() && b.is_true()),
            Self::Or => Number::from(a.is_true() || b.is_true()),
        }
    }
}

impl Expr {
    /// Its value, given those of the expressions before it in the table.
    pub fn evaluate(self, earlier: &[Number], variable: impl FnOnce(Variable) -> Number) -> Number {
        match self {
            Self::Const(value) => value,
            Self::Variable(which) => variable(which),
            Self::Unary(op, a) => op.apply(earlier[a.index()]),
            Self::Binary(op, a, b) => op.apply(earlier[a.index()], earlier[b.index()]),
        }
    }

    /// The expressions that it reads.
    pub fn operands(self) -> impl Iterator<Item = ExprId> {
        match self {
            Self::Const(_) | Self::Variable(_) => [None, None],
            Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        }
        .into_iter()
        .flatten()
    }
}
