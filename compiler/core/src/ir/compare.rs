//! Compares memory layouts: by stride, and by the offset and shape of each scalar, vector and
//! matrix. Names, and how fields are grouped into records and arrays, don't count.

use std::sync::Arc;

use rgraph_plan::Type;

use super::abi::Element;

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
