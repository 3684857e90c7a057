//! What flows through a graphics pipeline: vertex records into the first stage, each stage into
//! the next, and the fragment stage into the attachments.

use rgraph_plan::*;
use rgraph_spirv::Location;

use super::variable::{format_of, numeric_word};
use super::{Link, Shader, abi_problem};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::abi::type_text;
use crate::ir::compare::next_leaf;
use crate::ir::{self, Graphics};
use crate::syntax::ast::Keyword;

/// No device has more vertex attributes.
const MAX_ATTRIBUTES: usize = 64;

fn shape(scalar: Scalar, components: u32) -> String {
    format!("`{}`", type_text(&Type::Vector(scalar, components)))
}

fn title(varying: &Varying) -> String {
    match varying.name.as_str() {
        "" => format!("location {}", varying.location),
        name => format!("`{name}` at location {}", varying.location),
    }
}

fn with_places<'s>(
    list: &'s [Varying],
    places: &'s [Option<Location>],
) -> impl Iterator<Item = (&'s Varying, Option<&'s Location>)> + Clone {
    list.iter()
        .enumerate()
        .map(|(index, varying)| (varying, places.get(index).and_then(Option::as_ref)))
}

fn inputs(shader: &Shader) -> impl Iterator<Item = (&Varying, Option<&Location>)> + Clone {
    with_places(&shader.entry().inputs, &shader.compiled.places.inputs)
}

fn outputs(shader: &Shader) -> impl Iterator<Item = (&Varying, Option<&Location>)> + Clone {
    with_places(&shader.entry().outputs, &shader.compiled.places.outputs)
}

/// A scalar, a vector or a matrix's column of a vertex record, which takes one location.
#[derive(Clone, Copy)]
struct Attribute {
    input: usize,
    offset: u32,
    scalar: Scalar,
    components: u32,
}

fn attributes(graphics: &Graphics) -> Vec<Attribute> {
    let mut all = Vec::new();
    for (input, record) in graphics.inputs.iter().enumerate() {
        let mut from = 0;
        while let Some((start, leaf)) =
            next_leaf(&record.element.ty, from).filter(|_| all.len() < MAX_ATTRIBUTES)
        {
            let (scalar, components, columns, stride) = match *leaf {
                Type::Vector(scalar, components) => (scalar, components, 1, 0),
                Type::Matrix { scalar, columns, rows, stride, .. } => {
                    (scalar, rows, columns, stride)
                }
                Type::Scalar(scalar) => (scalar, 1, 1, 0),
                _ => break,
            };
            all.extend((0..columns).map(|column| Attribute {
                input,
                offset: start as u32 + column * stride,
                scalar,
                components,
            }));
            from = start + 1;
        }
    }
    all
}

impl Link<'_> {
    pub(super) fn graphics(
        &mut self,
        pipeline: &ir::Pipeline<'_>,
        graphics: &Graphics,
        shaders: &[Shader],
    ) -> GraphicsState {
        let mut state = graphics.state.clone();
        state.vertex_inputs = (graphics.inputs.iter())
            .map(|record| VertexInput {
                stride: record.element.stride(),
                per_instance: record.per_instance,
                attributes: Vec::new(),
            })
            .collect();
        let attributes = attributes(graphics);
        for vertex in shaders.iter().filter(|shader| shader.entry().stage == ShaderStage::Vertex) {
            for (input, place) in inputs(vertex) {
                let Some((index, attribute)) =
                    self.take(feed(pipeline, graphics, &attributes, vertex, input, place))
                else {
                    break;
                };
                let fed = &mut state.vertex_inputs[index].attributes;
                if fed.iter().all(|known| known.location != attribute.location) {
                    fed.push(attribute);
                }
            }
        }
        if let Some(vertex) = last_vertex_shader(shaders)
            && state.topology == Topology::PointList
            && !vertex.compiled.conduct.gives_point_size
        {
            let message = "this pipeline draws points, but its vertex shader gives them no size";
            self.problems.push(abi_problem(Code::StageInterface, message.to_owned(), pipeline, vertex)
.in_shader(vertex.compiled.places.entry.as_ref(), "this entry point")
.help("set `gl_PointSize`, or in HLSL and Slang an output with `[[vk::builtin(\"PointSize\")]]`")
.about("point size"));
        }
        for [writer, reader] in shaders.array_windows() {
            self.take(check_stages(pipeline, writer, reader));
        }
        let fragment = shaders.iter().find(|shader| shader.entry().stage == ShaderStage::Fragment);
        self.take(check_attachments(pipeline, graphics, fragment, &shaders[0]));
        state
    }
}

/// The vertex shader, if its outputs go straight to the rasterizer.
fn last_vertex_shader(shaders: &[Shader]) -> Option<&Shader> {
    let last = shaders.iter().rfind(|shader| shader.entry().stage != ShaderStage::Fragment)?;
    (last.entry().stage == ShaderStage::Vertex).then_some(last)
}

/// Draws that choose no layer go to the first, and leave the others as `discard` has them.
pub fn check_layers(pass: &ir::Pass<'_>, stages: &[Option<Vec<Shader>>]) -> Outcome<()> {
    let Work::Raster(raster) = &pass.plan.work else { return Ok(()) };
    let stays_in_first = |shaders: &Vec<Shader>| {
        last_vertex_shader(shaders).is_some_and(|it| !it.compiled.conduct.gives_layer)
    };
    if raster.layers == 1 || raster.host || !stages.iter().flatten().all(stays_in_first) {
        return Ok(());
    }
    let is_discarded = |used: &Use| {
        raster.attachments().any(|it| it.view == used.view && it.load == LoadOp::DontCare)
    };
    let Some(index) = pass.plan.uses.iter().position(is_discarded) else { return Ok(()) };
    let message =
        format!("the pass discards {} layers, but draws only to the first", raster.layers);
    Err(Problem::new(
        Code::StageInterface,
        message,
        pass.use_spans[index],
        "the others stay undefined",
    )
    .label(pass.span, "none of its shaders chooses a layer")
    .help("attach one, as in `.layer(0)`, or write `clear(…)` in place of `discard`"))
}

/// The vertex input and attribute that feed a vertex shader's input.
fn feed(
    pipeline: &ir::Pipeline<'_>,
    graphics: &Graphics,
    attributes: &[Attribute],
    shader: &Shader,
    input: &Varying,
    place: Option<&Location>,
) -> Outcome<(usize, VertexAttribute)> {
    let wanted = || shape(input.scalar, input.components);
    let fault = |message| {
        abi_problem(Code::StageInterface, message, pipeline, shader)
            .in_shader(place, format!("{} here", wanted()))
            .about("vertex input")
    };
    let Some(attribute) = attributes.get(input.location as usize) else {
        return Err(fault(format!(
            "the vertex shader takes {}, but the vertex records have {} fields",
            title(input),
            attributes.len()
        ))
        .help("add `input RECORD` to the pipeline; fields take locations in order"));
    };
    let format =
        format_of(attribute.scalar, attribute.components, input.scalar.numeric() == Numeric::Float);
    let taken = input.component + input.components;
    // Vulkan fills in or drops a fourth component, which positions and colours rely on.
    let fits = taken == attribute.components
        || taken.min(attribute.components) == 3
        || input.component > 0 && taken < attribute.components;
    match format.filter(|format| {
        fits && format.numeric() == input.scalar.numeric()
            && (attribute.scalar.size() == 8) == (input.scalar.size() == 8)
    }) {
        Some(format) => Ok((
            attribute.input,
            VertexAttribute { location: input.location, offset: attribute.offset, format },
        )),
        None => {
            let wanted = wanted();
            let (held, record) =
                (shape(attribute.scalar, attribute.components), &graphics.inputs[attribute.input]);
            Err(fault(format!(
                "the vertex shader takes {} as {wanted}, but the record has {held} there",
                title(input)
            ))
            .label(record.span, format!("{held} at byte {}", attribute.offset))
            .help("give the record's fields the order and types of the shader's locations"))
        }
    }
}

fn check_stages(pipeline: &ir::Pipeline<'_>, writer: &Shader, reader: &Shader) -> Outcome<()> {
    let [from, to] = [writer, reader].map(|shader| shader.entry().stage.word());
    for (input, place) in inputs(reader) {
        let output = outputs(writer).find(|(output, _)| {
            (output.location, output.component) == (input.location, input.component)
        });
        let (given, other_end) = match output {
            Some((output, _))
                if output.scalar == input.scalar && output.components == input.components =>
            {
                continue;
            }
            Some((output, place)) => (shape(output.scalar, output.components), place),
            None => ("nothing".to_owned(), writer.compiled.places.entry.as_ref()),
        };
        let wanted = shape(input.scalar, input.components);
        let message = format!(
            "the {to} stage takes {} as {wanted}, but the {from} stage gives {given} there",
            title(input)
        );
        return Err(abi_problem(Code::StageInterface, message, pipeline, reader)
            .in_shader(place, format!("{wanted} here"))
            .in_shader(other_end, format!("{given} here"))
            .help(format!(
                "give the {from} stage an output {wanted} at location {}",
                input.location
            ))
            .about(to));
    }
    Ok(())
}

fn check_attachments(
    pipeline: &ir::Pipeline<'_>,
    graphics: &Graphics,
    fragment: Option<&Shader>,
    first: &Shader,
) -> Outcome<()> {
    let fault = |message| {
        abi_problem(Code::StageInterface, message, pipeline, fragment.unwrap_or(first))
            .about("attachments")
    };
    let (all, targets) = (fragment.into_iter().flat_map(outputs), &graphics.state.targets);
    if let Some((output, place)) =
        all.clone().find(|(output, _)| output.location as usize >= targets.len())
    {
        return Err(fault(format!(
            "the fragment stage gives {}, but the pass has {} colour attachments",
            title(output),
            targets.len()
        ))
        .in_shader(place, "this goes nowhere")
        .help("add a `color` attachment for each output, in location order"));
    }
    for ((location, target), &span) in (0..).zip(targets).zip(&graphics.color_spans) {
        let mut here = all.clone().filter(|(output, _)| output.location == location);
        let given = here
            .clone()
            .fold(0, |bits, (output, _)| bits | ((1 << output.components) - 1) << output.component);
        let blends_by_alpha =
            target.blend.iter().flatten().flat_map(|equation| [equation.src, equation.dst]).any(
                |factor| {
                    matches!(
                        factor,
                        BlendFactor::SrcAlpha
                            | BlendFactor::OneMinusSrcAlpha
                            | BlendFactor::SrcAlphaSaturate
                    )
                },
            );
        let written = target.write_mask & ((1 << target.format.channels()) - 1);
        let needs_alpha =
            written != 0 && blends_by_alpha || location == 0 && graphics.state.alpha_to_coverage;
        let needed = written | if needs_alpha { 8 } else { 0 };
        let format = target.format;
        let (message, place, help) = match here.next() {
            Some((output, place)) if output.scalar.numeric() != format.numeric() => {
                let [given, held] = [output.scalar.numeric(), format.numeric()].map(numeric_word);
                (
                    format!(
                        "the fragment stage gives {given} at location {location}, but `{format}` holds {held}"
                    ),
                    place,
                    "change the output's type, or the attachment's format".to_owned(),
                )
            }
            _ if needed & !given == 0 => continue,
            Some((_, place)) => (
                format!(
                    "the fragment stage gives too few components at location {location} for `{format}`"
                ),
                place,
                format!("output all four, or leave the rest alone with `mask {location} …`"),
            ),
            None => {
                let place = fragment.and_then(|shader| shader.compiled.places.entry.as_ref());
                (
                    format!(
                        "nothing is output at location {location}, so that attachment would be undefined"
                    ),
                    place,
                    format!("output it, or leave it alone with `mask {location} none`"),
                )
            }
        };
        return Err(fault(message)
            .label(span, format!("attachment {location}"))
            .in_shader(place, "here")
            .help(help));
    }
    Ok(())
}
