//! Gives each live pass a level. The passes of a level run after one batch of barriers, and
//! hold their one-frame resources at the same time.

mod problem;
mod search;

use petgraph::visit::EdgeRef;
use rgraph_plan::{
    DEFAULT_EXTENT, Number, Ownership, Resource, ResourceKind, Schedule, Size, Variable,
};
use rustc_hash::FxHashMap;

use crate::flow::Flow;
use crate::ir::Tables;
use problem::{Lists, Problem};

/// Orders the variants of one graph.
pub struct Scheduler {
    how: Schedule,
    /// The value of each expression at the default extent and params, which is what memory is
    /// saved at: real sizes are not known until instantiation.
    typical: Vec<Number>,
    /// Variants often differ only in what does not matter here.
    solved: FxHashMap<Problem, Vec<u32>>,
}

impl Scheduler {
    pub fn new(how: Schedule) -> Self {
        Self { how, typical: Vec::new(), solved: FxHashMap::default() }
    }

    /// The level of each pass, which is above those of all that it depends on; 0 if it is culled.
    pub fn levels(&mut self, flow: &Flow, tables: &Tables) -> Vec<u32> {
        // Nodes are the live passes, then the joins.
        let nodes = flow.dependencies.graph.node_count();
        let kept: Vec<_> = (0..nodes).filter(|&node| flow.live.get(node) != Some(&false)).collect();
        let mut number = vec![None; nodes];
        (0..).zip(&kept).for_each(|(index, &node)| number[node] = Some(index));
        let problem = self.problem(flow, tables, &number);
        let how = self.how;
        let levels = self.solved.entry(problem).or_insert_with_key(|problem| match how {
            Schedule::Ordered => in_sequence(problem, &problem.order, u64::MAX),
            Schedule::Balanced => balanced(problem),
            Schedule::Memory => leanest(problem),
        });
        number[..flow.live.len()]
            .iter()
            .map(|node| node.map_or(0, |node| levels[node as usize]))
            .collect()
    }

    fn problem(&mut self, flow: &Flow, tables: &Tables, number: &[Option<u32>]) -> Problem {
        let dependencies = &flow.dependencies;
        let order: Vec<_> = (dependencies.text_order().into_iter().flatten())
            .filter_map(|node| number[node as usize])
            .collect();
        let edges = || {
            (dependencies.graph.edge_references())
                .filter_map(|edge| number[edge.source().index()].zip(number[edge.target().index()]))
        };
        let (mut sizes, mut uses) = (Vec::new(), Vec::new());
        for cells in flow.timelines.tracks() {
            let resource = &tables[cells[0].slice.resource];
            let events =
                &flow.timelines.events[cells[0].events.start..cells[cells.len() - 1].events.end];
            if resource.ownership == Ownership::Transient && !events.is_empty() {
                uses.extend(
                    events.iter().filter_map(|event| {
                        Some((number[event.pass as usize]?, sizes.len() as u32))
                    }),
                );
                sizes.push(self.typical_kibibytes(resource, tables));
            }
        }
        Problem {
            passes: flow.live.iter().filter(|&&live| live).count() as u32,
            before: Lists::new(order.len(), edges().map(|(from, to)| (to, from))),
            after: Lists::new(order.len(), edges()),
            users: Lists::new(sizes.len(), uses.iter().map(|&(pass, resource)| (resource, pass))),
            uses: Lists::new(order.len(), uses.into_iter()),
            order,
            sizes,
        }
    }

    fn typical_kibibytes(&mut self, resource: &Resource, tables: &Tables) -> u64 {
        for expr in tables.exprs.iter().skip(self.typical.len()) {
            self.typical.push(expr.evaluate(&self.typical, |variable| match variable {
                Variable::Param(id) => tables.params[id.index()].default,
                Variable::HostExtent(_, axis) => DEFAULT_EXTENT[usize::from(axis)].into(),
                _ => Number::ONE,
            }));
        }
        let whole = |id: rgraph_plan::ExprId, most: u32| {
            self.typical[id.index()].to_integer().map_or(1, |value: u32| value.clamp(1, most))
        };
        let size = match &resource.kind {
            ResourceKind::Image(image) => Size::Image {
                extent: image.extent.map(|side| whole(side, rgraph_plan::MAX_SIDE)),
                mips: whole(image.mips, rgraph_plan::MAX_MIPS),
            },
            ResourceKind::Buffer(buffer) => Size::Buffer {
                bytes: u64::from(whole(buffer.count, u32::MAX)) * u64::from(buffer.stride),
            },
            ResourceKind::AccelerationStructure => return 0,
        };
        // No device has 64 GiB for one resource, and sums of these cannot overflow.
        (size.estimate(resource) >> 10).min(1 << 26)
    }
}

/// As many levels as the longest chain of dependencies has passes, and then the least memory.
fn balanced(problem: &Problem) -> Vec<u32> {
    let earliest = problem.earliest();
    let count = problem.count(&earliest);
    let starts = [earliest, problem.latest(count)];
    if starts[0] == starts[1] {
        return starts.into_iter().next().unwrap_or_default();
    }
    let start = starts.into_iter().min_by_key(|levels| problem.peak(levels)).unwrap_or_default();
    search::improve(problem, start, count)
}

/// The least memory, and then few levels.
fn leanest(problem: &Problem) -> Vec<u32> {
    let orders = [problem.order.clone(), on_demand(problem), sequence(problem, &balanced(problem))];
    let starts = orders.map(|order| in_sequence(problem, &order, 0));
    let start = starts.into_iter().min_by_key(|levels| problem.peak(levels)).unwrap_or_default();
    let order = sequence(problem, &search::improve(problem, start, problem.passes));
    // Levels that are filled right up to the peak leave placement no room to pack in.
    let peak = problem.peak(&in_sequence(problem, &order, 0));
    in_sequence(problem, &order, peak - peak / 4)
}

/// The nodes in an order that `levels` allows.
fn sequence(problem: &Problem, levels: &[u32]) -> Vec<u32> {
    let mut order = problem.order.clone();
    order.sort_by_key(|&node| levels[node as usize]);
    order
}

/// Each pass only when the first result that needs it is due, so that one branch of the graph is
/// finished before the next is begun.
fn on_demand(problem: &Problem) -> Vec<u32> {
    let (mut order, mut is_begun) = (Vec::new(), vec![false; problem.order.len()]);
    for &result in problem.order.iter().filter(|&&node| problem.after[node].is_empty()) {
        let mut path = vec![(result, problem.before[result].iter())];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|&&needed| !std::mem::replace(&mut is_begun[needed as usize], true)) {
                Some(&needed) => path.push((needed, problem.before[needed].iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}

/// Keeps `order`. A pass joins the level of the one before it if it depends on nothing there, and
/// the level then holds no more than `room`; with no room, each pass gets a level of its own.
fn in_sequence(problem: &Problem, order: &[u32], room: u64) -> Vec<u32> {
    let mut users_left: Vec<_> =
        (0..problem.sizes.len() as u32).map(|resource| problem.users[resource].len()).collect();
    // What the current level holds, and how much of that ends with it.
    let (mut level, mut held, mut ending) = (None, 0_u64, 0);
    problem.assign(order, |pass, first| {
        let is_new =
            |resource: &&u32| users_left[**resource as usize] == problem.users[**resource].len();
        held += problem.uses[pass]
            .iter()
            .filter(is_new)
            .map(|&resource| problem.sizes[resource as usize])
            .sum::<u64>();
        if level < Some(first) || held >= room {
            level = Some(level.map_or(0, |level| level + 1));
            held -= std::mem::take(&mut ending);
        }
        for &resource in &problem.uses[pass] {
            users_left[resource as usize] -= 1;
            ending += if users_left[resource as usize] == 0 {
                problem.sizes[resource as usize]
            } else {
                0
            };
        }
        level.unwrap_or_default()
    })
}
