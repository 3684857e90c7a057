//! Compares memory layouts: by stride, and by the offset and shape of each scalar, vector and
//! matrix. Names, and how fields are grouped into records and arrays, don't count.

use std::sync::Arc;

use rgraph_plan::Type;
use rgraph_spirv::VariablePlaces;

use crate::diagnostic::Problem;
use crate::ir::abi::{Element, type_text};

/// Leaves compared one by one before two differently grouped types are judged by their sizes.
const PATIENCE: usize = 1 << 16;

/// How a shader's view of memory differs from the graph's.
#[derive(Debug)]
pub enum Difference {
    Stride {
        graph: u32,
        shader: u32,
    },
    /// The first byte at which they differ.
    At(u64),
    /// The shader takes more elements than there are.
    Short {
        needed: u64,
        held: u64,
    },
}

/// The first scalar, vector or matrix of `ty` that starts at or after `from`.
pub fn next_leaf(ty: &Type, from: u64) -> Option<(u64, &Type)> {
    match ty {
        Type::Array { element, count, stride } => {
            let stride = u64::from(*stride).max(1);
            (from / stride..from / stride + 2)
                .filter(|&index| count.is_none_or(|count| index < count.into()))
                .find_map(|index| {
                    next_leaf(element, from.saturating_sub(index * stride))
                        .map(|(offset, leaf)| (index * stride + offset, leaf))
                })
        }
        Type::Record(record) => {
            let first = record
                .fields
                .partition_point(|field| u64::from(field.offset) <= from)
                .saturating_sub(1);
            record.fields[first..].iter().find_map(|field| {
                let start = u64::from(field.offset);
                next_leaf(&field.ty, from.saturating_sub(start))
                    .map(|(offset, leaf)| (start + offset, leaf))
            })
        }
        _ => (from == 0).then_some((0, ty)),
    }
}

/// The first byte below `end` at which two types differ.
fn first_difference(a: &Type, b: &Type, end: u64) -> Option<u64> {
    match (a, b) {
        (Type::Record(a), Type::Record(b))
            if a.fields
                .iter()
                .map(|field| field.offset)
                .eq(b.fields.iter().map(|field| field.offset)) =>
        {
            return a.fields.iter().zip(&b.fields).find_map(|(a, b)| {
                first_difference(&a.ty, &b.ty, end.saturating_sub(a.offset.into()))
                    .map(|at| at + u64::from(a.offset))
            });
        }
        (
            Type::Array { element: a, count: a_count, stride },
            Type::Array { element: b, count: b_count, stride: b_stride },
        ) if stride == b_stride
            && (a_count == b_count || a_count.is_none() || b_count.is_none()) =>
        {
            return first_difference(a, b, u64::from(*stride));
        }
        (Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. }, _) if a == b => return None,
        _ => {}
    }
    let mut from = 0;
    for _ in 0..PATIENCE {
        match [a, b].map(|ty| next_leaf(ty, from).filter(|leaf| leaf.0 < end)) {
            [None, None] => return None,
            [Some(a), Some(b)] if a == b => from = a.0 + 1,
            leaves => return leaves.into_iter().flatten().map(|leaf| leaf.0).min(),
        }
    }
    (a.size() != b.size() && open_end(b).is_none()).then(|| a.size().min(b.size()).into())
}

/// The first byte at which two types of a fixed size differ.
pub fn difference(a: &Type, b: &Type) -> Option<u64> {
    first_difference(a, b, u64::MAX)
}

/// Whether two types have the same scalars, vectors and matrices at the same offsets.
pub fn same_layout(a: &Type, b: &Type) -> bool {
    difference(a, b).is_none()
}

/// Where the first element of the run-time array at the end of `ty` ends.
fn open_end(ty: &Type) -> Option<u64> {
    match ty {
        Type::Array { count: None, stride, .. } => Some((*stride).into()),
        Type::Record(record) => {
            record.fields.last().and_then(|last| Some(u64::from(last.offset) + open_end(&last.ty)?))
        }
        _ => None,
    }
}

/// The array that `ty` is, or that is its only field.
fn sole_array(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Array { .. } => Some(ty),
        Type::Record(record) => match &record.fields[..] {
            [only] if only.offset == 0 => sole_array(&only.ty),
            _ => None,
        },
        _ => None,
    }
}

/// Compares a buffer of `element`s, at most `held` of them, with what a shader takes it for.
pub fn compare_buffer(element: &Element, held: u64, shader: &Type) -> Result<(), Difference> {
    let stride = element.stride();
    let check = |graph: &Type, shader: &Type, end: u64| {
        first_difference(graph, shader, end).map(Difference::At).map_or(Ok(()), Err)
    };
    let needed = match shader {
        Type::Array { element: item, count, stride: shader_stride } if *shader_stride == stride => {
            check(&element.ty, item, u64::MAX)?;
            count.map_or(1, u64::from)
        }
        Type::Array { stride: shader_stride, .. } => match sole_array(&element.ty) {
            Some(array @ Type::Array { stride, .. }) if stride == shader_stride => {
                return check(array, shader, u64::MAX);
            }
            _ => return Err(Difference::Stride { graph: stride, shader: *shader_stride }),
        },
        // A struct over a row of scalars or vectors, such as indirect arguments over `u32[4]`.
        Type::Record(_) if !matches!(element.ty, Type::Record(_)) => {
            let needed =
                open_end(shader).unwrap_or(shader.size().into()).div_ceil(stride.into()).max(1);
            let row = Type::Array { element: Arc::new(element.ty.clone()), count: None, stride };
            check(&row, shader, needed * u64::from(stride))?;
            needed
        }
        _ => {
            return check(
                &element.ty,
                shader,
                open_end(shader).map_or(u64::MAX, |first| first.max(stride.into())),
            );
        }
    };
    if needed > held { Err(Difference::Short { needed, held }) } else { Ok(()) }
}

/// Whether a buffer of `held` suits some shader that suits a binding of `pinned`.
pub fn can_hold(held: &Element, pinned: &Element) -> bool {
    let (element, stride) = (Arc::new(pinned.ty.clone()), pinned.stride());
    let both_records = matches!((&held.ty, &pinned.ty), (Type::Record(_), Type::Record(_)));
    compare_buffer(held, u64::MAX, &Type::Array { element, count: None, stride }).is_ok()
        || !both_records && compare_buffer(held, u64::MAX, &pinned.ty).is_ok()
        || !both_records && compare_buffer(pinned, u64::MAX, &held.ty).is_ok()
}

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
