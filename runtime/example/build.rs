//! Compiles the engine's shader, as it always did, and the graph.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(include_str!("triangle.wgsl"))?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module)?;
    let options = spv::Options { flags: spv::WriterFlags::empty(), ..Default::default() };
    let words = spv::write_vec(&module, &info, &options, None)?;
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("triangle.spv"), bytes)?;

    Ok(rgraph_compiler::Build::new().file("frame.rgraph").run())
}
