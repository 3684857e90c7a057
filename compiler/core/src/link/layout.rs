//! Pipeline layouts: pinned ones are held against the shaders, and the rest come from them.

use std::collections::BTreeMap;

use rgraph_plan::*;

use super::bind::{Variable, length, variables};
use super::{Link, Shader};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::abi::{self, kind_word, type_text};
use crate::ir::compare::compare_buffer;
use crate::ir::{self, intern};
use crate::limits;

/// A binding's kind as a `set` spells it.
fn spelling(kind: DescriptorKind, element: Option<&Type>, count: Count) -> String {
    let element = element.map_or(String::new(), |ty| format!("<{}>", type_text(ty)));
    let count = match count {
        Count::One => String::new(),
        Count::Fixed(length) => format!("[{length}]"),
        Count::Unsized => "[]".to_owned(),
    };
    format!("`{}{element}{count}`", kind_word(kind))
}

fn takes(binding: &abi::SetBinding<'_>, set: &abi::Set<'_>, variable: &Binding) -> bool {
    let has_room = match (binding.count, variable.count) {
        (Count::Unsized, _) if set.syntax.host => true,
        (Count::One, Count::Unsized) => false,
        (_, Count::Unsized) if set.syntax.host => true,
        (pinned, used) => length(used) <= length(pinned),
    };
    binding.kind == variable.kind && has_room
}

fn holds_the_same(binding: &abi::SetBinding<'_>, variable: &Binding) -> bool {
    match (&binding.element, &variable.contents) {
        (Some(element), Some(contents)) => compare_buffer(element, u64::MAX, contents).is_ok(),
        _ => true,
    }
}

impl Link<'_> {
    /// Holds a variable against the pipeline's `layout`, if it has one. Says whether the
    /// variable is in a host set.
    pub(super) fn check_pinned(&self, variable: Variable<'_>) -> Outcome<bool> {
        let Some((layout, _)) = &variable.pipeline.setup.layout else { return Ok(false) };
        let (used, (number, slot)) = (variable.binding, variable.slot());
        let set = layout.set(number);
        if set.is_none() && layout.reflects {
            return Ok(false);
        }
        let pinned = set.and_then(|(set, _)| set.binding(slot));
        let fitting = || {
            layout.bindings().filter(|&(_, set, binding)| {
                takes(binding, set, used) && holds_the_same(binding, used)
            })
        };
        // The same binding of another set is the likeliest home, and the only record that fits the next.
        let home = || {
            fitting()
                .find(|(_, _, binding)| binding.number == slot)
                .or_else(|| fitting().next().filter(|_| fitting().count() == 1))
        };
        if let (Some((set, _)), Some(pinned)) = (set, pinned)
            && takes(pinned, set, used)
        {
            let (Some(element), Some(contents)) = (&pinned.element, &used.contents) else {
                return Ok(set.syntax.host);
            };
            let Err(difference) = compare_buffer(element, u64::MAX, contents) else {
                return Ok(set.syntax.host);
            };
            let is_named = |binding: &abi::SetBinding<'_>| {
                binding.syntax.resource.as_ref().and_then(|expr| expr.root_name())
                    == Some(&used.name)
                    || matches!((binding.element.as_ref().map(|element| &element.ty), contents), (Some(ty @ Type::Record(_)), Type::Array { element, .. }) if type_text(ty) == type_text(element))
            };
            // A variable that is, by name and by layout, another binding has only moved.
            if !home().is_some_and(|(_, _, binding)| is_named(binding)) {
                let start = |message| variable.abi_problem(Code::AbiRecord, message);
                let problem = difference.explain(
                    &variable.title(),
                    element,
                    contents,
                    variable.places,
                    start,
                );
                return Err(problem
                    .label(pinned.syntax.span, format!("pinned at set {number}, binding {slot}")));
            }
        }
        let (there, span) = match (set, pinned) {
            (_, Some(pinned)) => (
                spelling(
                    pinned.kind,
                    pinned.element.as_ref().map(|element| &element.ty),
                    pinned.count,
                ),
                pinned.syntax.span,
            ),
            (Some((set, _)), None) => ("nothing".to_owned(), set.syntax.name.span),
            (None, _) => (format!("no set {number}"), layout.name.span),
        };
        let wanted = spelling(used.kind, None, used.count);
        let message = format!(
            "{} is {wanted} at set {number}, binding {slot}, where the layout `{}` has {there}",
            variable.title(),
            layout.name.text
        );
        let problem =
            (variable.abi_problem(Code::AbiSet, message).label(span, format!("{there} here")))
                .in_shader(variable.declaration(), format!("set {number}, binding {slot} here"));
        // What a host set holds is the host's, so a graph's resource has no home in it.
        let is_hosted = |&(_, set, _): &(u32, &abi::Set<'_>, _)| set.syntax.host;
        Err(match home().filter(|home| set.is_some() || home.2.number == slot || !is_hosted(home)) {
            Some((number, _, binding)) => problem
                .label(binding.syntax.span, format!("this fits, in set {number}"))
                .help(format!("move the variable to set {number}, binding {}", binding.number)),
            None if set.is_none() => problem.help(format!(
                "give the layout a `set {number}`, or `reflect` to take what it leaves out from the shaders"
            )),
            None => problem.help(format!(
                "move the variable to a binding of its kind, or give the set `{slot}: {}`",
                wanted.trim_matches('`')
            )),
        })
    }

    pub(super) fn layout(
        &mut self,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
        push: Option<&Record>,
    ) -> Outcome<LayoutId> {
        let empty = || SetLayout {
            name: String::new(),
            host: false,
            stages: Vec::new(),
            bindings: Vec::new(),
        };
        let pinned = pipeline.setup.layout.as_ref().map(|(layout, _)| layout);
        let whole = pinned.filter(|layout| !layout.reflects);
        let mut sets: Vec<_> = (pinned.iter().flat_map(|layout| &layout.sets))
            .map(|set| set.as_ref().map_or_else(empty, |(set, _)| pinned_set(set)))
            .collect();
        let is_left_out =
            |number| whole.is_none() && pinned.is_none_or(|it| it.set(number).is_none());
        for ((number, binding), (first, count)) in
            reflected_bindings(pipeline, shaders, is_left_out)?
        {
            sets.resize_with(sets.len().max(number as usize + 1), empty);
            let set = &mut sets[number as usize];
            set.stages = shaders.iter().map(|shader| shader.entry().stage).collect();
            set.bindings.push(LayoutBinding {
                binding,
                kind: first.binding.kind,
                count: Some(count),
                element: None,
            });
        }
        let (push_size, push_stages) = match pinned.and_then(|layout| layout.push.as_ref()) {
            Some(push) => (push.size, Vec::new()),
            None => {
                let pushing =
                    shaders.iter().map(Shader::entry).filter(|entry| entry.push.is_some());
                (
                    push.map_or(0, |push| push.size.next_multiple_of(4)),
                    pushing.map(|entry| entry.stage).collect(),
                )
            }
        };
        // With `reflect`, each pipeline has a layout of its own, which no name can stand for.
        let name = whole.map_or(String::new(), |layout| layout.name.text.clone());
        let sets = sets
            .into_iter()
            .map(|set| SetLayoutId(intern(&mut self.tables.set_layouts, set)))
            .collect();
        Ok(LayoutId(intern(
            &mut self.tables.layouts,
            PipelineLayout { name, sets, push_size, push_stages },
        )))
    }
}

fn pinned_set(set: &abi::Set<'_>) -> SetLayout {
    let binding = |binding: &abi::SetBinding<'_>| LayoutBinding {
        binding: binding.number,
        kind: binding.kind,
        count: (binding.count != Count::Unsized || !set.syntax.host).then(|| length(binding.count)),
        element: binding.element.as_ref().map(|element| element.ty.clone()),
    };
    SetLayout {
        name: set.syntax.name.text.clone(),
        host: set.syntax.host,
        stages: Vec::new(),
        bindings: set.bindings.iter().map(binding).collect(),
    }
}

/// Each slot that a stage uses in the `wanted` sets, with its first variable and its longest array.
fn reflected_bindings<'v>(
    pipeline: &'v ir::Pipeline<'v>,
    shaders: &'v [Shader],
    wanted: impl Fn(u32) -> bool,
) -> Outcome<BTreeMap<(u32, u32), (Variable<'v>, u32)>> {
    let mut slots = BTreeMap::new();
    for variable in variables(pipeline, shaders).filter(|variable| wanted(variable.binding.set)) {
        let (set, binding) = variable.slot();
        if set >= limits::SETS || binding > u16::MAX.into() {
            let problem = Problem::limit(
                "sets or bindings",
                format!("{} sets of 65536", limits::SETS),
                variable.shader.span,
                "number them from 0",
            );
            return Err(
                problem.in_shader(variable.declaration(), format!("set {set}, binding {binding}"))
            );
        }
        let (first, count) = slots.entry(variable.slot()).or_insert((variable, 0));
        *count = variable.length().max(*count);
        if first.binding.kind != variable.binding.kind {
            let message = format!(
                "set {set}, binding {binding} is both `{}` and `{}`",
                kind_word(first.binding.kind),
                kind_word(variable.binding.kind)
            );
            return Err(variable
                .abi_problem(Code::AbiSet, message)
                .in_shader(first.declaration(), first.title())
                .in_shader(variable.declaration(), variable.title())
                .help("give the variables different bindings"));
        }
    }
    Ok(slots)
}
