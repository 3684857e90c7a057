//! Where the parts of a plan stand in the text. A bundle holds none of this, so that it stays
//! the same wherever it is built.

use std::collections::HashMap;

use rgraph_plan::ResourceId;
use rgraph_spirv::Location;

use crate::ir::Frame;
use crate::source::{Sources, Span};

/// The places behind one variant of a graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceMap {
    /// Each pass by name, culled or not.
    pub passes: HashMap<String, PassSource>,
    /// The declaration of each resource.
    pub resources: HashMap<ResourceId, Location>,
}

/// The places behind one pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassSource {
    /// Its name.
    pub name: Location,
    /// The calls that it is inside, outermost first.
    pub calls: Vec<Location>,
    /// The statement behind each of [`rgraph_plan::Pass::uses`].
    pub uses: Vec<Location>,
}

impl SourceMap {
    pub(crate) fn new(frame: &Frame<'_>, sources: &Sources) -> Self {
        let locate = |spans: &[Span]| spans.iter().map(|&span| sources.locate(span)).collect();
        let passes = frame.passes.iter().map(|pass| {
            let name = sources.locate(pass.span);
            let (calls, uses) = (locate(&pass.calls), locate(&pass.use_spans));
            (pass.plan.name.clone(), PassSource { name, calls, uses })
        });
        let resources = frame.resources.iter().map(|(&id, it)| (id, sources.locate(it.span)));
        Self { passes: passes.collect(), resources: resources.collect() }
    }
}
