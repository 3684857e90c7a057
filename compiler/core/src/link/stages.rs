//! Has the shaders of a pass compiled, each once for all variants.

use rgraph_plan::ModuleId;
use rgraph_spirv::{Request, ShaderError};

use super::{Linker, Shader};
use crate::diagnostic::{Code, Outcome, Problem, guesses};
use crate::ir::{self, Tables, intern};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::unit::where_paths_lead;

/// A statement's entry point with the definitions that one variant gives it.
pub(super) type StageKey = (Span, [Vec<(Span, rgraph_spirv::Constant)>; 2]);

impl<'c> Linker<'c> {
    /// Compiles the shaders of these passes side by side.
    pub(super) fn compile_ahead<'p>(&mut self, passes: impl Iterator<Item = &'p ir::Pass<'c>>)
    where
        'c: 'p,
    {
        let mut requests = Vec::new();
        for ir::Pipeline { stages, setup, .. } in passes.flat_map(|pass| &pass.pipelines) {
            for stage in stages {
                if !self.stages.contains_key(&stage_key(stage, setup)) {
                    requests.extend(self.request(stage, setup));
                }
            }
        }
        if requests.len() > 1 {
            self.shaders.compile_ahead(self.files, &requests);
        }
    }

    pub(super) fn stage(
        &mut self,
        tables: &mut Tables,
        stage: &ir::Stage<'_>,
        setup: &ir::Setup<'_>,
    ) -> Outcome<Shader> {
        let key = stage_key(stage, setup);
        if let Some(known) = self.stages.get(&key) {
            return known.clone();
        }
        let path = &stage.syntax.path;
        let request = self.request(stage, setup).ok_or_else(|| {
            let message = format!("there is no shader file `{}`", path.text);
            Problem::new(Code::Shader, message, path.span, "not found")
                .help(where_paths_lead(&path.text))
                .about(format!("{} {}", path.span.file, path.text))
                .anywhere()
        });
        let shader = request.and_then(|request| {
            let compiled = self.shaders.compile(self.files, &request).map_err(|error| {
                self.with_entries(shader_problem(error, stage.span), stage, &request)
            })?;
            let module = ModuleId(intern(&mut tables.modules, compiled.module.clone()));
            Ok(Shader { compiled, module, span: stage.span })
        });
        self.stages.insert(key, shader.clone());
        shader
    }

    /// `None` if there is no such file.
    fn request(&mut self, stage: &ir::Stage<'_>, setup: &ir::Setup<'_>) -> Option<Request> {
        let path = &stage.syntax.path;
        let file = self.files.find(&path.text, &self.sources.file(path.span).name)?;
        let [defines, constants] = [&setup.defines, &setup.constants]
            .map(|list| list.iter().map(|(name, value)| (name.text.clone(), *value)).collect());
        let entry = stage.syntax.entry.as_ref().map_or("main", |name: &Name| &name.text).to_owned();
        Some(Request { file, entry, stage: stage.stage, defines, constants })
    }

    /// Suggests other entry points, if the file lacks the one that is asked for.
    fn with_entries(
        &mut self,
        problem: Problem,
        stage: &ir::Stage<'_>,
        request: &Request,
    ) -> Problem {
        let entries = self.shaders.entry_points(self.files, &request.file, &request.defines);
        let fitting: Vec<_> = (entries.iter().flatten())
            .filter(|(_, has)| has.is_none_or(|has| has == stage.stage))
            .map(|(name, _)| name.as_str())
            .collect();
        let meant = match fitting[..] {
            _ if fitting.contains(&request.entry.as_str()) => Vec::new(),
            [only] => vec![only],
            _ => guesses(&request.entry, fitting),
        };
        meant.into_iter().fold(problem, |problem, name| {
            let title = format!("Use the entry point `{name}`");
            match &stage.syntax.entry {
                Some(entry) => problem.fix(title, entry.span, name),
                None => {
                    problem.fix(title, stage.syntax.path.span.after(), format!(" entry {name}"))
                }
            }
        })
    }
}

fn stage_key(stage: &ir::Stage<'_>, setup: &ir::Setup<'_>) -> StageKey {
    let lists = [&setup.defines, &setup.constants];
    (stage.span, lists.map(|list| list.iter().map(|(name, value)| (name.span, *value)).collect()))
}

fn shader_problem(error: ShaderError, span: Span) -> Problem {
    let problem =
        Problem::new(Code::Shader, &error.message, span, "in this shader").help(&error.help);
    let problem = error
        .labels
        .iter()
        .fold(problem, |problem, (location, remark)| problem.in_shader(Some(location), remark));
    // A fault inside a file is one error, however many passes name the file.
    match error.labels.first() {
        Some((location, _)) => problem
            .about(format!("{:?} {:?} {}", location.file.name, location.range, error.message))
            .anywhere(),
        None => problem,
    }
}
