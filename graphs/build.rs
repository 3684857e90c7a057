//! Compiles the graphs into the crate, just as a user's build script would.

fn main() -> std::process::ExitCode {
    rgraph_compiler::Build::new().file("off.rgraph").file("temporal.rgraph").run()
}
