//! Rust structs with the layouts of records, shared by all graphs of a build.

use std::sync::Arc;

use rgraph_plan::{Field, Record, Scalar, Type};
use rustc_hash::FxHashMap;

use super::names::{Case, Namespace, doc};

/// A Rust type, as it is written in a graph's module or in `records` itself.
#[derive(Clone)]
pub(super) struct RustType {
    pub path: String,
    alignment: u32,
}

/// The `records` module as it grows. Equal records become one struct.
#[derive(Default)]
pub(super) struct Records {
    known: FxHashMap<Record, RustType>,
    names: Namespace,
    pub source: String,
}

fn scalar(scalar: Scalar) -> RustType {
    let path = match scalar {
        // Stable Rust has no `f16`, so this is its bits.
        Scalar::F16 => "u16".into(),
        _ => format!("{scalar:?}").to_ascii_lowercase(),
    };
    RustType { path, alignment: scalar.size() }
}

fn array(element: RustType, count: u32) -> RustType {
    RustType { path: format!("[{}; {count}]", element.path), ..element }
}

impl Records {
    /// The type of an element that takes up `stride` bytes.
    pub fn strided(&mut self, ty: &Type, stride: u32) -> RustType {
        match *ty {
            _ if ty.size() >= stride => self.rust_type(ty),
            Type::Scalar(of) | Type::Vector(of, _) if stride.is_multiple_of(of.size()) => {
                array(scalar(of), stride / of.size())
            }
            _ => {
                let inner = if let Type::Record(record) = ty { &record.name } else { "element" };
                let value =
                    Field { name: "value".into(), doc: String::new(), offset: 0, ty: ty.clone() };
                let name = format!("padded {inner}");
                self.record(&Record { name, doc: String::new(), size: stride, fields: vec![value] })
            }
        }
    }

    fn rust_type(&mut self, ty: &Type) -> RustType {
        match ty {
            Type::Scalar(of) => scalar(*of),
            Type::Vector(of, count) => array(scalar(*of), *count),
            &Type::Matrix { scalar: of, columns, rows, stride, row_major } => {
                array(array(scalar(of), stride / of.size()), if row_major { rows } else { columns })
            }
            Type::Array { element, count, stride } => {
                array(self.strided(Arc::as_ref(element), *stride), count.unwrap_or(0))
            }
            Type::Record(record) => self.record(record),
        }
    }

    pub fn record(&mut self, record: &Record) -> RustType {
        if let Some(known) = self.known.get(record) {
            return known.clone();
        }
        let name = self.names.claim(&record.name, Case::Camel);
        let (mut body, mut checks) = (String::new(), String::new());
        let (mut members, mut end, mut pads) = (Namespace::default(), 0, 0);
        let mut pad = |body: &mut String, bytes: u32| {
            if bytes > 0 {
                emit!(body, "        #[doc = \"Padding.\"] pub _pad{pads}: [u8; {bytes}],");
                pads += 1;
            }
        };
        // Rust would pad what a shader may pack: a `u64` before a last `u32`, for one.
        let (mut natural, mut packing) = (1, u32::MAX);
        for field in &record.fields {
            let (member, offset) = (members.claim(&field.name, Case::Snake), field.offset);
            let RustType { path, alignment } = self.rust_type(&field.ty);
            pad(&mut body, offset.saturating_sub(end));
            emit!(
                body,
                "        {} pub {member}: {path},",
                doc(&field.doc, &format!("At byte {offset}."))
            );
            emit!(
                checks,
                "        assert!(::core::mem::offset_of!({name}, {member}) == {offset});"
            );
            end = offset.saturating_add(field.ty.size());
            natural = natural.max(alignment);
            for position in
                [offset, record.size].into_iter().filter(|at| !at.is_multiple_of(alignment))
            {
                packing = packing.min(1 << position.trailing_zeros());
            }
        }
        let size = record.size;
        pad(&mut body, size.saturating_sub(end));
        let repr = if packing < natural { format!("C, packed({packing})") } else { "C".into() };
        let doc = doc(&record.doc, &format!("A record of {size} bytes."));
        emit!(
            self.source,
            r#"    {doc}
    #[repr({repr})]
    #[derive(Clone, Copy, Debug, PartialEq, rt::bytemuck::Pod, rt::bytemuck::Zeroable)]
    #[bytemuck(crate = "::rgraph_runtime::bytemuck")]
    pub struct {name} {{
{body}    }}
    impl ::core::default::Default for {name} {{
        fn default() -> Self {{ rt::bytemuck::Zeroable::zeroed() }}
    }}
    const _: () = {{
{checks}        assert!(::core::mem::size_of::<{name}>() == {size});
    }};"#
        );
        let rust =
            RustType { path: format!("super::records::{name}"), alignment: natural.min(packing) };
        self.known.insert(record.clone(), rust.clone());
        rust
    }
}
