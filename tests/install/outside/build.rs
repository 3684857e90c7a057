fn main() -> std::process::ExitCode {
    rgraph_compiler::Build::new().file("frame.rgraph").run()
}
