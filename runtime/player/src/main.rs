//! `rgplay`: renders a scene through the embedded graphs, to files or in a window.

mod arguments;
mod bundles;
mod camera;
mod failure;
mod headless;
mod hud;
mod output;
mod progress;
mod self_test;
mod settings;
mod stage;
mod widgets;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::arguments::{Arguments, SceneName};
use crate::bundles::Bundles;
use crate::failure::Failure;
use crate::output::Outputs;
use crate::progress::tell;

#[global_allocator]
static HEAP: rgraph_host::ExitWhenFull = rgraph_host::ExitWhenFull;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match play(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            ExitCode::from(failure.exit_status())
        }
    }
}

/// Refuses outputs that would replace each other, or an input.
fn check_paths(arguments: &Arguments) -> Result<(), Failure> {
    let resolve = |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let outputs: Vec<PathBuf> =
        arguments.out.iter().chain(&arguments.profile).filter_map(resolve).collect();
    if matches!(&outputs[..], [picture, profile] if picture == profile) {
        return Err(Failure::Call("--out and --profile name the same file"));
    }
    let ending = arguments.out.as_ref().and_then(|path| path.extension());
    if ending.is_some_and(|ending| !ending.eq_ignore_ascii_case("png")) {
        return Err(Failure::Call("--out writes a PNG: end its name in .png"));
    }
    let scene = arguments.scene();
    let scene = if let SceneName::File(path) = &scene { Some(path) } else { None };
    if arguments
        .bundle
        .iter()
        .chain(scene)
        .filter_map(resolve)
        .any(|input| outputs.contains(&input))
    {
        return Err(Failure::Call("--out or --profile names an input file"));
    }
    Ok(())
}

fn play(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.self_test {
        return self_test::run(arguments);
    }
    let started = Instant::now();
    check_paths(arguments)?;
    let mut outputs = Outputs::new(arguments.out.as_deref(), arguments.profile.as_deref())?;
    let bundles = Bundles::read(&arguments.bundle)?;
    let open = stage::prepare(arguments)?;

    let play = if arguments.window { window::play } else { headless::play };
    let (stage, frames) = play(arguments, open, bundles, &mut outputs)?;

    stage.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    let summary = format!(
        "{frames} frame{} of {}, in {:.1} s on {}",
        if frames == 1 { "" } else { "s" },
        stage.summary(),
        started.elapsed().as_secs_f32(),
        stage.device_name(),
    );
    stage.close()?;
    outputs.save()?;
    tell(format_args!("rendered {summary}"));
    Ok(())
}
