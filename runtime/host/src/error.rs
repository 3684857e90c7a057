//! What can go wrong on the host's side.

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no device, or why work on it failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(
        "the Vulkan loader could not be loaded ({0}): install it (Debian and Ubuntu: `libvulkan1` and `mesa-vulkan-drivers`; Windows: the GPU's driver)"
    )]
    NoLoader(String),
    #[error(
        "there is no Vulkan 1.3 driver ({0}): install the GPU's, or a software one (Debian and Ubuntu: `mesa-vulkan-drivers`)"
    )]
    NoDriver(String),
    #[error(
        "validation was asked for, but VK_LAYER_KHRONOS_validation can't be loaded: install it (Debian and Ubuntu: `vulkan-validationlayers`; elsewhere the Vulkan SDK)"
    )]
    NoLayer,
    /// One line for each device, with what it lacks.
    #[error("no Vulkan device will do:\n  {}", .0.join("\n  "))]
    NoSuitableDevice(Vec<String>),
    #[error("{variable} is `{wanted}`, which is neither the number nor part of the name of a device: {}", .devices.join(", "), variable = crate::DEVICE_VARIABLE)]
    NoSuchDevice { wanted: String, devices: Vec<String> },
    #[error("Vulkan cannot draw to this window: {0}")]
    NoSurface(String),
    #[error("the window cannot show {wanted}, only {}", .offered.join(", "))]
    SurfaceFormat { wanted: &'static str, offered: Vec<&'static str> },
    #[error("a frame can't be presented: {0}")]
    Screen(&'static str),
    #[error("the validation layer reported:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
    #[error("{0}")]
    Transfer(String),
    #[error("binding {binding} of set `{set}` {problem}")]
    Binding { set: String, binding: u32, problem: &'static str },
    #[error("the program or the object belongs to another device")]
    OtherDevice,
    #[error(transparent)]
    Runtime(#[from] rgraph_runtime::Error),
}

impl Error {
    /// Whether the machine lacks a usable device, as opposed to the work being at fault.
    pub fn is_no_device(&self) -> bool {
        matches!(
            self,
            Self::NoLoader(_)
                | Self::NoDriver(_)
                | Self::NoLayer
                | Self::NoSurface(_)
                | Self::NoSuitableDevice(_)
                | Self::NoSuchDevice { .. }
                | Self::Runtime(rgraph_runtime::Error::Unsupported(_))
        )
    }
}
