//! Subpixel offsets of the scene's raster.

use std::num::NonZeroU32;

use glam::{Mat4, Vec2};

/// How far the picture is shifted in this frame, right and down, in internal pixels: the
/// Halton(2, 3) sequence about zero, repeating after `phases` frames.
pub fn temporal_jitter(frame: u64, phases: NonZeroU32) -> Vec2 {
    // The sequence's first point is a corner of the pixel, so it is left out.
    let index = (frame % u64::from(phases.get())) as u32 + 1;
    Vec2::new(radical_inverse(index, 2), radical_inverse(index, 3)) - 0.5
}

fn radical_inverse(mut index: u32, base: u32) -> f32 {
    let (mut value, mut place) = (0.0, 1.0);
    while index > 0 {
        place /= base as f32;
        value += (index % base) as f32 * place;
        index /= base;
    }
    value
}

/// A place in the jitter cycle for each size of the scene, to the percent. Jitter spreads samples
/// only over one grid of pixels, so with a single place a scale that came in every other frame
/// would sample only half of each pixel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridPhases([u32; 101]);

impl Default for GridPhases {
    /// Staggered, for the pixels where two grids coincide.
    fn default() -> Self {
        Self(std::array::from_fn(|percent| 100 - percent as u32))
    }
}

impl GridPhases {
    /// The place for a frame of this size, which is no larger than the output.
    pub fn advance(&mut self, scene: [u32; 2], output: [u32; 2]) -> u64 {
        let [scene, output] = [scene, output].map(|[x, y]| u64::from(x.max(y).max(1)));
        let place = &mut self.0[(100 * scene / output) as usize];
        std::mem::replace(place, place.wrapping_add(1)).into()
    }
}

/// `view_projection` followed by `clip.xy += 2 * jitter / viewport * clip.w`, with `jitter` and
/// `viewport` in internal pixels.
pub fn jitter_view_projection(view_projection: Mat4, jitter: Vec2, viewport: Vec2) -> Mat4 {
    Mat4::from_translation((2.0 * jitter / viewport).extend(0.0)) * view_projection
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::vulkan::perspective;
    use glam::{Vec3, vec2};

    use super::*;

    #[test]
    fn the_sequence_is_halton_and_repeats() {
        for count in [8, 16, 64] {
            let phases = NonZeroU32::new(count).unwrap();
            let cycle: Vec<Vec2> = (0..count).map(|i| temporal_jitter(i.into(), phases)).collect();
            assert!(cycle[0].abs_diff_eq(vec2(0.0, -1.0 / 6.0), 1e-6));
            assert!(cycle[1].abs_diff_eq(vec2(-0.25, 1.0 / 6.0), 1e-6));
            assert!(cycle[2].abs_diff_eq(vec2(0.25, 1.0 / 9.0 - 0.5), 1e-6));
            assert!(cycle.iter().all(|jitter| jitter.abs().max_element() < 0.5));
            assert!((cycle.iter().sum::<Vec2>() / count as f32).length() < 0.06);
            assert_eq!(temporal_jitter(u64::from(count) * 1000 + 3, phases), cycle[3]);
        }
    }

    #[test]
    fn jitter_shifts_every_depth_by_the_same_pixels() {
        let (plain, viewport) = (perspective(1.0, 1.5, 0.1, 100.0), vec2(300.0, 200.0));
        let jittered = jitter_view_projection(plain, vec2(0.25, -0.5), viewport);
        for point in [Vec3::new(0.1, 0.2, -0.5), Vec3::new(-9.0, 3.0, -60.0)] {
            let shift = jittered.project_point3(point) - plain.project_point3(point);
            assert!((shift.truncate() * viewport / 2.0).abs_diff_eq(vec2(0.25, -0.5), 1e-3));
            assert_eq!(shift.z, 0.0);
        }
    }
}
