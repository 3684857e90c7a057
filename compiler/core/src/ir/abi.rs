//! Records, sets and layouts, with the places that declare them.

use std::rc::Rc;

use rgraph_plan::{Count, DescriptorKind, Scalar, Type};

use crate::source::Span;
use crate::syntax::ast;

/// The bytes of which the start of a buffer range in a descriptor is a multiple.
pub const DESCRIPTOR_ALIGNMENT: u64 = 16;

/// Each descriptor kind's spelling in a `set`.
pub const DESCRIPTOR_KINDS: &[(&str, DescriptorKind)] = &[
    ("image", DescriptorKind::Image),
    ("storage_image", DescriptorKind::StorageImage),
    ("sampler", DescriptorKind::Sampler),
    ("combined_image", DescriptorKind::CombinedImage),
    ("uniform", DescriptorKind::Uniform),
    ("buffer", DescriptorKind::Buffer),
    ("texel_buffer", DescriptorKind::TexelBuffer),
    ("storage_texel_buffer", DescriptorKind::StorageTexelBuffer),
    ("acceleration_structure", DescriptorKind::AccelerationStructure),
];

/// Each scalar's spelling, and what stands before `vec` in that of its vectors.
pub const SCALARS: &[(&str, &str, Scalar)] = &[
    ("f32", "", Scalar::F32),
    ("u32", "u", Scalar::U32),
    ("i32", "i", Scalar::I32),
    ("f16", "f16", Scalar::F16),
    ("f64", "f64", Scalar::F64),
    ("u8", "u8", Scalar::U8),
    ("u16", "u16", Scalar::U16),
    ("u64", "u64", Scalar::U64),
    ("i8", "i8", Scalar::I8),
    ("i16", "i16", Scalar::I16),
    ("i64", "i64", Scalar::I64),
];

pub fn kind_word(kind: DescriptorKind) -> &'static str {
    let known = DESCRIPTOR_KINDS.iter().find(|(_, known)| *known == kind);
    known.map_or("input_attachment", |(word, _)| word)
}

/// A type as a graph spells it.
pub fn type_text(ty: &Type) -> String {
    let spelling = |scalar| SCALARS.iter().find(|row| row.2 == scalar).unwrap_or(&SCALARS[0]);
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, 1) => spelling(*scalar).0.to_owned(),
        Type::Vector(scalar, count) => format!("{}vec{count}", spelling(*scalar).1),
        Type::Matrix { scalar, columns, rows, stride, row_major } => {
            let shape =
                if columns == rows { format!("{rows}") } else { format!("{columns}x{rows}") };
            let order = if *row_major { "row-major " } else { "" };
            let usual = *stride == rows.next_power_of_two() * scalar.size() || *row_major;
            let stride = if usual { String::new() } else { format!(" with stride {stride}") };
            format!("{order}{}mat{shape}{stride}", spelling(*scalar).1)
        }
        Type::Array { element, count, .. } => {
            format!("{}[{}]", type_text(element), count.map_or(String::new(), |n| n.to_string()))
        }
        Type::Record(record) if record.name.is_empty() => "struct".to_owned(),
        Type::Record(record) => record.name.clone(),
    }
}

/// A type that a graph names.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub ty: Type,
    /// Its std430 alignment.
    pub alignment: u32,
    /// Its fields, with those of the records in it.
    pub weight: u32,
    /// Its record's name, or else where it is named.
    pub span: Span,
    /// Its record's fields, by name.
    pub fields: Rc<[(String, Span)]>,
}

impl Element {
    /// The bytes from one to the next in an array.
    pub fn stride(&self) -> u32 {
        match self.ty {
            Type::Vector(..) => self.alignment,
            _ => self.ty.size(),
        }
    }
}

#[derive(Debug)]
pub struct Set<'a> {
    pub syntax: &'a ast::Set,
    /// By rising number.
    pub bindings: Vec<SetBinding<'a>>,
}

impl<'a> Set<'a> {
    pub fn binding(&self, number: u32) -> Option<&SetBinding<'a>> {
        Some(&self.bindings[self.bindings.binary_search_by_key(&number, |it| it.number).ok()?])
    }
}

#[derive(Debug)]
pub struct SetBinding<'a> {
    pub syntax: &'a ast::SetBinding,
    pub number: u32,
    pub kind: DescriptorKind,
    pub count: Count,
    pub element: Option<Element>,
}

#[derive(Debug)]
pub struct Layout<'a> {
    pub name: &'a ast::Name,
    /// By number, each with the member that names it.
    pub sets: Vec<Option<(Rc<Set<'a>>, Span)>>,
    pub push: Option<Push>,
    /// Whether the sets and the push block that it leaves out come from the shaders.
    pub reflects: bool,
}

/// A declaration is built once.
impl PartialEq for Layout<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name.span == other.name.span
    }
}

impl<'a> Layout<'a> {
    pub fn set(&self, number: u32) -> Option<&(Rc<Set<'a>>, Span)> {
        self.sets.get(number as usize)?.as_ref()
    }

    /// Each binding, with its set's number and the set.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, &Set<'a>, &SetBinding<'a>)> {
        let sets =
            self.sets.iter().zip(0..).filter_map(|(set, number)| Some((number, &*set.as_ref()?.0)));
        sets.flat_map(|(number, set)| {
            set.bindings.iter().map(move |binding| (number, set, binding))
        })
    }
}

#[derive(Debug)]
pub struct Push {
    pub size: u32,
    pub record: Option<Element>,
    pub span: Span,
}
