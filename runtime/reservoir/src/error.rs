//! What can go wrong.

use rgraph_temporal::RangeError;

use crate::ProducerError;

/// Why the renderer refused something, or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error("the camera must be a perspective one, with finite matrices that have inverses")]
    Camera,
    #[error("producer {producer} failed: {cause}")]
    Producer { producer: u64, cause: ProducerError },
    #[error("proposal {key} of producer {producer} is refused: {cause}")]
    Proposal { producer: u64, key: u64, cause: Box<Error> },
    #[error("{0}")]
    Malformed(&'static str),
    #[error(
        "the bundle's graph `{0}` does not have the interface of the Reservoir graph: `rgc diff` shows what has changed"
    )]
    ForeignBundle(String),
    #[error("the frame has {count} {what}, past the limit of {limit}")]
    TooMany { what: &'static str, count: usize, limit: usize },
    /// What can go wrong in the other renderer too: the device, a reload or the UI.
    #[error(transparent)]
    Renderer(#[from] rgraph_renderer::Error),
}

impl From<rgraph_host::Error> for Error {
    fn from(error: rgraph_host::Error) -> Self {
        Self::Renderer(error.into())
    }
}

impl From<rgraph_runtime::Error> for Error {
    fn from(error: rgraph_runtime::Error) -> Self {
        Self::Renderer(error.into())
    }
}

impl Error {
    /// Whether the cause is that no usable Vulkan device was found.
    pub fn is_no_device(&self) -> bool {
        matches!(self, Self::Renderer(error) if error.is_no_device())
    }
}

/// Refuses any of `values` that is outside the range, or NaN.
pub(crate) fn check_range<T: Into<f64>>(
    what: &'static str,
    values: impl IntoIterator<Item = T>,
    least: f64,
    most: f64,
) -> Result<(), Error> {
    Ok(values.into_iter().try_for_each(|it| RangeError::check(what, it.into(), least..=most))?)
}

pub(crate) fn check_count(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Malformed(otherwise))
}
