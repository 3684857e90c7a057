//! Cuts each resource into the cells that its accesses tell apart, and lists what happens to
//! each cell. Every later check, and every barrier, is a walk along these lists.

use std::ops::Range;

use rgraph_plan::*;

use crate::diagnostic::{Code, Outcome, Problem, Report};
use crate::ir::{Frame, Tables};
use crate::limits;

/// All that one step does to one cell.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// An index into the frame's passes.
    pub pass: u32,
    pub part: u32,
    /// The use that has the strongest effect.
    pub used: u32,
    pub effect: Effect,
    pub layout: Layout,
    pub scope: Scope,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub slice: Slice,
    /// Indices into [`Timelines::events`].
    pub events: Range<usize>,
}

/// The cells of every resource, by resource and side; their events in the order of the text.
#[derive(Debug, Default)]
pub struct Timelines {
    pub cells: Vec<Cell>,
    pub events: Vec<Event>,
}

/// The cuts along the axes of one resource: mips or bytes, layers, and aspects.
struct Grid {
    cuts: [Vec<u64>; 2],
    aspects: Vec<Aspects>,
}

fn axes(region: Region) -> [Interval; 2] {
    match region {
        Region::Image { mips, layers, .. } => [mips, layers],
        Region::Bytes(bytes) => [bytes, Interval::new(0, 1)],
    }
}

impl Grid {
    fn new(whole: Region, parts: impl Iterator<Item = Region> + Clone) -> Self {
        let cuts = [0, 1].map(|axis| {
            let all = parts.clone().filter(|&part| part != whole).chain([whole]);
            let mut cuts: Vec<_> =
                all.flat_map(|region| [axes(region)[axis].start, axes(region)[axis].end]).collect();
            cuts.sort_unstable();
            cuts.dedup();
            cuts
        });
        let aspects = match whole {
            Region::Image { aspects, .. } => aspects.iter().collect(),
            Region::Bytes(_) => vec![Aspects::empty()],
        };
        Self { cuts, aspects }
    }

    /// The indices along each axis of the cells that `region` covers.
    fn ranges(&self, region: Region) -> [Range<usize>; 3] {
        let [outer, inner] = [0, 1].map(|axis| {
            let (cuts, interval) = (&self.cuts[axis], axes(region)[axis]);
            cuts.partition_point(|&cut| cut < interval.start)
                ..cuts.partition_point(|&cut| cut < interval.end)
        });
        let aspects = match region {
            Region::Image { aspects, .. } => {
                let first = usize::from(!aspects.contains(self.aspects[0]));
                first..first + aspects.bits().count_ones() as usize
            }
            Region::Bytes(_) => 0..1,
        };
        [outer, inner, aspects]
    }

    fn count(&self, region: Region) -> u64 {
        self.ranges(region).iter().map(|range| range.len() as u64).product()
    }

    /// Each cell of `region`, with its place among all cells.
    fn visit(&self, region: Region, mut each: impl FnMut(usize, Region)) {
        let [outer, inner, aspects] = self.ranges(region);
        let between = |axis: usize, index: usize| {
            Interval::new(self.cuts[axis][index], self.cuts[axis][index + 1])
        };
        for a in outer {
            for b in inner.clone() {
                for c in aspects.clone() {
                    let cell = match region {
                        Region::Image { .. } => Region::Image {
                            aspects: self.aspects[c],
                            mips: between(0, a),
                            layers: between(1, b),
                        },
                        Region::Bytes(_) => Region::Bytes(between(0, a)),
                    };
                    each((a * (self.cuts[1].len() - 1) + b) * self.aspects.len() + c, cell);
                }
            }
        }
    }
}

impl Timelines {
    /// Reports accesses of one step that race with each other.
    pub fn new(frame: &Frame<'_>, tables: &Tables, report: &mut Report) -> Outcome<Self> {
        let use_of = |&(_, _, pass, used): &(ResourceId, Side, u32, u32)| {
            &frame.passes[pass as usize].plan.uses[used as usize]
        };
        let mut touches = Vec::new();
        for (pass, index) in frame.passes.iter().zip(0..) {
            touches.extend(
                pass.plan
                    .uses
                    .iter()
                    .zip(0..)
                    .map(|(used, at)| (used.view.slice.resource, used.view.slice.side, index, at)),
            );
        }
        touches.sort_unstable();
        let mut resources: Vec<_> = frame.resources.iter().collect();
        resources.sort_unstable_by_key(|(id, _)| **id);
        let (mut timelines, mut rest, mut work) = (Self::default(), &touches[..], 0);
        let mut visits = Vec::new();
        for (&resource, declared) in resources {
            let is_history = matches!(tables[resource].ownership, Ownership::History { .. });
            for side in
                [Side::Current, Side::Previous].into_iter().take(1 + usize::from(is_history))
            {
                let own;
                (own, rest) = rest.split_at(
                    rest.iter().take_while(|touch| (touch.0, touch.1) == (resource, side)).count(),
                );
                let regions = own.iter().map(|touch| use_of(touch).view.slice.region);
                let grid = Grid::new(declared.whole, regions.clone());
                work +=
                    regions.chain([declared.whole]).map(|region| grid.count(region)).sum::<u64>();
                if work > limits::TRACKED_ACCESSES {
                    return Err(Problem::limit(
                        "accesses to tracked ranges",
                        limits::TRACKED_ACCESSES,
                        declared.span,
                        "cut it into fewer ranges",
                    ));
                }
                visits.clear();
                for touch in own {
                    grid.visit(use_of(touch).view.slice.region, |cell, _| {
                        visits.push((cell, touch.2, touch.3))
                    });
                }
                visits.sort_unstable();
                let mut pending = visits.iter().peekable();
                grid.visit(declared.whole, |cell, region| {
                    let (slice, start) = (Slice { resource, side, region }, timelines.events.len());
                    while let Some(&(_, pass, used)) = pending.next_if(|visit| visit.0 == cell) {
                        let outcome = timelines.add(start, pass, used, frame);
                        report.take(
                            outcome
                                .map_err(|earlier| feedback(frame, tables, slice, earlier, used)),
                        );
                    }
                    timelines.cells.push(Cell { slice, events: start..timelines.events.len() });
                });
            }
        }
        Ok(timelines)
    }

    /// Adds a use to the cell whose events begin at `start`, or gives the event it races with.
    fn add(&mut self, start: usize, pass: u32, index: u32, frame: &Frame<'_>) -> Result<(), Event> {
        let used = frame.passes[pass as usize].plan.uses[index as usize];
        let event = Event {
            pass,
            part: used.part,
            used: index,
            effect: used.effect,
            layout: used.view.layout,
            scope: used.scope,
        };
        let Some(last) = self.events[start..]
            .last_mut()
            .filter(|last| (last.pass, last.part) == (pass, used.part))
        else {
            self.events.push(event);
            return Ok(());
        };
        let (earlier, effects) = (*last, [last.effect, event.effect]);
        last.scope |= event.scope;
        if last.effect == Effect::Bound || event.effect.writes() {
            (last.effect, last.used) = (event.effect, index);
        }
        let races =
            effects.iter().any(|effect| effect.writes()) && !effects.contains(&Effect::Bound);
        if races {
            // With the race reported, it counts as reading what came before and leaving it written.
            last.effect = Effect::Partial;
        }
        if races || earlier.layout != event.layout { Err(earlier) } else { Ok(()) }
    }

    /// The cells of each side of each resource.
    pub fn tracks(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells
            .chunk_by(|a, b| (a.slice.resource, a.slice.side) == (b.slice.resource, b.slice.side))
    }

    pub fn of(&self, cell: &Cell) -> &[Event] {
        &self.events[cell.events.clone()]
    }

    /// The same cells with only the passes that have a rank, in the order of their ranks.
    pub fn reordered(&self, rank: impl Fn(u32) -> Option<u32>) -> Self {
        let mut events = Vec::with_capacity(self.events.len());
        let mut reorder = |cell: &Cell| {
            let start = events.len();
            events.extend(self.of(cell).iter().filter(|event| rank(event.pass).is_some()));
            events[start..].sort_by_key(|event: &Event| rank(event.pass));
            Cell { slice: cell.slice, events: start..events.len() }
        };
        let cells = self.cells.iter().map(&mut reorder).collect();
        Self { cells, events }
    }
}

/// Whether two events on one cell need neither an order nor a barrier between them.
pub fn commute(a: &Event, b: &Event) -> bool {
    let both = |test: fn(Effect) -> bool| test(a.effect) && test(b.effect);
    a.layout == b.layout
        && (both(|effect| !effect.writes()) || both(|effect| effect == Effect::Unordered))
}

fn feedback(
    frame: &Frame<'_>,
    tables: &Tables,
    cell: Slice,
    earlier: Event,
    later: u32,
) -> Problem {
    let pass = &frame.passes[earlier.pass as usize];
    let [first, second] = [earlier.used, later]
        .map(|index| (pass.plan.uses[index as usize].effect, pass.use_spans[index as usize]));
    let verb = |effect: Effect| match effect {
        Effect::Bound => "bound here",
        Effect::Read => "read here",
        _ => "written here",
    };
    let (fault, help) = match (first.0, second.0) {
        (Effect::Bound, _) | (_, Effect::Bound) => (
            "needs two layouts for",
            "bind only the part that is read, as in `x.mip(0)`, in place of `only`",
        ),
        (a, b) if a.writes() && b.writes() => {
            ("has two writes that race on", "give each its own range, or use one `modify`")
        }
        (a, b) if a.writes() || b.writes() => (
            "both reads and writes",
            "write another image or mip, read `previous()` of a history, or use one `modify`",
        ),
        _ => ("needs two layouts for", "split the pass"),
    };
    let message = format!("`{}` {fault} {}", pass.plan.name, tables.describe(cell));
    Problem::new(Code::Feedback, message, second.1, verb(second.0))
        .label(first.1, verb(first.0))
        .help(help)
        .within_calls(&pass.calls)
}
