//! The layouts of blocks, without the wrappers that compilers put round their parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use rgraph_plan::{Field, Record, Type};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::annotations::Target;
use super::binary::{Binary, Generator, Variable};
use super::constants::Sizes;
use super::instruction::Id;
use super::{Fault, MAX_TYPE_DEPTH, Result, TOO_DEEP, damaged, excerpt};

/// The fields of all blocks of one entry point, counting a struct each time that it is used.
const MAX_FIELDS: usize = 1 << 18;
/// A name of this many bytes weighs as much as a field.
const NAME_BYTES_PER_FIELD: usize = 64;

/// An array type's id, and its length unless it is a run-time array.
pub type Dimension = (Id, Option<u32>);

/// The arrays round a type, outermost first, and what they hold.
pub fn peel(binary: &Binary, sizes: &Sizes, mut ty: Id) -> Result<(Vec<Dimension>, Id)> {
    let mut dimensions = Vec::new();
    while dimensions.len() <= MAX_TYPE_DEPTH {
        let array = binary.ty(ty)?;
        let count = match array.op {
            Op::TypeArray => Some(sizes.size(array.word(2), "the length of an array")?),
            Op::TypeRuntimeArray => None,
            _ => return Ok((dimensions, ty)),
        };
        dimensions.push((ty, count));
        ty = array.word(1);
    }
    Err(TOO_DEEP)
}

/// A struct's type, and how large it is as a tree.
#[derive(Clone)]
struct Measured {
    ty: Type,
    weight: usize,
    depth: usize,
}

/// Lays out the blocks of one entry point.
pub struct Layouts<'a> {
    binary: &'a Binary,
    sizes: &'a Sizes,
    structs: FxHashMap<Id, Measured>,
    weight: usize,
}

impl<'a> Layouts<'a> {
    pub fn new(binary: &'a Binary, sizes: &'a Sizes) -> Self {
        Self { binary, sizes, structs: FxHashMap::default(), weight: 0 }
    }

    fn block(&mut self, block: Id) -> Result<Type> {
        let measured = self.structure(block, 0)?;
        self.weight = within_limit(self.weight + measured.weight)?;
        Ok(measured.ty)
    }

    /// The contents of a uniform or storage buffer.
    pub fn contents(&mut self, block: Id) -> Result<Type> {
        let ty = self.block(block)?;
        let by_naga = self.binary.generator() == Generator::Naga;
        Ok(match only_field(&ty) {
            Some(Field { ty: inner @ (Type::Array { .. } | Type::Record(_)), .. }) => inner.clone(),
            Some(field) if by_naga && field.name.is_empty() => field.ty.clone(),
            _ => ty,
        })
    }

    /// The push block that this variable holds.
    pub fn push(&mut self, variable: Variable) -> Result<Arc<Record>> {
        let ty = self.block(variable.pointee)?;
        match (only_field(&ty), &ty) {
            (Some(Field { ty: Type::Record(inner), .. }), _) => Ok(inner.clone()),
            // A WGSL `var<immediate>` that is no struct is filled by its own name.
            (Some(field), Type::Record(record)) if field.name.is_empty() => {
                let name = self.binary.annotations.name(variable.id).to_owned();
                let fields = vec![Field { name, ..field.clone() }];
                Ok(Arc::new(Record { fields, ..Record::clone(record) }))
            }
            (_, Type::Record(record)) => Ok(record.clone()),
            _ => Err(damaged!("its push block is not a struct")),
        }
    }

    fn structure(&mut self, id: Id, level: usize) -> Result<Measured> {
        if let Some(known) = self.structs.get(&id) {
            return Ok(known.clone());
        }
        let definition = self.binary.ty(id)?;
        if definition.op != Op::TypeStruct {
            return Err(damaged!("the block {id} is not a struct"));
        } else if level > MAX_TYPE_DEPTH {
            return Err(TOO_DEEP);
        }
        let peeled = definition.rest(1).iter().map(|&ty| peel(self.binary, self.sizes, ty));
        let (arrays, elements): (Vec<_>, Vec<_>) = peeled.collect::<Result<_>>()?;
        let members = excerpt::members(self.binary, id, &elements)?;
        let name = self.binary.annotations.name(id);
        let (mut weight, mut depth) = (name.len() / NAME_BYTES_PER_FIELD, 1);
        let mut fields = Vec::new();
        for ((member, arrays), element) in members.into_iter().zip(arrays).zip(elements) {
            let inner = match member.leaf {
                Some(leaf) => Measured { ty: self.in_source_terms(leaf), weight: 0, depth: 0 },
                None => self.structure(element, level + 1)?,
            };
            let own_weight = 1 + arrays.len() + member.name.len() / NAME_BYTES_PER_FIELD;
            weight = within_limit(weight + own_weight + inner.weight)?;
            depth = depth.max(1 + arrays.len() + inner.depth);
            let ty = arrays.iter().try_rfold(inner.ty, |element, &(array, count)| {
                let stride = self.binary.annotations.get(array, Decoration::ArrayStride);
                let stride = stride.ok_or_else(|| damaged!("array {array} has no ArrayStride"))?;
                Ok(Type::Array { element: Arc::new(element), count, stride })
            })?;
            fields.push(Field { name: member.name, doc: String::new(), offset: member.offset, ty });
        }
        if depth > MAX_TYPE_DEPTH {
            return Err(TOO_DEEP);
        }
        fields.sort_by_key(|field| field.offset);
        let measured = Measured { ty: self.see_through(name, fields), weight, depth };
        self.structs.insert(id, measured.clone());
        Ok(measured)
    }

    /// An HLSL `column_major` matrix is `RowMajor` in SPIR-V, and its columns are still contiguous.
    fn in_source_terms(&self, leaf: Type) -> Type {
        match leaf {
            Type::Matrix { scalar, columns, rows, stride, row_major }
                if self.binary.transposes_matrices() =>
            {
                Type::Matrix { scalar, columns: rows, rows: columns, stride, row_major: !row_major }
            }
            other => other,
        }
    }

    /// The type that the source has where the module has this struct.
    fn see_through(&self, name: &str, mut fields: Vec<Field>) -> Type {
        let mut name = name;
        match self.binary.generator() {
            Generator::Naga if name.starts_with("std140_") => {
                name = &name["std140_".len()..];
                fields = join_columns(fields);
                if let [matrix] = &fields[..]
                    && matrix.name.is_empty()
                {
                    return matrix.ty.clone();
                }
            }
            Generator::Slang => {
                if let Some(wrapped) = slang_wrapped(name, &fields) {
                    return wrapped;
                }
                let rules = ["_std140", "_std430", "_natural", "_scalar", "_c"];
                name = name.strip_prefix("SLANG_ParameterGroup_").unwrap_or(name);
                name = rules.iter().find_map(|rule| name.strip_suffix(rule)).unwrap_or(name);
            }
            Generator::Dxc if name.starts_with("type.") => {
                name = name.rsplit_once('.').map_or(name, |(_, last)| last);
            }
            _ => {}
        }
        let ends = fields.iter().map(|field| field.offset.saturating_add(field.ty.size()));
        let size = ends.max().unwrap_or(0);
        Type::Record(Arc::new(Record { name: name.to_owned(), doc: String::new(), size, fields }))
    }
}

/// The names of the members of every push block, as [`Layouts::push`] gives them.
pub fn push_members(binary: &Binary) -> Vec<String> {
    let pushes = binary.variables().filter(|found| found.class == Some(StorageClass::PushConstant));
    let blocks: BTreeSet<Id> = (pushes.filter_map(|push| binary.definition(push.pointee)))
        .map(|block| match block.rest(1) {
            &[only] if binary.op(only) == Op::TypeStruct => only,
            _ => block.word(0),
        })
        .collect();
    let members = blocks.into_iter().filter_map(|id| binary.definition(id)).flat_map(|block| {
        (0..block.rest(1).len() as u32).map(move |index| Target::member(block.word(0), index))
    });
    let names = members.map(|member| binary.annotations.name(member));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn within_limit(weight: usize) -> Result<usize> {
    let fault = Fault::Limit { what: "fields in the blocks of one entry point", limit: MAX_FIELDS };
    if weight > MAX_FIELDS { Err(fault) } else { Ok(weight) }
}

fn only_field(ty: &Type) -> Option<&Field> {
    let Type::Record(record) = ty else { return None };
    record.fields.first().filter(|field| record.fields.len() == 1 && field.offset == 0)
}

/// Slang keeps some matrices and arrays as the one member of a struct.
fn slang_wrapped(name: &str, fields: &[Field]) -> Option<Type> {
    let [Field { offset: 0, ty: array @ Type::Array { element, count, stride }, .. }] = fields
    else {
        return None;
    };
    match (&**element, *count) {
        (&Type::Vector(scalar, length), Some(count)) if name.starts_with("_MatrixStorage") => {
            let row_major = !name.contains("ColMajor");
            let (columns, rows) = if row_major { (length, count) } else { (count, length) };
            Some(Type::Matrix { scalar, columns, rows, stride: *stride, row_major })
        }
        _ => name.starts_with("_Array").then(|| array.clone()),
    }
}

/// In a uniform buffer, naga splits a matrix `m` of two rows into `m_col0`, `m_col1` and so on.
fn join_columns(split: Vec<Field>) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for mut field in split {
        if let (Type::Vector(scalar, 2), Some((stem, column))) =
            (&field.ty, field.name.rsplit_once("col"))
        {
            let name = stem.strip_suffix('_').unwrap_or(stem).to_owned();
            let (scalar, stride) = (*scalar, 2 * scalar.size());
            let first = fields.last_mut().filter(|last| last.name == name);
            match (column, first.map(|first| &mut first.ty)) {
                ("0", _) => {
                    let ty = Type::Matrix { scalar, columns: 1, rows: 2, stride, row_major: false };
                    field = Field { name, ty, ..field };
                }
                ("1" | "2" | "3", Some(Type::Matrix { columns, .. })) => {
                    *columns += 1;
                    continue;
                }
                _ => {}
            }
        }
        fields.push(field);
    }
    fields
}
