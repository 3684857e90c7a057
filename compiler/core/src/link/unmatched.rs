//! What is left when variables and accesses have been paired.

use rgraph_plan::Effect;
use rgraph_spirv::Location;

use super::bind::Usage;
use super::{Link, Shader};
use crate::diagnostic::{Code, Problem, Suggestion, did_you_mean, guesses};
use crate::ir;
use crate::source::Span;
use crate::syntax::ast::{AccessKind, Keyword};

/// A variable that a shader uses and its pass doesn't give it.
pub struct Missing {
    pub name: String,
    /// What may follow `as`.
    pub spelling: Option<String>,
    /// The access that would give it the resource of its own name.
    pub statement: Option<String>,
    pub is_written: bool,
    pub title: String,
    pub help: String,
    pub stage: Span,
    pub declaration: Option<Location>,
}

impl Link<'_> {
    /// Refuses variables that got nothing, and accesses that no shader has or carries out.
    pub(super) fn check_both_ways(
        &mut self,
        pass: &ir::Pass<'_>,
        shaders: &[&Shader],
        usage: &[Usage],
        mut missing: Vec<Missing>,
    ) {
        let declared = || shaders.iter().flat_map(|shader| &shader.compiled.declared);
        missing.reverse();
        for (access, usage) in pass.accesses.iter().zip(usage).filter(|(_, usage)| !usage.faulty) {
            let (title, is_declared) =
                match access.binding {
                    ir::Binding::Unbound => continue,
                    _ if !usage.stages.is_empty() => {
                        if access.kind == AccessKind::Write && !usage.writes {
                            let problem = Problem::new(
                                Code::AccessMismatch,
                                "the pass says `write`, but its shaders never write this",
                                access.span,
                                "what it holds would be undefined",
                            );
                            // `read` takes no `partial`.
                            let read = (access.effect == Effect::Overwrite).then_some(
                                Suggestion::Access { span: access.span, old: "write", new: "read" },
                            );
                            self.problems.push(
                                problem
                                    .label(pass.span, "in this pass")
                                    .in_shader(usage.declaration.as_ref(), "never written")
                                    .help("write it in the shader, or declare `read`")
                                    .suggest(read),
                            );
                        } else if let Some(reader) = usage.reader {
                            self.problems.push(race_between_draws(access, reader));
                        }
                        continue;
                    }
                    ir::Binding::Name(name, _) => (
                        format!("`{name}`"),
                        declared().any(|declared| declared.names.iter().any(|known| known == name)),
                    ),
                    ir::Binding::Slot(set, binding) => (
                        format!("at {set}.{binding}"),
                        declared()
                            .any(|declared| (declared.set, declared.binding) == (set, binding)),
                    ),
                };
            // A read that this entry point happens not to make is harmless; a write is not.
            if is_declared && access.kind != AccessKind::Write {
                continue;
            }
            let message = match is_declared {
                true => format!(
                    "the pass says `{}`, but its entry points never use the variable {title}",
                    access.kind.word()
                ),
                false => format!("the shader has no variable {title}"),
            };
            let problem = Problem::new(Code::Unbound, message, access.span, "nothing takes this")
                .label(pass.span, "in this pass");
            let name = if let ir::Binding::Name(name, _) = access.binding { name } else { "" };
            let likeliest = missing.iter().enumerate().max_by_key(|(_, missing)| {
                std::cmp::Reverse(strsim::osa_distance(name, &missing.name))
            });
            let meant = likeliest.map(|(index, _)| index).map(|index| missing.remove(index));
            let known = declared().flat_map(|declared| &declared.names).map(String::as_str);
            let near = guesses(name, known.filter(|known| *known != name));
            let spelling = meant.as_ref().and_then(|meant| meant.spelling.as_deref());
            let others = near.iter().copied().filter(|&other| Some(other) != spelling);
            let fixes = spelling.into_iter().chain(others).filter(|_| !name.is_empty());
            let problem = problem.suggest(fixes.map(|variable| rebinding(access, variable)));
            self.problems.push(match meant {
                // One slip shows at both ends.
                Some(meant) => {
                    if meant.is_written && !access.effect.writes() {
                        self.undeclared_writes.push(None);
                    }
                    missing.retain(|other| other.title != meant.title);
                    problem
                        .in_shader(meant.declaration.as_ref(), "this gets nothing")
                        .help(format!("did you mean {}? To bind it, {}", meant.title, meant.help))
                }
                None => {
                    let mentioning = shaders.iter().find(|shader| is_left_out(name, shader));
                    let help = match mentioning.is_some() {
                        true => format!("the file mentions `{name}`: if an `#if` leaves it out, give the pass the `define` that it tests"),
                        false => did_you_mean(&near, "name the variable with `as NAME` or `at SET.BINDING`, or say `unbound` if the shader reaches it another way"),
                    };
                    problem.in_shader(mentioning.unwrap_or(&shaders[0]).compiled.places.entry.as_ref(), "this entry point").help(help)
                }
            });
        }
        while let Some(Missing { title, help, stage, declaration, is_written, statement, .. }) =
            missing.pop()
        {
            self.undeclared_writes.extend(is_written.then_some(None));
            missing.retain(|other| other.title != title);
            let problem = Problem::new(
                Code::Unbound,
                format!("the shader uses {title}, which the pass does not give it"),
                stage,
                "this entry point",
            );
            self.problems.push(
                problem
                    .label(pass.span, "in this pass")
                    .in_shader(declaration.as_ref(), "this gets nothing")
                    .help(help)
                    .suggest(statement.map(|text| Suggestion::Statement { pass: pass.span, text }))
                    .about(title),
            );
        }
    }
}

fn rebinding(access: &ir::Access<'_>, variable: &str) -> Suggestion {
    let (span, text) = match access.alias {
        Some(span) => (span, variable.to_owned()),
        None => (access.span.after(), format!(" as {variable}")),
    };
    Suggestion::Replace { title: format!("Bind it as `{variable}`"), span, text }
}

/// No barrier can stand between the draws of a pass, so one never sees what another stores.
fn race_between_draws(access: &ir::Access<'_>, reader: Span) -> Problem {
    let message = "one pipeline reads what another of its pass writes";
    Problem::new(Code::Feedback, message, access.span, "earlier contents are dead")
        .label(reader, "this only reads it, and no barrier stands between draws")
        .help("move the reading pipeline into a later pass")
}

/// Whether the name stands below an `#if` in the entry point's file.
fn is_left_out(name: &str, shader: &Shader) -> bool {
    let below = shader.compiled.places.entry.as_ref().and_then(|it| it.file.text.split_once("#if"));
    below.is_some_and(|(_, text)| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| !word.is_empty() && word == name)
    })
}
