//! Scheduling as plain numbers: nodes that depend on each other, and resources that are live
//! from the level of their first user to that of their last.

use std::ops::Index;

/// A list of numbers for each index, in one array.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// From `(index, item)` pairs, in any order and with repeats.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(index, _)| starts[index as usize + 1] += 1);
        (0..count).for_each(|index| starts[index + 1] += starts[index]);
        let (mut items, mut ends) = (vec![0; starts[count] as usize], starts.clone());
        for (index, item) in pairs {
            items[ends[index as usize] as usize] = item;
            ends[index as usize] += 1;
        }
        let mut lists = Self { starts: vec![0], items: Vec::with_capacity(items.len()) };
        for &[start, end] in starts.array_windows() {
            let list = &mut items[start as usize..end as usize];
            list.sort_unstable();
            lists.items.extend(list.chunk_by(PartialEq::eq).map(|same| same[0]));
            lists.starts.push(lists.items.len() as u32);
        }
        lists
    }
}

impl Index<u32> for Lists {
    type Output = [u32];

    fn index(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }
}

/// The nodes below `passes` are passes, and take a level each. The rest are joins, which take none.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub passes: u32,
    /// All nodes, each after those that it depends on.
    pub order: Vec<u32>,
    pub before: Lists,
    pub after: Lists,
    /// For each resource, its size and its users; it has at least one.
    pub sizes: Vec<u64>,
    pub users: Lists,
    /// For each node, its resources.
    pub uses: Lists,
}

impl Problem {
    /// The levels that a node keeps its successors away by.
    pub fn length(&self, node: u32) -> u32 {
        u32::from(node < self.passes)
    }

    /// Gives each node, in `order`, the level that `choose` picks from the first that it can take.
    pub fn assign(&self, order: &[u32], mut choose: impl FnMut(u32, u32) -> u32) -> Vec<u32> {
        let mut levels = vec![0; self.order.len()];
        for &node in order {
            let first = self.before[node]
                .iter()
                .map(|&other| levels[other as usize] + self.length(other))
                .max()
                .unwrap_or(0);
            levels[node as usize] = if node < self.passes { choose(node, first) } else { first };
        }
        levels
    }

    pub fn earliest(&self) -> Vec<u32> {
        self.assign(&self.order, |_, first| first)
    }

    /// The last level below `count` that each node can take.
    pub fn latest(&self, count: u32) -> Vec<u32> {
        let mut levels = vec![0; self.order.len()];
        for &node in self.order.iter().rev() {
            let bound =
                self.after[node].iter().map(|&other| levels[other as usize]).min().unwrap_or(count);
            levels[node as usize] = bound - self.length(node);
        }
        levels
    }

    pub fn count(&self, levels: &[u32]) -> u32 {
        levels[..self.passes as usize].iter().max().map_or(0, |last| last + 1)
    }

    pub fn lifetime(&self, resource: usize, levels: &[u32]) -> [u32; 2] {
        let users = self.users[resource as u32].iter().map(|&user| levels[user as usize]);
        users.fold([u32::MAX, 0], |[first, last], level| [first.min(level), last.max(level)])
    }

    fn loads_of(&self, count: u32, lifetime: impl Fn(usize) -> [u32; 2]) -> Vec<u64> {
        let mut loads = vec![0_u64; count as usize + 1];
        for (resource, &size) in self.sizes.iter().enumerate() {
            let [first, last] = lifetime(resource).map(|level| level as usize);
            if first <= last {
                loads[first] = loads[first].wrapping_add(size);
                loads[last + 1] = loads[last + 1].wrapping_sub(size);
            }
        }
        (1..loads.len())
            .for_each(|level| loads[level] = loads[level].wrapping_add(loads[level - 1]));
        loads.pop();
        loads
    }

    /// The bytes that are live at each level.
    pub fn loads(&self, levels: &[u32], count: u32) -> Vec<u64> {
        self.loads_of(count, |resource| self.lifetime(resource, levels))
    }

    pub fn peak(&self, levels: &[u32]) -> u64 {
        self.loads(levels, self.count(levels)).into_iter().max().unwrap_or(0)
    }

    /// A peak that no schedule within these windows gets under.
    pub fn least_peak(&self, earliest: &[u32], latest: &[u32]) -> u64 {
        let certain =
            |resource| [self.lifetime(resource, latest)[0], self.lifetime(resource, earliest)[1]];
        let own =
            |pass| self.uses[pass].iter().map(|&resource| self.sizes[resource as usize]).sum();
        self.loads_of(self.count(latest), certain)
            .into_iter()
            .chain((0..self.passes).map(own))
            .max()
            .unwrap_or(0)
    }
}
