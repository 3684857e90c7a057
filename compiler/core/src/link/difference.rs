//! Says where a shader's view of a buffer differs from the graph's.

use rgraph_plan::Type;
use rgraph_spirv::VariablePlaces;

use crate::diagnostic::Problem;
use crate::ir::abi::{Element, type_text};
use crate::ir::compare::Difference;

/// The path to what starts at `offset` in `ty`, and its type.
fn leaf_at(mut ty: &Type, mut offset: u64) -> Option<(String, &Type)> {
    let mut path = String::new();
    loop {
        match ty {
            Type::Array { element, count, stride } => {
                let index = offset
                    .checked_div((*stride).into())
                    .filter(|&index| count.is_none_or(|count| index < count.into()))?;
                path += &format!("[{index}]");
                (ty, offset) = (element, offset - index * u64::from(*stride));
            }
            Type::Record(record) => {
                let field =
                    record.fields.iter().rfind(|field| u64::from(field.offset) <= offset)?;
                path += &format!(".{}", field.name);
                (ty, offset) = (&field.ty, offset - u64::from(field.offset));
            }
            _ => return (offset == 0).then(|| (path.trim_start_matches('.').to_owned(), ty)),
        }
    }
}

impl Difference {
    /// The message and labels for it. `name` is the shader's variable.
    pub fn explain(
        &self,
        name: &str,
        element: &Element,
        shader: &Type,
        places: Option<&VariablePlaces>,
        start: impl FnOnce(String) -> Problem,
    ) -> Problem {
        let record = type_text(&element.ty);
        let whole =
            places.and_then(|places| places.record.as_ref().or(places.declaration.as_ref()));
        match *self {
            Self::Stride { graph, shader } => {
                start(format!("{name} has a stride of {shader} bytes, but `{record}` has {graph}"))
                    .label(element.span, format!("{graph} bytes here"))
                    .in_shader(whole, format!("{shader} bytes here"))
                    .help(format!(
                        "give the shader's struct the fields of `{record}`, or change the record"
                    ))
            }
            Self::Short { needed, held } => {
                start(format!("{name} takes {needed} elements, but its buffer has {held}"))
                    .in_shader(
                        places.and_then(|places| places.declaration.as_ref()),
                        format!("{needed} here"),
                    )
                    .help(format!("give the buffer {needed} elements or more"))
            }
            Self::At(offset) => {
                let item = match shader {
                    Type::Array { element: item, stride, .. } if *stride == element.stride() => {
                        item
                    }
                    other => other,
                };
                let within = if matches!(element.ty, Type::Record(_)) {
                    offset
                } else {
                    offset % u64::from(element.stride())
                };
                let [graph, shader] = [leaf_at(&element.ty, within), leaf_at(item, offset)];
                let describe = |leaf: &Option<(String, &Type)>| match leaf {
                    Some((path, ty)) if path.is_empty() => format!("`{}`", type_text(ty)),
                    Some((path, ty)) => format!("`{path}: {}`", type_text(ty)),
                    None => "no field".to_owned(),
                };
                let field = |leaf: &Option<(String, &Type)>| {
                    leaf.as_ref()
                        .and_then(|(path, _)| path.split(['.', '[']).next().map(str::to_owned))
                };
                let graph_span = element
                    .fields
                    .iter()
                    .find(|known| Some(&known.0) == field(&graph).as_ref())
                    .map_or(element.span, |known| known.1);
                let location = places
                    .and_then(|places| {
                        places.fields.iter().find(|known| Some(&known.0) == field(&shader).as_ref())
                    })
                    .map(|known| &known.1);
                let owner = match element.ty {
                    Type::Record(_) => format!("`{record}`"),
                    _ => "the graph".to_owned(),
                };
                start(format!("at byte {offset}, {name} has {} where {owner} has {}", describe(&shader), describe(&graph)))
                    .label(graph_span, format!("{} at byte {offset}", describe(&graph)))
                    .in_shader(location.or(whole), format!("{} at byte {offset}", describe(&shader)))
                    .help("give both the same fields in the same order; `rgc reflect` shows the shader's offsets")
            }
        }
    }
}
