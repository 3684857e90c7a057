//! Why a run ends early, and with which exit status.

use std::path::PathBuf;

use rgraph_plan::WriteError;
use rgraph_player::gltf::LoadError;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A setting that the renderer refuses.
    #[error(transparent)]
    Config(Cause),
    #[error("{0}")]
    Call(&'static str),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("cannot use the bundle {}: {cause}", path.display())]
    Bundle { path: PathBuf, cause: Cause },
    #[error("--bundle is refused: {0}")]
    Reload(Box<Self>),
    #[error("earlier bundles are back, as these refuse a frame: {0}")]
    GaveWay(Box<Self>),
    #[error("cannot open a window: {0}")]
    Window(String),
    #[error(transparent)]
    Render(#[from] rgraph_renderer::Error),
    #[error("the self-test failed in {0} fixtures")]
    SelfTest(usize),
    #[error(transparent)]
    Reservoir(rgraph_reservoir::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl From<rgraph_host::Error> for Failure {
    fn from(error: rgraph_host::Error) -> Self {
        Self::Render(error.into())
    }
}

impl From<rgraph_reservoir::Error> for Failure {
    fn from(error: rgraph_reservoir::Error) -> Self {
        match error {
            rgraph_reservoir::Error::Renderer(error) => Self::Render(error),
            error => Self::Reservoir(error),
        }
    }
}

impl Failure {
    /// Whether other bundles might have rendered the frame.
    pub fn may_be_the_bundles(&self) -> bool {
        matches!(self, Self::Render(error) if error.is_graphs_refusal() || error.is_out_of_memory())
    }

    /// Whether the renderer has gone back to the shaders that it had before a reload.
    pub fn has_undone_reload(&self) -> bool {
        matches!(self, Self::Render(rgraph_renderer::Error::ReloadUndone(_)))
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Render(error) if error.is_no_device() => 3,
            Self::Window(_) => 3,
            Self::Load(error) if error.is_wrong_choice() => 2,
            Self::Config(_) | Self::Call(_) => 2,
            Self::Load(_)
            | Self::Bundle { .. }
            | Self::Reload(_)
            | Self::GaveWay(_)
            | Self::Render(_)
            | Self::Reservoir(_)
            | Self::SelfTest(_)
            | Self::Write(_) => 1,
        }
    }
}
