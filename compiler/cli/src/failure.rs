//! How a command ends badly.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use rgraph_plan::{ConfigError, PlaceError, SizeError, UnknownName, VerifyError, WriteError};

use crate::terminal;

pub const EXIT_STATUSES: &str =
    "Exit status: 0 fine, 1 the input is wrong, 2 the call is wrong, 3 no usable Vulkan device.";

pub type Outcome<T = ()> = Result<T, Failure>;

/// What went wrong, by exit status.
#[derive(Debug)]
pub enum Failure {
    /// The input is wrong, and diagnostics have said why.
    Reported,
    /// The input is wrong.
    Input(String),
    /// The call is wrong.
    Usage(String),
    /// There is no usable Vulkan device.
    Device(String),
}

impl Failure {
    /// Something is wrong with a file.
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// What there is left to say.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Reported => None,
            Self::Input(message) | Self::Usage(message) | Self::Device(message) => Some(message),
        }
    }

    /// Prints the message, and gives the exit status.
    pub fn report(&self) -> ExitCode {
        self.message().into_iter().for_each(terminal::error);
        ExitCode::from(match self {
            Self::Reported | Self::Input(_) => 1,
            Self::Usage(_) => 2,
            Self::Device(_) => 3,
        })
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<UnknownName> for Failure {
    fn from(error: UnknownName) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<SizeError> for Failure {
    fn from(error: SizeError) -> Self {
        match error {
            SizeError::Config(error) => error.into(),
            SizeError::MissingExtent(name) => {
                Self::Usage(format!("extent `{name}` has no size: add `--extent {name}=1920x1080`"))
            }
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<PlaceError> for Failure {
    fn from(error: PlaceError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<VerifyError> for Failure {
    fn from(error: VerifyError) -> Self {
        Self::Input(format!("the plan fails verification: {error}"))
    }
}
