//! A value for every address, stored as runs of equal values.

use std::collections::BTreeMap;
use std::ops::Range;

/// Maps each of `0..end` to a value. Work is proportional to the runs touched, not their length.
pub(crate) struct Runs<T> {
    /// By start: the end and the value.
    runs: BTreeMap<u64, (u64, T)>,
}

impl<T: Clone + PartialEq> Runs<T> {
    pub fn new(end: u64, value: T) -> Self {
        Self { runs: BTreeMap::from([(0, (end, value))]) }
    }

    fn split(&mut self, at: u64) {
        if let Some((_, (end, value))) = self.runs.range_mut(..at).next_back()
            && *end > at
        {
            let tail = (std::mem::replace(end, at), value.clone());
            self.runs.insert(at, tail);
        }
    }

    /// The runs that overlap `range`, cut to it.
    pub fn get(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, &T)> {
        let first = self.runs.range(..=range.start).next_back().map_or(0, |(&start, _)| start);
        (self.runs.range(first..range.end.max(first)))
            .map(move |(&start, (end, value))| (start.max(range.start)..range.end.min(*end), value))
            .filter(|(range, _)| !range.is_empty())
    }

    /// Changes each run within `range`, then joins those that have become equal.
    pub fn update(&mut self, range: Range<u64>, mut change: impl FnMut(&mut T)) {
        if range.is_empty() {
            return;
        }
        if let Some((end, value)) = self.runs.get_mut(&range.start)
            && *end == range.end
        {
            return change(value);
        }
        self.split(range.start);
        self.split(range.end);
        let mut joined = Vec::new();
        let mut kept: Option<&mut (u64, T)> = None;
        for (&start, run) in self.runs.range_mut(range) {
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
            self.runs.remove(&start);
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
        assert_eq!(seen, [(1..2, 0), (2..3, 1), (3..4, 3), (4..8, 2), (8..10, 0)]);
        runs.set(0..10, 7);
        assert_eq!(runs.get(0..10).count(), 1);
        assert_eq!(runs.get(10..12).count(), 0);
    }
}
