//! Memory layouts that the host and shaders share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Scalar {
    F16,
    F32,
    F64,
    U8,
    U16,
    U32,
    /// Also a device address.
    U64,
    I8,
    I16,
    I32,
    I64,
}

/// How the bits of a scalar or a texel are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Numeric {
    Float,
    Uint,
    Sint,
}

impl Scalar {
    /// Its size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::F16 | Self::U16 | Self::I16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
            Self::F64 | Self::U64 | Self::I64 => 8,
        }
    }

    /// How its bits are read.
    pub fn numeric(self) -> Numeric {
        match self {
            Self::F16 | Self::F32 | Self::F64 => Numeric::Float,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Numeric::Uint,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Numeric::Sint,
        }
    }
}

/// A type with an explicit layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// `stride` is the bytes from one column to the next, or with `row_major` one row.
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
        stride: u32,
        row_major: bool,
    },
    /// With no `count`, it runs to the end of its buffer.
    Array {
        element: Arc<Type>,
        count: Option<u32>,
        stride: u32,
    },
    Record(Arc<Record>),
}

/// A `record`, or a shader's struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record {
    /// The name in the source; empty in a stripped module.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Bytes, with the padding at the end where the source defines it.
    pub size: u32,
    /// The fields, by rising offset.
    pub fields: Vec<Field>,
}

/// A field of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// The name in the source; empty in a stripped module.
    pub name: String,
    /// Its `///` comment.
    pub doc: String,
    /// Bytes from the start of the record.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}

impl Type {
    /// The bytes that it spans. An array with no count spans none.
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, count) => scalar.size().saturating_mul(*count),
            Self::Matrix { columns, rows, stride, row_major, .. } => {
                stride.saturating_mul(if *row_major { *rows } else { *columns })
            }
            Self::Array { count, stride, .. } => stride.saturating_mul(count.unwrap_or(0)),
            Self::Record(record) => record.size,
        }
    }
}
