//! Holds one shader variable against the access that is bound to it.

use std::sync::OnceLock;

use rgraph_plan::*;

use super::Link;
use super::bind::Variable;
use crate::diagnostic::{Code, Outcome, Problem, Suggestion};
use crate::ir::abi::{Element, SCALARS, kind_word};
use crate::ir::compare::{Difference, compare_buffer};
use crate::ir::{self, Target, numeric_of};
use crate::source::Span;
use crate::syntax::ast::{AccessKind, Keyword};

fn view_word(view_type: ViewType) -> &'static str {
    match view_type {
        ViewType::D1 => "a 1D image",
        ViewType::D1Array => "a 1D array",
        ViewType::D2 => "a 2D image",
        ViewType::D2Array => "a 2D array",
        ViewType::D3 => "a 3D image",
        ViewType::Cube => "a cube",
        ViewType::CubeArray => "a cube array",
    }
}

pub fn numeric_word(numeric: Numeric) -> &'static str {
    match numeric {
        Numeric::Float => "floats",
        Numeric::Uint => "unsigned integers",
        Numeric::Sint => "signed integers",
    }
}

/// The format whose texel is this scalar or vector. Integers of 8 or 16 bits may be `normalized`.
pub fn format_of(scalar: Scalar, components: u32, normalized: bool) -> Option<Format> {
    // Each vertex attribute of each pipeline asks, and a search by name is slow.
    static KNOWN: [[[OnceLock<Option<Format>>; 2]; 5]; SCALARS.len()] =
        [const { [const { [const { OnceLock::new() }; 2] }; 5] }; SCALARS.len()];
    let row = SCALARS.iter().position(|row| row.2 == scalar)?;
    let known = &KNOWN[row][components.min(4) as usize][usize::from(normalized)];
    *known.get_or_init(|| named_format(scalar, components, normalized))
}

fn named_format(scalar: Scalar, components: u32, normalized: bool) -> Option<Format> {
    let channels: String = "RGBA"
        .chars()
        .take(components as usize)
        .map(|channel| format!("{channel}{}", scalar.size() * 8))
        .collect();
    let encoding = match (scalar.numeric(), normalized && scalar.size() <= 2) {
        (Numeric::Float, _) => "SFLOAT",
        (Numeric::Uint, false) => "UINT",
        (Numeric::Sint, false) => "SINT",
        (Numeric::Uint, true) => "UNORM",
        (Numeric::Sint, true) => "SNORM",
    };
    Format::from_name(&format!("{channels}_{encoding}"))
}

/// What a uniform or storage buffer holds when it is bound as `.view(format)`.
fn viewed_element(format: Format, span: Span) -> Outcome<Element> {
    let mut shapes = SCALARS.iter().flat_map(|row| [1, 2, 4].map(|count| (row.2, count)));
    let Some((scalar, count)) =
        shapes.find(|&(scalar, count)| format_of(scalar, count, false) == Some(format))
    else {
        let message = format!("only a texel buffer can be viewed as `{format}`");
        return Err(Problem::new(
            Code::FormatMismatch,
            message,
            span,
            "this goes to a plain buffer",
        )
        .help("choose 1, 2 or 4 integers or floats, such as `R32_UINT`"));
    };
    let ty = if count == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, count) };
    Ok(Element {
        ty,
        alignment: scalar.size() * count,
        weight: 1,
        span,
        fields: Default::default(),
    })
}

/// The descriptor type that an access makes.
fn kind_of(access: &ir::Access<'_>, wanted: DescriptorKind) -> DescriptorKind {
    use DescriptorKind::*;
    let is_image = access.target.is_some_and(|target| target.view_type.is_some());

    match access.kind {
        AccessKind::Sampler => Sampler,
        AccessKind::Uniform => Uniform,
        AccessKind::Trace => AccelerationStructure,
        AccessKind::Sample if !is_image => TexelBuffer,
        AccessKind::Sample if access.sampler.is_some() => CombinedImage,
        AccessKind::Sample => Image,
        _ if is_image => StorageImage,
        _ if wanted == StorageTexelBuffer => StorageTexelBuffer,
        _ => Buffer,
    }
}

impl Link<'_> {
    /// The access's target as the variable sees it.
    pub(super) fn check_variable(
        &self,
        variable: Variable<'_>,
        access: &ir::Access<'_>,
    ) -> Outcome<Option<Target>> {
        let mismatch = |code, message: String, remark: String| {
            let problem = Problem::new(code, message, access.span, remark).about(variable.title());
            access
                .through
                .into_iter()
                .fold(problem, |problem, binding| problem.label(binding, "the set names it here"))
        };
        self.check_kind(variable, access, &mismatch)?;
        let Some(mut target) = access.target else {
            return self.check_sampler(variable, access, &mismatch).map(|()| None);
        };
        let resource = target.slice.resource;
        if variable.binding.writes
            && (target.slice.side == Side::Previous
                || self.tables[resource].ownership == Ownership::Upload)
        {
            let problem = mismatch(
                Code::ReadOnly,
                format!("{} is read-only", self.tables.describe(target.slice)),
                "the shader writes it".to_owned(),
            );
            return Err(self.with_declaration(problem, resource).help("write another resource"));
        }
        if let Some(texels) = variable.binding.texels {
            target = self.check_texels(variable, texels, access, target, &mismatch)?;
        }
        if let (Some(contents), Some(element), Region::Bytes(bytes)) =
            (&variable.binding.contents, &self.resources[&resource].element, target.slice.region)
        {
            // The view says what to compare with; the descriptor itself has no format.
            let viewed = match target.format.take() {
                Some(format) => Some(viewed_element(format, access.span)?),
                None => None,
            };
            let element = viewed.as_ref().unwrap_or(element);
            compare_buffer(
                element,
                (bytes.end - bytes.start) / u64::from(element.stride()),
                contents,
            )
            .map_err(|difference| {
                let start = |message| variable.abi_problem(Code::AbiRecord, message);
                let problem = difference
                    .explain(&variable.title(), element, contents, variable.places, start)
                    .label(access.span, "bound here");
match (contents, difference) {
(Type::Array { element, .. }, Difference::Stride { .. }) if **element == Type::Scalar(Scalar::U32) => problem.help("give the shader the buffer's type; for raw words, as in a `ByteAddressBuffer`, bind `.view(R32_UINT)`"),
_ => problem,
}
            })?;
        }
        Ok(Some(target))
    }

    fn check_kind(
        &self,
        variable: Variable<'_>,
        access: &ir::Access<'_>,
        mismatch: &dyn Fn(Code, String, String) -> Problem,
    ) -> Outcome<()> {
        use DescriptorKind::*;
        let (binding, word) = (variable.binding, access.kind.word());
        let kind = kind_of(access, binding.kind);
        let is_array = binding.count != Count::One;
        let gives_array = matches!(access.binding, ir::Binding::Name(_, Some(_)))
            || access.target.is_some_and(|target| target.each_mip);
        let write =
            variable.places.and_then(|places| places.write.as_ref()).or(variable.declaration());
        let (message, remark, place, shown, help) = match () {
            () if kind != binding.kind => {
                let help = match binding.kind {
                    Image | TexelBuffer if kind == CombinedImage => {
                        "remove `with`, and list the sampler as `sampler NAME`"
                    }
                    Image => "declare `sample` of an image",
                    CombinedImage => "declare `sample IMAGE with SAMPLER`",
                    TexelBuffer => "declare `sample BUFFER.view(FORMAT)`",
                    StorageImage => "declare `read`, `write` or `modify` of an image",
                    Buffer | StorageTexelBuffer => {
                        "declare `read`, `write` or `modify` of a buffer"
                    }
                    Uniform => "declare `uniform` of a buffer",
                    Sampler => "declare `sampler`",
                    AccelerationStructure => "declare `trace`",
                    InputAttachment => {
                        "input attachments need render-pass objects: sample the image in a later pass instead"
                    }
                };
                let message = format!(
                    "is of the kind `{}`, but `{word}` gives it `{}`",
                    kind_word(binding.kind),
                    kind_word(kind)
                );
                (
                    message,
                    format!("this gives `{}`", kind_word(kind)),
                    variable.declaration(),
                    "declared here",
                    help,
                )
            }
            () if binding.writes && !access.effect.writes() => (
                format!("is written by the shader, but the pass says `{word}`"),
                "declared read-only".to_owned(),
                write,
                "written here",
                "declare `modify`, or `write` if it replaces everything",
            ),
            () if binding.atomics && !access.effect.reads() => (
                "is changed by an atomic, which reads what `write` leaves undefined".to_owned(),
                "earlier contents are dead".to_owned(),
                write,
                "changed here",
                "declare `modify`, and `fill` or `clear` it in an earlier pass",
            ),
            () if variable.handling.updates
                && access.effect == Effect::Overwrite
                && !is_array
                && access.tracked.is_none() =>
            {
                (
                    "is loaded before every store to it, which reads what `write` leaves undefined"
                        .to_owned(),
                    "earlier contents are dead".to_owned(),
                    write,
                    "changed here",
                    "declare `modify`, and `fill` or `clear` it in an earlier pass; or `write … partial`, if what is loaded doesn't matter",
                )
            }
            () if gives_array && !is_array => (
                "is no array".to_owned(),
                "this fills an array".to_owned(),
                variable.declaration(),
                "declared here",
                "make it an array, or bind one view",
            ),
            () if is_array && !gives_array && variable.length() > 1 => (
                "is an array".to_owned(),
                "this is one descriptor".to_owned(),
                variable.declaration(),
                "declared here",
                "bind `IMAGE.mips`, or each element with `as NAME[i]`",
            ),
            () => return Ok(()),
        };
        let meant: &[_] = match (access.kind, binding.kind) {
            _ if access.through.is_some() => &[],
            (AccessKind::Read, Uniform) => &["uniform"],
            (AccessKind::Read, Image) => &["sample"],
            (AccessKind::Uniform, Buffer) | (AccessKind::Sample, StorageImage)
                if !binding.writes =>
            {
                &["read"]
            }
            _ if kind != binding.kind || gives_array != is_array => &[],
            (AccessKind::Read, _) if binding.writes && !binding.reads => &["write", "modify"],
            (AccessKind::Read, _) if binding.writes => &["modify"],
            (AccessKind::Write, _) if access.effect == Effect::Overwrite => &["modify"],
            _ => &[],
        };
        Err(mismatch(Code::AccessMismatch, format!("{} {message}", variable.title()), remark)
            .in_shader(place, shown)
            .help(help)
            .suggest(meant.iter().map(|new| Suggestion::Access {
                span: access.span,
                old: word,
                new,
            })))
    }

    /// Holds a sampler against the sampling that it takes part in. Which element of an array does
    /// what is the shader's business.
    fn check_sampler(
        &self,
        variable: Variable<'_>,
        access: &ir::Access<'_>,
        mismatch: &dyn Fn(Code, String, String) -> Problem,
    ) -> Outcome<()> {
        let Some(id) = access.sampler.filter(|_| variable.binding.count == Count::One) else {
            return Ok(());
        };
        let (sampler, used) = (&self.tables.samplers[id.index()], variable.handling);
        let (code, usage, fault, help) = match (sampler.compare, used.compares, used.samples) {
            (None, true, false) => (
                Code::AccessMismatch,
                "makes depth comparisons",
                "does not compare",
                "bind a sampler that is declared with `compare less_equal`",
            ),
            (Some(_), false, true) => (
                Code::AccessMismatch,
                "makes no depth comparison",
                "compares",
                "bind a sampler without `compare`",
            ),
            _ if used.samples_integers
                && [sampler.filter, sampler.mip_filter].contains(&Filter::Linear) =>
            {
                (
                    Code::FormatUse,
                    "samples whole numbers",
                    "filters them",
                    "bind a `nearest` sampler",
                )
            }
            _ => return Ok(()),
        };
        let message =
            format!("{} {usage}, but the sampler `{}` {fault}", variable.title(), sampler.name);
        Err(mismatch(code, message, format!("this {fault}"))
            .in_shader(variable.declaration(), "declared here")
            .help(help))
    }

    fn check_texels(
        &self,
        variable: Variable<'_>,
        texels: Texels,
        access: &ir::Access<'_>,
        mut target: Target,
        mismatch: &dyn Fn(Code, String, String) -> Problem,
    ) -> Outcome<Target> {
        let resource = &self.tables[target.slice.resource];
        let own = resource.buffer().and_then(|buffer| match buffer.element {
            Type::Scalar(scalar) => format_of(scalar, 1, false),
            Type::Vector(scalar, components) if components != 3 => {
                format_of(scalar, components, false)
            }
            _ => None,
        });
        target.format = target.format.or(own).or(texels.format);
        if let (
            Some(ViewType::Cube | ViewType::CubeArray),
            Some(wanted @ (ViewType::D2Array | ViewType::CubeArray)),
        ) = (target.view_type, texels.view_type)
        {
            target.view_type = Some(wanted);
        }
        let numeric = target.format.map(|format| numeric_of(format, target.aspects()));
        let is_multisampled = resource.image().is_some_and(|image| image.samples > 1);
        let compares = access.sampler.map(|id| self.tables.samplers[id.index()].compare.is_some());
        let quoted = |format: Format| format!("`{format}`");
        let (code, wanted, held, help) = match (
            target.format,
            target.view_type.zip(texels.view_type),
            texels.format,
        ) {
            (None, ..) => (
                Code::FormatMismatch,
                "texels".to_owned(),
                "of no format".to_owned(),
                "say which, with `.view(FORMAT)`",
            ),
            (_, Some((held, wanted)), _) if held != wanted => (
                Code::FormatMismatch,
                view_word(wanted).to_owned(),
                view_word(held).to_owned(),
                "change the variable's type, or choose layers: `.layer(n)` is 2D, and `.layer(a..b)` an array",
            ),
            _ if texels.multisampled != is_multisampled => {
                let [wanted, held] = [texels.multisampled, is_multisampled]
                    .map(|is| if is { "multisampled" } else { "single-sampled" }.to_owned());
                (
                    Code::FormatMismatch,
                    wanted,
                    held,
                    "change the variable's type, or `resolve` the image first",
                )
            }
            (Some(held), _, Some(wanted)) if held != wanted => {
                let help = match held {
                    Format::SWAPCHAIN => {
                        "the swapchain's format is not known yet: write an image of your own and `blit` it, or use a shader that states no format"
                    }
                    _ => "give the image and the variable the same format, or bind `.view(FORMAT)`",
                };
                (Code::FormatMismatch, quoted(wanted), quoted(held), help)
            }
            (Some(held), ..) if numeric != Some(texels.numeric) => (
                Code::FormatMismatch,
                numeric_word(texels.numeric).to_owned(),
                quoted(held),
                "change the variable's sample type, or the format",
            ),
            (Some(held), ..) if texels.compared && target.aspects() != Aspects::DEPTH => (
                Code::FormatMismatch,
                "depths to compare".to_owned(),
                quoted(held),
                "bind an image of a depth format",
            ),
            _ if compares.is_some_and(|compares| compares != texels.compared)
                && variable.binding.reads =>
            {
                let [wanted, held] = [texels.compared, !texels.compared].map(|is| {
                    format!("an image {} a comparing sampler", if is { "with" } else { "without" })
                });
                (
                    Code::AccessMismatch,
                    wanted,
                    held,
                    "a shadow sampler in the shader goes with `compare` on the graph's sampler",
                )
            }
            _ if variable.binding.kind == DescriptorKind::StorageImage
                && !target.each_mip
                && !target.is_one_level() =>
            {
                (
                    Code::Range,
                    "one mip level".to_owned(),
                    "several".to_owned(),
                    "choose one, as in `.mip(0)`, or fill an array with `.mips`",
                )
            }
            _ => return Ok(target),
        };
        let message = format!(
            "the shader takes {} for {wanted}, but it is {held}",
            self.tables.describe(target.slice)
        );
        let problem = mismatch(code, message, format!("this is {held}"))
            .in_shader(variable.declaration(), format!("{wanted} here"));
        Err(self.with_declaration(problem, target.slice.resource).help(help))
    }
}
