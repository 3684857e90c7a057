//! The fixed-function state of a graphics pipeline.

use rgraph_plan::*;

use super::attachments::{Attached, Framebuffer};
use super::pipeline::PipelineDraft;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::expand::words::Words;
use crate::expand::{Expander, format_use, misplaced, out_of_range};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{Expr, Name};

/// One thing that a state statement says. An attachment of `None` stands for all.
#[derive(Clone, Copy)]
pub enum Setting {
    Topology(Topology),
    PatchPoints(u32),
    Restart,
    Polygon(PolygonMode),
    Cull(CullMode),
    Front(FrontFace),
    AlphaToCoverage,
    DepthCompare(Option<CompareOp>),
    DepthWrite(bool),
    DepthClamp,
    DepthBias(DepthBias),
    /// For the front and the back face.
    Stencil([bool; 2], StencilState),
    Blend(Option<u32>, Option<[BlendEquation; 2]>),
    Mask(Option<u32>, u32),
}

const STENCIL_OFF: StencilState = StencilState {
    compare: CompareOp::Always,
    pass: StencilOp::Keep,
    fail: StencilOp::Keep,
    depth_fail: StencilOp::Keep,
    reference: 0,
    compare_mask: 0xff,
    write_mask: 0xff,
};

const fn sum(src: BlendFactor, dst: BlendFactor) -> BlendEquation {
    BlendEquation { src, dst, op: BlendOp::Add }
}

const BLENDS: &[(&str, Option<[BlendEquation; 2]>)] = {
    use BlendFactor::*;
    &[
        ("off", None),
        ("alpha", Some([sum(SrcAlpha, OneMinusSrcAlpha), sum(One, OneMinusSrcAlpha)])),
        ("premultiplied", Some([sum(One, OneMinusSrcAlpha); 2])),
        ("additive", Some([sum(One, One); 2])),
        ("multiply", Some([sum(DstColor, Zero), sum(DstAlpha, Zero)])),
    ]
};

impl<'a> Expander<'a, '_> {
    pub(super) fn settings(&mut self, keyword: &Name, words: &'a [Expr]) -> Outcome<Vec<Setting>> {
        let mut words = Words::new(words, keyword.span);
        let settings = match keyword.text.as_str() {
            "topology" => self.topology(&mut words)?,
            "polygon" => vec![Setting::Polygon(words.choice("polygon mode", PolygonMode::WORDS)?)],
            "cull" => vec![Setting::Cull(words.choice("face", CullMode::WORDS)?)],
            "front" => vec![Setting::Front(words.choice("winding", FrontFace::WORDS)?)],
            "depth" => self.depth(&mut words)?,
            "stencil" => vec![self.stencil(&mut words)?],
            "blend" => vec![Setting::Blend(self.attachment_index(&mut words)?, blend(&mut words)?)],
            "mask" => {
                vec![Setting::Mask(self.attachment_index(&mut words)?, channels(&mut words)?)]
            }
            _ => vec![Setting::AlphaToCoverage],
        };
        words.finish().map(|()| settings)
    }

    fn topology(&mut self, words: &mut Words<'a>) -> Outcome<Vec<Setting>> {
        let topology = words.choice("topology", Topology::WORDS)?;
        let mut settings = vec![Setting::Topology(topology)];
        if topology == Topology::PatchList {
            let points =
                self.bounded(words.value("the number of points")?, "the points of a patch", 1, 32)?;
            settings.push(Setting::PatchPoints(points));
        } else if matches!(
            topology,
            Topology::LineStrip | Topology::TriangleStrip | Topology::TriangleFan
        ) && words.take("restart")
        {
            settings.push(Setting::Restart);
        }
        Ok(settings)
    }

    fn depth(&mut self, words: &mut Words<'a>) -> Outcome<Vec<Setting>> {
        let mut settings = Vec::new();
        while settings.is_empty() || words.peek().is_some() {
            settings.push(if let Some(op) = words.take_any(CompareOp::WORDS) {
                Setting::DepthCompare(Some(op))
            } else if words.take("off") {
                Setting::DepthCompare(None)
            } else if words.take("clamp") {
                Setting::DepthClamp
            } else if words.take("write") {
                let value = words.value("`true` or `false`")?;
                let truth = self.truth(value)?;
                Setting::DepthWrite(self.known(truth, value.span)?.is_true())
            } else if let Some(arguments @ ([_, _] | [_, _, _])) = words.take_call("bias") {
                let factors = arguments
                    .iter()
                    .map(|factor| self.constant(factor))
                    .collect::<Outcome<Vec<_>>>()?;
                Setting::DepthBias(DepthBias {
                    constant: factors[0],
                    slope: factors[1],
                    clamp: factors.get(2).copied().unwrap_or(Number::ZERO),
                })
            } else {
                let known = CompareOp::WORDS.iter().map(|row| row.0).chain([
                    "off",
                    "write",
                    "clamp",
                    "bias(constant, slope)",
                ]);
                return Err(words.unexpected("depth setting", known));
            });
        }
        Ok(settings)
    }

    fn stencil(&mut self, words: &mut Words<'a>) -> Outcome<Setting> {
        let faces = words
            .take_any(&[("front", [true, false]), ("back", [false, true])])
            .unwrap_or([true; 2]);
        let mut state =
            StencilState { compare: words.choice("comparison", CompareOp::WORDS)?, ..STENCIL_OFF };
        while words.peek().is_some() {
            let operations = [
                ("pass", &mut state.pass),
                ("fail", &mut state.fail),
                ("depth_fail", &mut state.depth_fail),
            ];
            let numbers = [
                ("ref", &mut state.reference),
                ("read_mask", &mut state.compare_mask),
                ("write_mask", &mut state.write_mask),
            ];
            if let Some((_, operation)) = operations.into_iter().find(|row| words.take(row.0)) {
                *operation = words.choice("stencil operation", StencilOp::WORDS)?;
            } else if let Some((_, number)) = numbers.into_iter().find(|row| words.take(row.0)) {
                *number = self.bounded(words.value("a number")?, "a stencil value", 0, 255)?;
            } else {
                return Err(words.unexpected(
                    "stencil setting",
                    ["ref", "pass", "fail", "depth_fail", "read_mask", "write_mask"].into_iter(),
                ));
            }
        }
        Ok(Setting::Stencil(faces, state))
    }

    fn attachment_index(&mut self, words: &mut Words<'a>) -> Outcome<Option<u32>> {
        let is_index = words.peek().is_some()
            && words.peek_word().is_none_or(|word| {
                words.remaining() > 1 && word != "color" && self.is_declared(word)
            });
        let last = limits::COLOR_ATTACHMENTS as u32 - 1;
        is_index
            .then(|| self.bounded(words.value("a number")?, "an attachment's index", 0, last))
            .transpose()
    }
}

fn blend(words: &mut Words<'_>) -> Outcome<Option<[BlendEquation; 2]>> {
    let Some(color) = words.take_call("color") else {
        let known = BLENDS.iter().map(|row| row.0).chain(["color(src, dst, op)"]);
        return words.take_any(BLENDS).ok_or_else(|| words.unexpected("blend mode", known));
    };
    let alpha = words.take_call("alpha").unwrap_or(color);
    let equation = |arguments| {
        let mut words = Words::new(arguments, words.last);
        let (src, dst) = (
            words.choice("blend factor", BlendFactor::WORDS)?,
            words.choice("blend factor", BlendFactor::WORDS)?,
        );
        let op = words
            .peek()
            .map_or(Ok(BlendOp::Add), |_| words.choice("blend operation", BlendOp::WORDS))?;
        words.finish().map(|()| BlendEquation { src, dst, op })
    };
    Ok(Some([equation(color)?, equation(alpha)?]))
}

fn channels(words: &mut Words<'_>) -> Outcome<u32> {
    if words.take("none") {
        return Ok(0);
    }
    let expr = words.value("the channels to write")?;
    let bits = expr.word().and_then(|word| {
        word.chars()
            .map(|channel| "rgba".find(channel))
            .try_fold(0, |bits, at| Some(bits | 1 << at?))
    });
    bits.ok_or_else(|| {
        misplaced("expected the channels to write", expr.span, "write some of `rgba`, or `none`")
    })
}

pub fn graphics_state(
    draft: &PipelineDraft<'_>,
    settings: &[(Setting, Span)],
    framebuffer: &Framebuffer,
) -> Outcome<GraphicsState> {
    let tessellates = draft.has(ShaderStage::TessellationControl);
    let mut state = GraphicsState {
        vertex_inputs: Vec::new(),
        topology: if tessellates { Topology::PatchList } else { Topology::TriangleList },
        patch_points: if tessellates { 3 } else { 0 },
        primitive_restart: false,
        polygon: PolygonMode::Fill,
        cull: CullMode::None,
        front_face: FrontFace::CounterClockwise,
        depth_clamp: false,
        depth_bias: None,
        samples: framebuffer.samples,
        alpha_to_coverage: false,
        depth_format: framebuffer.depth.map(|depth| depth.format),
        stencil_format: framebuffer.stencil.map(|stencil| stencil.format),
        depth_compare: framebuffer.depth.map(|_| CompareOp::LessEqual),
        depth_write: framebuffer.depth.is_some_and(|depth| depth.effect.writes()),
        stencil: None,
        targets: framebuffer
            .colors
            .iter()
            .map(|color| ColorTarget { format: color.format, blend: None, write_mask: 0xf })
            .collect(),
    };
    let mut write_asked = None;
    for &(setting, span) in settings {
        match setting {
            Setting::Topology(topology) if (topology == Topology::PatchList) != tessellates => {
                let problem = Problem::new(
                    Code::StageInterface,
                    "patches and tessellation stages go together",
                    draft.pipeline.span,
                    "in this pipeline",
                );
                return Err(problem
                    .label(span, "this topology")
                    .help("use `patch_list` with `tess_control` and `tess_eval`, and only then"));
            }
            Setting::Topology(topology) => state.topology = topology,
            Setting::PatchPoints(points) => state.patch_points = points,
            Setting::Restart => state.primitive_restart = true,
            Setting::Polygon(mode) => state.polygon = mode,
            Setting::Cull(mode) => state.cull = mode,
            Setting::Front(face) => state.front_face = face,
            Setting::AlphaToCoverage => state.alpha_to_coverage = true,
            Setting::DepthCompare(op) => {
                state.depth_compare = op
                    .map(|op| needs(framebuffer.depth, "depth", false, span).map(|()| op))
                    .transpose()?
            }
            Setting::DepthWrite(false) => (state.depth_write, write_asked) = (false, None),
            Setting::DepthWrite(true) => {
                needs(framebuffer.depth, "depth", true, span)?;
                (state.depth_write, write_asked) = (true, Some(span));
            }
            Setting::DepthClamp => state.depth_clamp = true,
            Setting::DepthBias(bias) => state.depth_bias = Some(bias),
            Setting::Stencil(faces, face) => {
                let writes = face.write_mask != 0
                    && [face.pass, face.fail, face.depth_fail] != [StencilOp::Keep; 3];
                needs(framebuffer.stencil, "stencil", writes, span)?;
                let both = state.stencil.get_or_insert([STENCIL_OFF; 2]);
                *both = [0, 1].map(|side| if faces[side] { face } else { both[side] });
            }
            Setting::Blend(index, blend) => {
                for (target, color) in chosen(&mut state.targets, framebuffer, index, span)? {
                    if blend.is_some() && target.format.numeric() != Numeric::Float {
                        let problem = format_use(
                            format!("`{}` cannot be blended", target.format),
                            span,
                            "name the float attachments, as in `blend 0 alpha`",
                        );
                        return Err(problem.label(color.span, "it holds whole numbers"));
                    }
                    target.blend = blend;
                }
            }
            Setting::Mask(index, mask) => chosen(&mut state.targets, framebuffer, index, span)?
                .for_each(|(target, _)| target.write_mask = mask),
        }
    }
    if let (None, Some(span)) = (state.depth_compare, write_asked) {
        return Err(misplaced(
            "with the depth test off, no depth is written",
            span,
            "write `depth always` in place of `depth off`",
        ));
    }
    state.depth_write &= state.depth_compare.is_some();
    // Vulkan counts a face with a write mask as writing, whatever its operations.
    for face in state
        .stencil
        .iter_mut()
        .flatten()
        .filter(|face| [face.pass, face.fail, face.depth_fail] == [StencilOp::Keep; 3])
    {
        face.write_mask = 0;
    }
    Ok(state)
}

/// Refuses state that tests or writes an attachment which the pass lacks, or only tests.
fn needs(attached: Option<Attached>, aspect: &str, writes: bool, span: Span) -> Outcome<()> {
    match attached {
        None => Err(Problem::new(
            Code::Unbound,
            format!("this pass has no {aspect} attachment"),
            span,
            format!("this needs {aspect}"),
        )
        .help(format!("add `{aspect} IMAGE load` to the pass, or remove this"))),
        Some(attached) if writes && !attached.effect.writes() => Err(Problem::new(
            Code::AccessMismatch,
            format!("this pipeline writes {aspect} that its pass only tests"),
            span,
            "written here",
        )
        .label(attached.span, "read-only here")
        .help("write `load` in place of `test`")),
        Some(_) => Ok(()),
    }
}

fn chosen<'s>(
    targets: &'s mut [ColorTarget],
    framebuffer: &'s Framebuffer,
    index: Option<u32>,
    span: Span,
) -> Outcome<impl Iterator<Item = (&'s mut ColorTarget, &'s Attached)>> {
    let range = index.map_or(0..targets.len(), |index| index as usize..index as usize + 1);
    if range.end > targets.len() {
        let message = format!("this pass has no colour attachment {}", range.start);
        return Err(out_of_range(
            message,
            span,
            format!("it has {}, counted from 0", targets.len()),
        ));
    }
    Ok(targets[range.clone()].iter_mut().zip(&framebuffer.colors[range]))
}
