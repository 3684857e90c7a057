//! The values that clear an image or fill a buffer.

use crate::ir::abi::type_text;
use half::f16;
use rgraph_plan::*;

use super::{Expander, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::Term;
use crate::ir::abi::Element;
use crate::source::Span;
use crate::syntax::ast::Expr;

impl<'a> Expander<'a, '_> {
    /// The channels of a clear value; for depth and stencil, those of `aspects` in that order.
    /// Missing ones are 0.
    pub(super) fn clear_value(
        &mut self,
        values: &'a [Expr],
        format: Format,
        aspects: Aspects,
        span: Span,
    ) -> Outcome<[Term; 4]> {
        let mut channels = Vec::new();
        for value in values {
            channels.extend(self.scalars(value)?.into_iter().map(|term| (term, value.span)));
        }
        if channels.is_empty() || channels.len() > 4 {
            let problem = Problem::new(
                Code::TypeMismatch,
                format!("expected 1 to 4 numbers, found {}", channels.len()),
                span,
                "in this value",
            );
            return Err(problem.help("write one for each channel, such as `(0, 0, 0, 1)`"));
        }
        let mut result = [Term::from(0); 4];
        for (index, &(term, span)) in channels.iter().enumerate() {
            let aspect = aspects.iter().nth(index).unwrap_or(Aspects::COLOR);
            let (rule, fits): (_, fn(Number) -> bool) = match (aspect, format.numeric()) {
                (Aspects::DEPTH, _) => {
                    ("a depth is 0 to 1", |value| Number::ZERO <= value && value <= Number::ONE)
                }
                (Aspects::STENCIL, _) => ("a stencil value is a whole number, 0 to 255", |value| {
                    value.to_integer::<u8>().is_some()
                }),
                (_, Numeric::Uint) => ("it holds whole numbers that are not negative", |value| {
                    ParamType::U32.holds(value)
                }),
                (_, Numeric::Sint) => {
                    ("it holds whole numbers", |value| ParamType::I32.holds(value))
                }
                (_, Numeric::Float) => {
                    ("it holds finite floats", |value| ParamType::F32.holds(value))
                }
            };
            if let Some(value) = term.constant().filter(|&value| !fits(value)) {
                return Err(out_of_range(
                    format!("`{format}` cannot be cleared to {value}"),
                    span,
                    rule,
                ));
            }
            result[index] = term;
        }
        Ok(result)
    }

    /// The 32-bit word that fills a buffer with a value of its elements' type. Hex is the word itself.
    pub(super) fn fill_value(
        &mut self,
        values: &'a [Expr],
        element: Option<&Element>,
        span: Span,
    ) -> Outcome<Term> {
        let [value] = values else {
            return Err(Problem::new(
                Code::TypeMismatch,
                "a buffer is filled with one number",
                span,
                "here",
            )
            .help("write one"));
        };
        let term = self.number(value)?;
        let is_hex = self.unit.sources.text(value.span).starts_with("0x");
        let scalar = if is_hex {
            Some(Scalar::U32)
        } else {
            element.and_then(|element| sole_scalar(&element.ty))
        };
        if term.constant().is_none() && scalar == Some(Scalar::U32) {
            return Ok(self.tables.exprs.unary(UnaryOp::Floor, term));
        }
        let number = self.known(term, value.span)?;
        word_of(number, scalar).map(Term::from).ok_or_else(|| {
            let help = match scalar.filter(|scalar| scalar.size() <= 4) {
                Some(scalar) => format!(
                    "write a value that a `{}` holds, or the word's bits in hex",
                    type_text(&Type::Scalar(scalar))
                ),
                None => {
                    "no one word means that for all its fields: write 0, or the word's bits in hex"
                        .to_owned()
                }
            };
            out_of_range(format!("this buffer cannot be filled with {number}"), value.span, help)
        })
    }
}

/// The scalar that all of a type is made of. Signed and unsigned words count as one.
fn sole_scalar(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Scalar(Scalar::I32) | Type::Vector(Scalar::I32, _) => Some(Scalar::U32),
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
            Some(*scalar)
        }
        Type::Array { element, .. } => sole_scalar(element),
        Type::Record(record) => {
            let mut scalars = record.fields.iter().map(|field| sole_scalar(&field.ty));
            scalars.next()?.filter(|&first| scalars.all(|other| other == Some(first)))
        }
    }
}

/// The word in which each `scalar` is `number`.
fn word_of(number: Number, scalar: Option<Scalar>) -> Option<u32> {
    let bits = match scalar.filter(|scalar| scalar.size() <= 4) {
        _ if number == Number::ZERO => return Some(0),
        None => return None,
        Some(Scalar::F32) => {
            Some(number.to_f64() as f32).filter(|value| value.is_finite())?.to_bits()
        }
        Some(Scalar::F16) => {
            Some(f16::from_f64(number.to_f64())).filter(|value| value.is_finite())?.to_bits().into()
        }
        Some(integer) => {
            let count = 1_i64 << (8 * integer.size());
            number
                .to_integer()
                .filter(|value| (-count / 2..count).contains(value))?
                .rem_euclid(count) as u32
        }
    };
    Some(bits * (u32::MAX / (u32::MAX >> (32 - 8 * scalar?.size()))))
}
