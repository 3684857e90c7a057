//! Moves passes between levels to lower the peak of live bytes.
//!
//! The peak is set by a few crowded levels, so the search works only there: it sets a ceiling just
//! under the best peak so far, anneals the excess over it away, and lowers it again. It uses whole
//! numbers and a fixed seed, so every machine finds the same schedule.

use super::problem::Problem;

/// Each ceiling is this many parts in 1,024 under the best peak.
const STEP: u64 = 10;
/// The search ends after this many moves in a row that gain nothing, or 300 for each pass that
/// can move at all.
const PATIENCE: u64 = 10_000;
/// It also ends after visiting this many edges, uses and levels for each pass, beyond a start of
/// 500 passes' worth. So it never costs more than in proportion to the graph.
const WORK_PER_PASS: u64 = 1_000;
/// The most nodes that one move pushes along.
const LONGEST_PUSH: usize = 16;

struct Search<'p> {
    problem: &'p Problem,
    levels: Vec<u32>,
    /// The first and last level that each node can take.
    window: &'p [[u32; 2]],
    /// How many levels from a crowded one a pass is picked; it moves half as far.
    reach: u32,
    /// The size of a step uphill that is taken about every other time.
    heat: u64,
    patience: u64,
    budget: u64,
    /// The passes at each level.
    members: Vec<Vec<u32>>,
    /// The first and last level at which each resource is used.
    lifetimes: Vec<[u32; 2]>,
    loads: Vec<u64>,
    ceiling: u64,
    /// The sum of what the loads have above the ceiling.
    excess: u64,
    /// No load may stay above this, and `over_cap` are.
    cap: u64,
    over_cap: u32,
    /// Every level above the ceiling, and some that were.
    crowded: Vec<u32>,
    is_listed: Vec<bool>,
    /// What the move being tried has changed, with the values before.
    moved: Vec<(u32, u32)>,
    stretched: Vec<(u32, [u32; 2])>,
    random: u64,
    work: u64,
}

/// Levels below `count` with a peak no higher than that of `start`.
pub fn improve(problem: &Problem, start: Vec<u32>, count: u32) -> Vec<u32> {
    let (earliest, latest) = (problem.earliest(), problem.latest(count));
    let floor = problem.least_peak(&earliest, &latest);
    let window: Vec<_> = earliest.into_iter().zip(latest).map(<[u32; 2]>::from).collect();
    let mut search = Search::new(problem, &window, start.clone(), count);
    let (mut best, mut peak) = (start, search.peak());
    while peak > floor && search.anneal((peak - (peak * STEP).div_ceil(1024)).max(floor)) {
        best.clone_from(&search.levels);
        peak = search.peak();
    }
    // Placement packs badly where many levels come near the peak. So those that can go well
    // under it do, and none goes over it.
    let mut search = Search { cap: peak, ..Search::new(problem, &window, best, count) };
    search.heat /= 4;
    search.anneal(peak - peak / 4);
    search.levels
}

impl<'p> Search<'p> {
    fn new(problem: &'p Problem, window: &'p [[u32; 2]], levels: Vec<u32>, count: u32) -> Self {
        let mut members = vec![Vec::new(); count as usize];
        (0..problem.passes).for_each(|pass| members[levels[pass as usize] as usize].push(pass));
        let lifetimes: Vec<_> =
            (0..problem.sizes.len()).map(|resource| problem.lifetime(resource, &levels)).collect();
        let resources = problem.sizes.len().max(1) as u64;
        let lived: u64 = lifetimes.iter().map(|[first, last]| u64::from(last - first)).sum();
        let movable = window.iter().filter(|[first, last]| first < last).count() as u64;
        Self {
            problem,
            window,
            // A pass matters to a level if their resources can meet: within about a lifetime.
            reach: (lived * 3 / 2 / resources).clamp(4, 64) as u32,
            heat: problem.sizes.iter().sum::<u64>() / resources / 4,
            patience: PATIENCE.min(300 * movable),
            budget: WORK_PER_PASS * (u64::from(problem.passes) + 500),
            loads: problem.loads(&levels, count),
            levels,
            members,
            lifetimes,
            ceiling: 0,
            cap: u64::MAX,
            excess: 0,
            over_cap: 0,
            crowded: Vec::new(),
            is_listed: vec![false; count as usize],
            moved: Vec::new(),
            stretched: Vec::new(),
            random: 0x9e37_79b9_7f4a_7c15,
            work: 0,
        }
    }

    /// A number below `bound`, from xorshift.
    fn below(&mut self, bound: usize) -> usize {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        (((self.random >> 32) * bound as u64) >> 32) as usize
    }

    fn peak(&self) -> u64 {
        self.loads.iter().copied().max().unwrap_or(0)
    }

    /// Returns whether all loads came under `ceiling`.
    fn anneal(&mut self, ceiling: u64) -> bool {
        self.ceiling = ceiling;
        self.excess = self.loads.iter().map(|load| load.saturating_sub(ceiling)).sum();
        (0..self.loads.len() as u32).for_each(|level| self.list(level));
        let (mut least, mut idle) = (self.excess, 0);
        while self.excess > 0 && idle < self.patience && self.work < self.budget {
            self.try_move();
            idle = if self.excess < least { 0 } else { idle + 1 };
            least = least.min(self.excess);
        }
        self.excess == 0
    }

    fn list(&mut self, level: u32) {
        if self.loads[level as usize] > self.ceiling && !self.is_listed[level as usize] {
            self.is_listed[level as usize] = true;
            self.crowded.push(level);
        }
    }

    fn crowded_level(&mut self) -> u32 {
        loop {
            let index = self.below(self.crowded.len());
            let level = self.crowded[index];
            if self.loads[level as usize] > self.ceiling {
                return level;
            }
            self.is_listed[level as usize] = false;
            self.crowded.swap_remove(index);
        }
    }

    /// A level within `reach` of `around`, in `low..=high`.
    fn near(&mut self, around: u32, reach: u32, [low, high]: [u32; 2]) -> u32 {
        let (low, high) = (around.saturating_sub(reach).max(low), (around + reach).min(high));
        low + self.below((high - low + 1) as usize) as u32
    }

    fn try_move(&mut self) {
        let (reach, heat) = (self.reach, self.heat);
        self.work += 4;
        let crowded = self.crowded_level();
        let from = self.near(crowded, reach, [0, self.loads.len() as u32 - 1]);
        let index = self.below(self.members[from as usize].len());
        let Some(&pass) = self.members[from as usize].get(index) else { return };
        let to = self.near(from, reach / 2, self.window[pass as usize]);
        if to == from {
            return;
        }
        let before = self.excess;
        self.moved.clear();
        self.stretched.clear();
        if self.shift(pass, to) {
            self.update_lifetimes();
            let luck = (self.below(1 << 16) as u32 | 1 << 16).trailing_zeros();
            let allowed = heat * u64::from(luck) + self.below(heat as usize) as u64;
            if self.excess <= before + allowed && self.over_cap == 0 {
                return self.keep();
            }
        }
        while let Some((node, level)) = self.moved.pop() {
            self.levels[node as usize] = level;
        }
        while let Some((resource, lifetime)) = self.stretched.pop() {
            self.set_lifetime(resource, lifetime);
        }
    }

    /// Moves a pass, and pushes along what is in its way. Gives up on a long chain.
    fn shift(&mut self, pass: u32, to: u32) -> bool {
        let (problem, is_later) = (self.problem, to > self.levels[pass as usize]);
        self.moved.push((pass, std::mem::replace(&mut self.levels[pass as usize], to)));
        let mut next = 0;
        while let Some(&(node, _)) = self.moved.get(next) {
            next += 1;
            let level = self.levels[node as usize];
            let neighbours = if is_later { &problem.after[node] } else { &problem.before[node] };
            self.work += neighbours.len() as u64;
            for &other in neighbours {
                let current = self.levels[other as usize];
                let needed = match is_later {
                    true => current.max(level + problem.length(node)),
                    false => current.min(level - problem.length(other)),
                };
                if needed != current {
                    self.moved.push((other, current));
                    self.levels[other as usize] = needed;
                }
            }
            if self.moved.len() > LONGEST_PUSH {
                return false;
            }
        }
        true
    }

    fn update_lifetimes(&mut self) {
        let problem = self.problem;
        for index in 0..self.moved.len() {
            let (node, was) = self.moved[index];
            let level = self.levels[node as usize];
            for &resource in &problem.uses[node] {
                let old @ [first, last] = self.lifetimes[resource as usize];
                let new = match was == first && level > was || was == last && level < was {
                    true => {
                        self.work += problem.users[resource].len() as u64;
                        problem.lifetime(resource as usize, &self.levels)
                    }
                    false => [first.min(level), last.max(level)],
                };
                if new != old {
                    self.stretched.push((resource, old));
                    self.set_lifetime(resource, new);
                }
            }
        }
    }

    fn set_lifetime(&mut self, resource: u32, new: [u32; 2]) {
        let size = self.problem.sizes[resource as usize];
        let old = std::mem::replace(&mut self.lifetimes[resource as usize], new);
        // Where the two do not overlap, the levels between them gain and lose it again.
        let gained = [new[0]..old[0], old[1] + 1..new[1] + 1];
        let lost = [old[0]..new[0], new[1] + 1..old[1] + 1];
        for (ranges, change) in [(gained, size), (lost, size.wrapping_neg())] {
            for level in ranges.into_iter().flatten() {
                let load = &mut self.loads[level as usize];
                self.excess -= load.saturating_sub(self.ceiling);
                self.over_cap -= u32::from(*load > self.cap);
                *load = load.wrapping_add(change);
                self.over_cap += u32::from(*load > self.cap);
                self.excess += load.saturating_sub(self.ceiling);
                self.work += 1;
            }
        }
    }

    fn keep(&mut self) {
        for &(node, was) in self.moved.iter().filter(|moved| moved.0 < self.problem.passes) {
            let (members, level) = (&mut self.members[was as usize], self.levels[node as usize]);
            self.work += members.len() as u64 / 8;
            // A node that was pushed twice is listed only at the first of its earlier levels.
            if let Some(index) = members.iter().position(|&member| member == node) {
                members.swap_remove(index);
                self.members[level as usize].push(node);
            }
        }
        while let Some((resource, old)) = self.stretched.pop() {
            let new = self.lifetimes[resource as usize];
            (new[0]..old[0]).chain(old[1] + 1..new[1] + 1).for_each(|level| self.list(level));
        }
    }
}
