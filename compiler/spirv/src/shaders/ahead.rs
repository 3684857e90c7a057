//! Compiles many requests side by side, before each is asked for.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::units::Program;
use super::{Input, Shaders, checked, external_input};
use crate::cache::{DefineCache, Defines};
use crate::cores::cores;
use crate::external::{Compilation, POLL_INTERVAL, Sources};
use crate::language::Language;
use crate::wgsl::{self, Task};
use crate::{FileName, Files, Request};

impl Shaders {
    /// Compiles these requests on several cores, so that [`Shaders::compile`] won't wait for them.
    /// That is what reports any error.
    pub fn compile_ahead(&mut self, files: &mut Files, requests: &[Request]) {
        let is_wgsl = |it: &&Request| matches!(Language::of(&it.file), Ok(Language::Wgsl));
        let (wgsl, others): (Vec<_>, Vec<_>) = requests.iter().partition(is_wgsl);
        let wgsl = wgsl.into_iter().filter_map(|it| Some((it, checked(&it.defines).ok()?)));
        let wgsl = Vec::from_iter(wgsl);
        self.parse_ahead(files, &wgsl);
        self.emit_ahead(&wgsl);
        self.run_tools_ahead(files, &others);
    }

    /// Loads the WGSL files that are new, unless they are heavy.
    fn parse_ahead(&mut self, files: &mut Files, requests: &[(&Request, Defines)]) {
        let mut seen = FxHashMap::<&FileName, DefineCache<()>>::default();
        let mut texts = FxHashSet::<Arc<wgsl::Expanded>>::default();
        let (mut expansions, mut tasks) = (Vec::new(), Vec::new());
        for (Request { file, .. }, defines) in requests {
            if self.known(&(file.clone(), None), defines).is_some() {
                continue;
            }
            seen.entry(file).or_default().get(defines, |read| {
                let read = read.insert(Vec::new());
                let Ok(new) = wgsl::expand(files, file, defines, read) else { return };
                let known = self.parsed.get_key_value(&new).map(|it| it.0).or(texts.get(&new));
                let expanded = known.cloned().unwrap_or_else(|| {
                    let new = Arc::new(new);
                    let task = wgsl::Program::parse(file, new.clone()).ok().filter(Task::is_light);
                    tasks.extend(task.map(|task| (new.clone(), task)));
                    new
                });
                texts.insert(expanded.clone());
                expansions.push((file, defines, expanded, read.clone()));
            });
        }
        for (expanded, program) in Task::run_all(tasks) {
            let unit = program.map(|it| self.units.add(Program::Wgsl(Arc::new(it))));
            self.parsed.insert(expanded, unit);
        }
        for (file, defines, expanded, sources) in expansions {
            let Some(unit) = self.parsed.get(&expanded) else { continue };
            _ = self.loaded.entry((file.clone(), None)).or_default().get(defines, |read| {
                *read = Some(sources);
                unit.clone()
            });
        }
    }

    /// Compiles the entry points of the light WGSL files that are loaded.
    fn emit_ahead(&mut self, requests: &[(&Request, Defines)]) {
        let (mut seen, mut tasks) = (FxHashSet::default(), Vec::new());
        for (request, defines) in requests {
            if let Some(Ok(index)) = self.known(&(request.file.clone(), None), defines)
                && let Some((key, task)) = self.units.all[&index].task(request)
                && task.is_light()
                && seen.insert((index, key.clone()))
            {
                tasks.push(((index, key), task));
            }
        }
        for ((index, key), compiled) in Task::run_all(tasks) {
            self.units.get_mut(index).compiled.insert(key, compiled.map(Arc::new));
        }
    }

    /// Runs the other compilers, one for each core at a time.
    fn run_tools_ahead(&mut self, files: &mut Files, requests: &[&Request]) {
        let (mut waiting, mut started) = (requests.iter(), FxHashSet::default());
        let mut running = Vec::new();
        loop {
            while running.len() < cores()
                && let Some(request) = waiting.next()
            {
                running.extend(self.start_if_new(files, request, &mut started));
            }
            if running.is_empty() {
                return;
            }
            match running.iter_mut().position(|(compilation, ..)| compilation.is_over()) {
                Some(at) => {
                    let (compilation, input, defines) = running.swap_remove(at);
                    _ = self.finish(files, input, &defines, Ok(compilation));
                }
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }

    /// Nothing if the request needs no other compiler, can't start one, or is as good as one that
    /// is known or among `started`.
    fn start_if_new(
        &mut self,
        files: &mut Files,
        request: &Request,
        started: &mut FxHashSet<(Input, Defines)>,
    ) -> Option<(Compilation, Input, Defines)> {
        let Ok(Language::External(language)) = Language::of(&request.file) else { return None };
        let (input, defines) = (external_input(request), checked(&request.defines).ok()?);
        if self.known(&input, &defines).is_some() {
            return None;
        }
        let sources = Sources::scan(files, &request.file).ok()?;
        started.insert((input.clone(), sources.mentioned(&defines))).then_some(())?;
        Some((self.start(files, sources, request, language, &defines).ok()?, input, defines))
    }
}
