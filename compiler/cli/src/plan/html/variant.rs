//! One variant as the page reads it: the report, and the links between its rows.
//! `page/types.d.ts` describes the same fields.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rgraph_compiler::{PassSource, SourceMap};
use rgraph_plan::{
    Barrier, Config, Effect, Graph, Need, Pass, Placed, ResourceId, Sizes, Step, Use, Variant,
};
use serde::Serialize;

use super::excerpts::Excerpts;
use crate::plan::flow::{self, Node};
use crate::plan::report::Report;

/// An index into the page's excerpts; `None` for a bundle.
type Source = Option<usize>;

#[derive(Serialize)]
pub struct View<'a> {
    report: Report<'a>,
    passes: Vec<PassLinks<'a>>,
    culled: Vec<Source>,
    resources: Vec<ResourceLinks<'a>>,
    barriers: Vec<BarrierLinks>,
    /// Long-lived resources as the frame finds or leaves them. As nodes they follow the passes.
    ends: Vec<End>,
    edges: Vec<(usize, usize, BTreeSet<String>)>,
}

#[derive(Serialize)]
struct PassLinks<'a> {
    doc: &'a str,
    source: Source,
    calls: Vec<usize>,
    shaders: Vec<String>,
    uses: Vec<UseLinks>,
}

#[derive(Serialize)]
struct UseLinks {
    resource: usize,
    slice: String,
    effect: Effect,
    source: Source,
}

#[derive(Serialize)]
struct ResourceLinks<'a> {
    name: &'a str,
    doc: &'a str,
    source: Source,
    /// When it holds shared memory, in passes. A transfer pass's operations take a fraction each.
    held: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct BarrierLinks {
    resource: usize,
    /// The pass that it waits for and the one that waits, each with its access.
    sides: [Option<(usize, Source)>; 2],
}

#[derive(Serialize)]
struct End {
    resource: usize,
    name: String,
}

struct Linker<'a, 'b> {
    graph: &'a Graph,
    variant: &'a Variant,
    map: Option<&'b SourceMap>,
    excerpts: &'b mut Excerpts,
    /// For each step, the position of its pass.
    pass_of_step: Vec<usize>,
    resources: HashMap<ResourceId, usize>,
}

impl<'a> View<'a> {
    pub fn new(
        graph: &'a Graph,
        config: &Config,
        (sizes, placed): (&Sizes, &Placed),
        map: Option<&SourceMap>,
        excerpts: &mut Excerpts,
    ) -> Self {
        let variant = &graph[sizes.variant];
        let passes = variant.steps.chunk_by(|a, b| a.pass == b.pass);
        let pass_of_step =
            passes.clone().enumerate().flat_map(|(at, it)| vec![at; it.len()]).collect();
        let resources = variant.resources.iter().map(|need| need.resource).zip(0..).collect();
        let mut linker = Linker { graph, variant, map, excerpts, pass_of_step, resources };
        let passes: Vec<_> = passes.map(|steps| linker.pass(&graph[steps[0].pass])).collect();
        let barriers = variant.steps.iter().flat_map(|it| &it.barriers).chain(&variant.epilogue);

        let (mut ends, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut number = |node: Node| match (node, node.resource(graph)) {
            (Node::Pass(step), _) => linker.pass_of_step[step],
            (_, resource) => *numbers.entry(node).or_insert_with(|| {
                ends.extend(resource.map(|(id, name)| End { resource: linker.resource(id), name }));
                passes.len() + ends.len() - 1
            }),
        };
        let edges = flow::edges(graph, variant).into_iter();
        let edges = edges.map(|((from, to), slices)| (number(from), number(to), slices)).collect();
        Self {
            report: Report::new(graph, config, sizes, placed),
            culled: variant.culled.iter().map(|name| linker.name_source(name)).collect(),
            resources: variant.resources.iter().map(|need| linker.need(need)).collect(),
            barriers: barriers.map(|barrier| linker.barrier(barrier)).collect(),
            passes,
            ends,
            edges,
        }
    }
}

impl<'a, 'b> Linker<'a, 'b> {
    fn resource(&self, id: ResourceId) -> usize {
        self.resources.get(&id).copied().unwrap_or_default()
    }

    fn sources(&self, pass: &str) -> Option<&'b PassSource> {
        self.map?.passes.get(pass)
    }

    fn name_source(&mut self, pass: &str) -> Source {
        self.sources(pass).map(|it| self.excerpts.add(&it.name))
    }

    fn use_source(&mut self, pass: &Pass, index: usize) -> Source {
        self.sources(&pass.name)?.uses.get(index).map(|it| self.excerpts.add(it))
    }

    fn pass(&mut self, pass: &'a Pass) -> PassLinks<'a> {
        let graph = self.graph;
        let modules = pass.pipelines().iter().flat_map(|it| &graph[it.pipeline].modules);
        let shader = |&id| {
            let module: &rgraph_plan::Module = &graph[id];
            format!("{}: {}", module.file, module.entry.name)
        };
        let calls = self.sources(&pass.name).into_iter().flat_map(|it| &it.calls);
        let calls = calls.map(|call| self.excerpts.add(call)).collect();
        let uses = pass.uses.iter().enumerate().map(|(index, used)| UseLinks {
            resource: self.resource(used.view.slice.resource),
            slice: graph.describe_slice(used.view.slice),
            effect: used.effect,
            source: self.use_source(pass, index),
        });
        PassLinks {
            uses: uses.collect(),
            doc: &pass.doc,
            source: self.name_source(&pass.name),
            calls,
            shaders: modules.map(shader).collect(),
        }
    }

    fn need(&mut self, need: &Need) -> ResourceLinks<'a> {
        let time = |index: u32, ahead: u32| {
            let Step { pass, part, .. } = self.variant.steps[index as usize];
            let fraction = f64::from(part + ahead) / f64::from(self.graph[pass].parts());
            self.pass_of_step[index as usize] as f64 + fraction
        };
        let resource = &self.graph[need.resource];
        let declared = self.map.and_then(|map| map.resources.get(&need.resource));
        ResourceLinks {
            name: &resource.name,
            doc: &resource.doc,
            held: need.lifetime.map(|life| [time(life.first, 0), time(life.last, 1)]),
            source: declared.map(|it| self.excerpts.add(it)),
        }
    }

    fn barrier(&mut self, Barrier { slice, reason, .. }: &Barrier) -> BarrierLinks {
        let side = |index: Option<u32>| {
            let step = &self.variant.steps[index? as usize];
            let pass = &self.graph[step.pass];
            let touches = |Use { part, view, .. }: &Use| {
                (*part, view.slice.resource, view.slice.side)
                    == (step.part, slice.resource, slice.side)
                    && flow::overlap(view.slice.region, slice.region)
            };
            let source =
                pass.uses.iter().position(touches).and_then(|at| self.use_source(pass, at));
            Some((self.pass_of_step[index? as usize], source))
        };
        let sides = [reason.after, reason.before].map(side);
        BarrierLinks { resource: self.resource(slice.resource), sides }
    }
}
