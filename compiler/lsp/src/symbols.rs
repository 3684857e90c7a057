//! Joins the names of all graph files. A section's words mean one thing in each graph that uses
//! it, so those things are one symbol: none can be renamed without the others.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::workspace::{Outline, Place};

#[derive(Default)]
pub struct Symbols {
    /// Every declared name, and every use of one.
    names: BTreeSet<Place>,
    /// An outline that has each declaration.
    declared: FxHashMap<Place, Rc<Outline>>,
    /// The declarations that each use means.
    meanings: FxHashMap<Place, Vec<Place>>,
    /// Both ways, the uses of each declaration and its twins.
    neighbours: FxHashMap<Place, Vec<Place>>,
}

impl Symbols {
    pub fn new(outlines: Vec<Rc<Outline>>) -> Self {
        let mut symbols = Self::default();
        let mut guesses = Vec::new();
        for outline in &outlines {
            let places = |&(a, b): &_| (outline.place(a), outline.place(b));
            let index = &outline.index;
            let declared = index.declarations.keys().map(|&name| outline.place(name));
            symbols.declared.extend(declared.map(|name| (name, outline.clone())));
            index.twins.iter().map(places).for_each(|(a, b)| symbols.join(a, b));
            index.uses.iter().map(places).for_each(|(used, meant)| symbols.mean(used, meant));
            guesses.extend(index.guesses.iter().map(places));
        }
        guesses.retain(|(used, _)| !symbols.meanings.contains_key(used));
        guesses.into_iter().for_each(|(used, meant)| symbols.mean(used, meant));
        symbols.names = symbols.declared.keys().chain(symbols.meanings.keys()).copied().collect();
        symbols
    }

    fn join(&mut self, a: Place, b: Place) {
        self.neighbours.entry(a).or_default().push(b);
        self.neighbours.entry(b).or_default().push(a);
    }

    fn mean(&mut self, used: Place, declared: Place) {
        self.meanings.entry(used).or_default().push(declared);
        self.join(used, declared);
    }

    /// The name that a cursor is in or just after.
    pub fn at(&self, cursor: Place) -> Option<Place> {
        let last = self.names.range(..=Place { end: usize::MAX, ..cursor }).next_back();
        last.copied().filter(|name| name.touches(cursor))
    }

    /// The declarations that a name means, or itself if it is one.
    pub fn declarations(&self, name: Place) -> BTreeSet<Place> {
        self.meanings.get(&name).map_or([name].into(), |all| all.iter().copied().collect())
    }

    /// An outline in which `name` is declared, if it is a declaration.
    pub fn outline_of(&self, name: Place) -> Option<&Rc<Outline>> {
        self.declared.get(&name)
    }

    /// Every declaration and use of the symbol of `name`.
    pub fn occurrences(&self, name: Place) -> BTreeSet<Place> {
        let (mut found, mut pending) = (BTreeSet::from([name]), vec![name]);
        while let Some(next) = pending.pop() {
            let neighbours = self.neighbours.get(&next).into_iter().flatten();
            pending.extend(neighbours.filter(|&&other| found.insert(other)));
        }
        found
    }
}
