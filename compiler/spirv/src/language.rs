//! Tells a shader's language by its file name.

use std::path::Path;

use rgraph_plan::ShaderStage;

use crate::entry::STAGES;
use crate::{FileName, ShaderError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Spirv,
    External(External),
}

/// A language whose compiler is another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum External {
    /// With the stage that the name gives, as in `a.frag` or `a.frag.glsl`.
    Glsl(Option<ShaderStage>),
    Hlsl,
    Slang,
}

impl Language {
    pub fn of(file: &FileName) -> Result<Self, ShaderError> {
        let ending = |path: &Path| path.extension().unwrap_or_default().to_ascii_lowercase();
        let stage = |path: &Path| {
            STAGES.iter().find(|names| ending(path) == names.glsl).map(|names| names.stage)
        };
        let path = file.path();
        Ok(match ending(path).to_str() {
            Some("wgsl") => Self::Wgsl,
            Some("spv" | "spirv") => Self::Spirv,
            Some("hlsl") => Self::External(External::Hlsl),
            Some("slang") => Self::External(External::Slang),
            Some("glsl") => Self::External(External::Glsl(stage(&path.with_extension("")))),
            _ if stage(path).is_some() => Self::External(External::Glsl(stage(path))),
            _ => {
                let message = format!("the name `{}` does not tell its language", file.short());
                let help = "end it in `.wgsl`, `.spv`, `.hlsl`, `.slang`, `.glsl`, or a GLSL stage \
                            such as `.vert`, `.frag` or `.comp`";
                return Err(ShaderError::new(message, help));
            }
        })
    }
}
