//! What linking knows of each resource and each shader name, kept for an editor.

use indexmap::{IndexMap, IndexSet};
use rgraph_plan::*;
use rgraph_spirv::{Location, word_within};
use rustc_hash::FxHashSet;

use super::bind::variables;
use super::{Linker, Shader};
use crate::ir::{self, Choice, Frame, PathStep, Tables};
use crate::source::Span;

/// The facts of all variants of a file's graphs. Spans count files as its index does.
#[derive(Debug, Default)]
pub struct Survey {
    /// By the statement that declares each, and its name in the plan.
    pub resources: IndexMap<(Span, String), ResourceFacts>,
    /// Parts of passes, each with what a shader declares for it: accesses, entry points and push
    /// members.
    pub targets: Vec<(Span, Location)>,
    /// The laid out records.
    pub records: Vec<Record>,
    known_targets: FxHashSet<(Span, usize, usize)>,
}

/// One resource.
#[derive(Debug, Default)]
pub struct ResourceFacts {
    /// Each form that a variant gives it, with its size if all that the host may give has its
    /// default.
    pub forms: IndexSet<(Resource, Option<Size>)>,
    /// The defaults that those sizes depend on, such as `output = 1920x1080`.
    pub assumed: IndexSet<String>,
    /// The passes that write it in some variant.
    pub writers: IndexSet<String>,
    /// Those that read it.
    pub readers: IndexSet<String>,
    /// Those that read `previous()` of it.
    pub previous_readers: IndexSet<String>,
}

impl Survey {
    fn target(&mut self, span: Span, place: Location) {
        let file = std::sync::Arc::as_ptr(&place.file).addr();
        if self.known_targets.insert((span, file, place.range.start)) {
            self.targets.push((span, place));
        }
    }

    fn note_resources(&mut self, frame: &Frame<'_>, choice: &Choice, tables: &Tables) {
        let values = default_values(tables);
        let applies =
            choice.mip_counts.iter().all(|&(id, count)| values[id.index()] == count.into());
        let key = |id: ResourceId| (frame.resources[&id].span, tables[id].name.clone());
        for &id in frame.resources.keys() {
            let (facts, resource) = (self.resources.entry(key(id)).or_default(), &tables[id]);
            if applies {
                facts.forms.insert((resource.clone(), size(resource, &values)));
                let inputs = tables.exprs.variables(Tables::size_of(resource));
                facts.assumed.extend(inputs.into_iter().filter_map(|it| assumption(it, tables)));
            }
        }
        for pass in frame.passes.iter().map(|pass| &pass.plan) {
            for Use { view: View { slice, .. }, effect, .. } in &pass.uses {
                let facts = self.resources.entry(key(slice.resource)).or_default();
                let readers = match slice.side {
                    Side::Current => &mut facts.readers,
                    Side::Previous => &mut facts.previous_readers,
                };
                readers.extend(effect.reads().then(|| pass.name.clone()));
                facts.writers.extend(effect.writes().then(|| pass.name.clone()));
            }
        }
    }

    fn note_pipeline(
        &mut self,
        pass: &ir::Pass<'_>,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
    ) {
        for variable in variables(pipeline, shaders) {
            let Some(place) = variable.declaration() else { continue };
            for access in pass.accesses.iter().filter(|access| variable.is_for(access)) {
                self.target(access.span, word_within(place, &variable.binding.name));
            }
        }
        for Shader { compiled, span, .. } in shaders {
            compiled.places.entry.iter().for_each(|place| self.target(*span, place.clone()));
            let fields = compiled.places.push.iter().flat_map(|push| &push.fields);
            for (name, place) in fields {
                let members = pipeline.setup.push.iter();
                for member in members.filter(|member| member.path[0] == PathStep::Field(name)) {
                    self.target(member.span.part(0, name.len()), word_within(place, name));
                }
            }
        }
    }
}

impl Linker<'_> {
    /// Adds a linked variant to the survey, if one is being made.
    pub fn survey(&mut self, frame: &Frame<'_>, choice: &Choice, tables: &mut Tables) {
        let Some(survey) = self.survey.take() else { return };
        survey.note_resources(frame, choice, tables);
        survey.records.clone_from(&tables.records);
        for pass in &frame.passes {
            for pipeline in &pass.pipelines {
                let stages = pipeline.stages.iter();
                let shaders: Vec<_> =
                    stages.filter_map(|it| self.stage(tables, it, &pipeline.setup).ok()).collect();
                survey.note_pipeline(pass, pipeline, &shaders);
            }
        }
        self.survey = Some(survey);
    }
}

/// The value of each expression that a size may depend on.
fn default_values(tables: &Tables) -> Vec<Number> {
    let mut values = Vec::new();
    for expr in tables.exprs.iter() {
        values.push(expr.evaluate(&values, |variable| match variable {
            Variable::Param(id) => tables.params[id.index()].default,
            Variable::HostExtent(_, axis) => DEFAULT_EXTENT[usize::from(axis)].into(),
            _ => Number::ONE,
        }));
    }
    values
}

fn assumption(variable: Variable, tables: &Tables) -> Option<String> {
    let [width, height] = DEFAULT_EXTENT;
    match variable {
        Variable::Param(id) => {
            let Param { name, default, .. } = &tables.params[id.index()];
            Some(format!("{name} = {default}"))
        }
        Variable::HostExtent(id, _) => {
            Some(format!("{} = {width}x{height}", tables.host_extents[id.index()].name))
        }
        _ => None,
    }
}

fn size(resource: &Resource, values: &[Number]) -> Option<Size> {
    let whole = |id: ExprId| values[id.index()].to_integer::<u32>();
    match &resource.kind {
        ResourceKind::Image(image) => {
            let [width, height, depth] = image.extent.map(whole);
            let mips = whole(image.mips).filter(|&mips| mips <= MAX_MIPS)?;
            Some(Size::Image { extent: [width?, height?, depth?], mips })
        }
        ResourceKind::Buffer(buffer) => {
            Some(Size::Buffer { bytes: u64::from(whole(buffer.count)?) * u64::from(buffer.stride) })
        }
        ResourceKind::AccelerationStructure => None,
    }
}
