//! The values that clear an image or fill a buffer.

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

    /// The 32-bit word that fills a buffer: a float's bits if its elements are floats.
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
        let mut ty = element.map(|element| &element.ty);
        while let Some(Type::Array { element, .. }) = ty {
            ty = Some(element);
        }
        if let Some(
            Type::Scalar(Scalar::F32) | Type::Vector(Scalar::F32, _) | Type::Matrix { .. },
        ) = ty
        {
            return Ok((self.known(term, value.span)?.to_f64() as f32).to_bits().into());
        }
        let Some(number) = term.constant() else {
            return Ok(self.tables.exprs.unary(UnaryOp::Floor, term));
        };
        let word =
            number.to_integer::<u32>().or(number.to_integer::<i32>().map(i32::cast_unsigned));
        word.map(Term::from).ok_or_else(|| {
            out_of_range(
                format!("this buffer cannot be filled with {number}"),
                value.span,
                "write a whole number that fits 32 bits",
            )
        })
    }
}
