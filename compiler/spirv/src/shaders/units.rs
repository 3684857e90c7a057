//! Loaded files, and the entry points that have been compiled from each.

use std::sync::Arc;

use rgraph_plan::ShaderStage;
use rustc_hash::FxHashMap;

use super::Outcome;
use crate::constant::{Settable, Values};
use crate::external::Outline;
use crate::{Compiled, Request, entry, spirv, wgsl};

/// One of a unit's entry points, with the values of its constants.
type Key = (usize, Values);

pub enum Program {
    Wgsl(Arc<wgsl::Program>),
    /// With the outline of its source, if it has one.
    Spirv(Box<spirv::Program>, Option<Box<Outline>>),
}

/// A file under one set of defines.
pub struct Unit {
    pub program: Program,
    pub entries: Vec<(String, ShaderStage)>,
    pub compiled: FxHashMap<Key, Outcome<Arc<Compiled>>>,
}

#[derive(Default)]
pub struct Units {
    pub all: FxHashMap<usize, Unit>,
    last_key: usize,
}

impl Units {
    pub fn add(&mut self, program: Program) -> usize {
        let entries = match &program {
            Program::Wgsl(program) => program.entries(),
            Program::Spirv(program, _) => program.entries(),
        };
        self.last_key += 1;
        self.all.insert(self.last_key, Unit { program, entries, compiled: FxHashMap::default() });
        self.last_key
    }

    pub fn get_mut(&mut self, key: usize) -> &mut Unit {
        self.all.get_mut(&key).expect("a loaded unit is kept")
    }
}

impl Unit {
    fn key(&self, request: &Request) -> Outcome<Key> {
        let index = entry::find(&self.entries, request, |name| match &self.program {
            Program::Wgsl(program) => program.entry_place(name),
            Program::Spirv(_, outline) => outline.as_ref()?.named(name),
        })?;
        let constants = match &self.program {
            Program::Wgsl(program) => &program.constants,
            Program::Spirv(program, _) => &program.constants,
        };
        Ok((index, Settable::values(constants, &request.constants)?))
    }

    /// The work that naga has yet to do for a request.
    pub fn task(&self, request: &Request) -> Option<(Key, wgsl::Task<Compiled>)> {
        let Program::Wgsl(program) = &self.program else { return None };
        let key = self.key(request).ok().filter(|key| !self.compiled.contains_key(key))?;
        let task = program.clone().compile(key.0, key.1.clone());
        Some((key, task))
    }

    pub fn compile(&mut self, request: &Request) -> Outcome<Arc<Compiled>> {
        let key = self.key(request)?;
        let compiled = self.compiled.entry(key).or_insert_with_key(|&(index, ref values)| {
            Ok(Arc::new(match &self.program {
                Program::Wgsl(program) => program.clone().compile(index, values.clone()).run()?,
                Program::Spirv(program, outline) => {
                    let file = &request.file;
                    let mut compiled =
                        program.compile(file, index, values).map_err(|f| f.of(file))?;
                    if let Some(outline) = outline {
                        compiled.places = outline.places(&compiled.module.entry);
                    }
                    compiled
                }
            }))
        });
        compiled.clone()
    }
}
