//! Types and records: std430 decides whatever the source leaves out.

use std::rc::Rc;
use std::sync::Arc;

use rgraph_plan::{Field, Record, Scalar, Type};
use rustc_hash::FxHashMap;

use super::{Expander, misplaced, out_of_range};
use crate::diagnostic::{Outcome, Problem};
use crate::ir::abi::{Element, SCALARS};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, TypeName};

/// A scalar, vector or matrix type, with its alignment.
fn primitive(name: &str) -> Option<(Type, u32)> {
    let side = |digit: &str| {
        ["2", "3", "4"].iter().position(|known| *known == digit).map(|index| index as u32 + 2)
    };
    let prefixed = |prefix: &str| SCALARS.iter().find(|row| row.1 == prefix).map(|row| row.2);
    if let Some(&(_, _, scalar)) = SCALARS.iter().find(|row| row.0 == name) {
        return Some((Type::Scalar(scalar), scalar.size()));
    }
    if let Some((prefix, count)) = name.split_once("vec") {
        let (scalar, count) = (prefixed(prefix)?, side(count)?);
        return Some((Type::Vector(scalar, count), scalar.size() * count.next_power_of_two()));
    }
    let shape = name.strip_prefix("mat")?;
    let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
    let (columns, rows) = (side(columns)?, side(rows)?);
    let stride = 4 * rows.next_power_of_two();
    Some((Type::Matrix { scalar: Scalar::F32, columns, rows, stride, row_major: false }, stride))
}

/// The built-in types to suggest.
pub fn usual_types<'a>() -> impl Iterator<Item = &'a str> {
    let composites = "vec2 vec3 vec4 uvec2 uvec3 uvec4 ivec2 ivec3 ivec4 mat3 mat4";
    SCALARS.iter().map(|row| row.0).chain(composites.split(' '))
}

/// The alignment that even scalar block layout demands.
fn scalar_alignment(ty: &Type) -> u32 {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
            scalar.size()
        }
        Type::Array { element, .. } => scalar_alignment(element),
        Type::Record(record) => {
            record.fields.iter().map(|field| scalar_alignment(&field.ty)).fold(1, u32::max)
        }
    }
}

fn depth(ty: &Type) -> usize {
    match ty {
        Type::Array { element, .. } => 1 + depth(element),
        Type::Record(record) => {
            1 + record.fields.iter().map(|field| depth(&field.ty)).fold(0, usize::max)
        }
        _ => 0,
    }
}

fn within_size_limit(bytes: u64, span: Span) -> Outcome<u32> {
    u32::try_from(bytes).ok().filter(|&bytes| bytes <= limits::RECORD_BYTES).ok_or_else(|| {
        Problem::limit(
            "bytes in one type",
            limits::RECORD_BYTES,
            span,
            "make the large array a buffer of its own",
        )
    })
}

impl<'a> Expander<'a, '_> {
    pub(super) fn element(&mut self, name: &'a TypeName) -> Outcome<Element> {
        self.array_of(name, &name.dimensions)
    }

    /// The type that `name` has with only these of its dimensions.
    pub(super) fn array_of(
        &mut self,
        name: &'a TypeName,
        dimensions: &'a [Option<Expr>],
    ) -> Outcome<Element> {
        if let Some(argument) = &name.argument {
            return Err(misplaced(
                "this type takes no `<…>`",
                argument.span,
                "write `vec4`, `uvec4` or `T[N]`",
            ));
        }
        let word = name.name.text.as_str();
        let mut element = match primitive(word) {
            _ if self.globals.records.contains(word) => self.record(&name.name)?,
            Some((ty, alignment)) => {
                Element { ty, alignment, weight: 1, span: name.span, fields: Rc::default() }
            }
            None => {
                let known = self.globals.records.names().chain(usual_types());
                let help = "write a type such as `f32`, `uvec2` or `mat4`, or declare a `record`";
                return Err(self.unknown("type", word, name.name.span, known, help));
            }
        };
        for dimension in dimensions {
            let length = dimension.as_ref().ok_or_else(|| {
                misplaced("this array needs a length", name.span, "write it like `vec4[8]`")
            })?;
            let (count, stride) =
                (self.bounded(length, "an array's length", 1, u32::MAX)?, element.stride());
            within_size_limit(u64::from(count) * u64::from(stride), name.span)?;
            element.ty = Type::Array { element: Arc::new(element.ty), count: Some(count), stride };
        }
        Ok(element)
    }

    pub(super) fn build_record(&mut self, syntax: &'a ast::Record) -> Outcome<Element> {
        let (mut fields, mut names) = (Vec::new(), FxHashMap::default());
        let (mut next, mut alignment, mut weight, mut sound) = (0, 1, 1, true);
        for field in &syntax.fields {
            let built = match names.insert(&field.name.text, field.name.span) {
                Some(first) => Err(Problem::duplicate(
                    format!("the field `{}`", field.name.text),
                    field.name.span,
                    first,
                )),
                None => self.field(field, next),
            };
            let Some((built, element)) = self.report.take(built) else {
                sound = false;
                continue;
            };
            next = within_size_limit(
                u64::from(built.offset) + u64::from(built.ty.size()),
                field.span,
            )?;
            (alignment, weight) = (alignment.max(element.alignment), weight + element.weight);
            // The record itself weighs one.
            if weight - 1 > limits::RECORD_FIELDS {
                return Err(Problem::limit(
                    "fields in one record",
                    limits::RECORD_FIELDS,
                    field.span,
                    "use arrays",
                ));
            }
            if depth(&built.ty) >= limits::NESTING {
                return Err(Problem::limit(
                    "types inside one another",
                    limits::NESTING,
                    field.span,
                    "flatten the record",
                ));
            }
            fields.push((built, field.span));
        }
        if !sound {
            return Err(Problem::FOLLOW_ON);
        }
        fields.sort_by_key(|(field, _)| field.offset);
        let end = |field: &Field| field.offset + field.ty.size();
        if let Some([(first, first_span), (second, span)]) =
            fields.array_windows().find(|[a, b]| end(&a.0) > b.0.offset)
        {
            let message = format!("the field `{}` overlaps `{}`", second.name, first.name);
            return Err(out_of_range(message, *span, format!("put it at {} or later", end(first)))
                .label(*first_span, format!("this takes bytes {}..{}", first.offset, end(first))));
        }
        let Some((last, last_span)) = fields.last() else {
            return Err(misplaced(
                "a record needs a field",
                syntax.name.span,
                "add one, such as `value: u32`",
            ));
        };
        let mut size = end(last).next_multiple_of(alignment);
        if let Some(given) = &syntax.size {
            size = self.bounded(given, "a record's size", 1, limits::RECORD_BYTES)?;
            let unit =
                fields.iter().map(|(field, _)| scalar_alignment(&field.ty)).fold(1, u32::max);
            if size < end(last) || !size.is_multiple_of(unit) {
                let help = format!("write a multiple of {unit} that is {} or more", end(last));
                return Err(out_of_range(
                    format!("`{}` cannot have size {size}", syntax.name.text),
                    given.span,
                    help,
                )
                .label(*last_span, format!("this ends at byte {}", end(last))));
            }
        }
        let spans = fields.iter().map(|(field, span)| (field.name.clone(), *span)).collect();
        let record = Record {
            name: syntax.name.text.clone(),
            doc: self.unit.sources.doc(syntax.span),
            size,
            fields: fields.into_iter().map(|(field, _)| field).collect(),
        };
        self.tables.records.push(record.clone());
        let span =
            syntax.size.as_ref().map_or(syntax.name.span, |size| syntax.name.span.to(size.span));
        Ok(Element { ty: Type::Record(Arc::new(record)), alignment, weight, span, fields: spans })
    }

    fn field(&mut self, syntax: &'a ast::Field, next: u32) -> Outcome<(Field, Element)> {
        let element = self.element(&syntax.ty)?;
        let mut offset = next.next_multiple_of(element.alignment);
        if let Some(given) = &syntax.offset {
            offset = self.bounded(given, "an offset", 0, limits::RECORD_BYTES)?;
            let unit = scalar_alignment(&element.ty);
            if !offset.is_multiple_of(unit) {
                let message = format!("`{}` cannot start at byte {offset}", syntax.name.text);
                return Err(out_of_range(
                    message,
                    given.span,
                    format!("write a multiple of {unit}"),
                ));
            }
        }
        let doc = self.unit.sources.doc(syntax.span);
        Ok((Field { name: syntax.name.text.clone(), doc, offset, ty: element.ty.clone() }, element))
    }
}
