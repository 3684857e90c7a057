//! A value for every address, stored as runs of equal values.

use std::collections::BTreeMap;
use std::ops::Range;

/// Maps each of `0..end` to a value. Work is proportional to the runs touched, not their length.
pub(crate) struct Runs<T> {
    /// The end and the value of the run that starts at 0, which is mostly the only one.
    first: (u64, T),
    /// The others, by start.
    rest: BTreeMap<u64, (u64, T)>,
}

impl<T: Clone + PartialEq> Runs<T> {
    pub fn new(end: u64, value: T) -> Self {
        Self { first: (end, value), rest: BTreeMap::new() }
    }

    fn split(&mut self, at: u64) {
        let (end, value) = match self.rest.range_mut(..=at).next_back() {
            Some((&start, run)) if start < at => run,
            None if at > 0 => &mut self.first,
            _ => return,
        };
        if *end > at {
            let tail = (std::mem::replace(end, at), value.clone());
            self.rest.insert(at, tail);
        }
    }

    /// The runs that overlap `range`, cut to it, from the last to the first.
    pub fn get(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, &T)> {
        (self.rest.range(..range.end).rev().chain([(&0, &self.first)]))
            .map(move |(&start, (end, value))| (start.max(range.start)..range.end.min(*end), value))
            .take_while(|(range, _)| !range.is_empty())
    }

    /// Changes each run within `range`, then joins those that have become equal.
    pub fn update(&mut self, range: Range<u64>, mut change: impl FnMut(&mut T)) {
        if range == (0..self.first.0) {
            return change(&mut self.first.1);
        }
        if range.is_empty() {
            return;
        }
        self.split(range.start);
        self.split(range.end);
        let mut joined = Vec::new();
        let mut kept: Option<&mut (u64, T)> = None;
        let first = (range.start == 0).then_some((&0, &mut self.first));
        for (&start, run) in first.into_iter().chain(self.rest.range_mut(range)) {
            change(&mut run.1);
            match &mut kept {
                Some(kept) if kept.1 == run.1 => {
                    kept.0 = run.0;
                    joined.push(start);
                }
                _ => kept = Some(run),
            }
        }
        for start in joined {
            self.rest.remove(&start);
        }
    }

    pub fn set(&mut self, range: Range<u64>, value: T) {
        self.update(range, |old| *old = value.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_and_joins() {
        let mut runs = Runs::new(10, 0);
        runs.set(2..4, 1);
        runs.update(3..8, |value| *value += 2);
        let seen: Vec<_> = runs.get(1..20).map(|(range, &value)| (range, value)).collect();
        assert_eq!(seen, [(8..10, 0), (4..8, 2), (3..4, 3), (2..3, 1), (1..2, 0)]);
        runs.set(0..10, 7);
        assert_eq!(runs.get(0..10).count(), 1);
        assert_eq!(runs.get(10..12).count(), 0);
    }
}
