//! What can go wrong. After any error, the instance is as it was before the call.

use ash::prelude::VkResult;
use ash::vk;
use rgraph_plan::{
    BundleError, ConfigError, Missing, PlaceError, SizeError, UnknownName, VerifyError,
};

use crate::{FrameId, Rect};

/// An error of the host's own.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The result of the runtime's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the runtime refused a call, or couldn't carry it out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Bundle(#[from] BundleError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Sizes(#[from] SizeError),
    #[error(transparent)]
    Place(#[from] PlaceError),
    #[error(transparent)]
    Verify(#[from] VerifyError),
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error("the device lacks {}", .0.iter().map(lack).collect::<Vec<_>>().join("; "))]
    Unsupported(Vec<Missing>),
    #[error("the device has no Vulkan 1.3 functions: make its instance with `apiVersion` 1.3")]
    ApiVersion,
    #[error("{what} is {value}, but the device's {limit} is {most}")]
    Limit { what: String, value: u64, limit: &'static str, most: u64 },
    #[error("{call} failed: {result}")]
    Vulkan { call: &'static str, result: vk::Result },
    #[error("the pipeline of `{pass}` could not be built: {result}")]
    Pipeline { pass: String, result: vk::Result },
    #[error("no memory for `{name}` ({size} bytes): {source}")]
    Memory { name: String, size: u64, source: BoxError },
    #[error("`{name}` {problem}")]
    Shape { name: String, problem: &'static str },
    #[error("pass `{pass}` cannot be recorded: {problem}")]
    Pass { pass: String, problem: String },
    #[error(
        "binding {binding} of set `{set}` has no length: give one in `ProgramSettings::array_sizes`"
    )]
    UnsizedArray { set: String, binding: u32 },
    #[error(
        "`{0}` has the format `swapchain`: configure the instance with a colour format for it, and not one of whole numbers"
    )]
    SwapchainFormat(String),
    #[error("{0} frames in flight: there can be 1 to {most}", most = crate::MAX_FRAMES_IN_FLIGHT)]
    FramesInFlight(usize),
    #[error("the new graph shows the host another interface, so the host must be rebuilt for it")]
    Interface,
    #[error("the program belongs to another device")]
    OtherDevice,
    #[error("every frame slot is in flight: wait for {0}, and retire it")]
    Busy(FrameId),
    #[error("{0} has not been retired, or a later frame has taken its slot")]
    FrameUnavailable(FrameId),
    #[error("no pass has written `{0}`")]
    NotWritten(String),
    #[error("param `{0}` sizes a resource, so it changes only when the instance is configured")]
    SizingParam(String),
    #[error("the active size of `{name}` is {}, but it must lie from 1 to the allocated {}", size(.active), size(.allocated))]
    ActiveExtent { name: String, active: [u32; 3], allocated: [u32; 3] },
    #[error("rect `{name}` is {}x{} at {}, {}, which is empty or not inside {}x{}", .rect.width, .rect.height, .rect.x, .rect.y, .within[0], .within[1])]
    Rect { name: String, rect: Rect, within: [u32; 2] },
    #[error("the frame uses the {kind} `{name}`, which the host has not given")]
    NotGiven { kind: &'static str, name: String },
    #[error("import `{name}` has the {what} {given}, but the graph needs {needed}")]
    Import { name: String, what: &'static str, given: String, needed: String },
    #[error("imports `{0}` and `{1}` overlap, and the frame writes one or changes its layout")]
    ImportsOverlap(String, String),
    #[error("`{name}` takes a type of {expected} bytes, not {given}")]
    Size { name: String, expected: u64, given: u64 },
    /// A callback's own failure.
    #[error(transparent)]
    Host(BoxError),
}

pub(crate) fn size(&[width, height, depth]: &[u32; 3]) -> String {
    if depth == 1 { format!("{width}x{height}") } else { format!("{width}x{height}x{depth}") }
}

impl Error {
    pub(crate) fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let known = known.into_iter().map(String::as_str).filter(|name| !name.is_empty());
        UnknownName::new(kind, name, known).into()
    }

    pub(crate) fn within(
        value: impl Into<u64>,
        most: impl Into<u64>,
        limit: &'static str,
        what: impl FnOnce() -> String,
    ) -> Result<()> {
        let (value, most) = (value.into(), most.into());
        if value <= most { Ok(()) } else { Err(Self::Limit { what: what(), value, limit, most }) }
    }

    pub(crate) fn unless_none_missing(missing: Vec<Missing>) -> Result<()> {
        if missing.is_empty() { Ok(()) } else { Err(Self::Unsupported(missing)) }
    }

    pub(crate) fn not_a(name: &str, problem: &'static str) -> Self {
        Self::Shape { name: name.to_owned(), problem }
    }

    pub(crate) fn empty_range(name: &str) -> Self {
        Self::Shape {
            name: name.to_owned(),
            problem: "is bound with a range that is empty at this size",
        }
    }

    pub(crate) fn only_imported(name: &str) -> Self {
        Self::Shape {
            name: name.to_owned(),
            problem: "is an acceleration structure, which only the host can make",
        }
    }
}

/// Names the Vulkan function that gave a result.
pub trait Call<T> {
    /// The result, with `call` in its error.
    fn of(self, call: &'static str) -> Result<T>;
}

impl<T> Call<T> for VkResult<T> {
    fn of(self, call: &'static str) -> Result<T> {
        self.map_err(|result| Error::Vulkan { call, result })
    }
}

/// A device's features and extensions are those that it was made with, whatever its GPU offers.
fn lack(missing: &Missing) -> String {
    match missing {
        Missing::Feature(_) | Missing::Extension(_) => {
            format!("{missing} (not supported, or not enabled and listed in `DeviceFeatures`)")
        }
        _ => missing.to_string(),
    }
}
