//! Where the parts of an entry point stand in WGSL source.

use std::ops::Range;

use naga::{AddressSpace, Expression, Function, GlobalVariable, Handle, Statement};
use naga::{Span, Type, TypeInner};
use rgraph_plan::{EntryPoint, Varying};
use rustc_hash::FxHashMap;

use super::{Program, reach};
use crate::text::tokens;
use crate::{Location, Places, VariablePlaces};

type Global = Handle<GlobalVariable>;

pub fn places(program: &Program, index: usize, entry: &EntryPoint) -> Places {
    let module = &program.module;
    let function = &module.entry_points[index].function;
    let usage = program.info.get_entry_point(index);
    let used = || module.global_variables.iter().filter(|&(global, _)| !usage[global].is_empty());
    let by_name: FxHashMap<&str, Global> =
        used().filter_map(|(global, variable)| Some((variable.name.as_deref()?, global))).collect();
    let writes = writes(program, function);
    let places = |global: Global| variable(program, global, writes.get(&global).copied());
    let push = used().find(|(_, variable)| variable.space == AddressSpace::Immediate);

    let start = program.source.outline.get(&entry.name).copied().unwrap_or(0);
    let arguments = function.arguments.iter().map(|argument| {
        let name = argument.name.as_deref().unwrap_or_default();
        let at =
            declared_names(&program.source.expanded.code, start).find(|(text, _)| *text == name);
        (argument.ty, &argument.binding, at.map(|(_, range)| range))
    });
    let result = (function.result.iter()).map(|result| {
        (result.ty, &result.binding, result_type(&program.source.expanded.code, start))
    });
    Places {
        entry: program.source.named(&entry.name),
        push: push.filter(|_| entry.push.is_some()).map(|(global, _)| places(global)),
        bindings: (entry.bindings.iter())
            .map(|binding| by_name.get(&*binding.name).map(|&g| places(g)).unwrap_or_default())
            .collect(),
        inputs: varyings(program, &entry.inputs, arguments),
        outputs: varyings(program, &entry.outputs, result),
    }
}

/// The names before a colon, from `start` to the end of the next struct or parameter list.
fn declared_names(code: &str, start: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
    let names = tokens(code, start).zip(tokens(code, start).skip(1));
    (names.take_while(|(token, _)| !matches!(token.text, "}" | ";")))
        .filter(|(_, next)| next.text == ":")
        .map(|(name, _)| (name.text, name.range()))
}

/// What stands between `->` and the body of the function named at `start`.
fn result_type(code: &str, start: usize) -> Option<Range<usize>> {
    let head = code[start..start + code[start..].find('{')?].trim_end();
    let end = start + head.len();
    Some(end - head.rsplit_once("->")?.1.trim_start().len()..end)
}

fn fields(program: &Program, ty: Handle<Type>) -> Vec<(String, Location)> {
    let source = &program.source;
    let start = program.module.types[ty].name.as_ref().and_then(|name| source.outline.get(name));
    (start.into_iter().flat_map(|&start| declared_names(&source.expanded.code, start)))
        .filter_map(|(name, range)| Some((name.to_owned(), source.expanded.locate(range)?)))
        .collect()
}

fn variable(program: &Program, global: Global, write: Option<Span>) -> VariablePlaces {
    let (module, source) = (&program.module, &program.source);
    let mut ty = module.global_variables[global].ty;
    loop {
        ty = match &module.types[ty].inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => *base,
            // Reflection gives a struct of one run-time array as that array.
            TypeInner::Struct { members, .. }
                if members.len() == 1
                    && module.types[ty].inner.is_dynamically_sized(&module.types) =>
            {
                members[0].ty
            }
            _ => break,
        };
    }
    // naga's span leaves out the attributes.
    let declaration = module.global_variables.get_span(global).to_range().and_then(|range| {
        let before = &source.expanded.code[..range.start];
        let attributes = before.rsplit([';', '}']).next().unwrap_or_default().trim_start();
        source.expanded.locate(range.start - attributes.len()..range.end)
    });
    VariablePlaces {
        declaration,
        record: module.types[ty].name.as_ref().and_then(|name| source.named(name)),
        fields: fields(program, ty),
        write: write.and_then(|span| source.locate(span)),
    }
}

/// `items` are the parameters or the result, each with its type, binding and place.
fn varyings<'a>(
    program: &Program,
    varyings: &[Varying],
    items: impl Iterator<Item = (Handle<Type>, &'a Option<naga::Binding>, Option<Range<usize>>)>,
) -> Vec<Option<Location>> {
    let mut places = FxHashMap::default();
    let mut add = |binding: &Option<naga::Binding>, at: Option<Location>| {
        if let (Some(naga::Binding::Location { location, .. }), Some(at)) = (binding, at) {
            places.entry(*location).or_insert(at);
        }
    };
    for (ty, binding, range) in items {
        add(binding, range.and_then(|range| program.source.expanded.locate(range)));
        if let TypeInner::Struct { members, .. } = &program.module.types[ty].inner {
            for (member, (_, at)) in members.iter().zip(fields(program, ty)) {
                add(&member.binding, Some(at));
            }
        }
    }
    varyings.iter().map(|varying| places.get(&varying.location).cloned()).collect()
}

/// For each variable that `entry` writes, the first statement in the source that does.
fn writes(program: &Program, entry: &Function) -> FxHashMap<Global, Span> {
    let mut writes = FxHashMap::<Global, Span>::default();
    reach::walk(&program.module, entry, |function, statement, span| {
        if let Statement::Store { pointer: target, .. }
        | Statement::Atomic { pointer: target, .. }
        | Statement::ImageStore { image: target, .. }
        | Statement::ImageAtomic { image: target, .. } = statement
            && let Some(global) = root(function, *target)
        {
            let first = writes.entry(global).or_insert(span);
            let start = |span: &Span| span.to_range().map_or(usize::MAX, |range| range.start);
            *first = std::cmp::min_by_key(*first, span, start);
        }
    });
    writes
}

fn root(function: &Function, mut expression: Handle<Expression>) -> Option<Global> {
    loop {
        expression = match function.expressions[expression] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => base,
            Expression::GlobalVariable(global) => return Some(global),
            _ => return None,
        };
    }
}
