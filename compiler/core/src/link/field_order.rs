//! Fields of one type that have changed places: the layouts agree, and only the names tell.

use rgraph_plan::{Record, ShaderStage, Type};
use rgraph_spirv::Location;
use rustc_hash::FxHashSet;

use super::bind::variables;
use super::{Link, Shader, abi_problem};
use crate::diagnostic::Code;
use crate::ir;
use crate::ir::abi::{Element, type_text};

/// What the graph and the shader call the same bytes.
type Names<'t> = [&'t str; 2];

/// The first pair that differs, and whose names each stand elsewhere on the other side.
fn first_crossed<'t>(pairs: impl Iterator<Item = Names<'t>>) -> Option<Names<'t>> {
    let differing = Vec::from_iter(pairs.filter(|[ours, theirs]| ours != theirs));
    let [ours, theirs] =
        [0, 1].map(|side| differing.iter().map(|pair| pair[side]).collect::<FxHashSet<_>>());
    differing.into_iter().find(|pair| theirs.contains(pair[0]) && ours.contains(pair[1]))
}

fn field_at(record: &Record, offset: u32) -> Option<&rgraph_plan::Field> {
    let index = record.fields.binary_search_by_key(&offset, |field| field.offset).ok()?;
    Some(&record.fields[index])
}

/// The record of the graph's that has such a pair, and the pair.
fn crossed<'t>(graph: &'t Type, shader: &'t Type) -> Option<(&'t Record, Names<'t>)> {
    match (graph, shader) {
        (Type::Array { element, .. }, _) => crossed(element, shader),
        (_, Type::Array { element, .. }) => crossed(graph, element),
        (Type::Record(ours), Type::Record(theirs)) => match &theirs.fields[..] {
            // A block round one struct.
            [only] if ours.fields.len() > 1 => crossed(graph, &only.ty),
            fields => {
                let mut pairs =
                    fields.iter().filter_map(|it| Some([field_at(ours, it.offset)?, it]));
                let names = pairs.clone().map(|pair| pair.map(|it| &*it.name));
                first_crossed(names)
                    .map(|names| (&**ours, names))
                    .or_else(|| pairs.find_map(|[a, b]| crossed(&a.ty, &b.ty)))
            }
        },
        _ => None,
    }
}

impl Link<'_> {
    /// Looks at the buffers, the push block and the vertex records of a pipeline that has linked.
    pub(super) fn check_field_order(
        &mut self,
        pipeline: &ir::Pipeline<'_>,
        shaders: &[Shader],
        accesses: &[ir::Access<'_>],
        vertex_inputs: &[rgraph_plan::VertexInput],
    ) {
        let (resources, problems) = (self.resources, &mut self.problems);
        let mut warn =
            |shader, element: &Element, place: Option<&Location>, found: (&Record, Names<'_>)| {
                let (Record { name, .. }, [ours, theirs]) = found;
                let message = format!("the shader has `{theirs}` where `{name}` has `{ours}`");
                let (span, remark) = match element.fields.iter().find(|field| field.0 == ours) {
                    Some(field) if type_text(&element.ty) == *name => {
                        (field.1, format!("`{ours}` here"))
                    }
                    _ => (element.span, format!("this holds a `{name}`")),
                };
                problems.push(
                    abi_problem(Code::FieldOrder, message, pipeline, shader)
                        .label(span, remark)
                        .in_shader(place, format!("this has `{theirs}` in its place"))
                        .help("each has both fields: put them in the same order")
                        .about(format!("{span:?} {ours} {theirs}"))
                        .anywhere(),
                );
            };
        let layout = pipeline.setup.layout.as_ref().map(|(layout, _)| layout);
        for variable in variables(pipeline, shaders) {
            let Some(contents) = &variable.binding.contents else { continue };
            let (set, number) = variable.slot();
            let pinned = layout.and_then(|it| it.set(set)?.0.binding(number)?.element.as_ref());
            let given = accesses.iter().find(|access| variable.is_for(access));
            let given = given.and_then(|it| resources[&it.target?.slice.resource].element.as_ref());
            for element in given.into_iter().chain(pinned) {
                if let Some(found) = crossed(&element.ty, contents) {
                    let place = variable.places.and_then(|places| places.record.as_ref());
                    warn(variable.shader, element, place.or(variable.declaration()), found);
                }
            }
        }
        let pushed = layout.and_then(|layout| layout.push.as_ref()?.record.as_ref());
        for shader in shaders {
            let (entry, places) = (shader.entry(), &shader.compiled.places);
            if let (Some(element), Some(block)) = (pushed, entry.push.clone())
                && let Some(found) = crossed(&element.ty, &Type::Record(block))
            {
                warn(
                    shader,
                    element,
                    places.push.as_ref().and_then(|it| it.record.as_ref()),
                    found,
                );
            }
            let graphics = pipeline.graphics.iter().filter(|_| entry.stage == ShaderStage::Vertex);
            for (input, fed) in graphics.flat_map(|it| &it.inputs).zip(vertex_inputs) {
                let Type::Record(record) = &input.element.ty else { continue };
                let pairs = fed.attributes.iter().filter_map(|attribute| {
                    let taker = entry.inputs.iter().find(|it| it.location == attribute.location)?;
                    Some([&*field_at(record, attribute.offset)?.name, &*taker.name])
                });
                if let Some(names) = first_crossed(pairs) {
                    warn(shader, &input.element, places.entry.as_ref(), (record, names));
                }
            }
        }
    }
}
