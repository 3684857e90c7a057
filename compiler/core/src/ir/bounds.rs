//! Interval arithmetic: what can be said of a value before the host supplies its inputs.

use rgraph_plan::{BinaryOp, MAX_MIPS, Number, UnaryOp};

/// The value lies in `low..=high`. An end is exact, or else infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: Number,
    pub high: Number,
}

impl Bounds {
    pub const TRUTH: Self = Self { low: Number::ZERO, high: Number::ONE };

    pub fn new(low: impl Into<Number>, high: impl Into<Number>) -> Self {
        let (low, high) = (low.into(), high.into());
        if low.is_exact() && high.is_exact() {
            return Self { low, high };
        }
        Self::between(Some(low), Some(high))
    }

    pub fn between(low: Option<Number>, high: Option<Number>) -> Self {
        let infinity = || Number::ONE / Number::ZERO;
        Self {
            low: low.filter(|end| end.is_exact()).unwrap_or_else(|| -infinity()),
            high: high.filter(|end| end.is_exact()).unwrap_or_else(infinity),
        }
    }

    pub fn contains(self, value: Number) -> bool {
        self.low <= value && value <= self.high
    }

    /// The value, if there is only one.
    pub fn only(self) -> Option<Number> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        match op {
            UnaryOp::Not => Self::new(op.apply(self.high), op.apply(self.low)),
            UnaryOp::MipCount => {
                let count = |side: Number| side.max(Number::ONE).min(u32::MAX.into()).mip_count();
                let most = Number::from(MAX_MIPS);
                Self::new(count(self.low).min(most), count(self.high).min(most))
            }
            _ => Self::new(op.apply(self.low), op.apply(self.high)),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        let apart = self.high < other.low || other.high < self.low;
        match op {
            BinaryOp::Add | BinaryOp::Min | BinaryOp::Max | BinaryOp::And | BinaryOp::Or => {
                Self::new(op.apply(self.low, other.low), op.apply(self.high, other.high))
            }
            BinaryOp::Sub => Self::new(self.low - other.high, self.high - other.low),
            BinaryOp::Less => Self::new(self.high < other.low, self.low < other.high),
            BinaryOp::Equal if apart => Self::new(false, false),
            BinaryOp::Equal => Self::TRUTH,
            BinaryOp::Div if other.contains(Number::ZERO) => Self::between(None, None),
            BinaryOp::Mul | BinaryOp::Div => {
                let corners =
                    [self.low, self.high].map(|a| [other.low, other.high].map(|b| op.apply(a, b)));
                let corners = corners.as_flattened().iter().copied();
                if corners.clone().all(Number::is_exact) {
                    Self::between(corners.clone().min(), corners.max())
                } else {
                    Self::between(None, None)
                }
            }
        }
    }
}
