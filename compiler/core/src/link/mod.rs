//! Holds each pass against its shaders, both ways, and completes it: stages, image layouts,
//! descriptors, push values and pipelines.

mod bind;
mod difference;
mod field_order;
mod host_sets;
mod interface;
mod layout;
mod memo;
mod push;
mod settings;
mod stages;
pub mod survey;
mod unmatched;
mod uses;
mod variable;

use std::sync::Arc;

use rgraph_plan::*;
use rgraph_spirv::{Compiled, Files, Shaders};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::ir::{self, Declared, Frame, Tables, Term, intern};
use crate::source::{Sources, Span};

use bind::{Bound, Usage};
use memo::Memo;

use stages::StageKey;
use survey::Survey;

/// How many passes have their shaders compiled side by side. All at once would let a graph that
/// is past the limit of errors run compilers for long after.
const PASSES_AHEAD: usize = 256;

/// A stage of a pipeline, compiled.
#[derive(Clone)]
struct Shader {
    compiled: Arc<Compiled>,
    module: ModuleId,
    /// The statement that names it.
    span: Span,
}

impl Shader {
    fn entry(&self) -> &EntryPoint {
        &self.compiled.module.entry
    }
}

/// What outlasts a variant.
pub struct Linker<'c> {
    pub files: &'c mut Files,
    pub shaders: &'c mut Shaders,
    pub sources: &'c Sources,
    stages: FxHashMap<StageKey, Outcome<Shader>>,
    memo: Memo<'c>,
    survey: Option<&'c mut Survey>,
}

/// What the checks of one pass share.
struct Link<'l> {
    tables: &'l mut Tables,
    resources: &'l indexmap::IndexMap<ResourceId, Declared, rustc_hash::FxBuildHasher>,
    /// The images that some pass has as an attachment.
    attached: FxHashSet<ResourceId>,
    problems: Vec<Problem>,
    /// What its shaders write though the pass doesn't say so; `None` if it names no resource.
    undeclared_writes: Vec<Option<ResourceId>>,
}

/// A pipeline whose descriptors wait for the pass's image layouts.
struct Linked {
    pass_pipeline: PassPipeline,
    bound: Vec<Bound>,
}

impl<'c> Linker<'c> {
    pub fn new(
        files: &'c mut Files,
        shaders: &'c mut Shaders,
        sources: &'c Sources,
        survey: Option<&'c mut Survey>,
    ) -> Self {
        Self {
            files,
            shaders,
            sources,
            stages: FxHashMap::default(),
            memo: Memo::default(),
            survey,
        }
    }

    pub fn link(&mut self, frame: &mut Frame<'c>, tables: &mut Tables, report: &mut Report) {
        let attached = (frame.passes.iter().flat_map(|pass| &pass.plan.uses))
            .filter(|used| matches!(used.view.layout, Layout::Attachment | Layout::DepthRead))
            .map(|used| used.view.slice.resource)
            .collect();
        self.memo.enter_variant(&attached, tables);
        let mut link = Link {
            tables,
            attached,
            resources: &frame.resources,
            problems: Vec::new(),
            undeclared_writes: Vec::new(),
        };
        let mut host_sets = host_sets::HostSets::default();
        for index in 0..frame.passes.len() {
            if report.should_stop() {
                return;
            }
            if index % PASSES_AHEAD == 0 {
                self.compile_ahead(frame.passes[index..].iter().take(PASSES_AHEAD));
            }
            let pass = &mut frame.passes[index];
            let mut is_incomplete = false;
            if !self.link_once(&mut link, pass) {
                // What the sets name may be written by the shaders that could not be read.
                let named = pass.pipelines.iter().flat_map(|pipeline| pipeline.setup.named.iter());
                let storage = named.filter(|named| {
                    matches!(named.kind, DescriptorKind::Buffer | DescriptorKind::StorageImage)
                });
                frame.excused.extend(
                    storage
                        .filter_map(|named| Some(named.contents.as_ref().ok()?.0?.slice.resource)),
                );
                let has_named =
                    pass.pipelines.iter().any(|pipeline| !pipeline.setup.named.is_empty());
                is_incomplete = has_named;
            }
            is_incomplete |= link.problems.iter().any(|problem| {
                matches!(problem.code(), Some(Code::Unbound | Code::AccessMismatch))
            });
            frame.gaps.extend(ir::gaps_around(index).into_iter().filter(|_| is_incomplete));
            frame.excused.extend(link.undeclared_writes.iter().flatten());
            frame.lost_writes += link.undeclared_writes.drain(..).filter(Option::is_none).count();
            host_sets.check(pass, &mut link);
            for problem in link.problems.drain(..) {
                report.add(problem.within_calls(&pass.calls));
            }
        }
    }

    /// Returns whether all its shaders could be read.
    fn link_once(&mut self, link: &mut Link<'_>, pass: &mut ir::Pass<'c>) -> bool {
        if self.memo.recall(pass) {
            return true;
        }
        let before = self.memo.before(pass);
        let is_whole = self.link_pass(link, pass);
        let is_clean = is_whole && link.problems.is_empty() && link.undeclared_writes.is_empty();
        if let Some(before) = before.filter(|_| is_clean) {
            self.memo.remember(before, pass);
        }
        is_whole
    }

    fn link_pass(&mut self, link: &mut Link<'_>, pass: &mut ir::Pass<'_>) -> bool {
        let mut usage = vec![Usage::default(); pass.accesses.len()];
        let pipelines = std::mem::take(&mut pass.pipelines);
        let mut stages = Vec::new();
        for pipeline in &pipelines {
            let compiled: Vec<_> = pipeline
                .stages
                .iter()
                .map(|stage| self.stage(link.tables, stage, &pipeline.setup))
                .collect();
            let compiled: Vec<_> = compiled.into_iter().map(|shader| link.take(shader)).collect();
            stages
                .push(compiled.into_iter().collect::<Option<Vec<_>>>().filter(|_| pipeline.sound));
        }
        let is_whole = stages.iter().all(Option::is_some);
        let (mut linked, mut missing) = (Vec::new(), Vec::new());
        for (pipeline, shaders) in pipelines.iter().zip(&stages) {
            let Some(shaders) = shaders else { continue };
            let bound = link.bind(pipeline, shaders, &mut pass.accesses, &mut usage, &mut missing);
            linked.extend(link.pipeline(pipeline, shaders, bound, &pass.accesses));
        }
        if is_whole && pass.sound && !pipelines.is_empty() {
            let shaders: Vec<_> = stages.iter().flatten().flatten().collect();
            link.check_both_ways(pass, &shaders, &usage, missing);
            link.check_settings(&pipelines, &stages);
            link.take(interface::check_layers(pass, &stages));
            if let (Some(threads), Work::Compute(compute)) = (pass.threads, &mut pass.plan.work) {
                let size = shaders[0].entry().workgroup_size.unwrap_or([1; 3]);
                compute.dispatch = Dispatch::Groups([0, 1, 2].map(|axis| {
                    let groups = link.tables.exprs.quotient(
                        UnaryOp::Ceil,
                        threads[axis],
                        Term::from(size[axis]),
                    );
                    link.tables.exprs.id(groups)
                }));
            }
        }
        let layouts = link.add_uses(pass, &usage, pipelines.is_empty());
        let finished = linked.into_iter().map(|Linked { mut pass_pipeline, bound }| {
            pass_pipeline.descriptors =
                bound.iter().map(|bound| bound.descriptor(layouts[bound.access])).collect();
            pass_pipeline
        });
        match &mut pass.plan.work {
            Work::Compute(compute) => compute.pipeline = finished.into_iter().next(),
            Work::Raster(raster) => raster.pipelines = finished.collect(),
            Work::Transfer(_) => {}
        }
        pass.pipelines = pipelines;
        is_whole
    }
}

impl Link<'_> {
    fn take<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn with_declaration(&self, problem: Problem, resource: ResourceId) -> Problem {
        problem.label(self.resources[&resource].span, "declared here")
    }

    fn pipeline(
        &mut self,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
        bound: Vec<Bound>,
        accesses: &[ir::Access<'_>],
    ) -> Option<Linked> {
        let graphics =
            pipeline.graphics.as_ref().map(|graphics| self.graphics(pipeline, graphics, shaders));
        let block = self.push_block(pipeline, shaders);
        let block = self.take(block)?;
        let push = self.push_values(pipeline, shaders, block.as_ref());
        let layout = self.layout(pipeline, shaders, block.as_deref());
        let layout = self.take(layout)?;
        if self.problems.iter().all(|problem| problem.code().is_some_and(Code::is_warning)) {
            let inputs = graphics.as_ref().map_or(&[][..], |state| &state.vertex_inputs);
            self.check_field_order(pipeline, shaders, accesses, inputs);
        }
        let modules = shaders.iter().map(|shader| shader.module).collect();
        let id =
            PipelineId(intern(&mut self.tables.pipelines, Pipeline { layout, modules, graphics }));
        let pass_pipeline = PassPipeline {
            name: pipeline.name.clone(),
            pipeline: id,
            descriptors: Vec::new(),
            push_record: block,
            push,
        };
        Some(Linked { pass_pipeline, bound })
    }
}

/// An error of a pipeline's ABI, which labels its statement and the stage at fault.
fn abi_problem(
    code: Code,
    message: String,
    pipeline: &ir::Pipeline<'_>,
    shader: &Shader,
) -> Problem {
    let remark = if pipeline.span == shader.span { "in this shader" } else { "in this pipeline" };
    Problem::new(code, message, pipeline.span, remark).label(shader.span, "in this stage")
}
