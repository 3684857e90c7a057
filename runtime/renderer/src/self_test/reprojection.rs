//! Measures where the resolve took its history from.
//!
//! A sprite paints the first frame with a ramp and the second with grey samples among black and
//! white ones. At the grey ones, history is neither clipped nor doubted. Two more runs with flat
//! first frames tell what the resolve makes of each level of history, and so its output gives the
//! place on the ramp. Each ramp is painted both rising and falling: a shift of history moves the two
//! outputs opposite ways, while a filter that rounds to 16 bits moves both the same way.
//!
//! Only the first frame has jitter here. The resolve moves a sample that is off its pixel's centre
//! along history's slope, which would look like a shift of history. Under scaling, samples are off
//! the centres anyway, and the part of the error that follows their offset is left out.

use glam::{IVec2, Mat4, Vec2, Vec3};

use super::fixture::{Fixture, SUBJECT};
use super::oracle::Oracle;
use crate::{Error, Renderer, Sampling, Snapshot, Sprite, Wrap};

/// The ramp starts again after so many of the scene's pixels. Levels are of 255.
const PERIOD: u32 = 16;
/// It is dark, where a 16-bit float has finer steps.
const LOWEST: u32 = 4;
const SLOPE: u32 = 8;
const HIGHEST: u32 = LOWEST + SLOPE * (PERIOD - 1);
const GREY: u32 = 64;
/// Filters reach this many pixels, so nothing nearer to an edge or to the ramp's end is measured.
const MARGIN: i32 = 4;
/// With a smaller share of history, a pixel counts as having taken none.
const LEAST_SHARE: f32 = 0.02;

/// The resolve's output, in levels, for the scene's rectangle.
struct Levels {
    levels: Vec<f32>,
    origin: IVec2,
    width: i32,
}

impl Levels {
    fn at(&self, pixel: IVec2) -> f32 {
        let IVec2 { x, y } = self.origin + pixel;
        self.levels[(y * self.width + x) as usize]
    }

    fn between(&self, position: Vec2) -> f32 {
        let corner = (position - 0.5).floor();
        let (first, t) = (corner.as_ivec2(), position - 0.5 - corner);
        let [top, bottom] = [first, first + IVec2::Y]
            .map(|left| self.at(left) * (1.0 - t.x) + self.at(left + IVec2::X) * t.x);
        top * (1.0 - t.y) + bottom * t.y
    }
}

/// The second frame's levels.
fn mottled(x: u32, y: u32) -> u32 {
    if (x + y).is_multiple_of(2) { GREY } else { x % 2 * 255 }
}

/// Renders a frame under a pattern of greys, which repeats over the scene's pixels.
fn painted(
    renderer: &mut Renderer,
    fixture: &Fixture,
    snapshot: &Snapshot,
    jitter: [f32; 2],
    level: &dyn Fn(u32, u32) -> u32,
) -> Result<Levels, Error> {
    let texels = (0..PERIOD * PERIOD).map(|n| level(n % PERIOD, n / PERIOD) as u8);
    let texels: Vec<u8> = texels.flat_map(|grey| [grey, grey, grey, u8::MAX]).collect();
    let texture = renderer.add_texture_with(
        [PERIOD; 2],
        &texels,
        Sampling { wrap: Wrap::Repeat, nearest: true },
    )?;
    let (state, rect) = (renderer.begin_with_jitter(jitter)?, fixture.rect());
    let viewport = rect.to_internal(state.output_extent, state.internal_extent).size();
    // Twice the screen's size, and shifted so that jitter leaves its texels on the pixels.
    let shift = (-2.0 * Vec2::from(state.jitter) / viewport).extend(0.5);
    let on_screen = Mat4::from_translation(shift) * Mat4::from_scale(Vec3::new(4.0, -4.0, 1.0));
    let sprite = Sprite {
        transform: snapshot.view_projection.inverse() * on_screen,
        uv: [-0.5, 1.5].map(|side| side * viewport / PERIOD as f32),
        ..Sprite::new(Some(texture), Vec3::ZERO, Vec2::ONE)
    };
    super::finished(renderer, &Snapshot { sprites: vec![sprite], ..snapshot.clone() })?;
    renderer.remove_texture(texture)?;
    let levels = renderer.read_history()?.into_iter().map(|[_, green, ..]| 255.0 * green).collect();
    let (origin, width) = (IVec2::new(rect.x as i32, rect.y as i32), state.output_extent[0] as i32);
    Ok(Levels { levels, origin, width })
}

/// The worst mean error of the subject's four quarters along either axis, in output pixels; or what
/// is wrong.
pub fn measure(
    renderer: &mut Renderer,
    fixture: &Fixture,
    snapshots: &[Snapshot; 2],
) -> Result<Result<f32, String>, Error> {
    let mut run = |level: &dyn Fn(u32, u32) -> u32| -> Result<_, Error> {
        let cut = Snapshot { camera_cut: true, ..snapshots[0].clone() };
        let history = painted(renderer, fixture, &cut, fixture.jitters()[0], level)?;
        Ok([history, painted(renderer, fixture, &snapshots[1], [0.0; 2], &mottled)?])
    };
    let ([_, low], [_, high]) = (run(&|_, _| LOWEST)?, run(&|_, _| HIGHEST)?);
    let mut along = |axis: usize| -> Result<_, Error> {
        let rise = |x, y| SLOPE * [x, y][axis];
        Ok([run(&|x, y| LOWEST + rise(x, y))?, run(&|x, y| HIGHEST - rise(x, y))?])
    };
    let ramps = [along(0)?, along(1)?];

    let (stats, size) =
        (renderer.stats().expect("frames have been rendered"), fixture.rect().size());
    let scale =
        fixture.rect().to_internal(stats.output_extent, stats.internal_extent).size() / size;
    let [before, now] = snapshots.each_ref().map(|it| Oracle::new(it, size, Vec2::ZERO));
    let is_grey = |pixel: &IVec2| {
        let sample = ((pixel.as_vec2() + 0.5) * scale).as_ivec2();
        mottled(sample.x as u32, sample.y as u32) == GREY
    };
    let subject: Vec<IVec2> = now
        .pixels()
        .filter(is_grey)
        .filter(|&it| now.inside(it, MARGIN) == Some(SUBJECT))
        .collect();
    let center = subject.iter().sum::<IVec2>() / subject.len().max(1) as i32;
    // For each quarter and axis: each pixel's offset from its sample, and its error.
    let mut errors: [[Vec<Vec2>; 2]; 4] = Default::default();
    let (mut known, mut with_history) = (0, 0);
    for &pixel in &subject {
        let share = (high.at(pixel) - low.at(pixel)) / (HIGHEST - LOWEST) as f32;
        let Some(motion) = now.motion(&before, SUBJECT, pixel) else {
            with_history += usize::from(share.abs() >= LEAST_SHARE);
            continue;
        };
        let from = pixel.as_vec2() + 0.5 - motion.uv * size;
        if before.inside(from.as_ivec2(), MARGIN) != Some(SUBJECT) {
            continue;
        }
        known += 1;
        if share < LEAST_SHARE {
            continue;
        }
        with_history += 1;
        let quarter = &mut errors[pixel.cmplt(center).bitmask() as usize];
        for (axis, pair) in ramps.iter().enumerate() {
            let along = (from * scale)[axis] % PERIOD as f32;
            if (MARGIN as f32..(PERIOD as i32 - MARGIN) as f32).contains(&along) {
                let [rising, falling] = pair
                    .each_ref()
                    .map(|[history, output]| output.at(pixel) / share - history.between(from));
                let error = (rising - falling) / (2.0 * SLOPE as f32 * scale[axis]);
                let offset = ((pixel.as_vec2() + 0.5) * scale).fract()[axis] - 0.5;
                quarter[axis].push(Vec2::new(offset, error));
            }
        }
    }
    let measured = errors.as_flattened().iter().filter(|points| !points.is_empty());
    let worst = measured.map(|points| intercept(points).abs()).max_by(f32::total_cmp);
    Ok(match worst {
        _ if with_history != known => {
            Err(format!("{with_history} pixels took history, but {known} should have"))
        }
        None if known > 0 || subject.is_empty() => Err("no pixel could be measured".to_owned()),
        worst => Ok(worst.unwrap_or(0.0)),
    })
}

/// Where the line that fits these points best has x = 0. If all have one x, their mean y.
fn intercept(points: &[Vec2]) -> f32 {
    let mean = points.iter().sum::<Vec2>() / points.len() as f32;
    let spread: Vec2 = points.iter().map(|&point| (point - mean) * (point.x - mean.x)).sum();
    mean.y - mean.x * spread.y / spread.x.max(f32::MIN_POSITIVE)
}
