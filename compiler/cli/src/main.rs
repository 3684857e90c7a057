//! rgc, the render-graph compiler and lint.

mod build;
mod check;
mod completions;
mod diff;
mod explain;
mod failure;
mod fmt;
mod input;
mod lsp;
mod new;
mod output;
mod plan;
mod profile;
mod reflect;
mod run;
mod terminal;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static HEAP: rgraph_host::ExitWhenFull = rgraph_host::ExitWhenFull;

/// Checks, compiles and runs Vulkan render graphs.
#[derive(Parser)]
#[command(name = "rgc", version, after_help = failure::EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Check),
    Build(build::Build),
    Plan(plan::Plan),
    Verify(verify::Verify),
    Run(run::Run),
    Reflect(reflect::Reflect),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Diff(diff::Diff),
    Explain(explain::Explain),
    New(new::New),
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    rgraph_compiler::with_stack(run)
}

fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(command) => command.run(),
        Command::Build(command) => command.run(),
        Command::Plan(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Reflect(command) => command.run(),
        Command::Fmt(command) => command.run(),
        Command::Lsp(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
