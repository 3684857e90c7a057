//! `rgplay`: renders a scene through the embedded graphs.

mod arguments;
mod hud;
mod output;
mod progress;
mod settings;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use rgraph_player::gltf::{LoadError, Model};
use rgraph_player::scenes::{BuiltIn, Scene};
use rgraph_renderer::{FinishedFrame, Renderer};

use crate::arguments::{Arguments, SceneName};
use crate::output::{Output, WriteError};
use crate::progress::{Progress, tell};

/// The renderer's own bundles are under a megabyte. Reading stops here.
const MAX_BUNDLE_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Config(rgraph_renderer::Error),
    #[error("{0}")]
    Call(&'static str),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("cannot use the bundle {}: {cause}", path.display())]
    Bundle { path: PathBuf, cause: Box<dyn std::error::Error> },
    #[error("--bundle is refused: {0}")]
    Reload(rgraph_renderer::Error),
    #[error(transparent)]
    Render(#[from] rgraph_renderer::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl Failure {
    fn exit_status(&self) -> u8 {
        match self {
            Self::Render(error) if error.is_no_device() => 3,
            Self::Load(error) if error.is_wrong_choice() => 2,
            Self::Config(_) | Self::Call(_) => 2,
            Self::Load(_)
            | Self::Bundle { .. }
            | Self::Reload(_)
            | Self::Render(_)
            | Self::Write(_) => 1,
        }
    }
}

/// A scene, as far as it can be prepared with no device.
enum Prepared {
    BuiltIn(BuiltIn),
    Model(Box<Model>),
}

impl Prepared {
    fn new(arguments: &Arguments) -> Result<Self, Failure> {
        match &arguments.scene {
            SceneName::BuiltIn(_)
                if arguments.camera.is_some() || arguments.animation.is_some() =>
            {
                Err(Failure::Call("--camera and --animation are for glTF files"))
            }
            SceneName::BuiltIn(scene) => Ok(Self::BuiltIn(*scene)),
            SceneName::File(path) => {
                let model =
                    Model::read(path, &arguments.camera_choice(), &arguments.animation_choice())?;
                if let count @ 1.. = model.skipped_primitives() {
                    tell(format_args!(
                        "warning: primitives with no triangles, such as points and lines, are not drawn ({count})"
                    ));
                }
                Ok(Self::Model(Box::new(model)))
            }
        }
    }

    fn load(self, renderer: &mut Renderer) -> Result<Box<dyn Scene>, rgraph_renderer::Error> {
        match self {
            Self::BuiltIn(scene) => scene.load(renderer),
            Self::Model(model) => model.load(renderer),
        }
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.validate {
        // SAFETY: no other thread has started.
        unsafe { rgraph_renderer::prepare_validation() };
    }
    match play(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            ExitCode::from(failure.exit_status())
        }
    }
}

/// Checks the bundle too, so that a refusal names its file.
fn read_bundle(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BUNDLE_BYTES).read_to_end(&mut bytes)?;
        rgraph_plan::Graph::from_bundle(&bytes)?;
        Ok(bytes)
    };
    read().map_err(|cause| Failure::Bundle { path: path.to_owned(), cause })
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
    let scene = if let SceneName::File(path) = &arguments.scene { Some(path) } else { None };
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
    let started = Instant::now();
    let config = arguments.config();
    config.check().map_err(Failure::Config)?;
    check_paths(arguments)?;
    let mut picture = arguments.out.as_deref().map(Output::new).transpose()?;
    let mut profile = arguments.profile.as_deref().map(Output::new).transpose()?;
    let mut write = |frames: Vec<FinishedFrame>| -> Result<(), WriteError> {
        for frame in frames {
            if let Some(file) = &mut profile {
                file.add_json_line(&frame.stats)?;
            }
            if let Some((file, pixels)) = picture.as_mut().zip(frame.picture) {
                file.add_png(&pixels)?;
            }
        }
        Ok(())
    };
    let bundles: Vec<Vec<u8>> =
        arguments.bundle.iter().map(|path| read_bundle(path)).collect::<Result<_, _>>()?;
    let scene = Prepared::new(arguments)?;

    let mut renderer = Renderer::new(config)?;
    if !bundles.is_empty() {
        let bundles: Vec<&[u8]> = bundles.iter().map(Vec::as_slice).collect();
        // SAFETY: the user names these as code to run, and their hashes show that they are as
        // they were built.
        unsafe { renderer.reload_shaders(&bundles) }.map_err(Failure::Reload)?;
    }
    let mut scene = scene.load(&mut renderer)?;
    let frames = arguments.frames.get();
    let mut progress = Progress::new(frames);
    for frame in 1..=frames {
        let mut snapshot = scene.frame(&mut renderer, frame - 1)?;
        snapshot.readback = frame == frames && arguments.out.is_some();
        snapshot.read_counts = arguments.profile.is_some();
        hud::draw(&mut snapshot.ui, &renderer, frame);
        write(renderer.render(&snapshot)?)?;
        progress.advance_to(frame);
    }
    write(renderer.finish()?)?;
    drop(progress);

    if let Some(stats) = renderer.stats() {
        if let Some(reason) = &stats.fallback_reason {
            tell(format_args!("warning: rendered as off, because {reason}"));
        }
        if let Some(reason) = &stats.visibility_fallback_reason {
            tell(format_args!("warning: rendered with {}, because {reason}", stats.visibility));
        }
    }
    let [width, height] = renderer.config().output_extent;
    let summary = format!(
        "{frames} frame{} of {width}x{height}, {}, {}, in {:.1} s on {}",
        if frames == 1 { "" } else { "s" },
        renderer.effective_setting().mode(),
        renderer.stats().map_or(config.visibility, |stats| stats.visibility),
        started.elapsed().as_secs_f32(),
        renderer.device_name(),
    );
    renderer.close()?;
    [picture, profile].into_iter().flatten().try_for_each(Output::save)?;
    tell(format_args!("rendered {summary}"));
    Ok(())
}
