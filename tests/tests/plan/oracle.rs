//! A slow second opinion on the verifier, which tells a harmless mutant from a missed one.
//!
//! It takes one subresource or byte at a time, plays out real sequences of frames, and follows
//! each access through the barriers to every later one. It doesn't know about shared memory.

use std::collections::BTreeSet;

use rgraph_plan::{Access as A, Stages as S, *};

const VERTEX_SHADERS: [S; 4] = [
    S::VERTEX_SHADER,
    S::TESSELLATION_CONTROL_SHADER,
    S::TESSELLATION_EVALUATION_SHADER,
    S::GEOMETRY_SHADER,
];

fn spelled_out(stages: S) -> S {
    let mut all = stages;
    if stages.contains(S::ALL_COMMANDS) {
        all |= S::all() - S::HOST;
    }
    if all.contains(S::ALL_TRANSFER) {
        all |= S::COPY | S::BLIT | S::RESOLVE | S::CLEAR;
    }
    if all.contains(S::PRE_RASTERIZATION_SHADERS) {
        all |= S::from_iter(VERTEX_SHADERS) | S::TASK_SHADER | S::MESH_SHADER;
    }
    all - S::ALL_TRANSFER - S::PRE_RASTERIZATION_SHADERS
}

/// The stages, with all that are logically later.
fn onwards(stages: S) -> S {
    let fragment = [
        S::EARLY_FRAGMENT_TESTS,
        S::FRAGMENT_SHADER,
        S::LATE_FRAGMENT_TESTS,
        S::COLOR_ATTACHMENT_OUTPUT,
    ];
    let input = [S::DRAW_INDIRECT, S::INDEX_INPUT, S::VERTEX_ATTRIBUTE_INPUT];
    let pipelines = [
        [&input[..], &VERTEX_SHADERS, &fragment].concat(),
        [&[S::DRAW_INDIRECT, S::TASK_SHADER, S::MESH_SHADER][..], &fragment].concat(),
        vec![S::DRAW_INDIRECT, S::COMPUTE_SHADER],
        vec![S::DRAW_INDIRECT, S::RAY_TRACING_SHADER],
    ];
    let named = spelled_out(stages);
    let later =
        pipelines.into_iter().flat_map(|it| it.into_iter().skip_while(|&s| !named.contains(s)));
    later.fold(named, S::union)
}

/// The accesses of `scope` at one of its stages.
fn accesses(scope: Scope, stage: S) -> A {
    let possible = match stage {
        _ if !spelled_out(scope.stages).contains(stage) => A::empty(),
        S::DRAW_INDIRECT => A::INDIRECT_COMMAND_READ,
        S::INDEX_INPUT => A::INDEX_READ,
        S::VERTEX_ATTRIBUTE_INPUT => A::VERTEX_ATTRIBUTE_READ,
        S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS => {
            A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE
        }
        S::COLOR_ATTACHMENT_OUTPUT => A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE,
        S::COPY | S::BLIT | S::RESOLVE => A::TRANSFER_READ | A::TRANSFER_WRITE,
        S::CLEAR => A::TRANSFER_WRITE,
        S::HOST => A::HOST_READ,
        S::ALL_COMMANDS | S::ACCELERATION_STRUCTURE_BUILD => A::empty(),
        _ => {
            A::UNIFORM_READ
                | A::SHADER_SAMPLED_READ
                | A::SHADER_STORAGE_READ
                | A::SHADER_STORAGE_WRITE
        }
    };
    let mut named = scope.access;
    for (shorthand, meant) in [
        (A::SHADER_READ, A::SHADER_SAMPLED_READ | A::SHADER_STORAGE_READ),
        (A::MEMORY_READ, A::all() - A::all().writes()),
        (A::MEMORY_WRITE, A::all().writes()),
    ] {
        if scope.access.contains(shorthand) {
            named |= meant;
        }
    }
    possible & named
}

enum Event {
    Batch(Vec<Barrier>),
    /// The uses of one step, and whether they are all unordered.
    Work(Scope, Option<Layout>, bool),
}

fn is_transition(barrier: &Barrier) -> bool {
    barrier.old_layout != barrier.new_layout || barrier.src == Source::Memory
}

/// An aspect, mip and layer; or no aspect, a byte and 0.
type Point = (Aspects, u64, u64);

fn holds(region: Region, (aspect, first, second): Point) -> bool {
    let within = |it: Interval, value| it.start <= value && value < it.end;
    match region {
        Region::Image { aspects, mips, layers } => {
            aspects.contains(aspect) && within(mips, first) && within(layers, second)
        }
        Region::Bytes(bytes) => within(bytes, first),
    }
}

fn frame(graph: &Graph, variant: &Variant, copy: (ResourceId, Side), point: Point) -> Vec<Event> {
    let named = |it: Slice| (it.resource, it.side) == copy && holds(it.region, point);
    let batch =
        |all: &[Barrier]| Event::Batch(all.iter().filter(|it| named(it.slice)).copied().collect());
    let mut events = Vec::new();
    for step in &variant.steps {
        events.push(batch(&step.barriers));
        let uses = graph[step.pass].uses.iter();
        let uses: Vec<_> = uses.filter(|it| it.part == step.part && named(it.view.slice)).collect();
        if let Some(first) = uses.first() {
            let scope = uses.iter().fold(Scope::NONE, |all, it| all | it.scope);
            let unordered = uses.iter().all(|it| it.effect == Effect::Unordered);
            events.push(Event::Work(scope, Some(first.view.layout), unordered));
        }
    }
    events.push(batch(&variant.epilogue));
    events
}

/// Whether an access, or with no `stage` a transition into `start`, is safe from all `later`.
fn is_safe(stage: S, written: A, unordered: bool, start: Scope, later: &[Event]) -> bool {
    let is_write = stage.is_empty() || !written.is_empty();
    // The second scopes of the barriers that come after it and, for a write, after its flush.
    let mut reached = vec![start];
    for event in later {
        let held_back = reached.iter().fold(S::empty(), |all, it| all | onwards(it.stages));
        match event {
            Event::Batch(barriers) => {
                for barrier in barriers {
                    let Source::Scope(src) = barrier.src else { return false };
                    let direct = match is_write {
                        true => !stage.is_empty() && accesses(src, stage).contains(written),
                        false => onwards(stage).intersects(spelled_out(src.stages)),
                    };
                    let follows = direct || onwards(held_back).intersects(spelled_out(src.stages));
                    // A transition stands in for all that it follows.
                    if is_transition(barrier) {
                        return follows;
                    }
                    reached.extend(follows.then_some(barrier.dst));
                }
            }
            Event::Work(_, _, true) if unordered => {}
            Event::Work(scope, ..) => {
                for at in spelled_out(scope.stages).iter() {
                    let made = accesses(*scope, at);
                    let visible =
                        reached.iter().fold(A::empty(), |all, &it| all | accesses(it, at));
                    let safe = match is_write {
                        true => visible.contains(made),
                        false => made.writes().is_empty() || held_back.contains(at),
                    };
                    if !safe {
                        return false;
                    }
                }
            }
        }
    }
    true
}

fn has_no_hazard(mut layout: Layout, events: &[Event]) -> bool {
    events.iter().enumerate().all(|(index, event)| {
        let later = &events[index + 1..];
        match event {
            Event::Batch(barriers) => barriers.iter().all(|it| {
                let before = std::mem::replace(&mut layout, it.new_layout);
                [before, Layout::Undefined].contains(&it.old_layout)
                    && (!is_transition(it) || is_safe(S::empty(), A::empty(), false, it.dst, later))
            }),
            &Event::Work(scope, needed, unordered) => {
                let mut made = spelled_out(scope.stages).iter().map(|at| (at, accesses(scope, at)));
                needed.is_none_or(|needed| needed == layout)
                    && made.all(|(at, made)| {
                        made.is_empty() || is_safe(at, made.writes(), unordered, Scope::NONE, later)
                    })
            }
        }
    })
}

/// Whether a resource has no hazard when `variants` follow each other, committed or not.
pub fn is_sound(graph: &Graph, variants: [&Variant; 2], id: ResourceId) -> bool {
    let resource = &graph[id];
    let uses = variants[0].steps.iter().flat_map(|step| &graph[step.pass].uses);
    let mut points = BTreeSet::new();
    for slice in uses.map(|it| it.view.slice).filter(|it| it.resource == id) {
        match slice.region {
            Region::Image { aspects, mips, layers } => {
                points.extend(aspects.iter().map(|aspect| (aspect, mips.start, layers.start)));
            }
            Region::Bytes(bytes) => drop(points.insert((Aspects::empty(), bytes.start, 0))),
        }
    }
    let idle = if resource.image().is_some() { Layout::Undefined } else { Layout::General };
    let layout = resource.entry().map_or(idle, |entry| entry.layout);
    let host = |boundary: Option<Boundary>, layout: bool| {
        boundary.map(|it| Event::Work(it.scope, layout.then_some(it.layout), false))
    };
    points.into_iter().all(|point| {
        let frame = |which: usize, side| frame(graph, variants[which], (id, side), point);
        let sides: &[Side] = match resource.ownership {
            Ownership::History { .. } => &[Side::Current, Side::Previous],
            Ownership::Persistent { .. } => &[Side::Current],
            _ => {
                let events = (host(resource.entry(), false).into_iter())
                    .chain(frame(0, Side::Current))
                    .chain(host(resource.exit(), true));
                return has_no_hazard(layout, &events.collect::<Vec<_>>());
            }
        };
        let mut sequences = sides.iter().flat_map(|&a| sides.iter().map(move |&b| [a, b]));
        sequences.all(|[a, b]| {
            let events = [frame(0, a), frame(1, b), frame(0, a)];
            has_no_hazard(layout, &events.into_iter().flatten().collect::<Vec<_>>())
        })
    })
}
