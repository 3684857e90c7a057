//! The runs behind the evidence.

use rgraph_player::scenes::BuiltIn;
use rgraph_quality::{Image, Scores, Shoot, Treatment, images};
use rgraph_renderer::{Error, FrameStats, Renderer, RendererConfig, TemporalMode};

use crate::Arguments;
use crate::report::{Cost, Quality, Time, name};

/// Off, TAA and Upscale.
pub fn modes(config: RendererConfig, scale: f64) -> [RendererConfig; 3] {
    [(TemporalMode::Off, 1.0), (TemporalMode::Taa, 1.0), (TemporalMode::Upscale, scale)].map(
        |(temporal_mode, render_scale)| RendererConfig { temporal_mode, render_scale, ..config },
    )
}

/// The scores of one scene, and a sheet of its last frame: the reference, Off and TAA, and below
/// them spatial scaling, Upscale and the control.
pub fn quality(
    renderer: &mut Renderer,
    arguments: &Arguments,
    config: RendererConfig,
    scene: BuiltIn,
) -> Result<(Vec<Quality>, Image), Box<dyn std::error::Error>> {
    let first = u32::from(arguments.warm_up);
    let frames = first..first + u32::from(arguments.frames);
    let mut film = |config, treatment| {
        let film = Shoot { scene, config, treatment, frames: frames.clone() }.film(renderer);
        film.map(|frames| images(&frames))
    };
    let [off, taa, upscale] = modes(config, arguments.scale);
    let references = film(off, Treatment::Reference(arguments.samples))?;
    if references.iter().any(|image| image.size() != arguments.size.map(|side| side as usize)) {
        return Err(format!("`{}` changes the size, so it cannot be compared", name(scene)).into());
    }
    let (mut rows, mut captures) = (Vec::new(), Vec::from_iter(references.last().cloned()));
    for (method, config, treatment) in [
        ("off", off, Treatment::Plain),
        ("taa", taa, Treatment::Plain),
        ("spatial", upscale, Treatment::Spatial),
        ("upscale", upscale, Treatment::Plain),
        ("control", taa, Treatment::Control),
    ] {
        let mut frames = film(config, treatment)?;
        let brightness = |images: &[Image]| images.iter().map(Image::brightness).sum::<f64>();
        let energy = brightness(&frames) / brightness(&references);
        rows.push(Quality {
            scene: name(scene),
            method,
            scores: Scores::of(&frames, &references),
            energy,
        });
        captures.extend(frames.pop());
    }
    Ok((rows, Image::sheet(&captures, 3)))
}

/// What each mode costs on the first scene. Only the readback's times come from frames that are
/// read back.
pub fn costs(
    renderer: &mut Renderer,
    arguments: &Arguments,
    config: RendererConfig,
) -> Result<Vec<Cost>, Error> {
    let first = u32::from(arguments.warm_up);
    let frames = first..first + u32::from(arguments.timed_frames);
    let config = RendererConfig { output_extent: arguments.timed_size, ..config };
    let cost = |config| {
        let shoot = Shoot {
            scene: arguments.scenes[0],
            config,
            treatment: Treatment::Plain,
            frames: frames.clone(),
        };
        let (plain, read) = (shoot.profile(renderer, false)?, shoot.profile(renderer, true)?);
        let last = plain.last().expect("a frame was timed");
        let mut times: Vec<_> =
            last.graph_passes.iter().map(|pass| pass_time(&plain, &pass.name)).collect();
        times.extend([
            Time::of(
                "GPU frame",
                plain.iter().map(|stats| stats.graph_passes.iter().map(|pass| pass.gpu_ms).sum()),
            ),
            Time::of("CPU", plain.iter().map(|stats| Some(stats.cpu_ms))),
            pass_time(&read, "Readback"),
            Time::of("Readback, on the CPU", read.iter().map(|stats| stats.readback_ms)),
        ]);
        Ok(Cost {
            mode: last.effective_temporal_mode,
            internal_extent: last.internal_extent,
            memory_bytes: last.memory_bytes,
            times: times.into_iter().flatten().collect(),
        })
    };
    modes(config, arguments.scale).into_iter().map(cost).collect()
}

fn pass_time(frames: &[FrameStats], name: &str) -> Option<Time> {
    let passes = frames.iter().flat_map(|stats| &stats.graph_passes);
    Time::of(name, passes.filter(|pass| pass.name == name).map(|pass| pass.gpu_ms))
}
