//! The `.rgplan` file: a header, then one [`Graph`] as CBOR.

pub(crate) mod passes;
mod table;
pub(crate) mod variants;

use serde::{Deserialize, Serialize};

use crate::{Fingerprint, Graph, InvalidPlan, LayoutId};

/// The version of the bundle format that this crate writes, and the newest that it reads.
pub const BUNDLE_VERSION: u32 = 1;
/// The bytes before the payload: the magic, the version, the payload's length and its hash.
pub const BUNDLE_HEADER_BYTES: usize = MAGIC.len() + 4 + 8 + blake3::OUT_LEN;

/// The first byte is not UTF-8, so no source text is ever taken for a bundle.
const MAGIC: [u8; 8] = *b"\x89RGPLAN\n";
/// How deep CBOR may nest. A record within a record takes four levels.
const MAX_DEPTH: usize = 320;

/// Why bytes are not a usable bundle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BundleError {
    #[error("this is not a plan bundle: make one with `rgc build`")]
    Foreign,
    #[error("the bundle is cut short: it has {found} bytes of at least {expected}")]
    Truncated { found: u64, expected: u64 },
    #[error(
        "the bundle has format version {0}, but this program reads version {BUNDLE_VERSION}: \
         update it, or build the bundle again"
    )]
    Version(u32),
    #[error("the bundle is damaged: its contents don't match its hash")]
    Altered,
    #[error("the bundle is malformed: {0}")]
    Malformed(String),
    #[error("the bundle holds an invalid plan: {0}")]
    Invalid(#[from] InvalidPlan),
}

#[derive(Serialize, Deserialize)]
struct Payload<G> {
    fingerprints: Fingerprints,
    graph: G,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Fingerprints {
    interface: Fingerprint,
    layouts: Vec<Fingerprint>,
}

impl Fingerprints {
    fn of(graph: &Graph) -> Self {
        let layouts = (0..graph.layouts.len() as u32).map(LayoutId);
        Self {
            interface: graph.interface_fingerprint(),
            layouts: layouts.map(|id| graph.layout_fingerprint(id)).collect(),
        }
    }
}

/// Whether `bytes` begin as a bundle does.
pub fn is_bundle(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().zip(&MAGIC).all(|(byte, magic)| byte == magic)
}

/// Puts a header with the right length and hash before a payload, for tools that edit bundles.
pub fn seal_bundle(payload: &[u8]) -> Vec<u8> {
    let (version, length) = (BUNDLE_VERSION.to_le_bytes(), (payload.len() as u64).to_le_bytes());
    [&MAGIC[..], &version, &length, blake3::hash(payload).as_bytes(), payload].concat()
}

fn unseal(bytes: &[u8]) -> Result<&[u8], BundleError> {
    if !is_bundle(bytes) {
        return Err(BundleError::Foreign);
    }
    let header = BUNDLE_HEADER_BYTES as u64;
    let cut = |expected| BundleError::Truncated { found: bytes.len() as u64, expected };
    let rest = bytes.get(MAGIC.len()..).ok_or(cut(header))?;
    let (&version, rest) = rest.split_first_chunk().ok_or(cut(header))?;
    let version = u32::from_le_bytes(version);
    if version != BUNDLE_VERSION {
        return Err(BundleError::Version(version));
    }
    let (&length, rest) = rest.split_first_chunk().ok_or(cut(header))?;
    let (hash, payload) = rest.split_first_chunk::<{ blake3::OUT_LEN }>().ok_or(cut(header))?;
    let length = u64::from_le_bytes(length);
    match (blake3::hash(payload) == *hash, (payload.len() as u64).cmp(&length)) {
        (true, std::cmp::Ordering::Equal) => Ok(payload),
        (false, std::cmp::Ordering::Less) => Err(cut(header.saturating_add(length))),
        _ => Err(BundleError::Altered),
    }
}

impl Graph {
    /// The graph as a bundle. Equal graphs give equal bytes.
    ///
    /// # Panics
    /// May panic if the graph doesn't [validate](Self::validate).
    pub fn to_bundle(&self) -> Vec<u8> {
        let mut payload = Vec::new();
        let contents = Payload { fingerprints: Fingerprints::of(self), graph: self };
        ciborium::into_writer(&contents, &mut payload).expect("plain data encodes into memory");
        seal_bundle(&payload)
    }

    /// Reads a bundle and [validates](Self::validate) its graph. No input makes it panic.
    pub fn from_bundle(bytes: &[u8]) -> Result<Self, BundleError> {
        use ciborium::de::{Error, from_reader_with_recursion_limit};
        let Payload::<Self> { fingerprints, graph } =
            from_reader_with_recursion_limit(unseal(bytes)?, MAX_DEPTH).map_err(|error| {
                BundleError::Malformed(match error {
                    Error::Io(_) => "its payload ends inside a value".to_owned(),
                    Error::Syntax(offset) => format!("byte {offset} of its payload is not CBOR"),
                    Error::Semantic(_, message) => message,
                    Error::RecursionLimitExceeded => "it nests too deeply".to_owned(),
                })
            })?;
        graph.validate()?;
        if fingerprints != Fingerprints::of(&graph) {
            return Err(BundleError::Malformed("its fingerprints are not its graph's".to_owned()));
        }
        Ok(graph)
    }
}
