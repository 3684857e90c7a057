//! Holds each pass against its shaders, both ways, and completes it: stages, image layouts,
//! descriptors, push values and pipelines.

mod bind;
mod host_sets;
mod interface;
mod layout;
mod memo;
mod push;
mod record;
pub mod survey;
mod unmatched;
mod uses;
mod variable;

use std::sync::Arc;

use rgraph_plan::*;
use rgraph_spirv::{Compiled, Files, Request, ShaderError, Shaders};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Outcome, Problem, Report, guesses};
use crate::expand::within_calls;
use crate::ir::{self, Declared, Frame, Tables, Term, intern};
use crate::source::{Sources, Span};
use crate::syntax::ast::Name;
use crate::unit::where_paths_lead;
use bind::{Bound, Usage};
use memo::Memo;
pub use record::{can_hold, same_layout};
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

/// A statement's entry point with the definitions that one variant gives it.
type StageKey = (Span, [Vec<(Span, rgraph_spirv::Constant)>; 2]);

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
                report.add(within_calls(problem, &pass.calls));
            }
        }
    }

    /// Runs the other compilers that these passes need, side by side.
    fn compile_ahead<'p>(&mut self, passes: impl Iterator<Item = &'p ir::Pass<'c>>)
    where
        'c: 'p,
    {
        let mut requests = Vec::new();
        for ir::Pipeline { stages, setup, .. } in passes.flat_map(|pass| &pass.pipelines) {
            for stage in stages.iter().filter(|it| !it.syntax.path.text.ends_with(".wgsl")) {
                if !self.stages.contains_key(&stage_key(stage, setup)) {
                    requests.extend(self.request(stage, setup));
                }
            }
        }
        if requests.len() > 1 {
            self.shaders.compile_ahead(self.files, &requests);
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
            linked.extend(link.pipeline(pipeline, shaders, bound));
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

    fn stage(
        &mut self,
        tables: &mut Tables,
        stage: &ir::Stage<'_>,
        setup: &ir::Setup<'_>,
    ) -> Outcome<Shader> {
        let key = stage_key(stage, setup);
        if let Some(known) = self.stages.get(&key) {
            return known.clone();
        }
        let path = &stage.syntax.path;
        let request = self.request(stage, setup).ok_or_else(|| {
            let message = format!("there is no shader file `{}`", path.text);
            Problem::new(Code::Shader, message, path.span, "not found")
                .help(where_paths_lead(&path.text))
                .about(format!("{} {}", path.span.file, path.text))
                .anywhere()
        });
        let shader = request.and_then(|request| {
            let compiled = self.shaders.compile(self.files, &request).map_err(|error| {
                self.with_entries(shader_problem(error, stage.span), stage, &request)
            })?;
            let module = ModuleId(intern(&mut tables.modules, compiled.module.clone()));
            Ok(Shader { compiled, module, span: stage.span })
        });
        self.stages.insert(key, shader.clone());
        shader
    }

    /// `None` if there is no such file.
    fn request(&mut self, stage: &ir::Stage<'_>, setup: &ir::Setup<'_>) -> Option<Request> {
        let path = &stage.syntax.path;
        let file = self.files.find(&path.text, &self.sources.file(path.span).name)?;
        let [defines, constants] = [&setup.defines, &setup.constants]
            .map(|list| list.iter().map(|(name, value)| (name.text.clone(), *value)).collect());
        let entry = stage.syntax.entry.as_ref().map_or("main", |name: &Name| &name.text).to_owned();
        Some(Request { file, entry, stage: stage.stage, defines, constants })
    }

    /// Suggests other entry points, if the file lacks the one that is asked for.
    fn with_entries(
        &mut self,
        problem: Problem,
        stage: &ir::Stage<'_>,
        request: &Request,
    ) -> Problem {
        let entries = self.shaders.entry_points(self.files, &request.file, &request.defines);
        let fitting: Vec<_> = (entries.iter().flatten())
            .filter(|(_, has)| has.is_none_or(|has| has == stage.stage))
            .map(|(name, _)| name.as_str())
            .collect();
        let meant = match fitting[..] {
            _ if fitting.contains(&request.entry.as_str()) => Vec::new(),
            [only] => vec![only],
            _ => guesses(&request.entry, fitting),
        };
        meant.into_iter().fold(problem, |problem, name| {
            let title = format!("Use the entry point `{name}`");
            match &stage.syntax.entry {
                Some(entry) => problem.fix(title, entry.span, name),
                None => {
                    problem.fix(title, stage.syntax.path.span.after(), format!(" entry {name}"))
                }
            }
        })
    }
}

fn stage_key(stage: &ir::Stage<'_>, setup: &ir::Setup<'_>) -> StageKey {
    let lists = [&setup.defines, &setup.constants];
    (stage.span, lists.map(|list| list.iter().map(|(name, value)| (name.span, *value)).collect()))
}

fn shader_problem(error: ShaderError, span: Span) -> Problem {
    let problem =
        Problem::new(Code::Shader, &error.message, span, "in this shader").help(&error.help);
    let problem = error
        .labels
        .iter()
        .fold(problem, |problem, (location, remark)| problem.in_shader(Some(location), remark));
    // A fault inside a file is one error, however many passes name the file.
    match error.labels.first() {
        Some((location, _)) => problem
            .about(format!("{:?} {:?} {}", location.file.name, location.range, error.message))
            .anywhere(),
        None => problem,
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
    ) -> Option<Linked> {
        let graphics =
            pipeline.graphics.as_ref().map(|graphics| self.graphics(pipeline, graphics, shaders));
        let block = self.push_block(pipeline, shaders);
        let block = self.take(block)?;
        let push = self.push_values(pipeline, shaders, block.as_ref());
        let layout = self.layout(pipeline, shaders, block.as_deref());
        let layout = self.take(layout)?;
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

    /// Refuses a `constant` or a push member that no shader which gets it has.
    fn check_settings(&mut self, pipelines: &[ir::Pipeline<'_>], stages: &[Option<Vec<Shader>>]) {
        let all = || pipelines.iter().zip(stages.iter().flatten());
        for (pipeline, shaders) in all() {
            let files = || shaders.iter().map(|shader| &*shader.compiled);
            for (name, _) in &pipeline.setup.constants {
                let is_taken = all().any(|(other, shaders)| {
                    other.setup.constants.iter().any(|(other, _)| other.span == name.span)
                        && shaders
                            .iter()
                            .any(|shader| shader.compiled.constants.contains(&name.text))
                });
                if !is_taken {
                    let known = files().flat_map(|file| &file.constants).map(String::as_str);
                    let help =
                        "declare it in the shader: `override` in WGSL, `constant_id` elsewhere";
                    let problem = Problem::unknown("constant", &name.text, name.span, known, help);
                    self.problems.push(problem.label(shaders[0].span, "in this shader"));
                }
            }
            for member in &pipeline.setup.push {
                let Some(&ir::PathStep::Field(name)) = member.path.first() else { continue };
                let is_taken = all().any(|(other, shaders)| {
                    other.setup.push.iter().any(|other| other.span == member.span)
                        && push::member_names(other, shaders).any(|known| known == name)
                });
                if !is_taken {
                    let help = "add it to the shader's push block; for stripped SPIR-V, name the members with a layout's `push Record`";
                    let problem = Problem::unknown(
                        "push member",
                        name,
                        member.span,
                        push::member_names(pipeline, shaders),
                        help,
                    );
                    let block = shaders.iter().find_map(|shader| {
                        shader.compiled.places.push.as_ref()?.declaration.as_ref()
                    });
                    self.problems.push(problem.in_shader(block, "the push block"));
                }
            }
        }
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
