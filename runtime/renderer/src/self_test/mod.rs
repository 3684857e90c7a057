//! Holds the velocity and the resolve's output, as this device computes them, against the CPU.

mod fixture;
mod oracle;
mod refusals;
mod reprojection;

use glam::{IVec2, Vec4, Vec4Swizzles};

use self::fixture::{Fixture, SUBJECT};
use self::oracle::Oracle;
use crate::{Error, FinishedFrame, Mesh, MeshId, PixelRect, Renderer, RendererConfig, Snapshot};

/// The most by which velocity and reprojection may differ from the oracle's, in pixels.
pub const SELF_TEST_TOLERANCE: f32 = 0.025;
/// The same for the previous depth, as a share of it: two steps of a 16-bit float.
const DEPTH_TOLERANCE: f32 = 0.002;

/// How one of the self-test's fixtures came out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FixtureResult {
    /// Its case, size, origin and path, in words.
    pub name: String,
    /// The worst error of a texel's velocity, in pixels.
    pub velocity_error: f32,
    /// The error of the place that the resolve took history from, in pixels: the worst mean over a
    /// quarter of the moving surface.
    pub resolve_error: f32,
    /// What is wrong, in words. It has passed if nothing is.
    pub problems: Vec<String>,
}

impl Renderer {
    /// Renders 36 small fixtures, and compares their velocity and the resolve's output with the
    /// CPU's. In each, what is missing, new or stale must get no exact motion. It keeps the settings,
    /// but ends history, and drops the frames that have not been returned.
    pub fn self_test(&mut self) -> Result<Vec<FixtureResult>, Error> {
        // A frame that has begun would keep its own settings, so it is ended first.
        self.render(&Snapshot::ui_only(Default::default()))?;
        let config = self.config();
        let meshes = [self.add_mesh(&Mesh::square())?, self.add_mesh(&Mesh::square())?];
        let results = Fixture::all().map(|fixture| run(self, &fixture, config, meshes)).collect();
        meshes.into_iter().try_for_each(|mesh| self.remove_mesh(mesh))?;
        self.set_config(config)?;
        self.invalidate_history();
        results
    }
}

fn run(
    renderer: &mut Renderer,
    fixture: &Fixture,
    RendererConfig { allowed_capabilities, memory_limit, .. }: RendererConfig,
    [square, other]: [MeshId; 2],
) -> Result<FixtureResult, Error> {
    renderer.set_config(RendererConfig {
        allowed_capabilities,
        memory_limit,
        ..fixture.config()
    })?;
    let snapshots = fixture.frames(square);
    let mut jittered = |frame: usize| {
        renderer.begin_with_jitter(fixture.jitters()[frame])?;
        finished(renderer, &snapshots[frame])
    };
    let velocity = velocity_error(fixture, &snapshots, &[jittered(0)?, jittered(1)?]);
    let reprojection = reprojection::measure(renderer, fixture, &snapshots)?;
    let mut problems = refusals::check(renderer, fixture, &snapshots, other)?;
    let [velocity_error, resolve_error] = [("velocity", velocity), ("the resolve", reprojection)]
        .map(|(what, error)| {
            match &error {
                Ok(error) if *error <= SELF_TEST_TOLERANCE => (),
                Ok(error) => problems.push(format!("{what} is off by {error:.3} pixels")),
                Err(problem) => problems.push(format!("{what} is wrong: {problem}")),
            }
            error.unwrap_or(f32::INFINITY)
        });
    Ok(FixtureResult { name: fixture.to_string(), velocity_error, resolve_error, problems })
}

/// Renders a frame in a temporal mode, and reads its velocity.
fn finished(renderer: &mut Renderer, snapshot: &Snapshot) -> Result<FinishedFrame, Error> {
    renderer.render(&Snapshot { read_velocity: true, ..snapshot.clone() })?;
    let frame = renderer.finish()?.pop().expect("one has just been rendered");
    frame.stats.fallback_reason.clone().map_or(Ok(frame), |reason| Err(Error::SelfTest(reason)))
}

fn velocity_at(frame: &FinishedFrame, viewport: PixelRect, pixel: IVec2) -> Vec4 {
    let (x, y) = (viewport.x + pixel.x as u32, viewport.y + pixel.y as u32);
    let texels = frame.velocity.as_ref().expect("it was asked for");
    texels[(y * frame.stats.internal_extent[0] + x) as usize].into()
}

/// The worst error of any texel that is clear of an edge, in pixels; or what else is wrong.
fn velocity_error(
    fixture: &Fixture,
    snapshots: &[Snapshot; 2],
    frames: &[FinishedFrame; 2],
) -> Result<f32, String> {
    let stats = &frames[1].stats;
    let viewport = fixture.rect().to_internal(stats.output_extent, stats.internal_extent);
    let [before, now] = [0, 1]
        .map(|it| Oracle::new(&snapshots[it], viewport.size(), frames[it].stats.jitter.into()));
    let (mut worst, mut saw_subject) = (0.0_f32, false);
    for pixel in now.pixels() {
        let Some(square) = now.inside(pixel, 1) else { continue };
        let (texel, expected) =
            (velocity_at(&frames[1], viewport, pixel), now.motion(&before, square, pixel));
        let agrees = expected.map_or(texel == Vec4::ZERO, |motion| {
            worst = worst.max(((texel.xy() - motion.uv) * viewport.size()).length());
            let depth_error = (texel.z / motion.previous_depth - 1.0).abs();
            texel.is_finite() && texel.w == 1.0 && depth_error <= DEPTH_TOLERANCE
        });
        if !agrees {
            return Err(format!("at {pixel} it is {texel}, for {expected:?}"));
        }
        saw_subject |= square == SUBJECT;
    }
    if saw_subject { Ok(worst) } else { Err("no pixel could be measured".to_owned()) }
}
