//! `rgplay`: renders a scene through the embedded graphs.

mod arguments;
mod hud;
mod output;
mod scenes;

use std::io::{IsTerminal, Write, stderr};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use rgraph_renderer::{FinishedFrame, Renderer};

use crate::arguments::Arguments;
use crate::output::{Output, WriteError};

const FRAMES_PER_SECOND: f32 = 60.0;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Call(rgraph_renderer::Error),
    #[error("--out and --profile name the same file")]
    SameFile,
    #[error(transparent)]
    Render(#[from] rgraph_renderer::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl Failure {
    fn exit_status(&self) -> u8 {
        match self {
            Self::Render(error) if error.is_no_device() => 3,
            Self::Call(_) | Self::SameFile => 2,
            Self::Render(_) | Self::Write(_) => 1,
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
            tell(format_args!("error: {failure}\n"));
            ExitCode::from(failure.exit_status())
        }
    }
}

/// Messages go to standard error. If nobody reads it, the run goes on.
fn tell(message: std::fmt::Arguments<'_>) {
    _ = stderr().write_fmt(message);
}

fn play(arguments: &Arguments) -> Result<(), Failure> {
    let config = arguments.config();
    config.check().map_err(Failure::Call)?;
    if arguments.out.is_some() && arguments.out == arguments.profile {
        return Err(Failure::SameFile);
    }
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

    let started = Instant::now();
    let mut renderer = Renderer::new(config)?;
    let scene = arguments.scene.load(&mut renderer)?;
    let ([width, height], frames) = (config.output_extent, arguments.frames.get());
    for frame in 1..=frames {
        let time = (frame - 1) as f32 / FRAMES_PER_SECOND;
        let mut snapshot = scene.snapshot(time, width as f32 / height as f32);
        snapshot.readback = frame == frames && arguments.out.is_some();
        hud::draw(&mut snapshot.ui, &renderer, frame);
        write(renderer.render(&snapshot)?)?;
        if stderr().is_terminal() {
            // The cursor goes back, so that the next message writes over this one.
            tell(format_args!("frame {frame} of {frames}\r"));
        }
    }
    write(renderer.finish()?)?;

    if let Some(reason) = renderer.stats().and_then(|stats| stats.fallback_reason.as_ref()) {
        tell(format_args!("warning: rendered as off, because {reason}\n"));
    }
    let summary = format!(
        "{frames} frames of {width}x{height}, {}, {}, in {:.1} s on {}",
        renderer.effective_setting().mode(),
        config.visibility,
        started.elapsed().as_secs_f32(),
        renderer.device_name(),
    );
    renderer.close()?;
    [picture, profile].into_iter().flatten().try_for_each(Output::save)?;
    tell(format_args!("rendered {summary}\n"));
    Ok(())
}
