//! Compiles the graphs.

fn main() -> std::process::ExitCode {
    let build = rgraph_compiler::Build::new().deny_warnings();
    build.file("graphs/first.rgraph").file("graphs/second.rgraph").run()
}
