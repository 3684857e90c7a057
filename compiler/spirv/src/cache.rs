//! Remembers what a source file compiled to under each set of defines that matters to it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::{Constant, FileName, SourceFile, text};

/// Preprocessor definitions, by name.
pub type Defines = BTreeMap<String, Constant>;

/// A compilation can't depend on a define that none of the files which it read mentions. So a
/// result is good for all defines that agree on the names in those files.
pub struct DefineCache<T> {
    groups: Vec<Group<T>>,
}

/// The compilations that read the same files.
struct Group<T> {
    /// `None` if they aren't known, so that every define matters.
    sources: Option<Vec<Arc<SourceFile>>>,
    mentions: HashMap<String, bool>,
    results: HashMap<Defines, T>,
}

impl<T> Default for DefineCache<T> {
    fn default() -> Self {
        Self { groups: Vec::new() }
    }
}

impl<T: Clone> DefineCache<T> {
    pub fn known(&mut self, defines: &Defines) -> Option<T> {
        self.groups.iter_mut().find_map(|group| {
            let key = group.key(defines);
            group.results.get(&key).cloned()
        })
    }

    /// The known result, or that of `compile`, which fills in the files that it read.
    pub fn get(
        &mut self,
        defines: &Defines,
        compile: impl FnOnce(&mut Option<Vec<Arc<SourceFile>>>) -> T,
    ) -> T {
        if let Some(result) = self.known(defines) {
            return result;
        }
        let mut sources = None;
        let result = compile(&mut sources);
        let index = self.groups.iter().position(|group| group.sources == sources);
        let index = index.unwrap_or_else(|| {
            self.groups.push(Group { sources, mentions: HashMap::new(), results: HashMap::new() });
            self.groups.len() - 1
        });
        let key = self.groups[index].key(defines);
        self.groups[index].results.insert(key, result.clone());
        result
    }
}

impl<T> DefineCache<T> {
    /// Keeps the results that `keep` wants, and that are known to have read no `stale` file.
    pub fn retain(&mut self, stale: &[FileName], mut keep: impl FnMut(&T) -> bool) {
        let is_fresh = |all: &Vec<Arc<SourceFile>>| all.iter().all(|it| !stale.contains(&it.name));
        self.groups.retain(|group| group.sources.as_ref().is_some_and(is_fresh));
        self.groups.iter_mut().for_each(|group| group.results.retain(|_, result| keep(result)));
    }
}

impl<T> Group<T> {
    fn key(&mut self, defines: &Defines) -> Defines {
        let mut key = defines.clone();
        if let Some(sources) = &self.sources {
            key.retain(|name, _| {
                let search = || sources.iter().any(|source| text::has_word(&source.text, name));
                *self.mentions.entry(name.clone()).or_insert_with(search)
            });
        }
        key
    }
}
