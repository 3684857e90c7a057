//! Colour, depth and stencil attachments.

use rgraph_plan::*;

use super::Draft;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::expand::value::Value;
use crate::expand::{Expander, format_use, misplaced};
use crate::ir::{Target, Term};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, AttachmentKind, Keyword, Load};

/// An attachment statement.
#[derive(Clone, Copy)]
pub struct Attached {
    pub kind: AttachmentKind,
    pub target: Target,
    pub format: Format,
    pub effect: Effect,
    clear: Option<[Term; 4]>,
    resolve: Option<(Target, Span)>,
    pub span: Span,
}

/// The attachments of a pass, checked against each other.
pub struct Framebuffer {
    pub colors: Vec<Attached>,
    pub depth: Option<Attached>,
    pub stencil: Option<Attached>,
    pub samples: u32,
}

impl<'a> Expander<'a, '_> {
    pub(super) fn attachment(
        &mut self,
        draft: &mut Draft<'a>,
        syntax: &'a ast::Attachment,
        span: Span,
    ) -> Outcome<()> {
        let effect = match syntax.load {
            Load::Clear(_) | Load::Discard => Effect::Overwrite,
            Load::Keep => Effect::Modify,
            Load::Test if syntax.kind == AttachmentKind::Color => {
                return Err(misplaced(
                    "only depth and stencil can be `test`",
                    span,
                    "write `load`, `discard` or `clear(…)`",
                ));
            }
            Load::Test => Effect::Read,
        };
        let target = if effect.writes() {
            self.written(&syntax.target)?
        } else {
            self.target(&syntax.target)?
        };
        let (target, format) = self.attachable(syntax.kind, target, syntax.target.span)?;
        let clear = match &syntax.load {
            Load::Clear(values) => {
                Some(self.clear_value(values, format, target.aspects(), span)?)
            }
            _ => None,
        };
        let mut resolve = None;
        if let Some(expr) = &syntax.resolve {
            let into = self.written(expr)?;
            let (into, into_format) = self.attachable(syntax.kind, into, expr.span)?;
            self.check_resolve(
                (target, format, syntax.target.span),
                (into, into_format, expr.span),
            )?;
            resolve = Some((into, expr.span));
        }
        let kind = if target.aspects() == Aspects::STENCIL {
            AttachmentKind::Stencil
        } else {
            syntax.kind
        };
        let same_kind = || draft.attachments.iter().filter(|earlier| earlier.kind == kind);
        match same_kind().next() {
            Some(first) if kind != AttachmentKind::Color => {
                return Err(Problem::duplicate(format!("`{}`", kind.word()), span, first.span));
            }
            _ if same_kind().count() >= limits::COLOR_ATTACHMENTS => {
                return Err(Problem::limit(
                    "colour attachments",
                    limits::COLOR_ATTACHMENTS,
                    span,
                    "split the pass",
                ));
            }
            _ => draft.attachments.push(Attached {
                kind,
                target,
                format,
                effect,
                clear,
                resolve,
                span,
            }),
        }
        Ok(())
    }

    fn attachable(
        &self,
        kind: AttachmentKind,
        target: Target,
        span: Span,
    ) -> Outcome<(Target, Format)> {
        self.expect_kind(target, "an image", kind.word(), span)?;
        let format = target.format.ok_or(Problem::FOLLOW_ON)?;
        let (wanted, help) = match kind {
            AttachmentKind::Color => (
                Aspects::COLOR,
                "use `depth` for a depth format, or give the image a format such as `R8G8B8A8_UNORM`",
            ),
            AttachmentKind::Depth => (
                Aspects::DEPTH | Aspects::STENCIL,
                "use `color`, or give the image a format such as `D32_SFLOAT`",
            ),
            AttachmentKind::Stencil => {
                (Aspects::STENCIL, "give the image a format such as `D32_SFLOAT_S8_UINT`")
            }
        };
        if !target.aspects().intersects(wanted) || format.is_compressed() {
            let message = format!("`{format}` cannot be a {} attachment", kind.word());
            return Err(self.with_declaration(format_use(message, span, help), target));
        }
        let view_type = match target.view_type {
            Some(ViewType::D3) => {
                let problem = format_use(
                    "a 3D image cannot be an attachment",
                    span,
                    "use `layers`, or write it from a compute pass",
                );
                return Err(self.with_declaration(problem, target));
            }
            Some(ViewType::Cube | ViewType::CubeArray) => Some(ViewType::D2Array),
            other => other,
        };
        self.expect_one_level(target, "an attachment", span)?;
        Ok((Target { view_type, ..target.with_aspects(target.aspects() & wanted) }, format))
    }

    pub(super) fn samples(&self, target: Target) -> u32 {
        self.tables[target.slice.resource].image().map_or(1, |image| image.samples)
    }

    fn check_resolve(
        &mut self,
        from: (Target, Format, Span),
        to: (Target, Format, Span),
    ) -> Outcome<()> {
        if self.samples(from.0) == 1 || self.samples(to.0) != 1 {
            let problem = Problem::new(
                Code::ExtentMismatch,
                "a resolve goes from several samples to one",
                to.2,
                format!("this has {}", self.samples(to.0)),
            );
            return Err(problem
                .label(from.2, format!("this has {}", self.samples(from.0)))
                .help("give the attachment `samples 4`, and the image after `resolve` none"));
        }

        if from.1 != to.1 {
            let problem = format_use(
                format!("`{}` cannot be resolved into `{}`", from.1, to.1),
                to.2,
                "give both the same format, as in `image fine: format(IMAGE)`",
            );
            return Err(self.with_declaration(problem, to.0));
        }
        self.expect_same_extent("an attachment and its resolve", (from.0, from.2), (to.0, to.2))
    }

    /// Refuses two images whose active extents or layer counts may differ.
    pub(super) fn expect_same_extent(
        &mut self,
        what: &str,
        a: (Target, Span),
        b: (Target, Span),
    ) -> Outcome<()> {
        let (difference, help) = match () {
            () if self.level_size(a.0).axes != self.level_size(b.0).axes => (
                "extents",
                "declare both `@` the same extent: two extents differ even if some sizes or scales make them equal",
            ),
            () if a.0.layer_count() != b.0.layer_count() => {
                ("numbers of layers", "choose as many layers of each, with `.layer(…)`")
            }
            () => return Ok(()),
        };
        Err(self.size_mismatch(format!("{what} have different {difference}"), a, b).help(help))
    }

    pub(super) fn size_mismatch(
        &self,
        message: String,
        a: (Target, Span),
        b: (Target, Span),
    ) -> Problem {
        let [first, second] = [a, b].map(|side| self.tables.describe(side.0.slice));
        let problem = Problem::new(
            Code::ExtentMismatch,
            message,
            b.1,
            format!("{second} differs from {first}"),
        )
        .label(a.1, format!("{first} is used here"));
        self.with_declaration(self.with_declaration(problem, a.0), b.0)
    }

    /// Splits depth from stencil, and adds the uses of all attachments.
    pub(super) fn framebuffer(&mut self, draft: &mut Draft<'a>) -> Framebuffer {
        let find = |kind| draft.attachments.iter().find(|attached| attached.kind == kind).copied();
        let only = |mut attached: Attached, aspect: Aspects| {
            if attached.target.aspects().contains(Aspects::DEPTH) && aspect == Aspects::STENCIL {
                attached.clear = attached.clear.map(|[_, stencil, ..]| [stencil; 4]);
            }
            attached.resolve = attached
                .resolve
                .filter(|(into, _)| into.aspects().contains(aspect))
                .map(|(into, span)| (into.with_aspects(aspect), span));
            attached
                .target
                .aspects()
                .contains(aspect)
                .then_some(Attached { target: attached.target.with_aspects(aspect), ..attached })
        };
        let depth = find(AttachmentKind::Depth);
        let framebuffer = Framebuffer {
            colors: draft
                .attachments
                .iter()
                .filter(|attached| attached.kind == AttachmentKind::Color)
                .copied()
                .collect(),
            depth: depth.and_then(|depth| only(depth, Aspects::DEPTH)),
            stencil: find(AttachmentKind::Stencil)
                .or(depth)
                .and_then(|stencil| only(stencil, Aspects::STENCIL)),
            samples: draft.attachments.first().map_or(1, |first| self.samples(first.target)),
        };
        for attached in
            framebuffer.colors.iter().chain(&framebuffer.depth).chain(&framebuffer.stencil)
        {
            for (used, span) in attached.uses() {
                draft.pass.add_use(used, span);
            }
        }
        framebuffer
    }

    /// The raster work with its attachments, but with no pipelines and no draws.
    pub(super) fn render_target(
        &mut self,
        draft: &Draft<'a>,
        framebuffer: &Framebuffer,
    ) -> Outcome<Raster> {
        let first = draft.attachments.first();
        for (first, other) in first
            .into_iter()
            .flat_map(|first| draft.attachments.iter().map(move |other| (first, other)))
        {
            let (a, b) = ((first.target, first.span), (other.target, other.span));
            self.expect_same_extent("the attachments of this pass", a, b)?;
            if self.samples(a.0) != self.samples(b.0) {
                return Err(self
                    .size_mismatch(
                        "the attachments of this pass have different sample counts".to_owned(),
                        a,
                        b,
                    )
                    .help("give them all the same `samples`"));
            }
        }
        if let (Some(depth), Some(stencil)) = (framebuffer.depth, framebuffer.stencil) {
            let same = |a: Target, b: Target| a.with_aspects(Aspects::STENCIL).slice == b.slice;
            if !same(depth.target, stencil.target)
                || depth.resolve.zip(stencil.resolve).is_some_and(|(a, b)| !same(a.0, b.0))
            {
                let problem = format_use(
                    "depth and stencil must be one image",
                    stencil.span,
                    "use one image of a format such as `D32_SFLOAT_S8_UINT`",
                );
                return Err(problem.label(depth.span, "the depth attachment"));
            }
        }
        let (area, area_extent) = match draft.area.clone() {
            None => (None, None),
            Some((Value::Rect(id), span)) => {
                (Some(id), Some((self.tables.rects[id.index()].within, span)))
            }
            Some((Value::Extent(size), span)) => {
                (None, Some((self.usable(size, span)?.axes, span)))
            }
            Some((other, span)) => return Err(other.mismatch("a rectangle or an extent", span)),
        };
        let extent = match (first, area_extent) {
            (Some(first), Some((extent, span))) if self.level_size(first.target).axes != extent => {
                return Err(Problem::new(
                    Code::ExtentMismatch,
                    "the area lies in another extent than the attachments",
                    span,
                    "this differs",
                )
                .label(first.span, "from this")
                .help("declare the `rect` in the attachments' extent"));
            }
            (Some(first), _) => self.level_size(first.target).axes,
            (None, Some((extent, _))) => extent,
            (None, None) if !draft.pass.sound => return Err(Problem::FOLLOW_ON),
            (None, None) => {
                let problem = Problem::new(
                    Code::ExtentMismatch,
                    "this raster pass has no size",
                    draft.pass.span,
                    "it has no attachment",
                );
                return Err(problem.help("add a `color` or `depth` attachment, or `area EXTENT`"));
            }
        };
        let mut lower = |attached: &Attached| Attachment {
            view: attached.view(),
            load: match attached.clear {
                Some(channels) => LoadOp::Clear(channels.map(|term| self.tables.exprs.id(term))),
                None if attached.is_discarded() => LoadOp::DontCare,
                None => LoadOp::Load,
            },
            store: if attached.effect.writes() { StoreOp::Store } else { StoreOp::None },
            resolve: attached.resolve.map(|(into, _)| into.view(Layout::Attachment)),
        };
        Ok(Raster {
            extent,
            layers: first.map_or(1, |first| first.target.layer_count()),
            area,
            colors: framebuffer.colors.iter().map(&mut lower).collect(),
            depth: framebuffer.depth.as_ref().map(&mut lower),
            stencil: framebuffer.stencil.as_ref().map(&mut lower),
            pipelines: Vec::new(),
            vertices: draft.vertices.iter().map(|(target, _)| target.slice).collect(),
            indices: draft.indices.map(|(target, _)| target.slice),
            draws: Vec::new(),
            host: false,
        })
    }
}

impl Attached {
    pub fn is_discarded(&self) -> bool {
        self.effect == Effect::Overwrite && self.clear.is_none()
    }

    fn view(&self) -> View {
        self.target.view(if self.effect.writes() { Layout::Attachment } else { Layout::DepthRead })
    }

    fn uses(&self) -> impl Iterator<Item = (Use, Span)> {
        let output = |access| Scope::new(Stages::COLOR_ATTACHMENT_OUTPUT, access);
        let tests =
            |access| Scope::new(Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS, access);
        let (mut read, write) = match self.kind {
            AttachmentKind::Color => {
                (output(Access::COLOR_ATTACHMENT_READ), output(Access::COLOR_ATTACHMENT_WRITE))
            }
            _ => (
                tests(Access::DEPTH_STENCIL_ATTACHMENT_READ),
                tests(Access::DEPTH_STENCIL_ATTACHMENT_WRITE),
            ),
        };
        // A resolve, even of depth, runs at the colour output stage with colour accesses.
        if self.resolve.is_some() {
            read |= output(Access::COLOR_ATTACHMENT_READ);
        }
        let scope = match self.effect {
            Effect::Read => read,
            Effect::Overwrite if self.resolve.is_none() && self.kind == AttachmentKind::Color => {
                write
            }
            _ => read | write,
        };
        let resolve = self.resolve.map(|(into, span)| {
            let scope = write | output(Access::COLOR_ATTACHMENT_WRITE);
            (
                Use {
                    part: 0,
                    view: into.view(Layout::Attachment),
                    scope,
                    effect: Effect::Overwrite,
                },
                span,
            )
        });
        [(Use { part: 0, view: self.view(), scope, effect: self.effect }, self.span)]
            .into_iter()
            .chain(resolve)
    }
}
