//! What can go wrong.

use crate::ProducerError;

/// Why the renderer refused something, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("{what} is {given}, but must be from {least} to {most}")]
    Range { what: &'static str, given: f64, least: f64, most: f64 },
    #[error("the camera must be a perspective one, with finite matrices that have inverses")]
    Camera,
    #[error("producer {producer} failed: {cause}")]
    Producer { producer: u64, cause: ProducerError },
    #[error("proposal {key} of producer {producer} is refused: {cause}")]
    Proposal { producer: u64, key: u64, cause: Box<Error> },
    #[error("{0}")]
    Malformed(&'static str),
    #[error("the frame has {count} {what}, past the limit of {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("the bundle's graph `{0}` does not have the interface of the Reservoir graph")]
    ForeignBundle(String),
    #[error(transparent)]
    Renderer(#[from] rgraph_renderer::Error),
    #[error(transparent)]
    Host(#[from] rgraph_host::Error),
    #[error(transparent)]
    Runtime(#[from] rgraph_runtime::Error),
}

impl Error {
    /// Whether the cause is that no usable Vulkan device was found.
    pub fn is_no_device(&self) -> bool {
        matches!(self, Self::Host(error) if error.is_no_device())
    }
}

/// Refuses any of `values` that is outside the range, or NaN.
pub(crate) fn check_range<T: Into<f64>>(
    what: &'static str,
    values: impl IntoIterator<Item = T>,
    least: f64,
    most: f64,
) -> Result<(), Error> {
    // As an `f32`, a limit such as 0.001 may round to just outside itself.
    let allowed = least as f32..=most as f32;
    match values.into_iter().map(Into::into).find(|&given| !allowed.contains(&(given as f32))) {
        Some(given) => Err(Error::Range { what, given, least, most }),
        None => Ok(()),
    }
}

pub(crate) fn check_count(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Malformed(otherwise))
}
