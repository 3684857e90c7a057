//! The operations of a transfer pass.

use rgraph_plan::*;

use super::Draft;
use crate::diagnostic::Outcome;
use crate::expand::words::meaning;
use crate::expand::{Expander, format_use, out_of_range};
use crate::ir::{Target, Term};
use crate::source::Span;
use crate::syntax::ast::{self, Name};

type Side = (Target, Span);

impl<'a> Expander<'a, '_> {
    pub(super) fn transfer(
        &mut self,
        draft: &mut Draft<'a>,
        syntax: &'a ast::Transfer,
        span: Span,
    ) -> Outcome<()> {
        let (source, destination) = match syntax {
            ast::Transfer::Clear(to, _) | ast::Transfer::Fill(to, _) => (None, to),
            ast::Transfer::Copy(from, to) | ast::Transfer::Blit(from, to, _) => (Some(from), to),
        };
        let mut to =
            (self.written(destination).map(|target| self.own_format(target))?, destination.span);
        let mut from = source
            .map(|expr| self.target(expr).map(|target| (self.own_format(target), expr.span)))
            .transpose()?;
        let mut effect = Effect::Overwrite;
        let (operation, stages) = match (syntax, &mut from) {
            (ast::Transfer::Clear(_, values), _) => (self.clear(to, values, span)?, Stages::CLEAR),
            // Validation layers and drivers have disagreed on whether a fill is a clear or a copy.
            (ast::Transfer::Fill(_, value), _) => (self.fill(to, value)?, Stages::ALL_TRANSFER),
            (ast::Transfer::Blit(_, _, filter), Some(from)) => {
                (self.blit(*from, to, filter.as_ref())?, Stages::BLIT)
            }
            (_, Some(from)) => {
                effect = self.copy(from, &mut to)?;
                (Transfer::Copy { from: from.0.slice, to: to.0.slice }, Stages::COPY)
            }
            (_, None) => return Ok(()),
        };
        let part = draft.operations.len() as u32;
        let reads =
            from.map(|from| (from, Layout::TransferSrc, Access::TRANSFER_READ, Effect::Read));
        for ((target, span), layout, access, effect) in
            reads.into_iter().chain([(to, Layout::TransferDst, Access::TRANSFER_WRITE, effect)])
        {
            let view =
                target.view(if target.view_type.is_some() { layout } else { Layout::General });
            draft.pass.add_use(Use { part, view, scope: Scope::new(stages, access), effect }, span);
        }
        draft.operations.push(operation);
        Ok(())
    }

    /// Transfers go to the image itself, whatever view names it.
    fn own_format(&self, target: Target) -> Target {
        Target {
            format: self.tables[target.slice.resource].image().map(|image| image.format),
            ..target
        }
    }

    fn image_format(&self, (target, span): Side, statement: &str) -> Outcome<Format> {
        self.expect_kind(target, "an image", statement, span)?;
        Ok(target.format.unwrap_or(Format::SWAPCHAIN))
    }

    fn clear(&mut self, to: Side, values: &'a [ast::Expr], span: Span) -> Outcome<Transfer> {
        let format = self.image_format(to, "clear")?;
        if format.is_compressed() {
            return Err(self.with_declaration(
                format_use(
                    format!("`{format}` cannot be cleared"),
                    to.1,
                    "`copy` into it from a buffer",
                ),
                to.0,
            ));
        }
        let value = self.clear_value(values, format, to.0.aspects(), span)?;
        Ok(Transfer::Clear {
            image: to.0.slice,
            value: value.map(|term| self.tables.exprs.id(term)),
        })
    }

    fn fill(&mut self, (target, span): Side, value: &'a ast::Expr) -> Outcome<Transfer> {
        self.expect_kind(target, "a buffer", "fill", span)?;
        self.expect_aligned(target, 4, span)?;
        let bytes = self.byte_size(target);
        let words = self.tables.exprs.binary(BinaryOp::Div, bytes, 4);
        if !self.tables.exprs.facts(words).whole {
            let problem = out_of_range(
                "a fill writes whole 32-bit words",
                span,
                "give the buffer a multiple of 4 bytes, as in `u16[2 * ceil(n / 2)]`",
            );
            return Err(self.with_declaration(problem, target));
        }
        let element = self.frame.resources[&target.slice.resource].element.clone();
        let word = self.fill_value(std::slice::from_ref(value), element.as_ref(), value.span)?;
        Ok(Transfer::Fill { buffer: target.slice, value: self.tables.exprs.id(word) })
    }

    fn refuse_formats(
        &self,
        message: String,
        from: Side,
        to: Side,
        help: &str,
    ) -> crate::diagnostic::Problem {
        self.with_declaration(
            self.with_declaration(format_use(message, from.1.to(to.1), help), from.0),
            to.0,
        )
    }

    fn blit(&mut self, from: Side, to: Side, filter: Option<&Name>) -> Outcome<Transfer> {
        let (source, destination) =
            (self.image_format(from, "blit")?, self.image_format(to, "blit")?);
        for (target, span) in [from, to] {
            self.expect_one_level(target, "each side of a blit", span)?;
        }
        let is_color = source.aspects() == Aspects::COLOR;
        let can_filter = is_color && source.numeric() == Numeric::Float;
        let filter = match filter {
            Some(name) => meaning("filter", &name.text, name.span, Filter::WORDS)?,
            None if can_filter => Filter::Linear,
            None => Filter::Nearest,
        };
        let help = match () {
            () if self.samples(from.0) > 1 || self.samples(to.0) > 1 => {
                Some("a blit takes one sample a texel: `resolve` the image first")
            }
            () if destination.is_compressed() => Some("`copy` into a compressed image"),
            () if from.0.aspects() != to.0.aspects() || !is_color && source != destination => {
                Some("depth and stencil blit only to the same format")
            }
            () if source.numeric() != destination.numeric() => {
                Some("both must hold floats, or whole numbers of the same sign")
            }
            () if filter == Filter::Linear && !can_filter => {
                Some("only float colour can be filtered: write `nearest`")
            }
            () => None,
        };
        if let Some(help) = help {
            return Err(self.refuse_formats(
                format!("`{source}` cannot be blitted to `{destination}` like this"),
                from,
                to,
                help,
            ));
        }
        if from.0.layer_count() != to.0.layer_count() {
            return Err(self
                .size_mismatch(
                    "the sides of this blit have different numbers of layers".to_owned(),
                    from,
                    to,
                )
                .help("choose as many layers of each, with `.layer(…)`"));
        }
        Ok(Transfer::Blit { from: from.0.slice, to: to.0.slice, filter })
    }

    /// Checks a copy, and says what it does to its destination.
    fn copy(&mut self, from: &mut Side, to: &mut Side) -> Outcome<Effect> {
        for (target, span) in [*from, *to] {
            self.expect_kind(target, "an image or a buffer", "copy", span)?;
        }
        match (from.0.format, to.0.format) {
            (Some(source), Some(destination)) => {
                self.image_copy(*from, source, *to, destination).map(|()| Effect::Overwrite)
            }
            (Some(format), None) => Ok(if self.mixed_copy(from, format, *to)? {
                Effect::Overwrite
            } else {
                Effect::Partial
            }),
            (None, Some(format)) => self.mixed_copy(to, format, *from).map(|_| Effect::Overwrite),
            (None, None) if self.byte_size(from.0) == self.byte_size(to.0) => Ok(Effect::Overwrite),
            (None, None) => Err(self
                .size_mismatch("the sides of this copy have different sizes".to_owned(), *from, *to)
                .help("give both buffers the same count, or copy ranges such as `x[0..64]`")),
        }
    }

    fn image_copy(
        &mut self,
        from: Side,
        source: Format,
        to: Side,
        destination: Format,
    ) -> Outcome<()> {
        let both_color = (source.aspects() | destination.aspects()) == Aspects::COLOR;
        let alike = both_color
            && source.bytes() == destination.bytes()
            && source.block() == destination.block();
        if from.0.aspects() != to.0.aspects() || source != destination && !alike {
            let help =
                "a copy keeps the bits, so texels must be of one size and kind: `blit` converts";
            return Err(self.refuse_formats(
                format!("`{source}` cannot be copied to `{destination}`"),
                from,
                to,
                help,
            ));
        }
        self.expect_same_extent("the sides of this copy", from, to)?;
        let (difference, help) = match () {
            () if self.samples(from.0) != self.samples(to.0) => {
                ("sample counts", "`resolve` the attachment in the raster pass that draws it")
            }
            () if self.mip_count(from.0) == self.mip_count(to.0) => return Ok(()),
            // One count may still be symbolic where the other is fixed for this variant.
            () => {
                let [a, b] = [self.concrete_mips(from.0)?, self.concrete_mips(to.0)?];
                if a.end - a.start == b.end - b.start {
                    return Ok(());
                }
                ("numbers of mip levels", "choose as many levels of each, with `.mip(…)`")
            }
        };
        Err(self
            .size_mismatch(format!("the sides of this copy have different {difference}"), from, to)
            .help(help))
    }

    /// Checks a copy between an image and a buffer, and says whether it covers the buffer.
    fn mixed_copy(&mut self, image: &mut Side, format: Format, buffer: Side) -> Outcome<bool> {
        image.0 = image.0.one_aspect();
        self.expect_one_level(image.0, "the image of a copy with a buffer", image.1)?;
        if self.samples(image.0) > 1 {
            return Err(self
                .size_mismatch("a buffer holds one sample a texel".to_owned(), buffer, *image)
                .help("`resolve` the image first"));
        }
        let texel = format.aspect_bytes(image.0.aspects());
        self.expect_aligned(
            buffer.0,
            if image.0.aspects() == Aspects::COLOR { texel.into() } else { 4 },
            buffer.1,
        )?;
        let size = self.level_size(image.0);
        let mut needed = Term::from(u64::from(texel) * u64::from(image.0.layer_count()));
        let mut blocks = Vec::new();
        for (side, block) in self.sides(size).into_iter().zip(format.block().into_iter().chain([1]))
        {
            let side = self.allocated(side);
            blocks.push(self.tables.exprs.quotient(UnaryOp::Ceil, side, block));
        }
        let blocks = self.size(&blocks);
        let area = self.area(blocks);
        needed = self.tables.exprs.binary(BinaryOp::Mul, area, needed);
        let held = self.byte_size(buffer.0);
        // Sizes that are multiples of one expression can be compared before it is known.
        let ((needed_unit, needed_times), (held_unit, held_times)) =
            (self.tables.exprs.factor(needed), self.tables.exprs.factor(held));
        let is_short = needed_unit == held_unit && held_times < needed_times;
        if is_short || self.tables.exprs.binary(BinaryOp::Less, held, needed) == Term::ONE {
            let help =
                format!("the buffer needs {texel} bytes for each texel, as `area(…)` counts them");
            return Err(self
                .size_mismatch(
                    "the buffer of this copy is smaller than its image".to_owned(),
                    *image,
                    buffer,
                )
                .help(help));
        }
        Ok(held == needed)
    }
}
