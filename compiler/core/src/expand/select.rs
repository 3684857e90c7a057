//! Selectors: the parts of resources (`x.mip(2)`, `x[0..64]`) and of extents (`e.width`).

use rgraph_plan::{Aspects, BinaryOp, Format, Interval, Region, UnaryOp, ViewType};

use super::value::{Size, Value};
use super::{Expander, format_use, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::{Target, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name, Operator, Selector};

impl<'a> Expander<'a, '_> {
    pub(super) fn select_expr(
        &mut self,
        whole: &'a Expr,
        base: &'a Expr,
        selector: &'a Selector,
    ) -> Outcome<Value> {
        if self.is_indexed_name(whole) {
            let key = self.path(whole)?;
            return self.look_up(&key, whole.span);
        }
        match (self.eval(base)?, selector) {
            (Value::Resource(target), Selector::Member(name))
                if !matches!(name.text.as_str(), "width" | "height") =>
            {
                self.select(target, selector, whole.span).map(Value::Resource)
            }
            (Value::Rect(rect), Selector::Member(name)) => {
                let field = member(name, &["x", "y", "width", "height"])?;
                Ok(Value::Number(self.rect_field(rect, field as u8)))
            }
            (value @ (Value::Extent(_) | Value::Resource(_)), Selector::Member(name)) => {
                let size = self.size_of(value, base.span)?;
                Ok(Value::Number(self.sides(size)[member(name, &["width", "height", "depth"])?]))
            }
            (Value::Resource(target), _) => {
                self.select(target, selector, whole.span).map(Value::Resource)
            }
            (other, _) => Err(other.mismatch("an image or a buffer", base.span)),
        }
    }

    /// Whether `expr` is like `down[2]`, a name declared with indices, and not part of a buffer.
    fn is_indexed_name(&self, expr: &Expr) -> bool {
        let ExprKind::Select(base, selector) = &expr.kind else { return false };
        let is_range = |index: &Expr| {
            matches!(index.kind, ExprKind::Binary(Operator::Range | Operator::RangeInclusive, _))
        };
        matches!(&**selector, Selector::Index(index) if !is_range(index))
            && base
                .word()
                .map_or_else(|| self.is_indexed_name(base), |name| !self.is_declared(name))
    }

    /// A name with members and indices, as text: `Bloom.Down[2]`.
    pub(super) fn path(&mut self, expr: &'a Expr) -> Outcome<String> {
        match &expr.kind {
            ExprKind::Name(name) => return Ok(name.clone()),
            ExprKind::Select(base, selector) => match &**selector {
                Selector::Member(name) => return Ok(format!("{}.{}", self.path(base)?, name.text)),
                Selector::Index(index) => {
                    return Ok(format!("{}[{}]", self.path(base)?, self.integer(index)?));
                }
                Selector::Method(..) => {}
            },
            _ => {}
        }
        Err(Problem::new(
            Code::TypeMismatch,
            "expected the name of a pass or a call",
            expr.span,
            "this is not a name",
        )
        .help("write it like `Blur`, `Bloom.Blur` or `Reduce[1]`"))
    }

    pub(super) fn select(
        &mut self,
        mut target: Target,
        selector: &'a Selector,
        span: Span,
    ) -> Outcome<Target> {
        let is_image = target.view_type.is_some();
        match selector {
            Selector::Index(index) if self.tables[target.slice.resource].buffer().is_some() => {
                self.elements(target, index, span)
            }
            Selector::Index(_) => Err(Value::Resource(target)
                .mismatch("a buffer", span)
                .help("for part of an image, write `.mip(n)` or `.layer(n)`")),
            Selector::Method(name, arguments) => {
                let [argument] = &arguments[..] else {
                    let message = format!("`{}` takes one value", name.text);
                    return Err(Problem::new(Code::TypeMismatch, message, span, "here")
                        .help("write a range as `1..3`"));
                };
                match name.text.as_str() {
                    "view" => self.reinterpret(target, argument),
                    _ if !is_image => Err(Value::Resource(target).mismatch("an image", span)),
                    "mip" => self.levels(target, argument, span),
                    _ => self.layers(target, argument, span),
                }
            }
            Selector::Member(_) if !is_image => {
                Err(Value::Resource(target).mismatch("an image", span))
            }
            Selector::Member(name) => {
                let aspect = match member(name, &["mips", "depth", "stencil"])? {
                    0 => {
                        self.concrete_mips(target)?;
                        target.each_mip = true;
                        return Ok(target);
                    }
                    1 => Aspects::DEPTH,
                    _ => Aspects::STENCIL,
                };
                if !target.aspects().contains(aspect) {
                    let message =
                        format!("{} has no {}", self.tables.describe(target.slice), name.text);
                    let problem =
                        format_use(message, span, "give it a format such as `D32_SFLOAT_S8_UINT`");
                    return Err(self.with_declaration(problem, target));
                }
                Ok(target.with_aspects(aspect))
            }
        }
    }

    pub(super) fn with_declaration(&self, problem: Problem, target: Target) -> Problem {
        problem.label(self.frame.resources[&target.slice.resource].span, "declared here")
    }

    /// The part of `within` that `index` names, counted from its start in `unit`s, and whether
    /// `index` is a range.
    fn part(
        &mut self,
        target: Target,
        what: &str,
        within: Interval,
        unit: u64,
        index: &'a Expr,
        span: Span,
    ) -> Outcome<(Interval, bool)> {
        let ((start, end), is_range) = match self.eval(index)? {
            Value::Range(range) => (self.whole_range(&range, index.span)?, true),
            Value::Number(term) => {
                let start = self.whole(term, index.span)?;
                ((start, start.saturating_add(1)), false)
            }
            other => return Err(other.mismatch("a number or a range", index.span)),
        };
        let count = (within.end - within.start) / unit;
        if 0 <= start && start < end && end as u64 <= count.min(u32::MAX.into()) {
            let [start, end] = [start, end].map(|index| within.start + index as u64 * unit);
            return Ok((Interval::new(start, end), is_range));
        }
        let id = target.slice.resource;
        let name = match target.slice.region == self.frame.resources[&id].whole {
            true => format!("`{}`", self.tables[id].name),
            false => self.tables.describe(target.slice),
        };
        let named =
            if is_range { format!("{what}s {start}..{end}") } else { format!("{what} {start}") };
        let symbolic = self.tables[target.slice.resource]
            .image()
            .is_some_and(|image| self.tables.exprs.term(image.mips).constant().is_none());
        let (message, help) = match () {
            () if start >= end => (format!("{named} of {name} is an empty range"), "`a..b` leaves out `b`, so `b` must be above `a`".to_owned()),
            () if what == "mip" && symbolic => (format!("{name} has no {named}"), "the count follows the size and may be 1: declare `mips N`, or bound the index with `mips()`".to_owned()),
            () => (format!("{name} has no {named}"), format!("its {what}s are 0..{}", count.min(u32::MAX.into()))),
        };
        Err(self.with_declaration(out_of_range(message, span, help), target))
    }

    /// Makes sure that the target's mip levels are numbers, by planning for each count.
    pub(super) fn concrete_mips(&mut self, target: Target) -> Outcome<Interval> {
        let count = self.mip_count(target);
        self.known(count, self.frame.resources[&target.slice.resource].span).map(|_| target.mips())
    }

    pub(super) fn mip_count(&self, target: Target) -> Term {
        match (target.mips(), self.tables[target.slice.resource].image()) {
            (Interval::ALL, Some(image)) => self.tables.exprs.term(image.mips),
            (mips, _) => Term::from(mips.end - mips.start),
        }
    }

    fn levels(&mut self, mut target: Target, index: &'a Expr, span: Span) -> Outcome<Target> {
        let within = self.concrete_mips(target)?;
        let (part, _) = self.part(target, "mip", within, 1, index, span)?;
        if let Region::Image { mips, .. } = &mut target.slice.region {
            *mips = part;
        }
        Ok(target)
    }

    fn layers(&mut self, mut target: Target, index: &'a Expr, span: Span) -> Outcome<Target> {
        let Region::Image { aspects, mips, layers } = target.slice.region else {
            return Ok(target);
        };
        let (layers, is_range) = self.part(target, "layer", layers, 1, index, span)?;
        target.slice.region = Region::Image { aspects, mips, layers };
        target.view_type = target.view_type.map(|whole| match (whole, is_range) {
            (ViewType::D3, _) => ViewType::D3,
            (ViewType::D1 | ViewType::D1Array, false) => ViewType::D1,
            (ViewType::D1 | ViewType::D1Array, true) => ViewType::D1Array,
            (_, false) => ViewType::D2,
            (ViewType::Cube | ViewType::CubeArray, true) if target.layer_count() == 6 => {
                ViewType::Cube
            }
            (ViewType::CubeArray, true) if target.layer_count().is_multiple_of(6) => {
                ViewType::CubeArray
            }
            (_, true) => ViewType::D2Array,
        });
        Ok(target)
    }

    fn elements(&mut self, mut target: Target, index: &'a Expr, span: Span) -> Outcome<Target> {
        if let Region::Bytes(bytes) = target.slice.region {
            let stride = self.stride(target).into();
            target.slice.region =
                Region::Bytes(self.part(target, "element", bytes, stride, index, span)?.0);
        }
        Ok(target)
    }

    fn reinterpret(&mut self, mut target: Target, format: &'a Expr) -> Outcome<Target> {
        let (new, span) = (self.format(format)?, format.span);
        let plain =
            |format: Format| format.aspects() == Aspects::COLOR && format != Format::SWAPCHAIN;
        // Compressed formats are compatible only with their own signed or sRGB twin.
        let family = |format: Format| {
            format.is_compressed().then(|| {
                format.name().trim_end_matches("_BLOCK").rsplit_once('_').map(|parts| parts.0)
            })
        };
        let help = match self.tables[target.slice.resource].image().map(|image| image.format) {
            Some(old) if old == new => None,
            Some(old) if !plain(old) => {
                Some(format!("an image of `{old}` has views of that format only"))
            }
            Some(old)
                if !plain(new) || old.bytes() != new.bytes() || family(old) != family(new) =>
            {
                Some(format!(
                    "choose a colour format with texels like those of `{old}`: {} bytes",
                    old.bytes()
                ))
            }
            None if !plain(new) || new.is_compressed() => {
                Some("choose an uncompressed colour format".to_owned())
            }
            _ => None,
        };
        if let Some(help) = help {
            let message =
                format!("{} cannot be viewed as `{new}`", self.tables.describe(target.slice));
            return Err(self.with_declaration(format_use(message, span, help), target));
        }
        target.format = Some(new);
        Ok(target)
    }

    /// This frame's active size of the target's first mip level.
    pub(super) fn level_size(&mut self, target: Target) -> Size {
        let Some(image) = self.tables[target.slice.resource].image() else { return self.size(&[]) };
        let rank = match image.view_type {
            ViewType::D1 | ViewType::D1Array => 1,
            ViewType::D3 => 3,
            _ => 2,
        };
        let (size, level) = (Size { axes: image.active, rank }, target.mips().start);
        self.map_size(size, |this, side| {
            let side = this.tables.exprs.quotient(UnaryOp::Floor, side, 1_u64 << level);
            this.tables.exprs.binary(BinaryOp::Max, side, 1)
        })
    }

    pub(super) fn stride(&self, target: Target) -> u32 {
        self.tables[target.slice.resource].buffer().map_or(1, |buffer| buffer.stride)
    }

    /// The bytes of part of a buffer.
    pub(super) fn byte_size(&mut self, target: Target) -> Term {
        match (target.slice.region, self.tables[target.slice.resource].buffer()) {
            (Region::Bytes(Interval::ALL), Some(buffer)) => {
                let (count, stride) = (self.tables.exprs.term(buffer.count), buffer.stride);
                self.tables.exprs.binary(BinaryOp::Mul, count, stride)
            }
            (Region::Bytes(bytes), _) => Term::from(bytes.end - bytes.start),
            _ => Term::from(0),
        }
    }
}

fn member(name: &Name, known: &[&'static str]) -> Outcome<usize> {
    known.iter().position(|word| *word == name.text).ok_or_else(|| {
        let help = format!("write {}", listed(known));
        Problem::unknown("member", &name.text, name.span, known.iter().copied(), &help)
    })
}
