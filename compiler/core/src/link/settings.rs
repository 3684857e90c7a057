//! Holds the constants and push members that a pass sets against what its shaders have.

use super::{Link, Shader, push};
use crate::diagnostic::Problem;
use crate::ir;

impl Link<'_> {
    /// Refuses a `constant` or a push member that no shader which gets it has.
    pub(super) fn check_settings(
        &mut self,
        pipelines: &[ir::Pipeline<'_>],
        stages: &[Option<Vec<Shader>>],
    ) {
        let all = || pipelines.iter().zip(stages.iter().flatten());
        for (pipeline, shaders) in all() {
            let files = || shaders.iter().map(|shader| &*shader.compiled);
            for (name, _) in &pipeline.setup.constants {
                let is_taken = all().any(|(other, shaders)| {
                    other.setup.constants.iter().any(|(other, _)| other.span == name.span)
                        && shaders
                            .iter()
                            .any(|shader| shader.compiled.constants.contains(&name.text))
                });
                if !is_taken {
                    let known = files().flat_map(|file| &file.constants).map(String::as_str);
                    let help =
                        "declare it in the shader: `override` in WGSL, `constant_id` elsewhere";
                    let problem = Problem::unknown("constant", &name.text, name.span, known, help);
                    self.problems.push(problem.label(shaders[0].span, "in this shader"));
                }
            }
            for member in &pipeline.setup.push {
                let Some(&ir::PathStep::Field(name)) = member.path.first() else { continue };
                let is_taken = all().any(|(other, shaders)| {
                    other.setup.push.iter().any(|other| other.span == member.span)
                        && push::member_names(other, shaders).any(|known| known == name)
                });
                if !is_taken {
                    let help = "add it to the shader's push block; for stripped SPIR-V, name the members with a layout's `push Record`";
                    let problem = Problem::unknown(
                        "push member",
                        name,
                        member.span,
                        push::member_names(pipeline, shaders),
                        help,
                    );
                    let block = shaders.iter().find_map(|shader| {
                        shader.compiled.places.push.as_ref()?.declaration.as_ref()
                    });
                    self.problems.push(problem.in_shader(block, "the push block"));
                }
            }
        }
    }
}
