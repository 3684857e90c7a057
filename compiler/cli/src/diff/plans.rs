//! Changes in passes, barriers and memory, over all combinations of options.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, Hash};

use rgraph_plan::{Config, Graph, Pass};
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::changes::{Change, Thing, Things, between};
use crate::failure::Outcome;
use crate::input::{combinations, estimate};
use crate::plan::report::{Report, pass_kind};
use crate::terminal::bytes;

#[derive(Serialize)]
pub struct Plans {
    /// Old and new, in the variant that the call picks.
    pub totals: [Totals; 2],
    pub passes: Vec<Change>,
    pub barriers: Vec<Change>,
    pub memory: Vec<Change>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Totals {
    pub passes: usize,
    pub barrier_batches: usize,
    pub barriers: usize,
    pub heap_bytes: u64,
    pub owned_bytes: u64,
}

/// One variant, in terms that don't depend on the positions in its graph's tables.
struct Snapshot {
    totals: Totals,
    order: Vec<String>,
    /// Passes, barriers and memory.
    things: [Things; 3],
}

/// A graph, and the hash of each of its shaders.
struct Side<'a> {
    graph: &'a Graph,
    shaders: Vec<u64>,
}

/// Each side is a graph and the call's values for it. The `fixed` options keep those values.
pub fn compare([old, new]: [(&Graph, Config); 2], fixed: &[&str]) -> Outcome<Plans> {
    let sides = [Side::new(old.0), Side::new(new.0)];
    let totals = [sides[0].snapshot(&old.1)?.totals, sides[1].snapshot(&new.1)?.totals];
    let mut found: [BTreeMap<Change, Vec<usize>>; 3] = Default::default();
    let mut compared = Vec::new();
    for config in combinations(new.0, &new.1)? {
        let mut values = new.0.options.iter().zip(config.options().iter().zip(new.1.options()));
        if values.any(|(option, (a, b))| a != b && fixed.contains(&&*option.name)) {
            continue;
        }
        // A value that the old graph lacks shows among the changes of the ABI.
        let Some(counterpart) = counterpart(&old, new.0, &config) else { continue };
        let changes = match (sides[0].snapshot(&counterpart), sides[1].snapshot(&config)) {
            (Ok(before), Ok(after)) => before.changes_to(&after),
            (before, after) => {
                let [before, after] = [before, after].map(|side| {
                    let failure = side.err().and_then(|it| it.message().map(str::to_owned));
                    Things::from_iter(failure.map(|it| ("no plan at this size".into(), it.into())))
                });
                [between(&before, &after), Vec::new(), Vec::new()]
            }
        };
        for (found, changes) in found.iter_mut().zip(changes) {
            changes.into_iter().for_each(|it| found.entry(it).or_default().push(compared.len()));
        }
        compared.push(config);
    }
    let [passes, barriers, memory] = found.map(|found| {
        let place = |(change, having): (Change, Vec<usize>)| Change {
            variants: describe(new.0, &compared, &having),
            ..change
        };
        found.into_iter().map(place).collect()
    });
    Ok(Plans { totals, passes, barriers, memory })
}

/// The old graph's values, with the options that it shares set as `config` has them.
fn counterpart((old, base): &(&Graph, Config), new: &Graph, config: &Config) -> Option<Config> {
    let mut counterpart = base.clone();
    for (option, &value) in new.options.iter().zip(config.options()) {
        if old.option_id(&option.name).is_ok() {
            counterpart.set(old, &option.name, &option.values[value as usize]).ok()?;
        }
    }
    Some(counterpart)
}

/// Says which of `all` are the ones `having` a change, unless they all are.
fn describe(graph: &Graph, all: &[Config], having: &[usize]) -> Option<String> {
    if having.len() == all.len() {
        return None;
    }
    let first = all[having[0]].options();
    let agrees = |config: &Config, axis: usize| config.options()[axis] == first[axis];
    let shared: Vec<_> = (0..first.len())
        .filter(|&axis| having.iter().all(|&index| agrees(&all[index], axis)))
        .filter(|&axis| !all.iter().all(|config| agrees(config, axis)))
        .collect();
    let matching = all.iter().filter(|config| shared.iter().all(|&axis| agrees(config, axis)));
    if matching.count() != having.len() {
        return Some(format!("in {} of {} variants", having.len(), all.len()));
    }
    let phrase = |&axis: &usize| {
        let option = &graph.options[axis];
        format!("{} = {}", option.name, option.values[first[axis] as usize])
    };
    Some(format!("when {}", shared.iter().map(phrase).collect::<Vec<_>>().join(", ")))
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'a> Side<'a> {
    fn new(graph: &'a Graph) -> Self {
        let shaders = graph.modules.iter().map(|it| hash((&it.spirv, &it.entry.name))).collect();
        Self { graph, shaders }
    }

    fn snapshot(&self, config: &Config) -> Outcome<Snapshot> {
        let graph = self.graph;
        let (sizes, placed) = estimate(graph, config)?;
        let report = Report::new(graph, config, &sizes, &placed);
        let firsts = graph[sizes.variant].steps.iter().filter(|step| step.part == 0);
        let live = firsts.map(|step| &graph[step.pass]);
        let passes = (live.map(|pass| (pass.name.clone(), self.pass(pass))))
            .chain(report.culled.iter().map(|name| (name.clone(), "culled".to_owned().into())));
        let totals = Totals {
            passes: report.passes.len(),
            barrier_batches: report.barrier_batches,
            barriers: report.image_barriers + report.buffer_barriers,
            heap_bytes: report.memory.heap_bytes,
            owned_bytes: report.memory.owned_bytes,
        };
        let order = report.passes.iter().map(|it| it.name.to_owned()).collect();
        Ok(Snapshot {
            totals,
            order,
            things: [passes.collect(), barriers(&report), memory(&report)],
        })
    }

    fn pass(&self, pass: &Pass) -> Thing {
        let graph = self.graph;
        let mut uses: Vec<_> = (pass.uses.iter())
            .map(|it| {
                hash((graph.describe_slice(it.view.slice), it.effect, it.scope, it.view.layout))
            })
            .collect();
        uses.sort_unstable();
        let pipelines = pass.pipelines().iter().map(|it| &graph[it.pipeline]);
        let modules = pipelines.clone().flat_map(|it| &it.modules);
        let kind = pass_kind(pass);
        let host = if pass.is_host_recorded() { ", recorded by the host" } else { "" };
        let when = if pass.condition.is_some() { ", conditional" } else { "" };
        Thing {
            text: format!("{kind}{host}{when}"),
            aspects: vec![
                ("accesses", hash(uses)),
                ("shaders", hash(Vec::from_iter(modules.map(|id| self.shaders[id.index()])))),
                ("pipeline state", hash(Vec::from_iter(pipelines.map(|it| &it.graphics)))),
            ],
        }
    }
}

fn barriers(report: &Report) -> Things {
    let mut things = Things::new();
    let mut add = |name: String, text: String| {
        let known = &mut things.entry(name).or_default().text;
        *known = if known.is_empty() { text } else { format!("{known}; {text}") };
    };
    for pass in &report.passes {
        if let Some([src, dst]) = &pass.ordering {
            add(format!("all memory, before {}", pass.name), format!("{src} to {dst}"));
        }
    }
    for barrier in report.barriers() {
        let dependency = &report.dependencies[barrier.dependency];
        let layouts = dependency.transition.iter().map(|[a, b]| format!(", layout {a} to {b}"));
        let text =
            format!("{} to {}{}", dependency.src, dependency.dst, String::from_iter(layouts));
        add(format!("{}, as {}", barrier.resource, barrier.reason), text);
    }
    things
}

fn memory(report: &Report) -> Things {
    let memory = &report.memory;
    let placed = memory.placements.iter().map(|it| (it.resource, "one-frame", &it.shape, it.size));
    let lasting = memory.long_lived.iter().map(|it| (it.resource, it.kind, &it.shape, it.size));
    let thing = |(name, kind, shape, size): (&str, &str, &String, u64)| {
        (name.to_owned(), format!("{kind} {shape}, {}", bytes(size)).into())
    };
    let heap = Thing { text: bytes(memory.heap_bytes), aspects: vec![("size", memory.heap_bytes)] };
    placed.chain(lasting).map(thing).chain([("(the heap)".to_owned(), heap)]).collect()
}

impl Snapshot {
    fn changes_to(&self, new: &Self) -> [Vec<Change>; 3] {
        let mut changes = std::array::from_fn(|at| between(&self.things[at], &new.things[at]));
        let [before, after] = [(self, new), (new, self)].map(|(one, other)| {
            let known: HashSet<_> = other.order.iter().collect();
            Vec::from_iter(one.order.iter().filter(|name| known.contains(name)))
        });
        if let Some((was, is)) = before.into_iter().zip(after).find(|(a, b)| a != b) {
            let order =
                |a, b| Things::from([("(the order)".into(), format!("{a} before {b}").into())]);
            let [passes, ..]: &mut [Vec<Change>; 3] = &mut changes;
            passes.extend(between(&order(was, is), &order(is, was)));
        }
        changes
    }
}
