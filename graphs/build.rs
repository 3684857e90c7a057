//! Compiles the graphs into the crate, just as a user's build script would.

fn main() -> std::process::ExitCode {
    let build = rgraph_compiler::Build::new();
    build
        .file("off.rgraph")
        .file("temporal.rgraph")
        .file("upscaler.rgraph")
        .file("reservoir.rgraph")
        .run()
}
