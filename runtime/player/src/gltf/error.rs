//! Why a glTF file is refused, and the limits that it must keep.

use std::io;
use std::path::PathBuf;

/// A glTF file that cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}: {fault}", path.display())]
pub struct LoadError {
    pub(super) path: PathBuf,
    pub(super) fault: Fault,
}

impl LoadError {
    /// Whether the file is fine, but lacks the camera or animation that was asked for.
    pub fn is_wrong_choice(&self) -> bool {
        matches!(self.fault, Fault::Choice { .. })
    }
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{place}: {fault}")]
    Within { place: String, fault: Box<Self> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is neither GLB nor UTF-8 text: {0}")]
    Encoding(std::str::Utf8Error),
    #[error("it is neither GLB nor valid JSON: {0}")]
    Syntax(serde_json::Error),
    #[error(transparent)]
    Schema(#[from] serde_path_to_error::Error<serde_json::Error>),
    #[error("its GLB container is damaged: {0}")]
    Container(gltf::Error),
    #[error("it is glTF {0:?}, but only version 2 is supported")]
    Version(String),
    #[error("it requires the extension {0:?}, which is not supported: export it without")]
    Extension(String),
    #[error("{0:?} is remote or has a scheme, but only file paths and data URIs are read")]
    Remote(String),
    #[error("it is cut short: it has {found} of {expected} bytes")]
    CutShort { found: u64, expected: u64 },
    #[error("{what} {index} is out of range: there are {count}")]
    OutOfRange { what: &'static str, index: usize, count: usize },
    #[error("it reaches past the end of its {0}")]
    Overrun(&'static str),
    #[error("it has {found} {what}, but needs {expected}")]
    Count { what: &'static str, found: usize, expected: usize },
    #[error("its {0} is missing")]
    Missing(&'static str),
    #[error("its {0} is not valid")]
    Invalid(&'static str),
    #[error("{0}")]
    Rule(&'static str),
    #[error("it holds a number that is not finite (NaN or infinite)")]
    NotFinite,
    #[error("it is a damaged or cut PNG: {0}")]
    Png(#[from] png::DecodingError),
    #[error("it is a damaged or cut JPEG: {}", .0.to_string().trim())]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    #[error("{count} {} are past the limit of {}", limit.what, limit.most)]
    TooMany { limit: Limit, count: u64 },
    #[error("it has no {what} {wanted:?}; it has {available}")]
    Choice { what: &'static str, wanted: String, available: String },
}

/// Adds to a fault where in the file it is.
pub(super) trait Within<T> {
    fn within(self, what: &str, which: impl std::fmt::Debug) -> Result<T>;
}

impl<T> Within<T> for Result<T> {
    fn within(self, what: &str, which: impl std::fmt::Debug) -> Self {
        self.map_err(|fault| Fault::Within {
            place: format!("{what} {which:?}"),
            fault: Box::new(fault),
        })
    }
}

pub(super) fn require(holds: bool, rule: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Fault::Rule(rule)) }
}

pub(super) fn require_count(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Fault::Count { what, found, expected }) }
}

pub(super) fn require_finite(numbers: &[f32]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) { Ok(()) } else { Err(Fault::NotFinite) }
}

/// The most of something that a file may hold. Each is checked before the memory is taken.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    what: &'static str,
    most: u64,
}

impl Limit {
    pub const DOCUMENT_BYTES: Self = Self { what: "bytes in one file", most: 1 << 32 };
    pub const BUFFER_BYTES: Self = Self { what: "bytes of buffers", most: 1 << 32 };
    pub const IMAGE_BYTES: Self = Self { what: "bytes of images", most: 1 << 32 };
    pub const IMAGE_SIDE: Self = Self { what: "texels along a side", most: 1 << 14 };
    pub const TEXELS: Self = Self { what: "texels of textures", most: 1 << 30 };
    pub const UNSTORED: Self = Self { what: "elements with no buffer view", most: 1 << 22 };
    pub const TRIANGLES: Self = Self { what: "triangles", most: 1 << 25 };
    pub const OBJECTS: Self = Self { what: "objects", most: 1 << 21 };
    pub const LIGHTS: Self = Self { what: "lights", most: 1 << 10 };
    pub const NUMBERS: Self =
        Self { what: "numbers in animations, skins and morph targets", most: 1 << 28 };

    pub fn check(self, count: u64) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(Fault::TooMany { limit: self, count }) }
    }
}

/// A running total, under a limit.
pub(super) struct Budget {
    limit: Limit,
    spent: u64,
}

impl Budget {
    pub fn new(limit: Limit) -> Self {
        Self { limit, spent: 0 }
    }

    pub fn spend(&mut self, count: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(count);
        self.limit.check(self.spent)
    }
}
