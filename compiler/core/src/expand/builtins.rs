//! The language's functions and predefined names.

use rgraph_plan::{BinaryOp, Format, MAX_SIDE, Ownership, Side, UnaryOp, Variable};

use super::value::{Size, Value};
use super::{Expander, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::{Bounds, Target, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, Name};

/// Each function, with the least and the most arguments that it takes.
pub const FUNCTIONS: &[(&str, usize, usize)] = &[
    ("ceil", 1, 1),
    ("floor", 1, 1),
    ("next_pow2", 1, 1),
    ("align", 2, 2),
    ("pow", 2, 2),
    ("min", 2, 16),
    ("max", 2, 16),
    ("area", 1, 1),
    ("extent", 1, 3),
    ("allocated", 1, 1),
    ("mips", 1, 1),
    ("layers", 1, 1),
    ("count", 1, 1),
    ("format", 1, 1),
    ("previous", 1, 1),
    ("valid", 1, 1),
];

impl<'a> Expander<'a, '_> {
    pub(super) fn predefined(&mut self, name: &str) -> Value {
        match name {
            "frame" => Value::Number(self.tables.exprs.variable(
                Variable::Frame,
                Bounds::new(0, u64::MAX),
                true,
            )),
            _ => Value::Bool(Term::from(name == "true")),
        }
    }

    pub(super) fn builtin(
        &mut self,
        name: &Name,
        arguments: &'a [Expr],
        span: Span,
    ) -> Outcome<Value> {
        let function = name.text.as_str();
        let names = || FUNCTIONS.iter().map(|row| row.0);
        let Some(&(_, least, most)) = FUNCTIONS.iter().find(|row| row.0 == function) else {
            let help = format!("the functions are {}", listed(names()));
            return Err(Problem::unknown("function", function, name.span, names(), &help));
        };
        if !(least..=most).contains(&arguments.len()) {
            let wanted =
                if least == most { least.to_string() } else { format!("{least} to {most}") };
            let message =
                format!("`{function}` takes {wanted} in its parentheses, not {}", arguments.len());
            return Err(Problem::new(Code::TypeMismatch, message, span, "in this call")
                .help(format!("give it {wanted}")));
        }
        let (first, at) = (self.eval(&arguments[0])?, arguments[0].span);
        Ok(match (function, first) {
            ("ceil", value) => self.rounded(UnaryOp::Ceil, value, at)?,
            ("floor", value) => self.rounded(UnaryOp::Floor, value, at)?,
            ("next_pow2", value) => self.rounded(UnaryOp::NextPowerOfTwo, value, at)?,
            ("align", value) => {
                let unit = self.number(&arguments[1])?;
                if self.tables.exprs.facts(unit).bounds.high <= 0.into() {
                    return Err(out_of_range(
                        "an alignment must be above 0",
                        arguments[1].span,
                        "write 1 or more",
                    ));
                }
                self.each_number(value, at, |this, term| {
                    let units = this.tables.exprs.quotient(UnaryOp::Floor, term, unit);
                    this.tables.exprs.binary(BinaryOp::Mul, units, unit)
                })?
            }
            ("pow", Value::Number(base)) => {
                let exponent = self.bounded(&arguments[1], "an exponent", 0, 64)?;
                let multiply = |power, _| self.tables.exprs.binary(BinaryOp::Mul, power, base);
                Value::Number((0..exponent).fold(Term::ONE, multiply))
            }
            ("pow", value) => return Err(value.mismatch("a number", at)),
            ("min" | "max", mut value) => {
                let op = if function == "min" { BinaryOp::Min } else { BinaryOp::Max };
                for other in &arguments[1..] {
                    let next = self.eval(other)?;
                    value = self.combine(op, (value, at), (next, other.span))?;
                }
                value
            }
            ("extent", Value::Number(width)) => {
                let mut sides = vec![width];
                for side in &arguments[1..] {
                    sides.push(self.number(side)?);
                }
                Value::Extent(self.size(&sides))
            }
            ("extent", value) if arguments.len() > 1 => return Err(value.mismatch("a number", at)),
            ("extent", value) => Value::Extent(self.size_of(value, at)?),
            ("area", value) => {
                let size = self.size_of(value, at)?;
                Value::Number(self.area(size))
            }
            ("allocated", Value::Number(term)) => Value::Number(self.allocated(term)),
            ("allocated", value) => {
                let size = self.size_of(value, at)?;
                Value::Extent(self.map_size(size, Self::allocated))
            }
            ("mips", Value::Extent(size)) => {
                let size = self.usable(size, at)?;
                let count = self.full_mip_count(size);
                let name = format!("mips({})", self.unit.sources.text(at));
                Value::Number(self.mips.settle(count, &name, &self.tables.exprs))
            }
            ("mips", Value::Resource(target)) if target.view_type.is_some() => {
                Value::Number(self.mip_count(target))
            }
            ("layers", Value::Resource(target)) if target.view_type.is_some() => {
                Value::Number(target.layer_count().into())
            }
            ("format", Value::Resource(Target { format: Some(format), .. })) => {
                Value::Format(format)
            }
            ("mips" | "layers" | "format", value) => return Err(value.mismatch("an image", at)),
            ("count", Value::Resource(target))
                if self.tables[target.slice.resource].buffer().is_some() =>
            {
                let (bytes, stride) = (self.byte_size(target), self.stride(target));
                Value::Number(self.tables.exprs.quotient(UnaryOp::Floor, bytes, stride))
            }
            ("count", value) => return Err(value.mismatch("a buffer", at)),
            ("previous", Value::Resource(mut target)) => {
                self.keeps_earlier_frames(target, "previous", span)?;
                target.slice.side = Side::Previous;
                Value::Resource(target)
            }
            ("previous", value @ Value::Extent(_)) => {
                self.each_number(value, at, Self::previous)?
            }
            ("previous", Value::Number(term)) if self.follows_extents(term) => {
                Value::Number(self.previous(term))
            }
            (_, Value::Resource(target)) => {
                self.keeps_earlier_frames(target, "valid", span)?;
                Value::Bool(self.tables.exprs.variable(
                    Variable::Valid(target.slice.resource),
                    Bounds::TRUTH,
                    true,
                ))
            }
            (_, value) => {
                let message = format!("`{function}` takes a history, not {}", value.kind());
                return Err(Problem::new(
                    Code::NotHistory,
                    message,
                    span,
                    "this keeps no earlier frame",
                )
                .help("name a `history` image or buffer; keep a number in a `history buffer`"));
            }
        })
    }

    fn each_number(
        &mut self,
        value: Value,
        span: Span,
        each: impl Fn(&mut Self, Term) -> Term,
    ) -> Outcome<Value> {
        match value {
            Value::Number(term) => Ok(Value::Number(each(self, term))),
            Value::Extent(size) => Ok(Value::Extent(self.map_size(size, |this, side| {
                let side = each(this, side);
                this.tables.exprs.binary(BinaryOp::Max, side, 1)
            }))),
            other => Err(other.mismatch("a number or an extent", span)),
        }
    }

    fn rounded(&mut self, op: UnaryOp, value: Value, span: Span) -> Outcome<Value> {
        self.each_number(value, span, |this, term| this.tables.exprs.unary(op, term))
    }

    /// The active extent of an extent, a rectangle or an image.
    pub(super) fn size_of(&mut self, value: Value, span: Span) -> Outcome<Size> {
        match value {
            Value::Extent(size) => Ok(size),
            Value::Rect(rect) => {
                let sides = [2, 3].map(|field| self.rect_field(rect, field));
                Ok(self.size(&sides))
            }
            Value::Resource(target) if target.view_type.is_some() => {
                let size = self.level_size(target);
                Ok(match target.slice.side {
                    Side::Current => size,
                    Side::Previous => self.map_size(size, Self::previous),
                })
            }
            other => Err(other.mismatch("an image or an extent", span)),
        }
    }

    pub(super) fn area(&mut self, size: Size) -> Term {
        let sides = self.sides(size).into_iter();
        sides
            .fold(Term::ONE, |product, side| self.tables.exprs.binary(BinaryOp::Mul, product, side))
    }

    pub(super) fn full_mip_count(&mut self, size: Size) -> Term {
        let mut longest = Term::ONE;
        for side in self.sides(size) {
            let side = self.allocated(side);
            longest = self.tables.exprs.binary(BinaryOp::Max, longest, side);
        }
        self.tables.exprs.unary(UnaryOp::MipCount, longest)
    }

    /// `term` with each dynamic extent at its full size.
    pub(super) fn allocated(&mut self, term: Term) -> Term {
        let dynamic = &self.tables.dynamic_extents;
        self.tables.exprs.substitute(term, &mut |exprs, variable| match variable {
            Variable::Active(id, axis) | Variable::PreviousActive(id, axis) => {
                Some(exprs.term(dynamic[id.index()].allocated[usize::from(axis)]))
            }
            _ => None,
        })
    }

    /// Whether `term` is a constant or a measure of some extent, and so has a previous value.
    fn follows_extents(&self, term: Term) -> bool {
        let Term::Symbolic(id) = term else { return true };
        let is_extent = |variable: &Variable| {
            matches!(variable, Variable::Active(..) | Variable::HostExtent(..))
        };
        self.tables.exprs.variables([id]).iter().any(is_extent)
    }

    /// `term` with each dynamic extent as the last committed frame had it.
    fn previous(&mut self, term: Term) -> Term {
        self.tables.exprs.substitute(term, &mut |exprs, variable| match variable {
            Variable::Active(id, axis) => Some(exprs.variable(
                Variable::PreviousActive(id, axis),
                Bounds::new(1, MAX_SIDE),
                true,
            )),
            _ => None,
        })
    }

    fn keeps_earlier_frames(&self, target: Target, function: &str, span: Span) -> Outcome<()> {
        let resource = &self.tables[target.slice.resource];
        let (message, help) = match resource.ownership {
            Ownership::History { .. }
                if target.slice.side == Side::Previous && function == "previous" =>
            {
                (
                    "a history keeps only one earlier frame".to_owned(),
                    "copy `previous(…)` into a second history",
                )
            }
            Ownership::History { .. } => return Ok(()),
            Ownership::Persistent { .. } if function == "valid" => return Ok(()),
            _ => (
                format!("`{}` is not a history", resource.name),
                "put `history` before `image` or `buffer` in its declaration",
            ),
        };
        let mut problem = Problem::new(
            Code::NotHistory,
            message,
            span,
            format!("`{function}` needs an earlier frame"),
        );
        if resource.ownership == Ownership::Transient {
            let start = self.frame.resources[&target.slice.resource].span.part(0, 0);
            problem = problem.fix(format!("Make `{}` a history", resource.name), start, "history ");
        }
        Err(self.with_declaration(problem, target).help(help))
    }

    /// A format's name, or an expression that gives a format.
    pub(super) fn format(&mut self, expr: &'a Expr) -> Outcome<Format> {
        let Some(word) = expr.word() else {
            return match self.eval(expr)? {
                Value::Format(format) => Ok(format),
                other => Err(other.mismatch("a format", expr.span)),
            };
        };
        if let Some(&Value::Format(format)) = self.local(word) {
            return Ok(format);
        }
        Format::from_name(word).ok_or_else(|| {
            let upper = word.to_uppercase();
            let bare = upper.strip_prefix("VK_FORMAT_").unwrap_or(word);
            let help =
                "formats have Vulkan's names, such as `R8G8B8A8_UNORM` or `R16G16B16A16_SFLOAT`";
            let unknown = |known| Problem::unknown("format", bare, expr.span, known, help);
            match shader_format(&upper).map(Format::name) {
                Some(name) => (unknown(Vec::new()).respell(bare, &[name]))
                    .help(format!("formats have Vulkan's names: write `{name}`")),
                None => unknown(Format::all().map(Format::name).collect()),
            }
        })
    }
}

/// The format that GLSL or WGSL means by a name in capitals, such as `RGBA16F` or `R32UINT`.
fn shader_format(name: &str) -> Option<Format> {
    let (channels, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let kind = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let bits = &rest[..rest.len() - kind.len()];
    let kind = match kind.trim_start_matches('_') {
        "" => "UNORM",
        "F" | "FLOAT" => "SFLOAT",
        "UI" => "UINT",
        "I" => "SINT",
        other => other,
    };
    let channels = (channels.len() <= 4).then_some(channels)?;
    let channels: String = channels.chars().map(|channel| format!("{channel}{bits}")).collect();
    Format::from_name(&format!("{channels}_{kind}"))
}
