//! Refuses a first draw that blends with, or tests against, an attachment that was discarded.

use rgraph_plan::*;

use super::attachments::{Attached, Framebuffer};
use crate::diagnostic::{Code, Problem};
use crate::ir;
use crate::source::Span;

fn reads_destination(equation: BlendEquation) -> bool {
    use BlendFactor::*;
    equation.dst != Zero
        || matches!(equation.op, BlendOp::Min | BlendOp::Max)
        || matches!(equation.src, DstColor | OneMinusDstColor | DstAlpha | OneMinusDstAlpha)
}

fn compares(op: CompareOp) -> bool {
    !matches!(op, CompareOp::Always | CompareOp::Never)
}

/// Whether the pipeline blends with what a colour attachment holds; `None` if it leaves it alone.
fn blends(target: &ColorTarget) -> Option<bool> {
    let written = target.write_mask & ((1 << target.format.channels()) - 1);
    let equations = target.blend.into_iter().flatten().zip([0b0111, 0b1000]);
    let mut used = equations.filter(|&(_, channels)| written & channels != 0);
    (written != 0).then(|| used.any(|(equation, _)| reads_destination(equation)))
}

/// What the host draws comes last and is its own affair, so only the runtime's draws count.
pub fn check(
    framebuffer: &Framebuffer,
    draws: &[Draw],
    pipelines: &[ir::Pipeline<'_>],
) -> Vec<Problem> {
    let first_read = |attached: &Attached, reads: &dyn Fn(&GraphicsState) -> Option<bool>| {
        let mut drawn = draws
            .iter()
            .filter(|_| attached.is_discarded())
            .map(|draw| &pipelines[draw.pipeline as usize]);
        let (reads, pipeline) = drawn.find_map(|pipeline| {
            // A pipeline whose state is faulty may have covered it.
            let reads = pipeline.graphics.as_ref().map_or(Some(false), |it| reads(&it.state))?;
            Some((reads, pipeline.span))
        })?;
        reads.then(|| undefined(attached.span, pipeline))
    };
    let colors = framebuffer
        .colors
        .iter()
        .enumerate()
        .map(|(index, color)| first_read(color, &|state| blends(&state.targets[index])));
    let depth = framebuffer
        .depth
        .iter()
        .map(|depth| first_read(depth, &|state| state.depth_compare.map(compares)));
    let stencil = framebuffer.stencil.iter().map(|stencil| {
        first_read(stencil, &|state| Some(state.stencil?.iter().any(|face| compares(face.compare))))
    });
    colors.chain(depth).chain(stencil).flatten().collect()
}

fn undefined(attachment: Span, pipeline: Span) -> Problem {
    let message = "the first draw to this attachment reads what `discard` leaves undefined";
    Problem::new(Code::ReadBeforeWrite, message, attachment, "discarded here")
        .label(pipeline, "this blends with it, or tests against it")
        .help("write `clear(…)` or `load` in place of `discard`")
}
