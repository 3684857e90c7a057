//! Shaders in every language, through the real compilers and `spirv-val`.

mod assembly;
mod damage;
mod glsl;
mod hlsl;
mod preprocess;
mod support;
#[cfg(unix)]
mod tools;
mod wgsl;
