//! Fuzz targets: each `run` takes any bytes, and must never panic or hang.

pub mod bundle;
pub mod source;
pub mod spirv;
