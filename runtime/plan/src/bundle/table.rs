//! Stores each distinct value once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Values in the order of their first use.
pub(super) struct Table<T> {
    pub values: Vec<T>,
    indices: FxHashMap<T, u32>,
}

impl<T: Copy + Eq + Hash> Table<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), indices: FxHashMap::default() }
    }

    pub fn index(&mut self, value: T) -> u32 {
        *self.indices.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
