//! Push constants: the block that a pipeline's stages share, and what `push { … }` puts in it.

use std::sync::Arc;

use rgraph_plan::*;

use super::{Link, Shader, abi_problem};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::abi::{self, type_text};
use crate::ir::compare::{Difference, difference, next_leaf, same_layout};
use crate::ir::{self, PathStep, PushMember, Term};
use crate::limits;

fn pinned_record<'p>(pipeline: &'p ir::Pipeline<'_>) -> Option<&'p Arc<Record>> {
    match &pipeline.setup.layout.as_ref()?.0.push.as_ref()?.record.as_ref()?.ty {
        Type::Record(record) => Some(record),
        _ => None,
    }
}

/// What `push { … }` may name: also members of a block that this entry point does not read.
pub fn member_names<'p>(
    pipeline: &'p ir::Pipeline<'_>,
    shaders: &'p [Shader],
) -> impl Iterator<Item = &'p str> {
    let pinned = pinned_record(pipeline)
        .into_iter()
        .flat_map(|record| &record.fields)
        .map(|field| &field.name);
    pinned
        .chain(shaders.iter().flat_map(|shader| &shader.compiled.push_members))
        .map(String::as_str)
}

/// A stage's push block must be exactly what the layout pins.
fn check_pinned(
    pipeline: &ir::Pipeline<'_>,
    layout: &abi::Layout<'_>,
    shader: &Shader,
    block: &Arc<Record>,
) -> Outcome<()> {
    let places = shader.compiled.places.push.as_ref();
    let (size, span) =
        layout.push.as_ref().map_or((0, layout.name.span), |push| (push.size, push.span));
    let used = block.size.next_multiple_of(4);
    // A shader's block ends with its last member, so a record's own padding is not missed.
    let unpadded = pinned_record(pipeline)
        .and_then(|record| record.fields.last())
        .map(|last| (last.offset + last.ty.size()).next_multiple_of(4));
    if used != size && Some(used) != unpadded {
        let message = format!(
            "the shader's push block has {used} bytes, but the layout `{}` has {size}",
            layout.name.text
        );
        return Err(abi_problem(Code::AbiPush, message, pipeline, shader)
            .label(span, format!("{size} bytes here"))
            .in_shader(
                places.and_then(|places| places.record.as_ref()),
                format!("{used} bytes here"),
            )
            .in_shader(places.and_then(|places| places.declaration.as_ref()), "the push block")
            .help(match size {
                0 => format!("give the layout `push {used}`, or `reflect`"),
                _ => format!(
                    "make the shader's block {size} bytes, or give the layout `push {used}`"
                ),
            }));
    }
    let (Some(element), contents) =
        (layout.push.as_ref().and_then(|push| push.record.as_ref()), Type::Record(block.clone()))
    else {
        return Ok(());
    };
    difference(&element.ty, &contents).map_or(Ok(()), |offset| {
        let start = |message| abi_problem(Code::AbiRecord, message, pipeline, shader).about("push");
        Err(Difference::At(offset).explain("the push block", element, &contents, places, start))
    })
}

/// Adds a stage's members to those of the stages before it, with which they must agree.
fn merge(
    merged: &mut Arc<Record>,
    pipeline: &ir::Pipeline<'_>,
    shader: &Shader,
    block: &Record,
) -> Outcome<()> {
    for field in &block.fields {
        let overlaps = |known: &&Field| {
            known.offset < field.offset + field.ty.size()
                && field.offset < known.offset + known.ty.size()
        };
        let moved = |known: &&Field| {
            !field.name.is_empty() && known.name == field.name && known.offset != field.offset
        };
        match merged.fields.iter().find(moved).or(merged.fields.iter().find(overlaps)) {
            Some(known) if known.offset == field.offset && same_layout(&known.ty, &field.ty) => {}
            Some(known) => {
                let [ours, theirs] = [field, known].map(|field| {
                    format!("`{}: {}` at byte {}", field.name, type_text(&field.ty), field.offset)
                });
                let place = shader
                    .compiled
                    .places
                    .push
                    .as_ref()
                    .and_then(|places| places.declaration.as_ref());
                return Err(abi_problem(
                    Code::AbiRecord,
                    format!(
                        "this stage's push block has {ours}, but an earlier stage's has {theirs}"
                    ),
                    pipeline,
                    shader,
                )
                .in_shader(place, "this block")
                .help("the stages of a pipeline share one block: declare it alike in each")
                .about("push"));
            }
            None => {
                let merged = Arc::make_mut(merged);
                merged.fields.insert(
                    merged.fields.partition_point(|known| known.offset < field.offset),
                    field.clone(),
                );
                merged.size = merged.size.max(block.size);
            }
        }
    }
    Ok(())
}

/// The offset and type of a member of a block.
fn find<'r>(block: &'r Record, member: &PushMember<'_>) -> Option<Outcome<(u32, &'r Type)>> {
    let field = |record: &'r Record, step| {
        record.fields.iter().find(|field| PathStep::Field(&field.name) == step)
    };
    let first = field(block, member.path[0])?;
    Some(member.path[1..].iter().try_fold((first.offset, &first.ty), |(offset, ty), &step| {
        let inner = match (ty, step) {
            (Type::Record(record), _) => field(record, step).map(|field| (field.offset, &field.ty)),
            (Type::Array { element, count, stride }, PathStep::Element(index))
                if Some(index) < *count =>
            {
                Some((index * stride, &**element))
            }
            _ => None,
        };
        inner.map(|(start, ty)| (offset + start, ty)).ok_or_else(|| {
            Problem::new(
                Code::UnknownName,
                format!("`{}` has no such part", type_text(ty)),
                member.span,
                "not found",
            )
            .help("`rgc reflect` shows the block's members")
        })
    }))
}

/// Each scalar of a type, with its offset; matrices column by column.
fn scalars(ty: &Type) -> Vec<(u32, Scalar)> {
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some((start, leaf)) =
        next_leaf(ty, from).filter(|leaf| leaf.0 < limits::PUSH_BYTES.into())
    {
        let (scalar, [columns, rows], [across, down]) = match *leaf {
            Type::Vector(scalar, count) => (scalar, [1, count], [0, scalar.size()]),
            Type::Matrix { scalar, columns, rows, stride, row_major: false } => {
                (scalar, [columns, rows], [stride, scalar.size()])
            }
            Type::Matrix { scalar, columns, rows, stride, row_major: true } => {
                (scalar, [columns, rows], [scalar.size(), stride])
            }
            Type::Scalar(scalar) => (scalar, [1, 1], [0, 0]),
            _ => break,
        };
        all.extend(
            (0..columns * rows)
                .map(|index| (start as u32 + index / rows * across + index % rows * down, scalar)),
        );
        from = start + 1;
    }
    all
}

fn holds(scalar: Scalar, value: Number) -> bool {
    let bits = scalar.size() * 8;
    match scalar.numeric() {
        Numeric::Float => value.to_f64().is_finite(),
        Numeric::Uint => {
            value.to_integer::<i128>().is_some_and(|value| (0..1 << bits).contains(&value))
        }
        Numeric::Sint => value
            .to_integer::<i128>()
            .is_some_and(|value| (-(1 << (bits - 1))..1 << (bits - 1)).contains(&value)),
    }
}

impl Link<'_> {
    pub(super) fn push_block(
        &self,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
    ) -> Outcome<Option<Arc<Record>>> {
        let mut merged: Option<Arc<Record>> = None;
        for (shader, block) in
            shaders.iter().filter_map(|shader| Some((shader, shader.entry().push.as_ref()?)))
        {
            if block.size > limits::PUSH_BYTES {
                return Err(Problem::limit(
                    "bytes in a push block",
                    limits::PUSH_BYTES,
                    shader.span,
                    "use a uniform buffer",
                ));
            }
            if let Some((layout, _)) = &pipeline.setup.layout
                && (layout.push.is_some() || !layout.reflects)
            {
                check_pinned(pipeline, layout, shader, block)?;
            }
            match &mut merged {
                Some(merged) if pinned_record(pipeline).is_none() => {
                    merge(merged, pipeline, shader, block)?
                }
                _ => merged = Some(block.clone()),
            }
        }
        Ok(pinned_record(pipeline).cloned().or(merged))
    }

    pub(super) fn push_values(
        &mut self,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
        block: Option<&Arc<Record>>,
    ) -> Vec<PushValue> {
        let blocks = || {
            block
                .into_iter()
                .chain(shaders.iter().filter_map(|shader| shader.entry().push.as_ref()))
        };
        let mut values = Vec::new();
        for member in &pipeline.setup.push {
            let Some(found) = blocks().find_map(|block| find(block, member)) else { continue };
            let filled = found.and_then(|(offset, ty)| self.fill(member, offset, ty));
            let place = shaders
                .iter()
                .filter_map(|shader| shader.compiled.places.push.as_ref())
                .flat_map(|places| &places.fields)
                .find(|field| PathStep::Field(&field.0) == member.path[0]);
            values.extend(
                self.take(filled.map_err(|problem| {
                    problem.in_shader(place.map(|field| &field.1), "declared here")
                }))
                .into_iter()
                .flatten(),
            );
        }
        values
    }

    fn fill(&mut self, member: &PushMember<'_>, offset: u32, ty: &Type) -> Outcome<Vec<PushValue>> {
        let (slots, mut terms) = (scalars(ty), member.values.clone());
        if member.is_extent && slots.len() == 3 {
            terms.resize(3, Term::ONE);
        }
        if slots.len() != terms.len() {
            let message =
                format!("a `{}` takes {} numbers, not {}", type_text(ty), slots.len(), terms.len());
            return Err(Problem::new(Code::TypeMismatch, message, member.span, "given here")
                .help("list them in parentheses, as in `(size, 0, 1)`"));
        }
        (slots.into_iter().zip(terms))
            .map(|((start, scalar), term)| match term.constant() {
                Some(value) if !holds(scalar, value) => {
                    let message =
                        format!("a `{}` cannot hold {value}", type_text(&Type::Scalar(scalar)));
                    Err(Problem::new(Code::Range, message, member.span, "out of range")
                        .help("write a value of the member's type"))
                }
                _ => Ok(PushValue {
                    offset: offset + start,
                    scalar,
                    value: self.tables.exprs.id(term),
                }),
            })
            .collect()
    }
}
