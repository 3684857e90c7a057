//! What an expression evaluates to.

use std::rc::Rc;

use rgraph_plan::{Extent, Format, OptionId, RectId, SamplerId};

use crate::diagnostic::{Code, Problem};
use crate::ir::{Target, Term};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Term),
    Bool(Term),
    Extent(Size),
    Range(Rc<Range>),
    /// Numbers in parentheses.
    Tuple(Rc<[Term]>),
    Rect(RectId),
    Resource(Target),
    Sampler(SamplerId),
    /// An option that is not a `bool`, with the index of its value.
    Choice(OptionId, u32),
    Format(Format),
}

/// An extent, which need not be whole until it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub axes: Extent,
    /// How many axes arithmetic applies to. The others are 1.
    pub rank: usize,
}

#[derive(Debug, PartialEq)]
pub struct Range {
    pub start: Term,
    pub end: Term,
    pub inclusive: bool,
}

impl Value {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Bool(_) => "a truth value",
            Self::Extent(_) => "an extent",
            Self::Range(_) => "a range",
            Self::Tuple(_) => "a list",
            Self::Rect(_) => "a rectangle",
            Self::Resource(target) if target.view_type.is_some() => "an image",
            Self::Resource(_) => "a buffer",
            Self::Sampler(_) => "a sampler",
            Self::Choice(..) => "an option",
            Self::Format(_) => "a format",
        }
    }

    /// This value stands at `span`, where `wanted` should.
    pub fn mismatch(&self, wanted: &str, span: Span) -> Problem {
        let hint = match self {
            Self::Extent(_) if wanted.contains("number") => ", such as `e.width` or `area(e)`",
            Self::Resource(_) if wanted.contains("extent") => ", such as `extent(image)`",
            Self::Number(_) if wanted.contains("extent") => ", such as `64x64` or `extent(w, h)`",
            Self::Choice(..) | Self::Number(_) if wanted.contains("truth") => {
                ": compare it with `==`"
            }
            _ => "",
        };
        let message = format!("expected {wanted}, found {}", self.kind());
        Problem::new(Code::TypeMismatch, message, span, format!("this is {}", self.kind()))
            .help(format!("write {wanted} here{hint}"))
    }
}
