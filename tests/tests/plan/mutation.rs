//! Damages compiled plans. The verifier must notice, unless the damage is shown to be harmless.

use rgraph_plan::*;

use crate::{oracle, random_graph, seeds, shipped_graph};

/// A graph cut down to one variant, and that variant's memory.
struct Subject {
    graph: Graph,
    placed: Placed,
    what: String,
}

impl Subject {
    fn new(graph: &Graph, variant: &Variant, what: &str) -> Self {
        let footprint = |id: ResourceId| Footprint {
            size: u64::from(id.0 % 3 + 1) << 16,
            alignment: 256,
            class: 0,
        };
        let this = Self {
            graph: Graph { variants: vec![variant.clone()], ..graph.clone() },
            placed: place(variant, u64::MAX, footprint).unwrap(),
            what: format!("{what}\n[{}]", graph.describe_variant(variant)),
        };
        assert_eq!(this.graph.verify(VariantId(0), &this.placed), Ok(()), "{}", this.what);
        this
    }

    fn passes(&self) -> bool {
        self.graph.verify(VariantId(0), &self.placed).is_ok()
    }

    fn batch(&mut self, step: usize) -> &mut Vec<Barrier> {
        let variant = &mut self.graph.variants[0];
        variant.steps.get_mut(step).map_or(&mut variant.epilogue, |step| &mut step.barriers)
    }

    /// The step and index of each barrier.
    fn barriers(&mut self) -> Vec<(usize, usize)> {
        let steps = 0..=self.graph.variants[0].steps.len();
        steps.flat_map(|step| (0..self.batch(step).len()).map(move |index| (step, index))).collect()
    }

    fn describe(&self, step: usize, barrier: &Barrier) -> String {
        let pass = self.graph.variants[0].steps.get(step).map(|it| &self.graph[it.pass].name);
        let slice = self.graph.describe_slice(barrier.slice);
        format!("{}\n{slice} before {pass:?}: {barrier:?}", self.what)
    }

    fn is_sound(&self, id: ResourceId) -> bool {
        oracle::is_sound(&self.graph, [&self.graph.variants[0]; 2], id)
    }

    /// Describes each barrier that the plan can do without.
    fn needless_barriers(&mut self) -> Vec<String> {
        let mut needless = Vec::new();
        for (step, index) in self.barriers() {
            let barrier = self.batch(step).remove(index);
            if self.passes() {
                let text = self.describe(step, &barrier);
                assert!(self.is_sound(barrier.slice.resource), "missed: {text}");
                needless.push(text);
            }
            self.batch(step).insert(index, barrier);
        }
        needless
    }

    /// Gives the numbers of mutants that were refused, and that were harmless.
    fn weaken_each_barrier(&mut self) -> [usize; 2] {
        let mut counts = [0; 2];
        for (step, index) in self.barriers() {
            let original = self.batch(step)[index];
            for mutant in mutants(original, self.graph[original.slice.resource].image().is_some()) {
                self.batch(step)[index] = mutant;
                let passes = self.passes();
                counts[usize::from(passes)] += 1;
                assert!(
                    !passes || self.is_sound(mutant.slice.resource),
                    "missed: {}\nwas {original:?}",
                    self.describe(step, &mutant),
                );
            }
            self.batch(step)[index] = original;
        }
        counts
    }

    fn damage_each_placement(&mut self) {
        let variant = &self.graph.variants[0];
        let lifetimes: Vec<_> = variant.resources.iter().filter_map(|it| it.lifetime).collect();
        let original = self.placed.clone();
        for (index, own) in lifetimes.iter().enumerate() {
            let name = &self.graph[original.placements[index].resource].name;
            self.placed.placements[index].wait = Scope::NONE;
            assert!(!self.passes(), "{}\n{name} need not wait for its memory", self.what);

            // With room and a wait for everything, only the overlap itself is wrong.
            let everything = State::General.boundary(Aspects::empty()).scope;
            self.placed.placements.iter_mut().for_each(|it| it.wait = everything);
            self.placed.heaps[0].size *= 2;
            for (other, theirs) in lifetimes.iter().enumerate().filter(|&(other, _)| other != index)
            {
                if own.first <= theirs.last && theirs.first <= own.last {
                    self.placed.placements[index].offset = original.placements[other].offset;
                    assert!(!self.passes(), "{}\n{name} may overlap another", self.what);
                }
            }
            self.placed = original.clone();
        }
    }
}

/// The scope with each one of its stages and accesses left out in turn.
fn narrower(scope: Scope) -> impl Iterator<Item = Scope> {
    let Scope { stages, access } = scope;
    let fewer_stages = stages.iter().map(move |stage| match stage {
        Stages::ALL_COMMANDS => Scope::new(Stages::COMPUTE_SHADER, access),
        _ => Scope::new(stages - stage, access),
    });
    fewer_stages.chain(access.iter().map(move |one| Scope::new(stages, access - one)))
}

fn mutants(barrier: Barrier, is_image: bool) -> Vec<Barrier> {
    let mut all: Vec<_> = narrower(barrier.dst).map(|dst| Barrier { dst, ..barrier }).collect();
    if let Source::Scope(src) = barrier.src {
        all.extend(narrower(src).map(|src| Barrier { src: Source::Scope(src), ..barrier }));
    }
    if is_image {
        let other = |it| if it == Layout::General { Layout::ShaderRead } else { Layout::General };
        all.push(Barrier { old_layout: other(barrier.old_layout), ..barrier });
        all.push(Barrier { new_layout: other(barrier.new_layout), ..barrier });
    }
    all
}

fn random_subjects(count: u64) -> impl Iterator<Item = Subject> {
    seeds(count).map(|seed| {
        let schedule = [Schedule::Balanced, Schedule::Memory, Schedule::Ordered][seed as usize % 3];
        let (graph, what) = random_graph(seed, schedule);
        Subject::new(&graph, &graph.variants[seed as usize % graph.variants.len()], &what)
    })
}

#[test]
fn a_deleted_barrier_is_refused_or_harmless() {
    let (mut needless, mut all) = (Vec::new(), 0);
    for mut subject in random_subjects(100) {
        all += subject.barriers().len();
        needless.extend(subject.needless_barriers());
    }
    assert!(needless.len() * 100 < all, "{} of {all}, such as {}", needless.len(), needless[0]);
}

#[test]
fn a_weakened_barrier_is_refused_or_harmless() {
    let counts: Vec<_> = random_subjects(25).map(|mut it| it.weaken_each_barrier()).collect();
    let [refused, harmless] = [0, 1].map(|which| counts.iter().map(|it| it[which]).sum::<usize>());
    assert!(refused > 5 * harmless, "{refused} refused, {harmless} harmless");
}

#[test]
fn damaged_placements_are_refused() {
    random_subjects(100).for_each(|mut subject| subject.damage_each_placement());
}

#[test]
fn the_oracle_notices_deleted_barriers_too() {
    let (mut noticed, mut all) = (0, 0);
    for mut subject in random_subjects(20) {
        for (step, index) in subject.barriers() {
            let barrier = subject.batch(step).remove(index);
            let sound = subject.is_sound(barrier.slice.resource);
            (noticed, all) = (noticed + usize::from(!sound), all + 1);
            subject.batch(step).insert(index, barrier);
        }
    }
    // The rest guard shared memory, parts that no pass uses, or what another variant may leave.
    assert!(noticed * 10 > all * 7, "{noticed} of {all}");
}

#[test]
fn the_temporal_plan_has_nothing_to_spare() {
    let graph = shipped_graph("temporal.rgraph");
    assert_eq!(graph.verify_all(), Ok(()));
    // Variants that differ only in their mip counts are much alike.
    let mut seen = std::collections::BTreeSet::new();
    let distinct = graph.variants.iter().rev().filter(|variant| seen.insert(&variant.options));
    for (index, variant) in distinct.enumerate() {
        let mut subject = Subject::new(&graph, variant, "temporal.rgraph");
        assert_eq!(subject.needless_barriers(), [""; 0]);
        if index == 0 {
            subject.damage_each_placement();
            assert!(subject.weaken_each_barrier()[0] > 0);
        }
    }
}
